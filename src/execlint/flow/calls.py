"""Matches the arguments of a call to the parameters of a function."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import libcst as cst

from execlint.flow.selectors import ANY, EACH, Item, Path
from execlint.syntax import nodes
from execlint.syntax.tree import Function

# Calls that hand their later arguments, or the items of them, to a function given first.
_FORWARDS = {
    *("partial", "submit", "to_thread", "run_in_executor", "run_sync", "run_in_threadpool"),
    *("add_task", "call_soon", "call_later", "spawn", "start_soon"),
    *("raises", "assertRaises", "assertRaisesRegex"),
}
_MAPS = {"map", "imap", "imap_unordered", "filter", "apply", "applymap"}


class Given(NamedTuple):
    """An argument: an expression, or the part of one that `path` picks."""

    node: cst.BaseExpression
    path: Path = ()


@dataclass(frozen=True, slots=True)
class CallSite:
    node: cst.CSTNode
    """A call, or a decorator."""
    positional: tuple[Given, ...] = ()
    keywords: tuple[tuple[str, Given], ...] = ()
    rest: tuple[Given, ...] = ()
    """Whatever may stand at any later position."""
    mappings: tuple[cst.BaseExpression, ...] = ()
    bound: bool = False
    is_direct: bool = False
    """Whether `node` is the call itself, and not one that leads to it."""

    def argument(self, position: int | None, *names: str) -> list[Given]:
        if position is not None and position < len(self.positional):
            return [self.positional[position]]
        if named := [given for name, given in self.keywords if name in names]:
            return named
        unpacked = [Given(one, (Item(name),)) for one in self.mappings for name in names]
        return [*(self.rest if position is not None else ()), *unpacked]

    def given_to(self, function: Function, parameter: cst.Param) -> list[Given]:
        """For a starred parameter, the items of it."""
        ordered = [*function.params.posonly_params, *function.params.params][self.bound :]
        if parameter.star == "*":
            return [*self.positional[len(ordered) :], *self.rest]
        if parameter.star == "**":
            named = {one.name.value for one in nodes.parameters(function)}
            extra = [given for name, given in self.keywords if name not in named]
            return [*extra, *(Given(one, (ANY,)) for one in self.mappings)]
        position = ordered.index(parameter) if parameter in ordered else None
        return self.argument(position, parameter.name.value)


def direct(call: cst.Call, bound: bool = False, skip: int = 0) -> CallSite:
    positional: list[Given] = []
    rest: list[Given] = []
    for arg in call.args[skip:]:
        if arg.star == "*":
            rest.append(Given(arg.value, (EACH,)))
        elif not arg.star and not arg.keyword:
            (rest or positional).append(Given(arg.value))
    keywords = tuple((arg.keyword.value, Given(arg.value)) for arg in call.args if arg.keyword)
    mappings = tuple(arg.value for arg in call.args if arg.star == "**")
    return CallSite(call, tuple(positional), keywords, tuple(rest), mappings, bound, not skip)


def indirect(call: cst.Call, function: cst.CSTNode, bound: bool = False) -> CallSite | None:
    """The call that `map`, `partial`, a thread or a pool makes of a function given to it."""
    name = nodes.called_name(call)
    after = [arg.value for arg in call.args].index(function) + 1  # type: ignore[arg-type]
    arguments, mapping = nodes.keyword(call, "args"), nodes.keyword(call, "kwargs")
    if name in ("apply", "apply_async") and arguments is None:
        arguments = nodes.argument(call, after)
    if arguments is not None or mapping is not None:
        listed = arguments.elements if isinstance(arguments, nodes.Display) else None
        positional = tuple(Given(one.value) for one in listed or ())
        rest = (Given(arguments, (EACH,)),) if arguments and listed is None else ()
        return CallSite(call, positional, (), rest, (mapping,) if mapping else (), bound)
    if name in _FORWARDS:
        return direct(call, bound, after)
    sequences = [*nodes.positional(call)[after:]] or [*filter(None, [nodes.receiver(call)])]
    if name in _MAPS:
        items = tuple(Given(one, (EACH,)) for one in sequences)
        return CallSite(call, items, bound=bound)
    return None
