"""What a test's verdict does to the run. It is followed forwards to the branches that heed it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import shapes
from execlint.checks.guards.branches import Branches
from execlint.checks.guards.comparisons import keeps_truth
from execlint.checks.guards.contexts import Context, Contexts, Move
from execlint.checks.guards.effects import Effects, either
from execlint.checks.guards.reads import loads_of, same_values
from execlint.checks.guards.shapes import literal_truth
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.flow.exceptions import ordinary, sides
from execlint.flow.limits import LIMITS
from execlint.flow.overwrites import identity
from execlint.flow.paths import Field, Item, Path
from execlint.flow.steps import Step
from execlint.flow.variables import merged
from execlint.ir import Block, Instruction, is_operator

_NESTING = 2
"""How deep in a result a verdict is followed."""


class Outcomes:
    def __init__(self, contexts: Contexts, on_route: set[Instruction]) -> None:
        self.contexts, self.on_route, self.flow = contexts, on_route, contexts.flow
        self.effects = Effects(self, contexts, on_route)
        self._steps = self._depth = 0
        self._known: dict[Move, Outcome | None] = {}

    def of(self, test: Instruction, context: Context, path: Path = ()) -> Outcome | None:
        """Return None if a value, or its part at `path`, has no say in whether the text runs."""
        if (verdict := Move(test, path, context)) not in self._known:
            if len(path) > _NESTING or self._depth > LIMITS.guard_depth or not self._can_go_on():
                return None
            self._known[verdict] = None
            self._depth += 1
            if context.is_in_time(test):
                self._known[verdict] = _strongest(self._by_each_use(verdict))
            self._depth -= 1
        return self._known[verdict]

    def _can_go_on(self) -> bool:
        """Count a step against the bound. Past it nothing refuses, so nothing is proved."""
        self._steps += 1
        return self._steps <= LIMITS.guard_steps

    def effect_from(self, block: Block, context: Context, closed: Collection[Block] = ()) -> Effect:
        """Return what the code from a block on does, on the paths that avoid some others."""
        run = None if context.calls else context.run
        if run and not block.reaches(run.block) and not _is_skipped(run, block):
            run = None
        if self._depth > LIMITS.guard_depth:
            return Effect.NONE
        self._depth += 1
        branches = Branches(self.effects, context, block, run, self._can_go_on)
        counts = (lambda _: True) if closed else block.dominates
        found = either(branches.ends(block, counts, closed))
        self._depth -= 1
        return found

    def _by_each_use(self, verdict: Move) -> Iterator[Outcome | None]:
        value, path, context = verdict
        if isinstance(value, ir.Store | ir.Parameter):
            yield self._of_variable(verdict)
        if sides(value) and not path:
            run = context.run_after(value)
            is_operand = any(isinstance(user, ir.Phi) for user in value.users)
            if not is_operand or (run and any(side.dominates(run.block) for side in sides(value))):
                yield Branches(self.effects, context, value.block, run, self._can_go_on).outcome(
                    value
                )
        for user in value.users:
            is_read = isinstance(user, ir.Load) or (isinstance(user, ir.Phi) and user.variable)
            if not is_read and not isinstance(user, ir.Assume) and user is not context.run:
                yield self._by_use(verdict, user)

    def _by_use(self, verdict: Move, user: Instruction) -> Outcome | None:
        value, path, context = verdict
        if isinstance(user, ir.Exit):
            return self.returned(context, path) if user.kind not in ("raise", "assert") else None
        if user.name.startswith("pop") and isinstance(user, ir.GetAttribute):
            return None  # A list to work off.
        if isinstance(user, ir.Build) and user.is_comprehension and not path:
            return self.of(user, context)
        if isinstance(user, ir.SetAttribute) and not path and (found := self._queried(user.name)):
            return found
        if path or isinstance(user, ir.Store | ir.SetAttribute | ir.SetItem | ir.Build):
            return self._of_reads(verdict, self.contexts.moves(verdict, user))
        if isinstance(user, ir.Phi):
            return self._operand(value, user, context)
        if isinstance(user, ir.Iterate):
            return self._of_item(user, context)
        if isinstance(user, ir.Call) and user.callee is not value:
            return self._argument(verdict, user)
        found = self.of(user, context)
        if is_operator(user, "has next"):
            # A list of problems refuses by having items.
            loops = shapes.loops_round(self.flow, user.block)
            is_sure = found and found.refuses_when and found.effect > Effect.CONDITIONAL
            return found if is_sure and not (loops and loops[-1].comprehension) else None
        return _through(found, keeps_truth(value, user))

    def _queried(self, column: str) -> Outcome | None:
        """Return that of a column by which the rows that hold the text are picked."""
        for query in self.on_route:
            if isinstance(query, ir.Call) and query.called_name in guard_list("pick-rows"):
                for condition in query.arguments:
                    wanted = _wanted_by(condition, column)
                    if wanted is not None:
                        is_excluded = query.called_name == "exclude"
                        return Outcome(wanted is is_excluded, Effect.SKIPPABLE)
        return None

    def returned(self, context: Context, path: Path = ()) -> Outcome | None:
        """Return that of the result of the function which a context has entered."""
        if not context.calls:
            return None
        call, outer = context.calls[-1], context.leaving()
        if path or self.flow.builtin_name(call.callee) != "filter":
            return self.of(call, outer, path)
        if self.effects.is_kept(call):
            return Outcome(False, Effect.DROPS)
        found = self.of(call, outer)
        return found if found and found.refuses_when is not False else None

    def _argument(self, verdict: Move, call: ir.Call) -> Outcome | None:
        flow, name, context = self.flow, call.called_name, verdict.context
        if flow.is_one_of(call.callee, *guard_list("find-module")):
            return None
        found = self.of(call, context)
        if not flow.functions(call.callee):
            if call.receiver and name in ("extend", "update"):
                return self.filled(call.receiver, call, context)
            if name in ("any", "all"):
                # One good item must not excuse the rest.
                return found if found and found.refuses_when is not (name == "all") else None
            if name in guard_list("keep-truth"):
                return found
        keyword = next(given.keyword for given in call.arguments if given.value is verdict.value)
        if keyword and (in_field := self.of(call, context, (Field(keyword),))):
            return in_field
        is_record = not call.receiver and not flow.builtin_name(call.callee)
        moves = self.contexts.moves(verdict, call) if is_record else []
        return self._of_reads(verdict, moves) or _through(found, None)

    def _operand(self, operand: Instruction, choice: ir.Phi, context: Context) -> Outcome | None:
        """Return that of an operand of `and` or `or`, or a side of a conditional expression."""
        found = self.of(choice, context)
        first = next((operand for operand in choice.operands if sides(operand)), None)
        if found is None or first is None:
            return found
        later = (block for block, value in choice.incoming if value is not first)
        is_and = any(map(sides(first)[0].dominates, later))
        if found.refuses_when is not is_and:
            return found
        others = [other for other in choice.operands if other is not operand]
        if is_and:
            others = [other for other in others if identity(other) != identity(context.read)]
        return found._replace(excuses=(*found.excuses, *others))

    def _of_item(self, item: ir.Iterate, context: Context) -> Outcome | None:
        """A list of names refuses if they are looked up. What is unpacked may be anything."""
        if item.position is not None:
            return _through(self.of(item, context), None)
        parts = [*ir.copies_of(item)]
        for part in parts:
            for user in part.users:
                if isinstance(user, ir.GetAttribute | ir.GetItem | ir.Call | ir.Iterate):
                    parts += ir.copies_of(user)
        tests = [user for part in parts for user in part.users if is_operator(user, "in", "not in")]
        tests += [part for part in parts if ir.called_name(part) == "startswith"]
        return _through(_strongest(self.of(test, context) for test in tests), None)

    def _of_variable(self, verdict: Move) -> Outcome | None:
        store, path, context = verdict
        reads = [Move(load, path, context) for load in loads_of(store)]
        return self._of_reads(verdict, [*reads, *self.contexts.late_reads(verdict)])

    def filled(self, held: Instruction, by: Instruction, context: Context) -> Outcome | None:
        """Return that of a list or a set that something is added to."""
        verdict = Move(by, (), context)
        if isinstance(held, ir.GetItem):
            verdict, held = Move(by, (Item(self.flow.key(held.key)),), context), held.holder
        return self._of_reads(verdict, self._later_reads(held, verdict))

    def _later_reads(self, held: Instruction, verdict: Move) -> Iterator[Move]:
        flow, (writer, path, context) = self.flow, verdict
        if isinstance(held, ir.GetAttribute):
            graph = self.contexts.graph_for(held, context)
            steps = graph.into_object(Step(held), held.holder, (Field(held.name), *path))
            yield from self.contexts.placed(steps, verdict)
            return
        for read in same_values(flow, held):
            if read.scope is not writer.scope or read.index > writer.index:
                yield from (
                    Move(read, path, inner) for inner in self.contexts.at(read, writer, context)
                )
        for call in context.calls[-1:]:
            for given in (argument.value for argument in call.arguments):
                filled = flow.parameters_given(call, given)
                if any(parameter in shapes.sources(held) for parameter, _ in filled):
                    yield from self._later_reads(given, Move(call, path, context.leaving()))

    def _of_reads(self, verdict: Move, moves: Iterable[Move]) -> Outcome | None:
        found = []
        for read, path, context in moves:
            is_read = isinstance(read, ir.Load | ir.GetAttribute)
            if is_read and context == verdict.context and any(map(_picks_a_mode, read.users)):
                continue
            outcome = self.of(read, context, path)
            if outcome and _may_be_overwritten(verdict.value, read):
                outcome = outcome.blurred()
            if outcome and is_read and not self._is_heeded(verdict.value, read, context):
                outcome = outcome.at_most(Effect.SKIPPABLE)
            found.append(outcome)
        return _strongest(found)

    def _is_heeded(self, given: Instruction, read: Instruction, context: Context) -> bool:
        """Return whether a verdict is sure to be read before the run, or the function's end."""
        run = context.run_after(read)
        work = [given.block if given.body is read.body else read.body.blocks[0]]
        seen = {read.block}
        while work:
            block = work.pop()
            if block not in seen:
                seen.add(block)
                last = block.instructions[-1] if block.instructions else None
                returns = isinstance(last, ir.Exit) and last.kind == "return"
                if (block is run.block) if run else returns:
                    return False
                work += ordinary(self.flow, block)
        return True


