"""The things that an expression can refer to. As with `Ref`, none is frozen, nor ever changed."""

from __future__ import annotations

from dataclasses import dataclass

import libcst as cst

from execlint.syntax.tree import Function

UNKNOWN = "?"
"""Starts the name of a value that could not be resolved: `?.client.send()`."""


@dataclass(unsafe_hash=True, slots=True)
class External:
    """Something outside the project, by its dotted name."""

    name: str

    @property
    def is_unknown(self) -> bool:
        return self.name.startswith(UNKNOWN)


@dataclass(unsafe_hash=True, slots=True)
class Alias:
    """The dotted name that something in the project was reached by. Only models look at it."""

    name: str


@dataclass(unsafe_hash=True, slots=True)
class ProjectModule:
    path: str


@dataclass(unsafe_hash=True, slots=True)
class ProjectFunction:
    node: Function
    bound: bool = False
    """Whether its first parameter is already given."""


@dataclass(unsafe_hash=True, slots=True)
class ProjectClass:
    node: cst.ClassDef


@dataclass(unsafe_hash=True, slots=True)
class Instance:
    node: cst.ClassDef
    is_exact: bool = False
    """Whether it is seen to be of no subclass."""


@dataclass(unsafe_hash=True, slots=True)
class Container:
    node: cst.BaseExpression
    """A display or a comprehension."""


Value = External | Alias | ProjectModule | ProjectFunction | ProjectClass | Instance | Container


def is_vague(value: Value) -> bool:
    return isinstance(value, Alias) or (isinstance(value, External) and value.is_unknown)
