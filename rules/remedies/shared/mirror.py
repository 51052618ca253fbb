"""Keeps the objects and variables of the host and the sandbox alike, by messages in JSON."""

from __future__ import annotations

import json
import sys
from typing import Any

from shared.values import _CLASSES, _SCALARS, _kind_of

# BEGIN BOTH SIDES
_LARGE_INTEGER = 2**4096  # from here on, reading decimal digits is slow


class _Scope:
    """A mapping of variables. `wanted` names those that may leave the sandbox; None means all."""

    def __init__(self, mapping: Any) -> None:
        self.mapping = mapping
        self.wanted: Any = None
        self.seen: dict[str, tuple[str, Any]] = {}  # as the other side has each: text and value

    def is_wanted(self, name: Any) -> bool:
        is_variable = type(name) is str and name != "__builtins__"
        return is_variable and (self.wanted is None or name in self.wanted)

    def outgoing(self) -> dict[str, Any]:
        return {name: value for name, value in self.mapping.items() if self.is_wanted(name)}

    def reports(self, name: str) -> bool:
        return self.is_wanted(name)

    def accepts(self, name: Any) -> bool:
        return True


class _Mirror:
    """One side's table of all that has crossed and is not immutable.

    Each such object has a number, and messages refer to it as {"ref": number}. With every message
    go the objects and variables that changed since the last, so that changes in place arrive and
    identity is kept. An object that cannot cross gets a number too, and a proxy on the other side.
    Each side's subclass has `describe(value)` and `proxy(number, description)` for those.
    """

    describe: Any
    proxy: Any

    def __init__(self, step: int) -> None:
        self.step = self.next_number = step  # the host counts up, and the sandbox down
        self.objects: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # by id
        self.states: dict[int, str] = {}  # of the mutable objects, as the other side has them
        self.scopes: dict[int, _Scope] = {}
        self.unsent: list[tuple[int, str, Any]] = []  # number, tag and parts
        self.arriving: dict[int, Any] = {}

    def dump(self, body: tuple[Any, ...]) -> str:
        """Return the message that carries `body` and all changes."""
        for number in self.states:
            kind = _kind_of(type(self.objects[number]))
            if kind is not None:  # a figure changes only inside
                self.unsent.append((number, kind.tag, kind.parts(self.objects[number])))
        scopes = [self.scope_changes(number) for number in self.scopes]
        encoded, states = json.dumps(self.encode(body)), self.changed_states()
        parts = [encoded, "[" + ",".join(states) + "]", "[" + ",".join(scopes) + "]"]
        return "[" + ",".join(parts) + "," + json.dumps(self.unused()) + "]"

    def load(self, message: Any) -> Any:
        """Apply the changes in a parsed message, and return its body."""
        encoded, states, scopes, unused = message
        self.arriving = dict(states)
        for number, state in states:  # these exist before their items, which may lead back to them
            if number not in self.objects and state[0] in ("list", "dict"):
                self.add(number, [] if state[0] == "list" else {})
        old = [number for number, _ in states if number in self.objects]
        for number, _ in states:
            self.find(number)
        refills = [(number, self.decode_state(self.arriving[number])) for number in old]
        changes = [(number, self.decode(pairs), gone) for number, pairs, gone in scopes]
        body = self.decode(encoded)
        # Nothing that was there has changed so far, so a malformed message changes nothing.
        for number, new in refills:
            self.refill(self.objects[number], new)
        for number, pairs, gone in changes:
            self.update_scope(number, pairs, gone)
        for number, state in states:
            if state[0] != "object":
                self.remember(number)
        for number in unused:
            self.forget(number)
        self.arriving = {}
        return body

    def encode(self, value: Any) -> Any:
        cls = type(value)
        if cls is int and not -_LARGE_INTEGER < value < _LARGE_INTEGER:
            return ["int", f"{value:x}"]
        if cls in _SCALARS:
            return value
        if id(value) in self.numbers:
            return {"ref": self.numbers[id(value)]}
        if cls is type and value in _CLASSES:
            return ["class", _CLASSES.index(value)]
        kind = _kind_of(cls)
        try:
            parts = None if kind is None else kind.parts(value)
        except TypeError:
            parts = None
        if parts is not None and not kind.refill:
            return self.encode_state(kind.tag, parts)
        number = self.next_number
        self.next_number += self.step
        if parts is None:
            self.unsent.append((number, "object", self.describe(value)))
        else:
            self.unsent.append((number, kind.tag, parts))
        self.add(number, value)
        return {"ref": number}

    def encode_state(self, tag: str, parts: Any) -> list[Any]:
        return [tag, *[part if type(part) is str else self.encode(part) for part in parts]]

    def decode(self, encoded: Any) -> Any:
        if type(encoded) is dict:
            return self.find(encoded["ref"])
        if type(encoded) is not list:
            return encoded
        if encoded[0] == "int":
            return int(encoded[1], 16)
        if encoded[0] == "class":
            return _CLASSES[encoded[1]]
        return self.decode_state(encoded)

    def decode_state(self, state: list[Any]) -> Any:
        kind = _kind_of(state[0])
        if kind is None:
            raise ValueError(f"{state[0]} is not a class that can cross")
        return kind.make([part if type(part) is str else self.decode(part) for part in state[1:]])

    def find(self, number: int) -> Any:
        """Return the object that has this number, making it first if it is only now arriving."""
        if number not in self.objects:
            state = self.arriving[number]
            if state[0] == "object":
                self.add(number, self.proxy(number, [self.decode(part) for part in state[1:]]))
            else:
                self.add(number, self.decode_state(state))
        return self.objects[number]

    def refill(self, old: Any, new: Any) -> None:
        kind = _kind_of(type(old)) or _kind_of("figure")
        kind.refill(old, new)

    def add(self, number: int, value: Any) -> None:
        self.objects[number] = value
        self.numbers[id(value)] = number

    def remember(self, number: int) -> None:
        """Note an object's state in this side's own spelling, to notice the next change."""
        kind = _kind_of(type(self.objects[number]))
        state = self.arriving[number]  # a figure, which the host cannot take apart
        if kind is not None:
            state = self.encode_state(kind.tag, kind.parts(self.objects[number]))
        self.states[number] = json.dumps(state)

    def forget(self, number: int) -> None:
        self.scopes.pop(number, None)
        self.states.pop(number, None)
        if number in self.objects:
            key = id(self.objects.pop(number))
            if self.numbers.get(key) == number:
                self.numbers.pop(key)

    def changed_states(self) -> list[str]:
        changed = []
        while self.unsent:  # encoding one may add more
            number, tag, parts = self.unsent.pop()
            state = json.dumps(self.encode_state(tag, parts))
            if state != self.states.get(number):
                changed.append(f"[{number},{state}]")
                if tag != "object":
                    self.states[number] = state
        return changed

    def unused(self) -> list[int]:
        """Forget the objects that only this table still holds, and return their numbers."""
        numbers = [number for number in self.may_forget() if _is_sole_holder(self.objects, number)]
        for number in numbers:
            self.forget(number)
        return numbers

    def may_forget(self) -> list[int]:
        return list(self.states)

    def scope_changes(self, number: int) -> str:
        scope, changed = self.scopes[number], ['"tuple"']
        variables = scope.outgoing()
        for name, value in variables.items():
            text = json.dumps(self.encode(value))
            if name not in scope.seen or scope.seen[name][0] != text:
                changed += [json.dumps(name), text]
                scope.seen[name] = (text, value)
        gone = [name for name in scope.seen if name not in variables and scope.reports(name)]
        for name in gone:
            scope.seen.pop(name)
        return f"[{number},[{','.join(changed)}],{json.dumps(gone)}]"

    def update_scope(self, number: int, pairs: Any, gone: list[str]) -> None:
        if number not in self.scopes:
            self.scopes[number] = _Scope({})
        scope = self.scopes[number]
        for name in gone:
            if scope.accepts(name):
                scope.mapping.pop(name, None)
                scope.seen.pop(name, None)
        for name, value in zip(pairs[::2], pairs[1::2]):
            if scope.accepts(name):
                scope.mapping[name] = value
                scope.seen[name] = (json.dumps(self.encode(value)), value)


def _is_sole_holder(table: Any, key: Any) -> bool:
    if not hasattr(sys, "getrefcount"):
        return False
    alone: Any = {key: []}
    return sys.getrefcount(table[key]) == sys.getrefcount(alone[key])


# END BOTH SIDES
