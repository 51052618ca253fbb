"""Whether text can get round a check. Only one that every path passes can lower a severity."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.effects import Effect, suppresses
from execlint.checks.guards.guard import Check
from execlint.checks.guards.outcomes import Outcomes
from execlint.checks.guards.reads import exit_of, is_text, same_values
from execlint.finding import Origin
from execlint.flow.ref import Mode, Ref
from execlint.syntax import nodes
from execlint.syntax.conditions import atoms
from execlint.syntax.control import always_runs


class Totality:
    def __init__(self, outcomes: Outcomes, exposure: Exposure, seen: set[cst.CSTNode]) -> None:
        """`seen`: the expressions that are made from the text."""
        self.outcomes, self.exposure, self.seen = outcomes, exposure, seen
        self.flow, self.tree = outcomes.flow, outcomes.tree

    def judged(self, check: Check, its_list: Collection[cst.CSTNode] = ()) -> Check:
        """`its_list`: the other tests by which the same walk admits things."""
        is_total = check.subject.is_whole and check.outcome.effect >= Effect.DROPS
        place, context = check.test, check.context
        while is_total and check.outcome.effect > Effect.DROPS:
            is_total = self._is_unavoidable(place, context, its_list)
            if not context.calls:
                break
            place, context = context.calls[-1], context.leaving()
        return replace(check, is_total=is_total)

    def is_applied(self, check: Check) -> bool:
        """Less than total: the function on the route always makes the check and heeds it."""
        context = check.context
        if not context.calls:
            return self._is_unavoidable(self._outermost_test(check.test), context, None)
        outer = context._replace(calls=())
        verdict = self.outcomes.of(context.calls[0], outer)
        is_excused = verdict and verdict.excuses
        return not is_excused and self._is_unavoidable(context.calls[0], outer, None)

    def _outermost_test(self, test: cst.CSTNode) -> cst.CSTNode:
        """The loop over the text's nodes or lines that a test stands in, if any."""
        loops = (one for _, one in self.tree.climb(test) if isinstance(one, cst.For))
        return [test, *(one for one in loops if one.iter in self.seen)][-1]

    def _is_unavoidable(
        self, place: cst.CSTNode, context: Context, its_list: Collection[cst.CSTNode] | None
    ) -> bool:
        tree, run = self.tree, context.run_in_sight
        if run and not self.flow.control.in_order(place, run):
            return False
        for child, parent in tree.climb(place):
            if isinstance(child, cst.FunctionDef) or (run and tree.contains(child, run)):
                break
            if isinstance(parent, cst.BaseSuite | cst.Module):
                jumps = self._ways_round(child, parent, context, run)
                if its_list is not None and not all(self._is_fair(j, its_list) for j in jumps):
                    return False
            elif not self._is_entered(child, parent, context, its_list):
                return False
        return True

    def _ways_round(
        self, child: cst.CSTNode, block: cst.CSTNode, context: Context, run: cst.CSTNode | None
    ) -> Iterator[cst.CSTNode]:
        """The jumps that pass it by, or that end its loop early, and still lead to the run."""
        tree, loop = self.tree, self.tree.enclosing(child, cst.For, cst.While)
        if run and (loop is None or tree.contains(loop.body, run)):
            return
        for statement in nodes.statements(block):
            is_earlier = tree.end(statement) <= tree.start(child)
            jumps = self.outcomes.effects.accepting_jumps(statement, context)
            for jump in jumps if is_earlier or loop else ():
                is_harmless = type(jump) is cst.Continue and not is_earlier
                if not is_harmless and not (run and type(jump) is cst.Return):
                    yield jump

    def _is_fair(self, jump: cst.CSTNode, its_list: Collection[cst.CSTNode]) -> bool:
        """Whether it is taken only for something on the list, or for no text at all."""
        if not isinstance(jump, cst.Continue) and self.tree.enclosing(jump, cst.For):
            return False
        is_a_case = bool(its_list and self.tree.enclosing(jump, cst.MatchCase))
        return is_a_case or any(
            test in its_list if holds else type(test) is cst.Name and test in self.seen
            for test, holds in self.flow.control.branches(jump)
        )

    def _is_entered(
        self,
        child: cst.CSTNode,
        parent: cst.CSTNode,
        context: Context,
        its_list: Collection[cst.CSTNode] | None,
    ) -> bool:
        """Whether control runs this part of a statement, or else refuses the text."""

        def refuses(block: cst.CSTNode | None) -> bool:
            return self.outcomes.effects.of(block, context) >= Effect.DROPS

        if isinstance(parent, cst.If | cst.IfExp) and child is not parent.test:
            is_listed = child is parent.orelse and parent.test in (its_list or ())
            is_for_any_text = child is parent.body and type(parent.test) is cst.Name
            other = parent.orelse if child is parent.body else parent.body
            return is_listed or (is_for_any_text and parent.test in self.seen) or refuses(other)
        if isinstance(parent, cst.For | cst.While) and child is parent.body:
            over = parent.iter if isinstance(parent, cst.For) else parent.test
            return its_list is None or over in self.seen
        if isinstance(parent, cst.Try) and child in (parent.body, parent.orelse):
            run = context.run_in_sight
            inside = (parent.body, parent.orelse)
            return any(one and run and self.tree.contains(one, run) for one in inside) or all(
                # `eval` takes some text that `ast.parse` does not, such as an indented line.
                refuses(one.body) or (its_list is None and nodes.dotted(one.type) == "SyntaxError")
                for one in parent.handlers
            )
        if isinstance(parent, cst.With):
            return not suppresses(parent)
        # An operand that can be skipped has already made the outcome conditional.
        is_within = isinstance(parent, cst.BaseExpression | cst.FunctionDef | cst.Match)
        return is_within or always_runs(child, parent)

    def cover_every_path(self, checks: Iterable[Check]) -> bool:
        """Whether no outside text reaches the sink without passing one of them."""
        passed = {step for check in checks for step in self._passed(check)}
        leaves = self.exposure.trace.leaves_avoiding(passed)
        return bool(passed) and all(
            leaf.origin is Origin.OWN or Mode.LOCATOR in leaf.step.mode for leaf in leaves
        )

    def _passed(self, check: Check) -> Iterator[Ref]:
        """The values on the route that are known to have passed it."""
        context = check.context
        is_sieve = check.outcome.effect is Effect.DROPS and not context.calls
        read = check.subject.node if is_sieve else context.read
        same = {read, *same_values(self.flow, read)}
        own, decoders = (check.test, *self._sieves(check)), guard_list("decode")
        for step in self.exposure.trace.steps:
            if step.node in own:
                is_passed = is_sieve
            elif step.node not in same or not self._is_unchanged(step.node, read):
                continue
            elif is_sieve:
                needed = atoms(check.test, not check.outcome.refuses_when)  # type: ignore[arg-type]
                is_passed = set(needed) <= set(self.flow.control.conditions(step.node))
            else:
                is_passed = self._leaves_by_the_run(step, check)
            later_calls = (nodes.called_name(one.node) for one in step.trail())
            if is_passed and not any(name in decoders for name in later_calls):
                yield step

    def _leaves_by_the_run(self, step: Ref, check: Check) -> bool:
        tree, sink, context = self.tree, self.exposure.sink.node, check.context
        if context.run not in (None, exit_of(tree, step, sink)):
            return False
        if not check.is_total:
            return True
        # A list or an object can be added to after the check.
        if not is_text(tree, step):
            return False
        # What is taken from the text before the check may also leave by another way.
        frame = tree.frame(step.node)
        near = (one for one in self.exposure.trace.steps if tree.frame(one.node) is frame)
        is_later = context.run is None or self.flow.control.in_order(context.read, step.node)
        return is_later or all(exit_of(tree, one, sink) is context.run for one in near)

    def _sieves(self, check: Check) -> list[cst.CSTNode]:
        """The `filter` call that it is the test of."""
        call = self.tree.enclosing(check.test, cst.Call)
        return [call] if call and nodes.called_name(call) == "filter" else []

    def _is_unchanged(self, value: cst.CSTNode, read: cst.CSTNode) -> bool:
        """False where it can be assigned again, or added to, after the check."""
        tree, scopes = self.tree, self.flow.scopes
        for other in same_values(self.flow, value):
            parent = tree.parent(other)
            is_item = isinstance(parent, cst.Subscript) and scopes.binding(parent)
            is_filled = is_item or nodes.last_name(parent) in guard_list("collect")
            is_changed = is_filled or isinstance(parent, cst.AssignTarget)
            if is_changed and self.flow.control.in_order(read, other):
                return False
        if not isinstance(value, cst.Name) or not isinstance(read, cst.Name):
            return True
        return {*scopes.reaching(value).bindings} <= {*scopes.reaching(read).bindings}
