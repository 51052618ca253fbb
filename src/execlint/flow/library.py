"""The edges through a library's call, both ways, as `rules/flow/moves.toml` gives them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.catalog.moves import MoveModel, Port
from execlint.flow.calls import CallSite, Given, direct
from execlint.flow.ref import Frame, Ref
from execlint.flow.selectors import (
    ALL,
    ANY,
    EACH,
    Field,
    Item,
    Path,
    Result,
    Selector,
    Slot,
    picks,
    unplaced,
)
from execlint.syntax import nodes

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

Place = tuple[cst.BaseExpression, str | int | None]
"""An expression that a port names, with its position or keyword."""
_SAME = "="


class LibraryCall:
    def __init__(self, flow: Flow, call: cst.Call, model: MoveModel, method: cst.CSTNode) -> None:
        self.flow, self.call, self.model = flow, call, model
        self._receiver = method.value if isinstance(method, cst.Attribute) else None

    def places(self, port: Port) -> list[Place]:
        return next(filter(None, map(self._places, port.places)), [])

    def _places(self, place: str) -> list[Place]:
        call = self.call
        if place in ("self", "result"):
            node = call if place == "result" else self._receiver
            return [(node, None)] if node else []
        if place[0] in "-0123456789":
            given = [(one, n) for n, one in enumerate(nodes.positional(call))]
            return [*given[int(place.rstrip(":")) :][: None if ":" in place else 1]]
        named = [(arg.value, arg.keyword.value) for arg in call.args if arg.keyword]
        if place == "**":
            return [*named, *((arg.value, None) for arg in call.args if arg.star == "**")]
        return [one for one in named if one[1] == place]

    def _selectors(self, port: Port, place: Place, is_stored: bool) -> list[Selector]:
        """The port's parts as they are read, or as they are stored. `[=]` stands as ALL."""
        found: list[Selector] = []
        for part in port.parts:
            if part in ("*", "key", _SAME):
                found.append(ALL if part == _SAME else Slot(None) if is_stored else EACH)
                found[-1] = EACH if part == "key" else found[-1]
            elif part.startswith("@") and part != "@":
                found.append(Item(self.flow.key(nodes.argument(self.call, int(part[1:])))))
            else:
                key = place[1] if part == "@" else int(part) if part else None
                found.append(Slot(key) if is_stored and isinstance(key, int) else Item(key))
        return found

    def _unpacked(self, place: Place) -> Path:
        """How to get from a starred argument to one that it stands for."""
        star = getattr(self.flow.tree.parent(place[0]), "star", "")
        return () if place[0] is self.call or not star else (EACH if star == "*" else ANY,)

    def sources(self, ref: Ref, target: cst.CSTNode) -> list[Ref]:
        """What the call puts into the part that `ref.path` picks of its result or an argument."""
        path, found = ref.path, []
        first = path[0] if path else None
        name = first.name if self.model.overrides and isinstance(first, Field) else None
        if name and (given := nodes.keyword(self.call, name)):
            return [ref.to(given, path[1:])]
        for source, sink in self.model.flows:
            for place in self.places(source) if target in dict(self.places(sink)) else ():
                rest = _after(path, self._selectors(sink, place, True), is_stored=False)
                read = [*self._unpacked(place), *self._selectors(source, place, False)]
                if rest is None or (len(read) > 1 and not self._holds_pairs(source, place)):
                    continue
                if _SAME in source.parts:
                    read[-1] = path[0]
                found.append(ref.to(place[0], (*read, *rest)))
        if self.model.returns and target is self.call and (callback := self.callback(ref.stack)):
            stored = self._selectors(self.model.returns, (self.call, None), True)
            if (rest := _after(path, stored, is_stored=False)) is not None:
                found.append(ref.to(callback[0], (Result(callback[1]), *rest)))
        return found

    def _holds_pairs(self, source: Port, place: Place) -> bool:
        """`dict(x)` takes a mapping, unless `x` is seen to be a sequence."""
        if len(source.parts) < 2:
            return True
        made = self.flow.constant(place[0])
        is_call = isinstance(made, cst.Call) and nodes.called_name(made) in ("zip", "items", "list")
        return is_call or isinstance(made, (nodes.Display, cst.ListComp, cst.GeneratorExp))

    def makes_container(self) -> bool:
        ports = [*(sink for _, sink in self.model.flows), self.model.returns]
        results = [one for one in ports if one and one.places == ("result",)]
        return self.model.holds or (bool(results) and all(one.parts for one in results))

    def has_result(self) -> bool:
        return bool(self.model.returns) or any("result" in to.places for _, to in self.model.flows)

    def uses(self, ref: Ref) -> Iterator[Ref]:
        """Where the call puts what is at `ref.path` in one of its arguments, or its receiver."""
        for source, sink in self.model.flows:
            for place in (one for one in self.places(source) if one[0] is ref.node):
                read = [*self._unpacked(place), *self._selectors(source, place, False)]
                if (rest := _after(ref.path, read, is_stored=True)) is not None:
                    stored = self._selectors(sink, place, True)
                    if _SAME in sink.parts:
                        stored[-1] = ref.path[len(read) - 1]
                    yield from (ref.to(node, (*stored, *rest)) for node, _ in self.places(sink))

    def result_of_callback(self, ref: Ref) -> list[Ref]:
        port = self.model.returns
        stored = self._selectors(port, (self.call, None), True) if port else None
        return [] if stored is None else [ref.to(self.call, (*stored, *ref.path))]

    def callback(self, stack: Frame | None) -> tuple[cst.BaseExpression, CallSite] | None:
        """The function that the call runs, and what it gives it."""
        places = self.places(self.model.calls) if self.model.calls else []
        if not places:
            return None
        (function, position), call, how = places[0], self.call, self.model.arguments
        after = position + 1 if isinstance(position, int) else 0
        given = nodes.positional(call)
        site = CallSite(call, stack=stack)
        if how in ("rest", "later"):
            site = direct(call, skip=after, stack=stack)._replace(is_direct=False)
        elif how in ("each", "first"):
            sequences = (
                given[:1] if how == "first" else given[after:] or [*filter(None, [self._receiver])]
            )
            site = site._replace(positional=tuple(Given(one, (EACH,)) for one in sequences))
        elif how == "fields":
            site = site._replace(mappings=tuple(map(Given, given[:1])))
        elif how == "packed":
            packed = nodes.keyword(call, "args") or next(iter(given[after:]), None)
            named = nodes.keyword(call, "kwargs", "kwds")
            rest, mappings = (Given(packed, (EACH,)),) if packed else (), (named,) * bool(named)
            site = site._replace(rest=rest, mappings=tuple(Given(one) for one in mappings if one))
        return function, site

    def shifted(self, ref: Ref) -> list[Ref]:
        moved = unplaced(ref.path) if self.model.shifts else ref.path
        return [ref.to(ref.node, moved)] if moved != ref.path else []


def _after(path: Path, parts: list[Selector], is_stored: bool) -> Path | None:
    """What is left of a path, if it starts with these parts. One side is read, one stored."""
    for position, part in enumerate(parts):
        if position == len(path):
            # A whole pair is wanted, which has this for a part.
            return () if position and not is_stored else None
        wanted, stored = (part, path[position]) if is_stored else (path[position], part)
        if part is not ALL and not picks(wanted, stored):
            return None
    return path[len(parts) :]
