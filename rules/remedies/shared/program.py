"""The calls that every isolation remedy offers, and the host's side of one run."""

import builtins
import json
import sys
import time
from collections.abc import Callable, Collection, Mapping, MutableMapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any, cast

from remedy import _run

from shared.plain_data import _pack, _unpack

MAX_LENGTH = 1_000_000
MAX_OUTPUT = 1_000_000  # bytes, on each of stdout and stderr
MAX_DATA = 2_000_000  # bytes of JSON, in the result and in the arguments of each call
MAX_CALLS = 1_000  # of host functions, in one run


class SandboxError(Exception):
    """The program failed, hit a limit, or could not be started. It never runs on the host."""


class ProgramError(SandboxError):
    """The program raised an exception. This one has its name, message and builtin class too."""

    message = traceback = stdout = ""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Result:
    """The program chose all of this, so trust it no more than the program."""

    value: Any  # of the last statement, if that is an expression
    variables: dict[str, Any]
    stdout: str
    stderr: str


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError."""
    host = _Host(code, timeout)
    _run(host)
    return host.text("stdout")


def run_program(
    code: str,
    data: Mapping[str, object] | None = None,
    *,
    functions: Mapping[str, Callable[..., object]] | None = None,
    variables: Collection[str] | None = (),
    timeout: float = 10,
) -> Result:
    """Run `code` with copies of `data` as its variables, or raise SandboxError.

    Only plain data crosses: None, bool, int, float, str, bytes, list, tuple, set, frozenset and
    dict. A module in `data` is imported inside. Any other result comes back as its repr.
    `functions` run on the host with arguments that the program chooses, so they must check them.
    `variables` names those to bring back; None means all plain data that was set or changed.
    """
    return _Host(code, timeout).exchange(data or {}, functions or {}, variables)


def run_in_scope(
    code: str | bytes,
    scope: MutableMapping[str, Any] | None = None,
    *,
    functions: Mapping[str, Callable[..., object]] | None = None,
    variables: Collection[str] | None = None,
    timeout: float = 10,
) -> Any:
    """run_program in the shape of exec and eval: print, update `scope`, return the last value."""
    code = code.decode() if isinstance(code, bytes) else code
    scope, functions = {} if scope is None else scope, functions or {}
    data = {
        name: value
        for name, value in scope.items()
        if not name.startswith("__") and name not in functions
        if not (callable(value) and value is vars(builtins).get(name))
    }
    host = _Host(code if "\n" in code.strip() else code.strip(), timeout, echoes=True)
    try:
        result = host.exchange(data, functions, variables)
    finally:
        host.echo()
    scope.update(result.variables)
    return result.value


class _Host:
    """One run, seen from outside. Nothing that the sandbox sends is believed."""

    def __init__(self, code: str, timeout: float, *, echoes: bool = False) -> None:
        if len(code) > MAX_LENGTH:
            raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
        if timeout <= 0:  # which some engines take as no limit
            raise SandboxError("the timeout must be positive")
        self.code, self.timeout, self.echoes = code, timeout, echoes
        self.deadline = time.monotonic() + timeout
        self.request: dict[str, Any] = {}  # stays empty if only the printed text is wanted
        self.functions: Mapping[str, Callable[..., object]] = {}
        self.output = {"stdout": bytearray(), "stderr": bytearray()}
        self.echoed = dict.fromkeys(self.output, 0)
        self.calls = 0
        self.outcome: list[Any] = []
        self.raised: Exception | None = None  # by the latest host function to fail

    def exchange(
        self,
        data: Mapping[str, object],
        functions: Mapping[str, Callable[..., object]],
        variables: Collection[str] | None,
    ) -> Result:
        modules = {n: m.__name__ for n, m in data.items() if isinstance(m, ModuleType)}
        for name in (*modules, *functions, *(variables or ())):
            if isinstance(variables, str) or not name.isidentifier():
                raise SandboxError(f"expected a collection of Python names, and found {name!r}")
        self.functions = functions
        self.request = {
            "data": [[n, _sendable(v, n)] for n, v in data.items() if n not in modules],
            "modules": [pair for pair in modules.items() if pair[0] in self.code],
            "functions": list(functions),
            "variables": None if variables is None else list(variables),
        }
        _run(self)
        match self.outcome:
            case ["done", value, list(pairs)] if all(_is_variable(pair) for pair in pairs):
                found = {
                    name: each
                    for name, each in pairs
                    if (not name.startswith("__") if variables is None else name in variables)
                }
                return Result(value, found, self.text("stdout"), self.text("stderr"))
            case ["failed", str(kind), str(name), str(message), list(args), str(traceback)]:
                error = self._error(kind, name, args)
                error.message, error.traceback = message[:MAX_OUTPUT], traceback[-MAX_OUTPUT:]
                error.stdout = self.text("stdout")
                error.add_note(f"In the sandbox:\n{error.traceback}")
                raise error
        raise SandboxError("the program ended without a result")

    def printed(self, stream: str, chunk: bytes) -> None:
        if len(self.output[stream]) + len(chunk) > MAX_OUTPUT:
            raise SandboxError(f"the program printed more than {MAX_OUTPUT} bytes")
        self.output[stream] += chunk

    def text(self, stream: str) -> str:
        return self.output[stream].decode(errors="replace")

    def echo(self) -> None:
        if self.echoes:
            for stream, target in (("stdout", sys.stdout), ("stderr", sys.stderr)):
                if fresh := self.output[stream][self.echoed[stream] :]:
                    self.echoed[stream] += len(fresh)
                    print(fresh.decode(errors="replace"), end="", file=target)

    def seconds_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise SandboxError(f"the program ran for more than {self.timeout} seconds")
        return left

    def receive(self, message: str | bytes) -> str | None:
        """Take one message from the sandbox. Return the reply, if it is a call."""
        if len(message) > MAX_DATA:
            raise SandboxError(f"the program sent more than {MAX_DATA} bytes of data")
        try:
            parts = _unpack(message)
        except (ValueError, TypeError, LookupError, RecursionError) as error:
            raise SandboxError(f"the program sent unreadable data: {error!s:.200}") from None
        match parts:
            case ["call", str(name), list(args), dict(keywords)] if name in self.functions:
                return json.dumps(self._call(name, args, keywords))
            case ["done" | "failed", *_] if not self.outcome:
                self.outcome = list(parts)
                return None
        raise SandboxError("the program sent a message that is not allowed")

    def _call(self, name: str, args: list[Any], keywords: dict[str, Any]) -> list[object]:
        self.calls += 1
        if self.calls > MAX_CALLS:
            raise SandboxError(f"the program made more than {MAX_CALLS} calls")
        self.seconds_left()
        self.echo()  # so that what the function prints comes in its place
        try:
            value = self.functions[name](*args, **keywords)
        except Exception as error:
            self.raised = error
            return _described(error)
        return [None, _sendable(value, f"the result of {name}")]

    def _error(self, kind: str, name: str, args: list[Any]) -> ProgramError:
        """Never of a class that would end the host, such as SystemExit."""
        named = vars(builtins).get(kind)
        base = builtin = _builtin_class(named if isinstance(named, type) else Exception)
        name, fields = name[:100] if name.isidentifier() else builtin.__name__, {}
        own = self.raised  # if the program let it through, it keeps its class
        if own and [kind, *args] == _described(own):
            base, name, fields = type(own), type(own).__name__, vars(own)
        try:
            error: Any = builtin.__new__(type(name, (ProgramError, base), {}))
        except TypeError:  # a few classes cannot be combined
            error = type(name, (ProgramError,), {})()
        vars(error).update(fields)
        error.args = tuple(args)
        if isinstance(error, SyntaxError):
            error.msg = str(args[0]) if args else ""
            match args:
                case [_, (_, int(line), *_)]:
                    error.filename, error.lineno = "<string>", line
        return cast(ProgramError, error)


def _sendable(value: object, label: str) -> Any:
    try:
        return _pack(value)
    except (TypeError, RecursionError) as error:
        hint = "; list it in `functions`" if callable(value) else ""
        raise SandboxError(f"{label} cannot enter the sandbox: {error}{hint}") from None


def _is_variable(pair: object) -> bool:
    return isinstance(pair, list) and len(pair) == 2 and isinstance(pair[0], str)


def _builtin_class(kind: type) -> type[Exception]:
    """The nearest builtin class that is an ordinary error and can be made from a message."""
    unfit = (StopIteration, StopAsyncIteration, BaseExceptionGroup, UnicodeError)
    for base in kind.__mro__:
        fits = base is UnicodeError or not issubclass(base, unfit)
        if fits and base.__module__ == "builtins" and issubclass(base, Exception):
            return base
    return Exception


def _described(error: Exception) -> list[object]:
    """The class and the argument with which to raise it again inside the sandbox."""
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    return [_builtin_class(type(error)).__name__, key if isinstance(key, str) else str(error)]