def _wanted_by(condition: ir.Argument, column: str) -> bool | None:
    """Return the truth that `column=True`, `Row.column` or `Row.column == True` asks for."""
    test = condition.value
    if condition.keyword:
        return literal_truth(test) if condition.keyword == column else None
    if is_operator(test, "==") and test.operands[0].name == column:
        return literal_truth(test.operands[1])
    return True if isinstance(test, ir.GetAttribute) and test.name == column else None


def _is_skipped(run: Instruction, block: Block) -> bool:
    """Return whether control can come to a block without the run, which it then never gets to."""
    return run.body is block.body and not run.block.dominates(block)


def _picks_a_mode(test: Instruction) -> bool:
    """Return whether it is like `mode == "eval"`, which is about no verdict."""
    if not is_operator(test, "==", "!=", "in", "not in"):
        return False
    other = test.operands[1]
    return isinstance(other, ir.Build) or ir.text_of(other) is not None


def _may_be_overwritten(store: Instruction, read: Instruction) -> bool:
    """As `ok` is by the next round of `for sign in text: ok = sign in DIGITS`."""
    definition = read.definition if isinstance(read, ir.Load) else None
    if not isinstance(store, ir.Store) or not isinstance(definition, ir.Phi):
        return False
    truth = literal_truth(store.value)
    for other in merged(definition):
        if isinstance(other, ir.Store) and other.index >= store.index and store.may_precede(other):
            is_added_to = any(operand.name == store.name for operand in other.value.operands)
            if not is_added_to and (truth is None or literal_truth(other.value) is not truth):
                return True
    return False


def _through(outcome: Outcome | None, keeps: bool | None) -> Outcome | None:
    """Return that of an operand which gives its user the same truth, the opposite, or either."""
    if outcome is None or keeps:
        return outcome
    return outcome.blurred() if keeps is None else outcome.negated()


def _strongest(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    found = filter(None, outcomes)
    return max(found, key=lambda each: (each.effect, each.refuses_when is not None), default=None)
