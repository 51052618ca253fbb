"""The stand-ins for subprocess.run, check_output and Popen, where the child is Python."""

from __future__ import annotations

import locale
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from guest.script import _SCRIPT_GUEST

from shared.link import MAX_SECONDS, _check_limits, _Link, _TimedOut
from shared.sandbox_error import SandboxError
from shared.script import _run_script


def run_child(
    args: Sequence[str | os.PathLike[str]],
    *,
    input: str | bytes | None = None,
    stdin: int | None = None,
    stdout: Any = None,
    stderr: Any = None,
    capture_output: bool = False,
    text: bool | None = None,
    universal_newlines: bool | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    timeout: float | None = None,
    check: bool = False,
) -> subprocess.CompletedProcess[Any]:
    """Do what subprocess.run does with `[python, "-c", code]` or `[python, path]`, in a sandbox.

    Raises TimeoutExpired and CalledProcessError as it does, and SandboxError for other limits.
    """
    if stdin not in (None, subprocess.DEVNULL, subprocess.PIPE):
        raise SandboxError("a file cannot be the program's stdin; pass its content as `input`")
    if capture_output:
        stdout = stderr = subprocess.PIPE
    is_text = text or universal_newlines or encoding or errors
    encoding, errors = encoding or locale.getpreferredencoding(False), errors or "strict"
    given = input.encode(encoding, errors) if isinstance(input, str) else input or b""
    seconds = MAX_SECONDS if timeout is None else timeout
    request = _child_request(args, given)
    request["merges"] = stderr == subprocess.STDOUT
    _check_limits(request["code"], seconds)

    link = _Link(_SCRIPT_GUEST, seconds, keeps_files=False)
    try:
        status = _run_script(link, seconds, request)
    except _TimedOut:
        if timeout is None:
            raise
        out, err = _delivered(link, stdout, stderr)
        raise subprocess.TimeoutExpired(args, timeout, out or None, err or None) from None

    captured: list[Any] = _delivered(link, stdout, stderr)
    for place, output in enumerate(captured):
        if is_text and output is not None:
            captured[place] = re.sub(r"\r\n?", "\n", output.decode(encoding, errors))
    result = subprocess.CompletedProcess(args, status, *captured)
    if check:
        result.check_returncode()
    return result


def check_child_output(args: Sequence[str | os.PathLike[str]], **options: Any) -> Any:
    """Do what subprocess.check_output does, in a sandbox. See run_child."""
    return run_child(args, stdout=subprocess.PIPE, check=True, **options).stdout


class ChildProcess:
    """Stands in for a subprocess.Popen that is waited for. The program runs during the wait."""

    def __init__(self, args: Sequence[str | os.PathLike[str]], **options: Any) -> None:
        self.args, self._options = args, options
        self.returncode: int | None = None
        self._output: tuple[Any, Any] | None = None

    def communicate(self, input: Any = None, timeout: float | None = None) -> tuple[Any, Any]:
        if self._output is None:
            try:
                done = run_child(self.args, input=input, timeout=timeout, **self._options)
            except subprocess.TimeoutExpired as late:
                self._output = self._partial("stdout", late), self._partial("stderr", late)
                raise
            self.returncode, self._output = done.returncode, (done.stdout, done.stderr)
        elif self.returncode is None:
            raise SandboxError("the program ended at its timeout, and cannot be waited for again")
        return self._output

    def _partial(self, stream: str, late: subprocess.TimeoutExpired) -> Any:
        options, output = self._options, getattr(late, stream) or b""
        if options.get(stream) != subprocess.PIPE:
            return None
        if not any(map(options.get, ("text", "universal_newlines", "encoding", "errors"))):
            return output
        encoding = options.get("encoding") or locale.getpreferredencoding(False)
        return re.sub(r"\r\n?", "\n", output.decode(encoding, options.get("errors") or "strict"))

    def wait(self, timeout: float | None = None) -> int | None:
        self.communicate(timeout=timeout)
        return self.returncode

    def kill(self) -> None:
        self._end(-9)

    def terminate(self) -> None:
        self._end(-15)

    def _end(self, status: int) -> None:
        if self._output is None:
            raise SandboxError("the program runs only while it is waited for")
        if self.returncode is None:
            self.returncode = status


def _child_request(args: Sequence[str | os.PathLike[str]], given: bytes) -> dict[str, Any]:
    """Read a command line as Python would. The image's Python stands in for its first word."""
    if isinstance(args, (str, bytes)):
        raise SandboxError("the command must be a list, not a line for a shell")
    words, flags = [os.fsdecode(word) for word in args[1:]], ""
    while words and re.fullmatch("-[BEIOPSqsu]+", words[0]):
        flags += words.pop(0)
    request = {"argv": words, "input": given.hex(), "flags": flags}
    if not words or words[0] == "-":
        source = {"code": given.decode("latin-1"), "is_bytes": True, "filename": "<stdin>"}
        return {**request, **source, "argv": words or [""], "input": ""}
    if words[0] == "-c" and len(words) > 1:
        return {**request, "code": words.pop(1)}
    if words[0].startswith("-"):
        raise SandboxError(f"python {words[0]} cannot be run in the sandbox; use -c or a file")
    try:
        code = Path(words[0]).read_bytes().decode("latin-1")  # Python finds the encoding inside
    except OSError as error:
        raise SandboxError(f"cannot read the program: {error}") from error
    return {**request, "code": code, "is_bytes": True, "filename": os.path.abspath(words[0])}


def _delivered(link: _Link, stdout: Any, stderr: Any) -> list[bytes | None]:
    """Write the output to where the caller wants it, and return what was to be captured."""
    captured: dict[str, bytes] = {}
    targets = {"stdout": stdout, "stderr": stderr}
    for stream, chunk in link.printed:
        if targets[stream] == subprocess.STDOUT:
            stream = "stdout"
        target = targets[stream]
        if target == subprocess.PIPE:
            captured[stream] = captured.get(stream, b"") + chunk
        elif target != subprocess.DEVNULL:
            if target is None:
                target = 1 if stream == "stdout" else 2
            descriptor = target if isinstance(target, int) else target.fileno()
            with open(descriptor, "wb", closefd=False) as file:
                file.write(chunk)
    return [
        captured.get(stream, b"") if target == subprocess.PIPE else None
        for stream, target in targets.items()
    ]
