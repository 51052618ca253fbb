"""The moves of a library's call, as `rules/flow/moves.toml` gives them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

from execlint import ir
from execlint.catalog.moves import MoveModel, Port
from execlint.flow.calls import Frame, Given, Site, direct
from execlint.flow.edges import Move
from execlint.flow.paths import (
    ANY,
    EACH,
    KEY,
    Cell,
    Field,
    Item,
    Path,
    Selector,
    Slot,
    name_pattern,
)
from execlint.flow.steps import Mark
from execlint.ir import Instruction

Place = tuple[Given, str | int | None]
"""A value that a port names, with its position or keyword."""
_SAME = "="


class LibraryCall:
    def __init__(self, call: ir.Call, model: MoveModel, receiver: Instruction | None) -> None:
        self.call, self.model, self.receiver = call, model, receiver

    @cached_property
    def moves(self) -> list[Move]:
        return [move for source, target in self.model.flows for move in self._moves(source, target)]

    def _moves(self, source: Port, target: Port) -> Iterator[Move]:
        for place in self._places(source):
            given = place[0]
            read = (*given.path, *self._selectors(source, place, is_stored=False))
            stored = self._selectors(target, place, is_stored=True)
            # `dict(x)` takes a mapping, unless `x` is seen to be a sequence of pairs.
            marks = Mark.DOUBT if len(source.parts) > 1 and not _holds_pairs(given.value) else 0
            for holder, _ in self._places(target):
                path = (*holder.path, *stored)
                yield Move(
                    given.value, read, holder.value, path, _SAME in source.parts, marks=marks
                )

    def _places(self, port: Port) -> list[Place]:
        found = next(filter(None, map(self._named, port.places)), [])
        if not found and port.places == ("0",) and not self.model.takes_any_keyword:
            # As in `queue.put(item=text)`: the first parameter has a name too.
            return self._named("**")
        return found

    def _named(self, place: str) -> list[Place]:
        if place in ("self", "result"):
            value = self.call if place == "result" else self.receiver
            return [(Given(value), None)] if value else []
        site = direct(self.call)
        if place[0] in "-0123456789":
            listed: list[Place] = [(given, n) for n, given in enumerate(site.positional)]
            chosen = listed[int(place.rstrip(":")) :][: None if ":" in place else 1]
            may_be_unpacked = not chosen or ":" in place or place[0] == "-"
            return chosen + [(given, None) for given in site.rest if may_be_unpacked]
        if place == "**":
            named: list[Place] = [(given, keyword) for keyword, given in site.keywords]
            return named + [(mapping.part(ANY), None) for mapping in site.mappings]
        return [(given, place) for given in site.argument(None, place)]

    def _selectors(self, port: Port, place: Place, is_stored: bool) -> Path:
        parts = (part for part in port.parts if part != _SAME)
        return tuple(self._selector(part, place[1], is_stored) for part in parts)

    def _selector(self, part: str, place: str | int | None, is_stored: bool) -> Selector:
        if part in ("*", "key"):
            return KEY if part == "key" and is_stored else EACH
        if part.startswith("@") and part != "@":
            picker = self.call.argument(int(part[1:]))
            if "setattr" in self.call.called_name:
                return Field(name_pattern(picker))
            key = ir.key_of(picker)
            return Cell(key) if is_stored and not isinstance(key, str) else Item(key)
        key = place if part == "@" else int(part) if part else None
        return Slot(key) if is_stored and isinstance(key, int) else Item(key)

    @cached_property
    def makes_container(self) -> bool:
        """Whether its result is a new object, with the moved values for its parts."""
        ports = [*(target for _, target in self.model.flows), self.model.returns]
        results = [port for port in ports if port and port.places == ("result",)]
        return self.model.holds or (bool(results) and all(port.parts for port in results))

    @property
    def has_result(self) -> bool:
        flows_out = any("result" in target.places for _, target in self.model.flows)
        return flows_out or self.model.holds or bool(self.model.returns)

    @property
    def is_partial(self) -> bool:
        return self.model.arguments == "later"

    @property
    def callback_result(self) -> Path | None:
        """Where in its own result it puts that of the function which it runs."""
        port = self.model.returns
        return self._selectors(port, (Given(self.call), None), is_stored=True) if port else None

    def callback(self, frame: Frame | None) -> tuple[Instruction, Site] | None:
        """Return the function that the call runs, and what it gives it."""
        places = self._places(self.model.calls) if self.model.calls else []
        if not places or places[0][0].path:
            return None
        function, position = places[0]
        after = position + 1 if isinstance(position, int) else 0
        return function.value, self._callback_site(after, frame)

    def _callback_site(self, after: int, frame: Frame | None) -> Site:
        call, written = self.call, direct(self.call)
        site, later = Site(call, frame=frame), written.positional[after:]
        # Besides its own way, a pool, a data frame or a job queue takes them packed.
        args, kwargs = call.keyword("args"), call.keyword("kwargs")
        packed = (Given(args, (EACH,)),) if args else ()
        match self.model.arguments:
            case "later":
                return direct(call, frame, skip=after)._replace(is_direct=False)
            case "rest":
                site = direct(call, frame, skip=after)._replace(is_direct=False)
                named = (Given(kwargs),) if kwargs else ()
                return site._replace(rest=site.rest + packed, mappings=site.mappings + named)
            case "first":
                return site._replace(positional=_items_of(written.positional[:1]))
            case "each":
                is_given_items = later or written.rest
                over_receiver = None if is_given_items else self.receiver
                sequences = [Given(over_receiver)] if over_receiver else later
                return site._replace(
                    positional=_items_of(sequences),
                    rest=packed + _items_of(written.rest),
                    keywords=tuple(pair for pair in written.keywords if pair[0] != "key"),
                    mappings=written.mappings,
                )
            case "fields":
                return site._replace(mappings=written.positional[:1])
            case "packed":
                # Libraries differ in what stands between the function and its arguments.
                packs = [*written.argument(None, "args"), *later]
                mappings = (*written.argument(None, "kwargs", "kwds"), *later[1:])
                return site._replace(rest=_items_of(packs), mappings=mappings)
        return site


def _items_of(sequences: Iterable[Given]) -> tuple[Given, ...]:
    return tuple(sequence.part(EACH) for sequence in sequences)


def _holds_pairs(value: Instruction) -> bool:
    made = ir.source_of(value)
    if isinstance(made, ir.Build):
        return made.kind != "dict"
    return ir.called_name(made) in ("zip", "items", "list", "sorted", "enumerate")
