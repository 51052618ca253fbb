"""Matches the arguments of a call to the parameters of a function."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from execlint.flow.selectors import ANY, EACH, Item, Path
from execlint.syntax import nodes
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.ref import Frame, Mode

_MAX_POSITION = 8
"""A recursion that adds an argument each time would count for ever."""


class Given(NamedTuple):
    """An argument: an expression, or the part of one that `path` picks."""

    node: cst.BaseExpression
    path: Path = ()

    def part(self, *path: Item) -> Given:
        return Given(self.node, (*self.path, *path))


class CallSite(NamedTuple):
    node: cst.CSTNode
    """A call, or a decorator."""
    positional: tuple[Given, ...] = ()
    keywords: tuple[tuple[str, Given], ...] = ()
    rest: tuple[Given, ...] = ()
    """Whatever may stand at any later position."""
    mappings: tuple[Given, ...] = ()
    bound: bool = False
    is_direct: bool = False
    """Whether `node` is the call itself, and not one that leads to it."""
    stack: Frame | None = None
    doubt: Mode = 0  # type: ignore[assignment]
    """Whether it is only a guess that this call runs the function."""
    is_open: bool = False
    """A framework makes the call, with arguments that are not seen here."""

    def argument(self, position: int | None, *names: str) -> list[Given]:
        if position is not None and position < len(self.positional):
            return [self.positional[position]]
        if named := [given for name, given in self.keywords if name in names]:
            return named
        unpacked = [one.part(Item(name)) for one in self.mappings for name in names]
        if position is None:
            return unpacked
        if len(self.rest) == 1 and self.rest[0].path == (EACH,) and position < _MAX_POSITION:
            return [Given(self.rest[0].node, (Item(position - len(self.positional)),)), *unpacked]
        return [*self.rest, *unpacked]

    def keyword(self, *names: str) -> cst.BaseExpression | None:
        """Only where it is written out."""
        return next((given.node for name, given in self.keywords if name in names), None)

    def given_to(
        self, function: Function, parameter: cst.Param, key: str | int | None = None
    ) -> list[Given]:
        """For a starred parameter, its item at `key`, or else all of them."""
        ordered = [*function.params.posonly_params, *function.params.params]
        if parameter.star == "*":
            first = len(ordered) - self.bound
            if isinstance(key, int):
                return self.argument(first + key) if first + key >= 0 else []
            return [*self.positional[max(first, 0) :], *self.rest]
        if parameter.star == "**":
            if isinstance(key, str):
                return self.argument(None, key)
            named = {one.name.value for one in nodes.parameters(function)}
            extra = [given for name, given in self.keywords if name not in named]
            return [*extra, *(one.part(ANY) for one in self.mappings)]
        ordered = ordered[self.bound :]
        position = ordered.index(parameter) if parameter in ordered else None
        return self.argument(position, parameter.name.value)

    def everything(self) -> list[Given]:
        named = [given for _, given in self.keywords]
        return [*self.positional, *self.rest, *named, *(one.part(ANY) for one in self.mappings)]

    def then(self, later: CallSite) -> CallSite:
        """The call that a `partial` with these arguments makes, where it is given more."""
        return later._replace(
            positional=self.positional + later.positional * (not self.rest),
            keywords=self.keywords + later.keywords,
            rest=self.rest + later.positional * bool(self.rest) + later.rest,
            mappings=self.mappings + later.mappings,
            bound=self.bound,
            is_direct=later.is_direct and not self.positional,
            stack=later.stack if later.stack is self.stack else None,
        )


def direct(
    call: cst.Call, bound: bool = False, skip: int = 0, stack: Frame | None = None
) -> CallSite:
    positional: list[Given] = []
    rest: list[Given] = []
    for arg in call.args[skip:]:
        if arg.star == "*":
            rest.append(Given(arg.value, (EACH,)))
        elif not arg.star and not arg.keyword:
            (rest or positional).append(Given(arg.value))
    keywords = tuple((arg.keyword.value, Given(arg.value)) for arg in call.args if arg.keyword)
    mappings = tuple(Given(arg.value) for arg in call.args if arg.star == "**")
    return CallSite(
        call, tuple(positional), keywords, tuple(rest), mappings, bound, not skip, stack
    )
