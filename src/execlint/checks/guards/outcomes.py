"""What a test's outcome does to the run. Nothing else in a guard's recognition decides that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.contexts import Context, Contexts, Move
from execlint.checks.guards.effects import Effect, Effects
from execlint.flow.ref import Ref
from execlint.flow.selectors import Field, Item, Path
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, keeps_truth, literal_truth, membership
from execlint.syntax.control import jumps_in
from execlint.syntax.tree import Function, returns, walk

MAX_STEPS = 6000
"""Values and statements that are judged for one sink."""
MAX_STEPS_FOR_A_TEST = 400
MAX_NESTING = 2
"""How deep in a result a verdict is followed."""
_MOVING = (
    *(cst.Assign, cst.AnnAssign, cst.AugAssign, cst.NamedExpr, cst.Await, cst.Parameters),
    *(cst.Element, cst.DictElement),
)
_COMPUTING = (
    *(cst.BaseExpression, cst.ComparisonTarget),
    *(cst.MatchPattern, cst.MatchOrElement, cst.MatchKeywordElement),
)


class Outcome(NamedTuple):
    refuses_when: bool | None
    """The value of the test that has the effect; None if that cannot be told."""
    effect: Effect
    excuses: tuple[cst.CSTNode, ...] = ()
    """The other operands that have a say, such as the `strict` of `if strict and not ok`."""
    is_by_default: bool = False
    """The other value accepts, and the effect lies in whatever follows the test."""

    def negated(self) -> Outcome:
        is_known = self.refuses_when is not None
        return self._replace(refuses_when=not self.refuses_when) if is_known else self

    def at_most(self, effect: Effect) -> Outcome:
        return self._replace(effect=min(self.effect, effect))

    def blurred(self) -> Outcome:
        return Outcome(None, self.effect.weakened)

    def effect_of(self, truth: bool | None) -> Effect:
        """What it does to give this test a verdict."""
        if truth is None or self.refuses_when is None or self.effect is Effect.REWRITES:
            return self.effect.weakened
        return max(self.effect, Effect.SKIPPABLE) if truth == self.refuses_when else Effect.NONE


class Outcomes:
    def __init__(self, contexts: Contexts, on_route: set[cst.CSTNode]) -> None:
        self.contexts, self.on_route, self.flow = contexts, on_route, contexts.flow
        self.tree, self.control = self.flow.tree, self.flow.control
        self.effects = Effects(self)
        self._steps = self._depth = self._limit = 0
        self._known: dict[Move, Outcome | None] = {}

    def of(self, test: cst.CSTNode, context: Context, path: Path = ()) -> Outcome | None:
        """None if the value, or its part at `path`, has no say in whether the text runs."""
        if (verdict := Move(test, path, context)) not in self._known:
            if self._depth == 0:
                self._limit = min(self._steps + MAX_STEPS_FOR_A_TEST, MAX_STEPS)
            if len(path) > MAX_NESTING or not self.can_go_on():
                return None
            self._known[verdict] = None
            self._depth += 1
            if context.is_in_time(self.flow, test):
                self._known[verdict] = self._of(verdict)
            self._depth -= 1
        return self._known[verdict]

    def can_go_on(self) -> bool:
        """Counts a step against the bound. Past it nothing refuses, so nothing is proved."""
        self._steps += 1
        return self._steps <= (self._limit if self._depth else MAX_STEPS)

    def _of(self, verdict: Move) -> Outcome | None:
        node, path, context = verdict
        parent = self.tree.parent(node)
        if isinstance(parent, cst.Return | cst.Yield | cst.Lambda):
            call = self.tree.call_given(parent)
            return self._mapped(call, context) if call else self.returned(context, path)
        if isinstance(parent, cst.Attribute) and parent.attr.value.startswith("pop"):
            return None  # A list to work off.
        if path or isinstance(parent, _MOVING):
            return self._moved(verdict)
        if isinstance(parent, cst.If | cst.IfExp | cst.While | cst.Assert) and node is parent.test:
            return self._tested(parent, context)
        if isinstance(parent, cst.MatchCase):
            return self._branches(parent, parent.body, None, context)
        if isinstance(parent, cst.For | cst.CompFor) and node is parent.iter:
            return self._looped_over(parent, context)
        if isinstance(parent, cst.CompIf):
            kept = self.tree.enclosing(parent, *get_args(nodes.Comprehension))
            return self._sifted(kept or parent, context)
        if isinstance(parent, cst.BooleanOperation):
            return self._operand(node, parent, context)
        if call := self.tree.call_given(node):
            return self._argument(verdict, call)
        if isinstance(parent, _COMPUTING) and parent is not context.run:
            return _through(self.of(parent, context), keeps_truth(node, parent))
        return None

    def returned(self, context: Context, path: Path = ()) -> Outcome | None:
        """For the result of the function that a context has entered."""
        if not context.calls:
            return None
        call, outer = context.calls[-1], context.leaving()
        return self.of(call, outer, path) if path else self._mapped(call, outer)

    def _mapped(self, call: cst.Call, context: Context) -> Outcome | None:
        is_filter = self.flow.builtin_name(call.func) == "filter"
        return self._sifted(call, context) if is_filter else self.of(call, context)

    def _argument(self, verdict: Move, call: cst.Call) -> Outcome | None:
        name, holder, context = nodes.called_name(call), nodes.receiver(call), verdict.context
        if call is context.run or self.flow.is_one_of(call.func, *guard_list("find-module")):
            return None
        found = self.of(call, context)
        if not self.flow.functions(call.func):
            if holder and name in ("extend", "update"):
                return self.filled(holder, call, context)
            if name in ("any", "all"):
                # One good item must not excuse the rest.
                return found if found and found.refuses_when is not (name == "all") else None
            if name in guard_list("keep-truth"):
                return found
        keyword = nodes.last_name(getattr(self.tree.parent(verdict.node), "keyword", None))
        in_field = self.of(call, context, (Field(keyword),)) if keyword else None
        is_record = not holder and not self.flow.builtin_name(call.func)
        return in_field or (self._moved(verdict) if is_record else None) or _through(found, None)

    def _operand(
        self, operand: cst.CSTNode, operation: cst.BooleanOperation, context: Context
    ) -> Outcome | None:
        is_and = isinstance(operation.operator, cst.And)
        other = operation.right if operand is operation.left else operation.left
        if operand is operation.left and self.effects.holds_the_run(other, context):
            return Outcome(not is_and, Effect.REFUSES)
        found = self.of(operation, context)
        if found is None or found.refuses_when is not is_and:
            return found
        if isinstance(other, cst.Name) and other.value == nodes.dotted(context.read):
            return found if is_and else found.at_most(Effect.CONDITIONAL)  # No text is no code.
        return found.at_most(Effect.CONDITIONAL)._replace(excuses=(*found.excuses, other))

    def _sifted(self, kept: cst.CSTNode, context: Context) -> Outcome | None:
        """For the test of a comprehension or of `filter`."""
        holder = self.tree.parent(kept)
        target = nodes.first_target(holder)
        whole = target.value if isinstance(target, cst.Subscript) else target
        if kept in self.on_route or nodes.dotted(whole).endswith(".body"):
            return Outcome(False, Effect.DROPS)
        found = self.of(kept, context)
        return found if found and found.refuses_when is not False else None

    def _looped_over(self, loop: cst.For | cst.CompFor, context: Context) -> Outcome | None:
        """A list of problems refuses by having items. A list of names does if they are tested."""
        if isinstance(loop, cst.For):
            first = nodes.first_statement(loop.body)
            tests = list(walk(first.test)) if isinstance(first, cst.If) else []
            if not tests and (effect := self.effects.of(loop.body, context)) > Effect.CONDITIONAL:
                return Outcome(True, effect)
        else:
            tests = list(walk(self.tree.parent(loop)))
        listed = (one for one in tests if membership(one) or nodes.called_name(one) == "startswith")
        return _through(_strongest(self.of(one, context) for one in listed), None)

    def _moved(self, verdict: Move) -> Outcome | None:
        node, path, context = verdict
        store = self.tree.parent(node)
        if isinstance(store, cst.AugAssign):
            return self.filled(store.target, store, context)
        moves = list(self.contexts.moves(verdict))
        for target in nodes.targets(store, node):
            if isinstance(target, cst.Tuple) and not path:
                reads = (Move(one, (), context) for one in self.flow.reads(target))
                return _through(self._of_reads(verdict, reads), None)
            if isinstance(target, cst.Attribute):
                moves += self._field_reads(target, verdict)
        return self._of_reads(verdict, moves)

    def filled(self, held: cst.CSTNode, writer: cst.CSTNode, context: Context) -> Outcome | None:
        """For a list or counter that something is added to."""
        verdict, flow = Move(writer, (), context), self.flow
        if isinstance(held, cst.Subscript):
            verdict = Move(writer, (Item(flow.key(nodes.index(held))),), context)
            held = held.value
        return self._of_reads(verdict, self._later_reads(held, verdict))

    def _later_reads(self, held: cst.CSTNode, verdict: Move) -> Iterator[Move]:
        writer, path, context = verdict
        if isinstance(held, cst.Attribute):
            yield from self._field_reads(held, verdict)
        for binding in self.flow.scopes.reaching(held).bindings if type(held) is cst.Name else ():
            reads = self.flow.scopes.uses(binding)
            for read in (one for one in reads if not self.tree.contains(writer, one)):
                is_elsewhere = self.tree.frame(read) is not self.tree.frame(writer)
                if is_elsewhere or self.control.in_order(writer, read):
                    found = self.contexts.at(read, writer, context)
                    yield from (Move(read, path, one) for one in found)
            for call in context.calls[-1:] if isinstance(binding.owner, cst.Param) else ():
                for given in (one.value for one in call.args):
                    if any(one is binding.owner for _, one, _ in self.flow.receivers(call, given)):
                        yield from self._later_reads(given, Move(call, path, context.leaving()))

    def _field_reads(self, field: cst.Attribute, verdict: Move) -> Iterator[Move]:
        """In any file, since a visitor's user reads what the visitor found."""
        refs = self.flow.lesser.uses.assigned(Ref(field, verdict.path), field)
        return self.contexts.placed(refs, verdict)

    def _of_reads(self, verdict: Move, moves: Iterable[Move]) -> Outcome | None:
        found = []
        for read, path, where in moves:
            compared = equality(self.tree.parent(read)) or membership(self.tree.parent(read))
            is_mode = compared and isinstance(compared[1], nodes.Text | nodes.Display)
            outcome = None if is_mode and where == verdict.context else self.of(read, where, path)
            if not outcome:
                continue
            is_variable = isinstance(read, cst.Name | cst.Attribute)
            if is_variable and not self.tree.contains(read, verdict.node):
                if self._can_be_overwritten(verdict.node, read):
                    outcome = outcome.blurred()
                if not self._is_heeded(verdict.node, read, where):
                    outcome = outcome.at_most(Effect.SKIPPABLE)
            found.append(outcome)
        return _strongest(found)

    def _can_be_overwritten(self, target: cst.CSTNode, read: cst.CSTNode) -> bool:
        """As `ok` is by the next round of `for one in text: ok = one in DIGITS`."""
        tree, scopes = self.tree, self.flow.scopes
        if not isinstance(read, cst.Name) or tree.frame(read) is not tree.frame(target):
            return False
        bindings, statement = scopes.reaching(read).bindings, tree.statement(target)
        mine = next((one for one in bindings if tree.statement(one.target) is statement), None)
        truth = literal_truth(scopes.assigned(mine)) if mine else True
        loop = tree.enclosing(target, cst.For, cst.While)
        is_repeated = bool(loop and not tree.contains(loop, read))
        return any(
            is_repeated if other == mine else self.control.precedes(target, other.target)
            for other in bindings
            if not isinstance(other.owner, cst.AugAssign)
            if truth is None or literal_truth(scopes.assigned(other)) is not truth
            if is_repeated or self.control.in_order(target, other.target)
        )

    def _is_heeded(self, target: cst.CSTNode, read: cst.CSTNode, context: Context) -> bool:
        """Whether a verdict is sure to be read."""
        tree, control = self.tree, self.control
        if run := context.run_in_sight:
            return control.dominates(read, run) or tree.statement(read) is tree.statement(run)
        function = tree.frame(read)
        if not isinstance(function, Function) or not (last := nodes.last_statement(function.body)):
            return False
        is_left = any(
            control.in_order(target, one) and one is not last
            for one in returns(function)
            if not tree.contains(tree.statement(read), one)
        )
        return not is_left and (tree.contains(last, read) or control.dominates(read, last))

    def _tested(
        self, choice: cst.If | cst.IfExp | cst.While | cst.Assert, context: Context
    ) -> Outcome | None:
        if isinstance(choice, cst.Assert):
            return _between(Effect.NONE, self.effects.raised(choice, context))
        if isinstance(choice, cst.While):
            body = choice.body
            asks_again = self.effects.rebinds(body, context) and not any(jumps_in(body))
            return Outcome(True, Effect.REFUSES) if asks_again else None
        return self._branches(choice, choice.body, choice.orelse, context)

    def _branches(
        self, choice: cst.CSTNode, body: cst.CSTNode, other: cst.CSTNode | None, context: Context
    ) -> Outcome | None:
        sides = (body, other)
        goes_on = [not context.calls and self.effects.goes_on(one) for one in sides]
        for side, taken in ((body, True), (other, False)):
            if self.effects.holds_the_run(side, context):
                # A test that picks between two ways of running the text guards neither.
                is_choice = all(goes_on) or (isinstance(side, cst.If) and _does_other_work(body))
                return None if is_choice else Outcome(not taken, Effect.REFUSES)
        keeps = [self.effects.keeps(one) for one in sides]
        effects = [
            Effect.NONE if passes or kept else self.effects.of(side, context)
            for side, passes, kept in zip(sides, goes_on, keeps, strict=True)
        ]
        if isinstance(other, cst.If) and effects[1] <= Effect.CONDITIONAL:
            effects[1] = Effect.NONE  # The tests of an `elif` speak for themselves.
        elif keeps[0] != keeps[1]:
            effects[keeps[0]] = max(effects[keeps[0]], Effect.DROPS)
        found = _between(*effects)
        if max(effects) > Effect.CONDITIONAL or not nodes.leaves(body) or nodes.leaves(other):
            return found
        is_skip = isinstance(nodes.last_statement(body), cst.Continue)
        if not is_skip and context.run_in_sight:
            return found
        rest = self.effects.sequence(self.control.following(choice), context)
        found = _between(effects[0], max(effects[1], rest))
        return found._replace(is_by_default=rest > effects[1]) if found else None


def _does_other_work(block: cst.CSTNode) -> bool:
    """Whether it is one case of a dispatch, as against a report that something is refused."""
    is_long = any(isinstance(one, cst.BaseCompoundStatement) for one in nodes.statements(block))
    return (
        is_long
        and not any(map(nodes.aborts, nodes.statements(block)))
        and not any(isinstance(one, cst.If) for one in walk(block))
    )


def _between(if_true: Effect, if_false: Effect) -> Outcome | None:
    if if_true != if_false:
        return Outcome(if_true > if_false, max(if_true, if_false))
    return Outcome(None, if_true) if Effect.NONE < if_true <= Effect.CONDITIONAL else None


def _through(outcome: Outcome | None, keeps: bool | None) -> Outcome | None:
    """For an operand that gives its expression the same truth, the opposite, or who knows which."""
    if outcome is None or keeps:
        return outcome
    return outcome.blurred() if keeps is None else outcome.negated()


def _strongest(outcomes: Iterable[Outcome | None]) -> Outcome | None:
    return max(
        filter(None, outcomes),
        key=lambda one: (one.effect, one.refuses_when is not None),
        default=None,
    )
