"""The instructions. Every statement and expression of Python is lowered to these and `Define`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

import libcst as cst

from execlint.ir.bodies import Block, Instruction, Scope
from execlint.ir.hints import Hint, hint_of


class Unbound(Enum):
    UNBOUND = "unbound"


UNBOUND = Unbound.UNBOUND
"""The value of a variable before it is assigned, and after it is deleted."""


@dataclass(slots=True, eq=False)
class Constant(Instruction):
    """A literal. Bytes are kept as text, and `...` as None."""

    value: str | int | float | complex | Unbound | None


@dataclass(slots=True, eq=False)
class Parameter(Instruction):
    """What a function is given. It is also the first definition of its variable."""

    name: str = field()
    position: int | None
    """None if it can only be given by keyword. For `*args`, where those start."""
    star: str
    default: Instruction | None
    """A value of the body that defines the function."""
    annotation: cst.BaseExpression | None
    metadata: Sequence[Instruction]
    """The calls in its annotation, such as `Depends(...)`. They belong to that body too."""

    @property
    def hint(self) -> Hint | None:
        return hint_of(self.annotation) if self.annotation else None


@dataclass(slots=True, eq=False)
class Phi(Instruction):
    """One of several values, by the block that control came from."""

    incoming: list[tuple[Block, Instruction]]
    variable: str = ""
    """Empty for a conditional expression, an `and` or an `or`."""

    @property
    def operands(self) -> Sequence[Instruction]:
        return [value for _, value in self.incoming]


@dataclass(slots=True, eq=False)
class Load(Instruction):
    """Reads a variable."""

    name: str = field()
    variable: str
    """The name, with a number after it for a variable of a comprehension."""
    owner: Scope
    definition: Instruction | None = None
    """The store, parameter, phi or `UNBOUND` that reaches it.

    None if it runs at another time than its owner's code, so that any store may reach it.
    """

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.definition,) if self.definition else ()

    @property
    def is_shared(self) -> bool:
        """Whether a store that its definition does not show may reach it too."""
        return self.variable in self.owner.shared_names


@dataclass(slots=True, eq=False)
class Store(Instruction):
    """Assigns a variable. Its own value is the one that is assigned."""

    name: str = field()
    variable: str
    owner: Scope
    value: Instruction
    annotation: cst.BaseExpression | None = None

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.value,)

    @property
    def hint(self) -> Hint | None:
        return hint_of(self.annotation) if self.annotation else None


@dataclass(slots=True, eq=False)
class GetAttribute(Instruction):
    holder: Instruction
    name: str = field()

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.holder,)


@dataclass(slots=True, eq=False)
class SetAttribute(Instruction):
    """`del` sets it to `UNBOUND`."""

    holder: Instruction
    name: str = field()
    value: Instruction
    annotation: cst.BaseExpression | None = None

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.holder, self.value)

    @property
    def hint(self) -> Hint | None:
        return hint_of(self.annotation) if self.annotation else None


@dataclass(slots=True, eq=False)
class GetItem(Instruction):
    """For `x[a:b]`, the key is a `Build` of the kind `slice`."""

    holder: Instruction
    key: Instruction

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.holder, self.key)


@dataclass(slots=True, eq=False)
class SetItem(Instruction):
    """`del` sets it to `UNBOUND`."""

    holder: Instruction
    key: Instruction
    value: Instruction

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.holder, self.key, self.value)


@dataclass(slots=True, eq=False)
class Iterate(Instruction):
    """An item that a loop, or an unpacking, takes from a value."""

    source: Instruction
    position: int | None = None
    """Known where it is unpacked."""

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.source,)


class Entry(NamedTuple):
    value: Instruction
    key: Instruction | None = None
    is_spread: bool = False
    """It stands after `*` or `**`."""


@dataclass(slots=True, eq=False)
class Build(Instruction):
    """Makes a container. That of a comprehension comes after its loops, and has one entry."""

    kind: Literal["list", "tuple", "set", "dict", "generator", "slice"]
    entries: list[Entry]
    is_comprehension: bool = False

    @property
    def operands(self) -> Sequence[Instruction]:
        return [part for entry in self.entries for part in (entry.key, entry.value) if part]


class Hole(NamedTuple):
    value: Instruction
    conversion: str = ""
    """`r`, `s` or `a`."""


@dataclass(slots=True, eq=False)
class Format(Instruction):
    """An f-string or t-string: runs of text, and the values between them."""

    parts: list[str | Hole]

    @property
    def operands(self) -> Sequence[Instruction]:
        return [part.value for part in self.parts if isinstance(part, Hole)]


@dataclass(slots=True, eq=False)
class Operator(Instruction):
    """An operator by its symbol, such as `+`, `not` or `not in`, or one of these:

    await       the result of its operand
    enter       what `with` binds
    suppresses  whether the context manager swallows the exception of its block
    has next    whether a loop has another item
    catch       the exception that is being handled; it has no operand
    isinstance  whether a value fits an `except` clause or a class pattern
    matches     whether a value has the shape that a sequence or mapping pattern needs
    """

    symbol: str
    inputs: tuple[Instruction, ...]
    is_in_place: bool = False
    """As in `+=`, which may change its left operand."""
    is_async: bool = False

    @property
    def operands(self) -> Sequence[Instruction]:
        return self.inputs


class Argument(NamedTuple):
    value: Instruction
    keyword: str = ""
    star: str = ""


@dataclass(slots=True, eq=False)
class Call(Instruction):
    callee: Instruction
    arguments: list[Argument]
    is_decorator: bool = False

    @property
    def operands(self) -> Sequence[Instruction]:
        return [self.callee, *(argument.value for argument in self.arguments)]

    @property
    def called_name(self) -> str:
        """`c` for `c()` and for `a.b.c()`."""
        return self.callee.name

    @property
    def receiver(self) -> Instruction | None:
        """`a.b` for `a.b.c()`."""
        return self.callee.holder if isinstance(self.callee, GetAttribute) else None

    @property
    def positional(self) -> list[Instruction]:
        return [value for value, keyword, star in self.arguments if not keyword and star != "**"]

    def keyword(self, *names: str) -> Instruction | None:
        """Return the argument that is written with one of these keywords."""
        return next((value for value, keyword, _ in self.arguments if keyword in names), None)

    def argument(self, position: int, *names: str) -> Instruction | None:
        """Return the argument that is written at a position, or else with one of the keywords."""
        positional = self.positional
        return positional[position] if position < len(positional) else self.keyword(*names)


@dataclass(slots=True, eq=False)
class Import(Instruction):
    """The module that an import binds, or the member that it takes from one."""

    module: str
    """Dotted, with a leading dot for each level of a relative import."""
    name: str = field()
    """The member, `*`, or nothing."""


@dataclass(slots=True, eq=False)
class Assume(Instruction):
    """Starts a block that is entered only if a test has this outcome."""

    test: Instruction
    outcome: bool

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.test,)


@dataclass(slots=True, eq=False)
class Exit(Instruction):
    """Hands control, and perhaps a value, out of a function. A yield's value is what is sent."""

    kind: Literal["return", "raise", "assert", "yield", "yield from"]
    value: Instruction | None

    @property
    def operands(self) -> Sequence[Instruction]:
        return (self.value,) if self.value else ()


@dataclass(slots=True, eq=False)
class Opaque(Instruction):
    """Whatever is not understood. It may read, keep and change all that it is given."""

    inputs: tuple[Instruction, ...]

    @property
    def operands(self) -> Sequence[Instruction]:
        return self.inputs
