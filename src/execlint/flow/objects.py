"""The things that a value can refer to, besides the project's functions and classes."""

from __future__ import annotations

from dataclasses import dataclass

from execlint.ir import Build, Class, Function

_BUILTINS = {"builtins", "__builtin__", "six.moves.builtins", "future.builtins"}


@dataclass(unsafe_hash=True, slots=True)
class External:
    """Something outside the project, by its dotted name.

    A name that starts with `?` is of a value that could not be resolved: `?.client.send()`.
    """

    name: str

    @property
    def is_unknown(self) -> bool:
        return self.name.startswith("?")


@dataclass(unsafe_hash=True, slots=True)
class Alias:
    """The dotted name that something in the project was reached by. Only models look at it."""

    name: str


@dataclass(unsafe_hash=True, slots=True)
class ProjectModule:
    path: str


@dataclass(unsafe_hash=True, slots=True)
class Method:
    """A function whose first parameter is already given."""

    function: Function


@dataclass(unsafe_hash=True, slots=True)
class Instance:
    of: Class
    is_exact: bool = False
    """Whether it is seen to be of no subclass."""


Type = External | Alias | ProjectModule | Function | Method | Class | Instance | Build
UNKNOWN = External("?")


def external(name: str) -> External:
    """Return the thing of a dotted name. The builtins have one, however they are reached."""
    is_builtins = name in _BUILTINS or name.endswith(".__builtins__")
    return External("builtins" if is_builtins else name)


def is_vague(found: Type) -> bool:
    """Return whether it says nothing of what the value really is."""
    return isinstance(found, Alias) or is_unknown(found)


def is_unknown(found: Type) -> bool:
    return isinstance(found, External) and found.is_unknown


def function_of(found: Type) -> Function | None:
    if isinstance(found, Method):
        return found.function
    return found if isinstance(found, Function) else None
