"""What a test's outcome does to the run. Nothing else in a guard's recognition decides that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple, get_args

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.effects import Effect, Effects
from execlint.checks.guards.reads import Context
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, keeps_truth, literal_truth, membership
from execlint.syntax.control import jumps_in
from execlint.syntax.tree import Function, returns, walk

Key = str | int | None
"""The field or item of a value that holds a verdict."""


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
    def __init__(self, flow: Flow, on_route: set[cst.CSTNode], runs: set[cst.CSTNode]) -> None:
        """`runs`: every place at which the text leaves a function on its way to the sink."""
        self.flow, self.tree, self.control = flow, flow.tree, flow.control
        self.on_route, self.runs = on_route, runs
        self.effects = Effects(self)
        self._known: dict[tuple[cst.CSTNode, Context, Key], Outcome | None] = {}

    def of(self, test: cst.CSTNode, context: Context, key: Key = None) -> Outcome | None:
        """None if the value has no say in whether the text runs."""
        if (test, context, key) not in self._known:
            self._known[test, context, key] = None
            if context.is_in_time(self.flow, test):
                self._known[test, context, key] = self._of(test, context, key)
        return self._known[test, context, key]

    def _of(self, node: cst.CSTNode, context: Context, key: Key) -> Outcome | None:
        parent = self.tree.parent(node)
        if parent is context.run and isinstance(parent, cst.BaseExpression):
            return None
        if isinstance(parent, cst.Return | cst.Yield):
            return self.returned(context, key)
        if isinstance(parent, cst.Assign | cst.AnnAssign | cst.AugAssign | cst.NamedExpr):
            held = self._stored(parent, context, key) if parent.value is node else None
            return _strongest([held, self.of(parent, context, key) if _is_value(parent) else None])
        if isinstance(parent, cst.Await):
            return self.of(parent, context, key)
        if isinstance(parent, cst.Attribute | cst.Subscript) and parent.value is node:
            return self._picked(parent, context, key)
        if key is not None:
            return None
        if isinstance(parent, cst.If | cst.IfExp | cst.While | cst.Assert) and node is parent.test:
            return self._tested(parent, context)
        if isinstance(parent, cst.MatchCase):
            return self._branches(parent, parent.body, None, context)
        if isinstance(parent, cst.For | cst.CompFor) and node is parent.iter:
            return self._looped_over(parent, context)
        if isinstance(parent, cst.CompIf):
            return self._sifted(
                self.tree.enclosing(parent, *get_args(nodes.Comprehension)) or parent, context
            )
        if isinstance(parent, cst.BooleanOperation):
            return self._operand(node, parent, context)
        if isinstance(parent, cst.Arg | cst.Element | cst.DictElement):
            return self._packed(parent, context)
        if isinstance(parent, cst.Lambda):
            call = self.tree.call_given(parent)
            return self._mapped(call, context) if call else None
        is_value = _is_value(parent) or isinstance(parent, cst.ComparisonTarget | cst.MatchPattern)
        if is_value or isinstance(parent, cst.MatchOrElement | cst.MatchKeywordElement):
            return _through(self.of(parent, context), keeps_truth(node, parent))
        return None

    def returned(self, context: Context, key: Key) -> Outcome | None:
        if not context.calls:
            return None
        call, outer = context.calls[-1], context.leaving()
        if nodes.called_name(call) in ("map", "filter"):
            return self._mapped(call, outer)
        return self.of(call, outer, key)

    def _mapped(self, call: cst.Call, context: Context) -> Outcome | None:
        is_filter = nodes.called_name(call) == "filter"
        return self._sifted(call, context) if is_filter else self.of(call, context)

    def _picked(
        self, pick: cst.Attribute | cst.Subscript, context: Context, key: Key
    ) -> Outcome | None:
        picked: cst.CSTNode = pick
        name: Key = nodes.last_name(pick)
        if isinstance(pick, cst.Subscript):
            name = nodes.key_value(nodes.index(pick))
        elif name == "get" and (call := self.tree.call_of(pick)):
            picked, name = call, nodes.key_value(nodes.argument(call, 0))
        elif str(name).startswith("pop"):
            return None  # A list to work off.
        if key is not None and type(name) is type(key):
            return self.of(picked, context) if name == key else None
        return _through(self.of(picked, context), None)

    def _packed(
        self, part: cst.Arg | cst.Element | cst.DictElement, context: Context
    ) -> Outcome | None:
        whole = self.tree.parent(part)
        if isinstance(part, cst.DictElement):
            return self.of(whole, context, nodes.key_value(part.key))
        if isinstance(whole, cst.Tuple):
            return self.of(whole, context, whole.elements.index(part))
        if not isinstance(whole, cst.Call) or not isinstance(part, cst.Arg):
            return self.of(whole, context)
        name, holder = nodes.called_name(whole), nodes.receiver(whole)
        if whole is context.run or self.flow.is_one_of(whole.func, *guard_list("find-module")):
            return None
        if holder and name in ("extend", "update"):
            return self.written(holder, whole, context)
        found = self.of(whole, context)
        if name in ("any", "all"):
            # One good item must not excuse the rest.
            return found if found and found.refuses_when is not (name == "all") else None
        if name in guard_list("keep-truth"):
            return found
        field = nodes.last_name(part.keyword) or whole.args.index(part)
        return self.of(whole, context, field) or _through(found, None)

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
        target = holder.targets[0].target if isinstance(holder, cst.Assign) else None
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

    def _stored(self, store: cst.CSTNode, context: Context, key: Key) -> Outcome | None:
        target = store.targets[0].target if isinstance(store, cst.Assign) else store.target  # type: ignore[attr-defined]
        if isinstance(target, cst.Tuple):
            parts = [one.value for n, one in enumerate(target.elements) if key in (n, None)]
            found = _strongest(self.written(one, store, context) for one in parts)
            return _through(found, None if key is None else True)
        if isinstance(target, cst.Subscript) and not context.calls:
            return None
        return self.written(target, store, context, key)

    def written(
        self, target: cst.CSTNode, writer: cst.CSTNode, context: Context, key: Key = None
    ) -> Outcome | None:
        """For a verdict that is put in a variable, a field or a list."""
        if isinstance(target, cst.Subscript):
            key, target = nodes.key_value(nodes.index(target)), target.value
        found = []
        for read, where, held in self._readers(target, writer, context, key):
            compared = equality(self.tree.parent(read)) or membership(self.tree.parent(read))
            is_mode = compared and isinstance(compared[1], nodes.Text | nodes.Display)
            if (not is_mode or where != context) and (outcome := self.of(read, where, held)):
                if self._can_be_overwritten(target, read):
                    outcome = outcome.blurred()
                is_heeded = self._is_heeded(target, read, where)
                found.append(outcome if is_heeded else outcome.at_most(Effect.SKIPPABLE))
        return _strongest(found)

    def _readers(
        self, target: cst.CSTNode, place: cst.CSTNode, context: Context, key: Key
    ) -> Iterator[tuple[cst.CSTNode, Context, Key]]:
        scopes, word = self.flow.scopes, nodes.last_name(target)
        binding = scopes.binding(target) if isinstance(target, cst.Name) else None
        is_local = binding and scopes.scope(target) is self.tree.frame(target)
        is_own = binding and is_local and binding in scopes.bindings(scopes.scope(target), word)
        if binding and is_own and not isinstance(binding.owner, cst.AugAssign):
            yield from ((read, context, key) for read in scopes.uses(binding))
            return
        while word:
            for name in self.tree.names(word, self.tree.frame(place)):
                read = self.tree.reference(name)
                if self.control.in_order(place, read) and not scopes.binding(read):
                    yield read, context, key
            if not context.calls:
                return
            if isinstance(target, cst.Attribute):
                yield context.calls[-1], context.leaving(), word
                holder = nodes.dotted(nodes.receiver(context.calls[-1]))
                results = (
                    returns(frame)
                    if isinstance(frame := self.tree.frame(context.calls[-1]), Function)
                    else ()
                )
                yield from (
                    (one.value, context.leaving(), word)
                    for one in results
                    if one.value and holder and nodes.dotted(one.value) == holder
                )
            place, context = context.calls[-1], context.leaving()

    def _can_be_overwritten(self, target: cst.CSTNode, read: cst.CSTNode) -> bool:
        """As `ok` is by the next round of `for one in text: ok = one in DIGITS`."""
        tree, scopes = self.tree, self.flow.scopes
        if not isinstance(read, cst.Name) or tree.frame(read) is not tree.frame(target):
            return False
        mine = scopes.binding(target) if isinstance(target, cst.Name) else None
        truth = literal_truth(scopes.assigned(mine)) if mine else True
        loop = tree.enclosing(target, cst.For, cst.While)
        is_repeated = bool(loop and not tree.contains(loop, read))
        return any(
            is_repeated if other == mine else self.control.precedes(target, other.target)
            for other in scopes.reaching(read).bindings
            if not isinstance(other.owner, cst.AugAssign)
            if truth is None or literal_truth(scopes.assigned(other)) is not truth
            if is_repeated or self.control.in_order(target, other.target)
        )

    def _is_heeded(self, target: cst.CSTNode, read: cst.CSTNode, context: Context) -> bool:
        """Whether a verdict is sure to be read."""
        tree, control, run = self.tree, self.control, context.run
        if run and not context.calls:
            return control.dominates(read, run) or tree.statement(read) is tree.statement(run)
        function = tree.frame(read)
        last = nodes.last_statement(function.body) if isinstance(function, Function) else None
        if last is None or not isinstance(function, Function):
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
            asks_again = self.effects.rebinds(choice.body, context) and not any(
                jumps_in(choice.body)
            )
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
        if not is_skip and not context.calls and context.run:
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


def _is_value(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.BaseExpression)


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
