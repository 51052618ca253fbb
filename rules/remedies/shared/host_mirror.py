"""The host's side of the mirror, which believes nothing that the sandbox sends."""

from __future__ import annotations

import builtins
import json
import re
import sys
import types
from typing import Any

from guest.server import _GUEST_HAS_PROXIES

from shared.link import MAX_DATA
from shared.mirror import _is_sole_holder, _Mirror, _Scope
from shared.proxies import _DEFINITIONS, _is_proxy, _new_proxy
from shared.sandbox_error import SandboxError
from shared.values import MAX_ITEMS

_REFERENCE = re.compile(r'\{"ref": (-?\d+)\}')
_LOOKS_UP_NAMES = {"globals", "locals", "vars", "dir", "eval", "exec"}


class _HostScope(_Scope):
    def __init__(self, mapping: Any) -> None:
        super().__init__(mapping)
        self.functions: dict[str, Any] = {}  # which the program sees where the mapping has no name
        self.words: set[str] = set()  # of all code that has run in it
        self.is_fixed = False

    def outgoing(self) -> dict[str, Any]:
        # A module that no code mentions is not imported, so the sandbox need not have it.
        needs_all = self.words & _LOOKS_UP_NAMES
        return {
            name: value
            for name, value in {**self.functions, **dict(self.mapping.items())}.items()
            if type(name) is str and name != "__builtins__"
            if needs_all or name in self.words or type(value) is not types.ModuleType
        }

    def reports(self, name: str) -> bool:
        return True

    def accepts(self, name: Any) -> bool:
        if self.is_fixed:
            raise SandboxError(
                f"the program cannot set or delete the host's global `{name!s:.100}`"
            )
        return self.is_wanted(name)


