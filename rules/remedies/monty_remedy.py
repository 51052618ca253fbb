"""Run untrusted Python in Monty, a separate interpreter with no files, network or environment.

Needs: pip install pydantic-monty

Monty runs a subset of Python and no third-party packages. Its limits are off unless they are set.
"""

import ast
import builtins
import json
import keyword
import re
import traceback
from typing import Any

from pydantic_monty import (
    CollectStreams,
    Monty,
    MontyError,
    MontyRuntimeError,
    MontySession,
    MontySyntaxError,
    ResourceLimits,
)

from shared.plain_data import _GUEST_DATA, _unpack
from shared.program import MAX_CALLS, MAX_DATA, MAX_OUTPUT, SandboxError, _Host

MAX_MEMORY = 256 * 2**20
MAX_PARSED = 200_000  # characters, in run_program: the host parses it to find the last expression


def _run(host: _Host) -> None:
    # Sleep has a clock of its own, and request_timeout kills a worker that ignores both.
    limits = ResourceLimits(
        max_feed_duration_secs=host.timeout,
        max_total_sleep_secs=host.timeout,
        max_memory=MAX_MEMORY,
        max_suspensions=2 * MAX_CALLS,
    )
    run = _Run(host)
    try:
        with Monty(request_timeout=host.timeout + 1) as pool, pool.checkout(limits=limits) as box:
            if host.request:
                run.exchange(box)
            else:
                run.feed(box, host.code)
    except (MontyError, OSError, RuntimeError, UnicodeError) as error:
        raise SandboxError(f"{type(error).__name__}: {error}"[:MAX_OUTPUT]) from error
    finally:
        run.collect_output()
        if run.stopped:  # the program may have caught it
            raise run.stopped from None


class _Run:
    def __init__(self, host: _Host) -> None:
        self.host = host
        self.printed = CollectStreams(max_bytes=MAX_OUTPUT)  # on both streams together
        self.stopped: BaseException | None = None

    def feed(self, box: MontySession, code: str, inputs: dict[str, Any] | None = None) -> None:
        # The last expression's value is copied to the host, whatever its size: make it None.
        box.feed_run(
            code + "\n\nNone",
            inputs=inputs,
            external_lookup={"_send": self._send} if self.host.request else None,
            print_callback=self.printed,
        )

    def exchange(self, box: MontySession) -> None:
        request = self.host.request
        try:
            code, assigned = _keeping_last_value(self.host.code)
        except SyntaxError as error:
            self._fail(error, "".join(traceback.format_exception_only(error)))
            return
        data = dict(_unpack(json.dumps(request["data"])))
        data = {n: v for n, v in data.items() if n.isidentifier() and not keyword.iskeyword(n)}
        everything = request["variables"] is None
        entries = ", ".join(f"{name!r}: _packed({name})" for name in data)
        before = "{" + entries + "}" if everything else "None"
        opening = [_GUEST_DATA]
        opening += [f"import {module} as {name}" for name, module in request["modules"]]
        opening += [
            f"def {name}(*args, **keywords):\n"
            f"    return _send(_dumps(_pack(['call', {name!r}, [*args], keywords])))"
            for name in request["functions"]
        ]
        closing = ["_found = {}"]
        closing += [
            f"try:\n    _found[{name!r}] = {name}\nexcept NameError:\n    pass"
            for name in ({**data, **assigned} if everything else request["variables"])
            if name in data or name in assigned or name not in vars(builtins)
        ]
        closing += [f"_send(_outcome(_last, _found, _before)[:{MAX_DATA + 1}])"]
        self.feed(box, "\n".join(opening))
        self.feed(box, f"_last, _before = None, {before}", data)
        try:
            self.feed(box, code)
        except (MontyRuntimeError, MontySyntaxError) as failure:
            if isinstance(failure.exception(), MemoryError):
                raise
            self.host.seconds_left()  # a limit is not an error of the program's own
            self._fail(failure.exception(), self._traceback(failure))
        else:
            self.feed(box, "\n".join(closing))

    def _fail(self, error: BaseException, trace: str) -> None:
        kind = type(error).__name__
        builtin = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
        self.host.outcome = ["failed", builtin.__name__, kind, str(error), [*error.args], trace]

    def _traceback(self, failure: MontyRuntimeError | MontySyntaxError) -> str:
        """With the program's lines as they were given, and none of this module's."""
        source = re.split(r"\r\n?|\n", self.host.code)
        frames = failure.traceback()
        lines = [
            f'  File "<program>", line {frame.line}, in {frame.function_name or "<module>"}\n'
            f"    {''.join(source[frame.line - 1 : frame.line]).strip():.200}\n"
            for frame in frames[-50:]
            if frame.filename == frames[0].filename
        ]
        ending = traceback.format_exception_only(failure.exception())
        return "".join(["Traceback (most recent call last):\n", *lines, *ending])

    def collect_output(self) -> None:
        output = self.printed.output
        for name in self.host.output:
            text = "".join(part for stream, part in output if stream == name)
            self.host.output[name] = bytearray(text.encode(errors="replace"))

    def _send(self, message: object) -> object:
        try:
            if self.stopped or not isinstance(message, str):
                raise self.stopped or SandboxError("the program sent a message that is not allowed")
            self.collect_output()
            failure, value = _unpack(self.host.receive(message) or "[null, null]")
        except BaseException as error:
            self.stopped = error
            raise RuntimeError("the run is over") from None
        if failure:
            raise vars(builtins)[failure](value)
        return value


def _keeping_last_value(code: str) -> tuple[str, dict[str, None]]:
    """`code` with its last expression assigned to `_last`, and the names that it assigns."""
    if len(code) > MAX_PARSED:
        raise SandboxError(f"the program is longer than {MAX_PARSED} characters")
    try:
        tree = ast.parse(code, "<string>")
    except (ValueError, MemoryError, RecursionError) as error:
        raise SandboxError(f"cannot parse the program: {error}") from None
    names = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        lines = code.encode().splitlines(keepends=True)
        start = sum(map(len, lines[: last.lineno - 1])) + last.col_offset
        code = (code.encode()[:start] + b"_last = " + code.encode()[start:]).decode()
    return code, dict.fromkeys(name.id for name in names)
