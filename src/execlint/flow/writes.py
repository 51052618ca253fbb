"""What is put into an object through its aliases: a fold over the forward search from it."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.models import Models, PassModel, SinkModel
from execlint.catalog.moves import move_model, spelling
from execlint.flow.edges import Move, moves, shifts_items
from execlint.flow.library import LibraryCall
from execlint.flow.liveness import Liveness
from execlint.flow.paths import ALL, Cell, Field, Item, Path, Slot, picks, unplaced
from execlint.flow.steps import LIMIT, NEEDS_WRITES, UNSEEN, Found, Mark, Step
from execlint.flow.usage import CallGraph
from execlint.ir import Instruction

_GIVE_TEXT = (
    "str",
    "repr",
    "format",
    "format_map",
    "join",
    "dumps",
    "substitute",
    "safe_substitute",
)


class Writes:
    def __init__(self, calls: CallGraph, liveness: Liveness, models: Models) -> None:
        self.calls, self.types, self.liveness, self.models = calls, calls.types, liveness, models

    def through(self, step: Step, aliases: Found, is_open: bool = False) -> Iterator[Step]:
        """Yield what is put at a step's path in the object that a search started from.

        `is_open`: it is a library's object, and any of its methods may keep what it is given.
        """
        for alias in aliases.wholes.of(step.path):
            here = step.within(alias.frame, alias.value, None, alias.marks & Mark.UNSURE)
            for user in alias.value.users:
                if not isinstance(user, ir.Load) and not self._comes_later(user, step):
                    yield from self._by_user(here, user, step, is_open)

    def escapes(self, step: Step, aliases: Found) -> Iterator[Step]:
        """Yield a lost step if the object gets to code that may change it unseen."""
        for end in aliases.ends:
            if end.state is LIMIT or not (
                self._only_reads(end) or self._comes_later(end.value, step)
            ):
                lost = step.within(end.frame, end.value, (), end.marks & Mark.DOUBT)
                yield lost.being(end.state).marked(Mark.ESCAPED)
                return

    def _only_reads(self, end: Step) -> bool:
        """Return whether an escape is into a library's call that is known to change nothing."""
        call = end.value
        if not isinstance(call, ir.Call) or end.marks & Mark.ESCAPED:
            return False
        names = self.types.names(call.callee)
        for model in (one for name in names for one in self.models.matching(name)):
            if isinstance(model, SinkModel):
                # What `exec` does to a whole scope's variables is judged by its text.
                is_namespace = end.previous and end.previous.value in call.positional[1:]
                is_globals = end.previous and ir.called_name(end.previous.value) in (
                    "globals",
                    "locals",
                )
                return model.kind != "statements" or bool(is_globals) or not is_namespace
            if any(map(spelling("hands-back").match, names)):
                return False
            if isinstance(model, PassModel) and call.called_name not in ("getattr", "type"):
                return not end.path or model.effect == "closes" or call.called_name in _GIVE_TEXT
        return False

    def _comes_later(self, change: Instruction, made: Step) -> bool:
        """Return whether it comes after the read, in the one run that also makes the object."""
        reader, body = made.reader, made.value.body
        if reader is None or reader.body is not body or change.body is not body:
            return False
        is_deferred = reader.block.is_deferred or change.block.is_deferred
        return not is_deferred and not change.may_precede(reader)

    def _by_user(self, alias: Step, user: Instruction, made: Step, is_open: bool) -> Iterator[Step]:
        if isinstance(user, ir.GetAttribute):
            yield from self._by_method(alias, user, made, is_open)
        elif isinstance(user, ir.Call):
            if user.callee is not alias.value and (library := self.types.library_call(user)):
                yield from self._by_library(alias, library, made)
        elif isinstance(user, ir.GetItem):
            if user.holder is alias.value and not isinstance(made.value, ir.Build):
                yield from _inner(alias, user, Item(ir.key_of(user.key)))
        elif isinstance(user, ir.SetAttribute | ir.SetItem | ir.Operator):
            yield from self._by_assignment(alias, user, made)

    def _by_assignment(self, alias: Step, user: Instruction, made: Step) -> Iterator[Step]:
        known = [move for move in moves(user) if move.target is alias.value]
        is_label = isinstance(user, ir.SetAttribute) and spelling("label").match(user.name)
        if not known or (is_label and alias.path[0] is ALL) or self.liveness.is_dead(user):
            return
        if shifts_items(user) or isinstance(user, ir.Operator):
            yield from _shifted(made)
        for move in known:
            path = _written(move, alias.path, made.value)
            if path is None or ir.is_unbound(move.source):
                continue
            # The store itself is the step, so that a route shows it.
            is_stored = isinstance(user, ir.SetAttribute | ir.SetItem) and move.source is user.value
            yield alias.to(user if is_stored else move.source, path)

    def _by_library(self, alias: Step, library: LibraryCall, made: Step) -> Iterator[Step]:
        if self.liveness.is_dead(library.call):
            return
        for move in library.moves:
            if (
                move.target is alias.value
                and (path := _written(move, alias.path, made.value)) is not None
            ):
                yield alias.to(move.source, path, move.marks)
        if library.model.shifts:
            yield from _shifted(made)

    def _by_method(
        self, alias: Step, method: ir.GetAttribute, made: Step, is_open: bool
    ) -> Iterator[Step]:
        model, call = move_model([f"?.{method.name}"]), ir.call_of(method)
        if model and call:
            yield from self._by_library(alias, LibraryCall(call, model, alias.value), made)
        elif model and any("self" in target.places for _, target in model.flows):
            # As in `add = lines.append`.
            usage = self.calls.calls_of([Step(method, frame=alias.frame)])
            for site in usage.calls:
                if site.is_direct and isinstance(site.call, ir.Call):
                    library = LibraryCall(site.call, model, alias.value)
                    yield from self._by_library(
                        alias.within(site.frame, alias.value), library, made
                    )
            if usage.escapes or not all(site.is_direct for site in usage.calls):
                yield alias.being(UNSEEN)
        elif call and is_open and spelling("setter").match(method.name):
            key = ir.key_of(call.argument(0)) if len(call.arguments) > 1 else None
            if not isinstance(alias.path[0], Item) or picks(alias.path[0], Item(key)):
                yield from (alias.to(given.value, (), Mark.OPAQUE) for given in call.arguments)
        if not isinstance(made.value, ir.Build | ir.Define | ir.Store):
            is_item = bool(call and model)
            yield from _inner(
                alias,
                call if call and model else method,
                Item(None) if is_item else Field(method.name),
            )


