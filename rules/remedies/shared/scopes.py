"""The stand-in for exec and eval."""

from __future__ import annotations

import ast
import builtins
import importlib.util
from collections.abc import Callable, Collection, Mapping, MutableMapping
from typing import Any

from shared.proxies import _is_proxy
from shared.sandbox_error import SandboxError
from shared.session import _check_request, _Session


class _Builtins(dict):  # type: ignore[type-arg]
    """A scope's `__builtins__`, which exec would add too. It ties the sandbox to the scope."""

    session: _Session | None = None
    is_complete = False

    def __reduce_ex__(self, protocol: object) -> Any:
        return dict, (dict(self),)


def run_in_scope(
    code: str | bytes | ast.AST,
    scope: MutableMapping[str, Any] | None = None,
    local_scope: Mapping[str, Any] | None = None,
    *,
    mode: str | None = None,
    functions: Mapping[str, Callable[..., object]] | None = None,
    inside: Collection[str] = (),
    variables: Collection[str] | None = None,
    fixed_globals: bool = False,
    timeout: float = 10,
) -> Any:
    """Do what exec or eval does, in a sandbox, or raise SandboxError.

    `mode` is "exec", "eval" or "single". With None, the value is that of a last expression.
    `functions` run on the host with arguments that the program chooses, so they must check them.
    `inside` names entries of `scope["__builtins__"]` that the sandbox's own builtins replace.
    `variables` names the only ones to bring back. With `fixed_globals`, setting or deleting a
    name in `scope` is an error: use it where `scope` is only a copy of the real globals.

    The sandbox lasts while any SandboxObject of its own does. With a `mode` and no `variables` it
    also lasts as long as `scope`, which is given a `__builtins__` as it is by exec.
    """
    text = _source(code, mode)
    _check_request(text, variables, timeout)
    lasts = scope is not None and mode is not None and variables is None
    scope = {} if scope is None else scope
    scopes = [scope] if local_scope is None or local_scope is scope else [scope, local_scope]
    given = _builtins_of(scope)
    session = given.session if given.session and given.session.link.is_open() else None
    session = _session_of(scopes) or session
    is_new = session is None
    session = session or _Session(is_stand_in=True)
    if lasts:
        given.session, scope["__builtins__"] = session, given
    try:
        offered = _offered(given, inside)
        return session.run(
            text, mode, scopes, offered, functions or {}, variables, timeout, fixed_globals
        )
    finally:
        if is_new and not lasts and not session.mirror.has_proxies():
            session.link.close()


def _source(code: object, mode: str | None) -> str:
    if mode not in (None, "exec", "eval", "single"):
        raise SandboxError(f"the mode must be 'exec', 'eval', 'single' or None, not {mode!r}")
    if isinstance(code, ast.AST):
        code = ast.unparse(code) + "\n"
    if isinstance(code, (bytes, bytearray)):
        code = importlib.util.decode_source(bytes(code))
    if not isinstance(code, str):
        raise SandboxError(f"a {type(code).__name__} cannot enter the sandbox; pass the source")
    if mode == "eval" or (mode is None and "\n" not in code.strip()):
        return code.lstrip(" \t")
    return code


def _builtins_of(scope: Mapping[str, Any]) -> _Builtins:
    """Return a copy, since several scopes may share the one that is there."""
    found = scope.get("__builtins__", builtins)
    is_complete = found is builtins or found is vars(builtins)
    copy = _Builtins(vars(builtins) if is_complete else found or {})
    copy.is_complete = is_complete
    if isinstance(found, _Builtins):
        copy.session = found.session
        copy.is_complete = (
            found.is_complete
            and all(
                found.get(name) is value for name, value in vars(builtins).items() if name != "_"
            )
            and found.keys() <= vars(builtins).keys()
        )
    return copy


def _offered(given: _Builtins, inside: Collection[str]) -> tuple[Any, ...] | None:
    """Return the names of the real builtins on offer and the other entries, or None for all."""
    if given.is_complete:
        return None
    real = [
        name for name in given if name in inside or given[name] is vars(builtins).get(name, ...)
    ]
    return tuple(real), tuple((name, given[name]) for name in given if name not in real)


def _session_of(scopes: list[Any]) -> _Session | None:
    """Return the running sandbox that holds an object which these scopes refer to."""
    for mapping in scopes:
        for value in mapping.values():
            if _is_proxy(value) and value._sandbox_.link.is_open():
                session: _Session = value._sandbox_
                return session
    return None