class _HostMirror(_Mirror):
    def __init__(self, sandbox: Any, *, is_strict: bool) -> None:
        super().__init__(1)
        self.sandbox = sandbox
        self.is_strict = is_strict  # what cannot enter is refused at once, not when it is used
        self.kept_back: set[int] = set()  # the numbers of the host's objects that cannot cross
        self.views: dict[int, Any] = {}  # proxies for what the sandbox has in their place

    def scope_number(self, mapping: Any) -> int:
        for number, scope in self.scopes.items():
            if scope.mapping is mapping:
                return number
        self.scopes[self.next_number] = _HostScope(mapping)
        self.next_number += 1
        return self.next_number - 1

    def has_proxies(self) -> bool:
        self._drop_unused_views()
        return bool(self.views) or any(map(_is_proxy, self.objects.values()))

    def describe(self, value: Any) -> list[Any]:
        """Return the class's name, whether it can be called, and what to import in its place."""
        is_listed = self.sandbox.is_listed(value)
        path = None if is_listed else _import_path(value)
        if not is_listed and path is None and (self.is_strict or not _GUEST_HAS_PROXIES):
            raise self.refusal(value)
        self.kept_back.add(self.next_number - 1)
        return [type(value).__name__, callable(value), path]

    def refusal(self, value: Any) -> SandboxError:
        """Return the error for a host object that the program needs and cannot have."""
        names = [
            f"`{name}`"
            for scope in self.scopes.values()
            for name, each in scope.outgoing().items()
            if each is value
        ]
        label = f"{names[0] if names else 'a value'} ({type(value).__name__})"
        library = str(type(value).__module__).partition(".")[0]
        path = None if _is_proxy(value) else _import_path(value)
        if _is_proxy(value):
            cause = "it belongs to a sandbox that has ended, or to another"
        elif type(value) is types.ModuleType:
            cause = f"{value.__name__} cannot be imported there"
        elif callable(value):
            cause = "to let the program call it on the host, list it in `functions`"
            cause = f"{path[0]} cannot be imported there; {cause}" if path else cause
        elif library in ("numpy", "pandas") and "_add_pandas" not in globals():
            cause = "this copy of the remedy does not have the part `tables`"
        else:
            cause = "only data can"
        return SandboxError(f"{label} cannot enter the sandbox: {cause}")

    def proxy(self, number: int, description: list[Any]) -> Any:
        return _new_proxy(self.sandbox, description)

    def read(self, message: bytes) -> tuple[Any, ...]:
        """Check and apply one message, and return its body."""
        if message.count(b",") + message.count(b"[") > MAX_ITEMS:
            raise SandboxError(f"the program sent more than {MAX_ITEMS} values")
        try:
            parsed = json.loads(message)
            encoded, states, scopes, unused = parsed
            for number, _ in states:
                is_new = type(number) is int and number < 0 and number not in self.objects
                if not is_new and number not in self.states:
                    raise ValueError("it changes an object that is not shared")
            if any(number not in self.scopes for number, _, _ in scopes):
                raise ValueError("it changes a scope that is not shared")
            parsed[3] = [number for number in unused if number in self.states]
            self._check_expanded_size(json.dumps([encoded, scopes]), states)
            body = self.load(parsed)
            if type(body) is not tuple or not body or type(body[0]) is not str:
                raise ValueError("it is no message")
        except SandboxError:
            raise
        except Exception as error:  # any library may be the one to notice
            cause = f"{type(error).__name__}: {error!s:.200}"
            raise SandboxError(f"what the program sent cannot be read: {cause}") from None
        return body

    def _check_expanded_size(self, message: str, arriving: list[Any]) -> None:
        """A few lists that hold each other many times would be endless to print or to copy."""
        states = {**self.states, **{number: json.dumps(state) for number, state in arriving}}
        size = 0
        counted: set[int] = set()
        path: set[int] = set()
        pending = [(number, False) for number in sorted(states, key=abs, reverse=True)]
        pending += [(int(number), False) for number in _REFERENCE.findall(message)]
        while pending:
            number, is_leaving = pending.pop()
            if is_leaving:
                path.remove(number)
            elif number in states and number not in path and (path or number not in counted):
                counted.add(number)
                path.add(number)
                pending.append((number, True))
                pending += [(int(each), False) for each in _REFERENCE.findall(states[number])]
                size += len(states[number]) + 100
                if size > 4 * MAX_DATA:
                    raise SandboxError(f"the shared data comes to more than {4 * MAX_DATA} bytes")
        # The same object may also stand many times in the message itself.
        repeated = sum(len(states.get(int(each), "")) for each in _REFERENCE.findall(message))
        if repeated > 4 * MAX_DATA:
            raise SandboxError(f"the shared data comes to more than {4 * MAX_DATA} bytes")

    def decode_state(self, state: list[Any]) -> Any:
        self.sandbox.link.seconds_left()
        return super().decode_state(state)

    def find(self, number: int) -> Any:
        # Otherwise `solve = eval` inside would make the host's `scope["solve"]` the real eval.
        if number not in self.kept_back:
            return super().find(number)
        if number not in self.views:
            original = self.objects[number]
            methods = ["__call__"] if callable(original) else []
            roles = [role for role, cls in _DEFINITIONS.items() if issubclass(type(original), cls)]
            role = roles[0] if roles else "instance"
            bases = [("builtins", type(original).__name__)]
            self.views[number] = _new_proxy(self.sandbox, [role, "", methods, bases])
            self.numbers[id(self.views[number])] = number
        return self.views[number]

    def original(self, value: Any) -> Any:
        """Return the host's own object if `value` is a view of one, and otherwise `value`."""
        number = self.numbers.get(id(value), 0)
        return self.objects[number] if number in self.views else value

    def refill(self, old: Any, new: Any) -> None:
        # A host object that has stayed in its place is still the host's own.
        if self.views and isinstance(old, dict):
            for key, value in new.items():
                if key in old and old[key] is self.original(value):
                    new[key] = old[key]
        elif self.views and type(old) is list:
            held = set(map(id, old))
            new = [self.original(each) if id(self.original(each)) in held else each for each in new]
        if type(new) is not type(old):
            raise ValueError("it changes the class of an object")
        super().refill(old, new)

    def _drop_unused_views(self) -> None:
        for number in [number for number in self.views if _is_sole_holder(self.views, number)]:
            del self.numbers[id(self.views.pop(number))]

    def may_forget(self) -> list[int]:
        return [number for number in self.objects if number not in self.views]

    def unused(self) -> list[int]:
        scopes = [n for n, scope in self.scopes.items() if _is_sole_holder(vars(scope), "mapping")]
        for number in scopes:
            self.forget(number)
        self._drop_unused_views()
        objects = super().unused()
        self.kept_back.difference_update(objects)
        return scopes + objects


def _import_path(value: Any) -> tuple[str, str] | None:
    """Return the module and name by which another Python would find a module, class or function."""
    if _is_proxy(value):
        return None
    if isinstance(value, types.ModuleType):
        return None if value.__name__ == "__main__" else (value.__name__, "")
    if not callable(value):
        return None
    name = getattr(value, "__name__", "")
    for module in ("builtins", getattr(value, "__module__", None) or "numpy"):  # as with np.sin
        members = vars(sys.modules.get(module, builtins))
        if module != "__main__" and type(name) is str and members.get(name) is value:
            return module, name
    return None
