"""Running one program as `python` would, for its output and its exit status."""

from __future__ import annotations

import json

from guest.script import _SCRIPT_GUEST

from shared.link import _check_limits, _Link
from shared.sandbox_error import SandboxError


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError."""
    _check_limits(code, timeout)
    link = _Link(_SCRIPT_GUEST, timeout, keeps_files=True)
    status = _run_script(link, timeout, {"code": code})
    if status != 0:
        raise SandboxError(f"exit status {status}: {link.text('stderr')[-100_000:]}")
    return link.text("stdout")


def _run_script(link: _Link, timeout: float, request: dict[str, object]) -> int:
    """Return the program's exit status. The link is closed afterwards, and holds the output."""
    status, is_busy = None, True
    try:
        link.begin(timeout)
        link.send(json.dumps(request))
        while (message := link.receive()) is not None:
            if not message.isdigit() or len(message) > 3:
                raise SandboxError("the program sent a message that is not allowed")
            status = int(message)
        is_busy = False
    finally:
        link.close(is_busy=is_busy)
    # A program that calls os._exit sends no status. The engines' own are 125 and up.
    engine_status = link.engine.status or 0
    if status is None and not 0 <= engine_status < 125:
        raise SandboxError(link.ending())
    return engine_status or status or 0
