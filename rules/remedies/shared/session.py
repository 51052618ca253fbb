"""The exchange with a sandbox that runs one request after another."""

from __future__ import annotations

import importlib.util
import linecache
import re
import sys
import threading
import types
from collections.abc import Callable, Collection, Mapping
from typing import Any

from guest.server import _GUEST_IMPORTS, _SERVER_GUEST, _for_guest

from shared.host_mirror import _HostMirror
from shared.link import MAX_SECONDS, _check_limits, _Link
from shared.program_error import _error_for_guest, _program_error
from shared.proxies import _OPERATIONS, _holds_proxy
from shared.sandbox_error import SandboxError
from shared.values import _KINDS, _LIBRARIES, MAX_ITEMS

MAX_CALLS = 1_000  # of host functions, in one run


# Read now, so that both sides run the same code even if the file is replaced later.
_OWN_SOURCE = "".join(linecache.getlines(__file__, globals()))
_GUEST_ADDITIONS: list[str] = []  # code for the sandbox, from the optional parts


class _Session:
    """A sandbox with its mirror. Any error but the program's own ends it."""

    def __init__(self, seconds: float = MAX_SECONDS, *, is_stand_in: bool) -> None:
        self.is_stand_in = is_stand_in  # for exec and eval, so what the program prints is printed
        self.mirror = _HostMirror(self, is_strict=not is_stand_in)
        self.functions: Mapping[str, Callable[..., object]] = {}
        self.timeout: float = MAX_SECONDS
        self.figures: tuple[Any, ...] = ()
        self.lock, self.is_busy = threading.RLock(), False
        self.link = _Link(_guest_script(), seconds, keeps_files=not is_stand_in)

    def run(
        self,
        code: str,
        mode: str | None,
        scopes: list[Any],
        builtins: tuple[Any, ...] | None,
        functions: Mapping[str, Callable[..., object]],
        variables: Collection[str] | None,
        timeout: float,
        fixed_globals: bool = False,
    ) -> Any:
        """Run `code` in its global scope and, if there are two, its local one. Return its value."""
        with self.lock:
            self._check_ready()
            self.functions, self.timeout = functions, timeout
            numbers = tuple(map(self.mirror.scope_number, scopes))
            mirrored: list[Any] = [self.mirror.scopes[number] for number in numbers]
            for scope in mirrored:
                scope.wanted = None if variables is None else tuple(variables)
                scope.words.update(re.findall(r"\w+", code))
            mirrored[0].functions, mirrored[0].is_fixed = dict(functions), fixed_globals
            if fixed_globals:
                mirrored[0].wanted = None
            wanted = tuple(scope.wanted for scope in mirrored)
            program = _for_guest(code, mode, builtins)
            return self._request(("run", program, numbers, builtins, wanted, self.is_stand_in))

    def use(self, target: Any, method: str, args: Any, keywords: Any) -> Any:
        """Apply a special method to an object in the sandbox."""
        with self.lock:
            self._check_ready()
            return self._request(("use", _OPERATIONS[method], target, args, (*keywords.items(),)))

    def is_listed(self, value: Any) -> bool:
        is_method = type(value) in (types.MethodType, types.BuiltinMethodType)  # made at each use
        return any(
            value is function or (is_method and type(function) is type(value) and function == value)
            for function in self.functions.values()
        )

    def _check_ready(self) -> None:
        if not self.link.is_open():
            raise SandboxError("the sandbox has ended, and with it the objects that stayed inside")
        if self.is_busy:
            raise SandboxError("an object in the sandbox cannot be used while its program runs")

    def _request(self, request: tuple[Any, ...]) -> Any:
        self.is_busy, self.echoed = True, ""
        self.link.begin(self.timeout)
        try:
            (outcome, result, figures), raised = self._converse(request)
        except BaseException:
            self.link.close(is_busy=True)
            raise
        finally:
            self.is_busy = False
            self._echo()
        picture = _KINDS["figure"].cls if "figure" in _KINDS else None
        self.figures = tuple(each for each in figures if type(each) is picture)
        if self.is_stand_in:
            for figure in self.figures:
                figure._add_to_pyplot()
        if outcome == "done":
            return result
        error = _program_error(result, raised if outcome == "passed" else None)
        error.stdout = self.echoed + self.link.text("stdout")
        raise error

    def _converse(self, message: tuple[Any, ...]) -> tuple[tuple[Any, ...], Exception | None]:
        """Serve the program's calls. Return its outcome, and the last error of a host function."""
        raised = None
        for calls in range(MAX_CALLS + 1):
            try:
                self.link.send(self.mirror.dump(message))
            except (TypeError, RecursionError) as error:
                raise SandboxError(f"the data cannot enter the sandbox: {error}") from None
            line = self.link.receive()
            if line is None:
                raise SandboxError(f"the program ended without a result: {self.link.ending()}")
            reply = self.mirror.read(line)
            shape = [reply[0], *map(type, reply[2:])]
            if shape in (["done", tuple], ["failed", tuple], ["passed", tuple]):
                return reply, raised
            if shape == ["refused"] and len(reply) == 2:
                raise SandboxError(f"{reply[1]!s:.500}")
            if shape == ["needs"] and len(reply) == 2:
                raise self.mirror.refusal(self.mirror.original(reply[1]))
            if shape != ["call", tuple, dict]:
                raise SandboxError("the program sent a message that is not allowed")
            function = self.mirror.original(reply[1])
            if not self.is_listed(function):
                raise self.mirror.refusal(function)
            if _holds_proxy(reply[2:]):
                raise SandboxError("only data can be passed to a host function")
            if calls == MAX_CALLS:
                break
            self._echo()  # so that what the function prints comes in its place
            try:
                message = ("returned", function(*reply[2], **reply[3]))
            except SandboxError:
                raise
            except Exception as error:
                raised, message = error, ("raised", *_error_for_guest(error))
        raise SandboxError(f"the program made more than {MAX_CALLS} calls")

    def _echo(self) -> None:
        if self.is_stand_in:
            printed, self.link.printed = self.link.printed, []
            for stream, chunk in printed:
                text = chunk.decode(errors="replace")
                print(text, end="", file=sys.stdout if stream == "stdout" else sys.stderr)
                if stream == "stdout":
                    self.echoed += text


def _guest_script() -> str:
    shared = re.findall(r"(?ms)^# BEGIN BOTH SIDES.*?^# END BOTH SIDES", _OWN_SOURCE)
    if not shared:
        raise SandboxError("this module's source is sent to the sandbox, and cannot be found")
    # What the host could not make again stays inside.
    missing = [name for name in _LIBRARIES if not importlib.util.find_spec(name)]
    settings = f"MAX_ITEMS, _METHODS = {MAX_ITEMS}, {list(_OPERATIONS)}"
    dropped = [f"_LIBRARIES.pop({name!r})" for name in missing]
    return "\n".join(
        [_GUEST_IMPORTS, settings, *shared, *dropped, *_GUEST_ADDITIONS, _SERVER_GUEST]
    )


def _check_request(code: str, variables: Collection[str] | None, timeout: float) -> None:
    _check_limits(code, timeout)
    for name in variables or ():
        if isinstance(variables, str) or not name.isidentifier():
            raise SandboxError(f"expected a collection of Python names, and found {name!r}")