def _written(move: Move, wanted: Path, made: Instruction) -> Path | None:
    """A loop over a mapping gives its keys, and one over a list gives what is assigned in it."""
    if type(wanted[0]) is Slot and move.stored:
        is_mapping = getattr(made, "kind", "") == "dict" or "dict" in ir.called_name(made).lower()
        is_sequence = getattr(made, "kind", "") == "list"
        is_value, is_key = type(move.stored[0]) is Cell, move.stored[0].key == "key"
        if (is_mapping and is_value) or (is_sequence and is_key):
            return None
    return move.backwards(wanted)


def _shifted(made: Step) -> Iterator[Step]:
    """Once a sequence's items have moved, any of them may be at the wanted position."""
    path = unplaced(made.path)
    if path != made.path and getattr(made.value, "kind", "") != "dict":
        yield made.to(made.value, path)


def _inner(alias: Step, part: Instruction, place: Item | Field) -> Iterator[Step]:
    """Yield a part that the project does not make itself, and that may be filled in its turn."""
    is_changed = any(
        isinstance(user, ir.GetAttribute | ir.SetAttribute | ir.SetItem | ir.GetItem | ir.Store)
        for user in part.users
    )
    if not picks(alias.path[0], place):
        return
    if not is_changed and alias.path[1:] and part.users:
        yield alias.to(part, alias.path[1:], Mark.DOUBT).being(NEEDS_WRITES).read_by(None)
    elif is_changed:
        yield alias.to(part, alias.path[1:] or (ALL,)).being(NEEDS_WRITES).read_by(None)
