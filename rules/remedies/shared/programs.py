"""Running programs with data, for their results."""

from __future__ import annotations

import copy
import types
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from shared.link import MAX_SECONDS
from shared.proxies import _is_proxy
from shared.sandbox_error import SandboxError
from shared.session import _check_request, _Session


class Result(NamedTuple):
    """The program chose all of this, so trust it no more than the program."""

    value: Any  # of the last statement, if that is an expression
    variables: dict[str, Any]
    stdout: str
    stderr: str
    figures: tuple[Any, ...] = ()  # a FigureImage for each figure that pyplot had open


class Sandbox:
    """A sandbox whose imports, variables and functions last from one run to the next.

    It starts with the first run, and ends when it is closed or collected, or a limit is hit.
    `functions` run on the host with arguments that the program chooses, so they must check them.
    """

    def __init__(
        self, functions: Mapping[str, Callable[..., object]] | None = None, *, timeout: float = 10
    ) -> None:
        self.functions, self.timeout = dict(functions or {}), timeout
        self._scope: dict[str, Any] = {"__name__": "__main__"}
        self._session: _Session | None = None
        self._seconds: float = MAX_SECONDS

    def __enter__(self) -> Sandbox:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        if self._session:
            self._session.link.close()

    def run(
        self,
        code: str,
        data: Mapping[str, object] | None = None,
        *,
        variables: Collection[str] | None = (),
    ) -> Result:
        """Set the variables in `data`, and run `code`. Changes in place reach `data`'s objects.

        `variables` names those to bring back; None means all.
        """
        _check_request(code, variables, self.timeout)
        session = self._session = self._session or _Session(self._seconds, is_stand_in=False)
        with session.lock:
            mirrored = session.mirror.scopes[session.mirror.scope_number(self._scope)]
            for name, value in (data or {}).items():
                if name not in self.functions:
                    self._scope[name] = value
                    mirrored.seen.pop(name, None)  # the program may have set it since
            scopes = [self._scope]
            value = session.run(code, None, scopes, None, self.functions, variables, self.timeout)
            found = {
                name: each
                for name, each in self._scope.items()
                if (not name.startswith("__") if variables is None else name in variables)
            }
            printed = session.link.text("stdout"), session.link.text("stderr")
            return Result(value, found, *printed, session.figures)


def run_program(
    code: str,
    data: Mapping[str, object] | None = None,
    *,
    functions: Mapping[str, Callable[..., object]] | None = None,
    variables: Collection[str] | None = (),
    timeout: float = 10,
) -> Result:
    """Run `code` in a fresh sandbox with copies of `data` as its variables, or raise SandboxError.

    `functions` run on the host with arguments that the program chooses, so they must check them.
    `variables` names those to bring back; None means all.
    """
    copying = {name: _copying(name, function) for name, function in (functions or {}).items()}
    copies = {name: _copied(name, value) for name, value in (data or {}).items()}
    with Sandbox(copying, timeout=timeout) as sandbox:
        sandbox._seconds = timeout
        result = sandbox.run(code, copies, variables=variables)
    named = {} if variables is None else result.variables
    for label, value in {"the result": result.value, **named}.items():
        # After a plot, the last expression is an Axes or the like, and the figure is what counts.
        if _is_proxy(value) and not result.figures:
            raise SandboxError(f"{label} ({type(value).__name__}) cannot leave the sandbox")
    return result


def _copying(name: str, function: Callable[..., object]) -> Callable[..., object]:
    def call(*args: object, **keywords: object) -> object:
        return _copied(f"the result of {name}", function(*args, **keywords))

    return call


def _copied(label: str, value: object) -> object:
    try:
        return value if type(value) is types.ModuleType else copy.deepcopy(value)
    except (TypeError, RecursionError) as error:
        raise SandboxError(f"{label} cannot enter the sandbox: {error}") from None
