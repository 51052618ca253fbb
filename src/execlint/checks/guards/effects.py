"""What running some statements does to the text: raising, returning, skipping or noting."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.contexts import Context
from execlint.checks.guards.subjects import VISITS
from execlint.checks.guards.word_lists import INERT, removes
from execlint.flow.exceptions import may_catch
from execlint.flow.templates import HOLE, shape, template
from execlint.syntax import nodes
from execlint.syntax.conditions import literal_truth
from execlint.syntax.control import jumps_in
from execlint.syntax.tree import Function, Tree, find

if TYPE_CHECKING:
    from execlint.checks.guards.outcomes import Outcomes

SUITES = (cst.IndentedBlock, cst.SimpleStatementSuite)
_ADDING = (cst.Expr, cst.AugAssign)


class Effect(IntEnum):
    """Weakest first."""

    NONE = 0
    REWRITES = 1
    CONDITIONAL = 2
    """It is refused if further tests agree."""
    SKIPPABLE = 3
    """The verdict is no, but need not be heeded."""
    DROPS = 4
    """This line, character or statement does not go on."""
    DIVERTS = 5
    """The text is handed to something else in place of the run."""
    REFUSES = 6

    @property
    def weakened(self) -> Effect:
        return min(self, Effect.CONDITIONAL)


class Effects:
    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes, self.on_route = outcomes, outcomes.on_route
        self.flow, self.tree, self.control = outcomes.flow, outcomes.tree, outcomes.control

    def rebinds(self, block: cst.CSTNode, context: Context) -> bool:
        assignments = (one for one in nodes.statements(block) if isinstance(one, cst.Assign))
        names = (nodes.dotted(one.targets[0].target) for one in assignments)
        return not context.calls and nodes.dotted(context.read) in filter(None, names)

    def holds_the_run(self, node: cst.CSTNode | None, context: Context) -> bool:
        run = context.run_in_sight
        return bool(run and node and self.tree.contains(node, run))

    def holds_any_run(self, block: cst.CSTNode) -> bool:
        return any(self.tree.contains(block, one) for one in self.outcomes.contexts.runs)

    def goes_on(self, block: cst.CSTNode | None) -> bool:
        """Whether it runs the text or hands it on, in whatever way."""
        return block is not None and (self.holds_any_run(block) or calls_eval(self.tree, block))

    def keeps(self, block: cst.CSTNode | None) -> bool:
        """Whether it adds a piece of the text to what goes on."""
        for statement in nodes.statements(block):
            value = getattr(statement, "value", None)
            if isinstance(value, cst.Call) and nodes.called_name(value) in guard_list("collect"):
                value = nodes.argument(value, 0)
            elif isinstance(value, cst.Yield):
                value = value.value
            elif not isinstance(statement, cst.AugAssign):
                continue
            if isinstance(value, cst.BaseExpression) and value in self.on_route:
                first, *rest = nodes.string_parts(value) or [""]
                if not isinstance(first, str) or (rest and not first.startswith(INERT)):
                    return True
        return False

    def of(self, block: cst.CSTNode | None, context: Context) -> Effect:
        """Of a block, a statement, or one side of a conditional expression."""
        if isinstance(block, cst.BaseExpression):
            if block in self.on_route and removes(nodes.string_value(block)):
                return Effect.DROPS
            return self._given(block, context) if literal_truth(block) is not None else Effect.NONE
        return self.sequence(nodes.statements(block), context)

    def sequence(self, statements: Iterable[cst.CSTNode], context: Context) -> Effect:
        found, can_be_left = Effect.NONE, False
        for statement in statements:
            if self.holds_the_run(statement, context):
                break
            effect = self._statement(statement, context)
            found = max(found, effect.weakened if can_be_left else effect)
            if found >= Effect.DROPS or nodes.leaves(statement):
                break
            can_be_left = can_be_left or any(self.accepting_jumps(statement, context))
        return found

    def accepting_jumps(self, statement: cst.CSTNode, context: Context) -> Iterator[cst.CSTNode]:
        """The `return`, `break` and `continue` statements in it that let the text through."""
        for jump in jumps_in(statement):
            block = self.tree.enclosing(jump, *SUITES)
            if self.of(block if block is not statement else jump, context) < Effect.DROPS:
                yield jump

    def _statement(self, statement: cst.CSTNode, context: Context) -> Effect:
        if not self.outcomes.can_go_on():
            return Effect.NONE
        if nodes.aborts(statement):
            return self.raised(statement, context)
        if isinstance(statement, cst.Assert):
            is_false = literal_truth(statement.test) is False
            effect = self.raised(statement, context)
            return effect if is_false else effect.weakened
        if isinstance(statement, cst.Return):
            return self._return(statement, context)
        if isinstance(statement, cst.Continue | cst.Break):
            return self._skips(statement, context)
        if isinstance(statement, cst.Expr):
            return self._expression(statement.value, context)
        if isinstance(statement, cst.Assign | cst.AnnAssign | cst.AugAssign) and statement.value:
            return self._assignment(statement, statement.value, context)
        if isinstance(statement, cst.If):
            sides = [self.of(one, context) for one in (statement.body, statement.orelse)]
            return max(min(sides), max(sides).weakened)
        # What follows a failure, such as a missing package, is not the test's own verdict.
        if isinstance(statement, cst.With | cst.Try):
            return self.of(statement.body, context)
        if isinstance(statement, cst.For | cst.While):
            return self.of(statement.body, context).weakened
        cases = statement.cases if isinstance(statement, cst.Match) else ()
        return max((self.of(one.body, context).weakened for one in cases), default=Effect.NONE)

    def _return(self, statement: cst.Return, context: Context) -> Effect:
        value = statement.value
        if self.is_in_transformer(statement):
            is_gone = nodes.is_constant(value, "None") or nodes.called_name(value) == "Pass"
            if value is None or is_gone:
                # A node that is put back elsewhere is only moved.
                is_moved = self.keeps(self.tree.enclosing(statement, *SUITES))
                return Effect.NONE if is_moved else Effect.DROPS
            return Effect.REWRITES if any(map(_is_new_node, find(value, cst.Call))) else Effect.NONE
        if value is None and (context.calls or context.run is None):
            choice = self.tree.enclosing(statement, cst.If)
            if choice and self._sets_a_flag(self.control.following(choice), context):
                return Effect.SKIPPABLE
        if context.calls:
            if value is not None:
                return Effect.NONE if self._is_new_name(value) else self._given(value, context)
            found = self.outcomes.returned(context)
            return found.effect_of(False) if found else Effect.NONE
        if context.run is None:
            # No caller is known, but `False` can only be a verdict.
            return Effect.SKIPPABLE if nodes.is_constant(value, "False") else Effect.NONE
        is_shortcut = nodes.called_name(value) in guard_list("shortcuts")
        is_answer = is_shortcut or type(value) is cst.Subscript
        hands_on = value in self.on_route and literal_truth(value) is None
        if is_answer or hands_on or self.goes_on(statement):
            return Effect.NONE
        return Effect.DIVERTS if _is_handed_over(value, context) else Effect.REFUSES

    def _is_new_name(self, value: cst.CSTNode) -> bool:
        """As `f"_{owner}{name}"` is, and so neither a verdict nor a message."""
        return set(shape(template(self.flow.near, value) or [])) == {HOLE, "_"}

    def is_in_transformer(self, node: cst.CSTNode) -> bool:
        """Whether it stands in a `visit_Kind` method whose result takes the node's place."""
        method = self.tree.frame(node)
        is_visit = isinstance(method, cst.FunctionDef) and method.name.value.startswith("visit_")
        owner = self.tree.class_of(method) if is_visit else None
        bases = self.flow.classes.outside_bases(owner) if owner else []
        return any(base.name.endswith("Transformer") for base in bases)

    def _given(self, value: cst.CSTNode, context: Context) -> Effect:
        """Of producing a verdict: `False`, a message, `False, why` or `Result(ok=False)`."""
        fields = value.args if isinstance(value, cst.Call) else getattr(value, "elements", ())
        parts = (value, *(field.value for field in fields))
        tested = [
            (found, literal_truth(one))
            for one in parts
            if (found := self.outcomes.of(one, context))
        ]
        plain = [one for one in tested if None not in (one[0].refuses_when, one[1])]
        if plain or not tested:
            return max((one.effect_of(truth) for one, truth in plain), default=Effect.NONE)
        # What the caller makes of a result is not plain, but `False` or a message is a no.
        is_no = (nodes.is_constant(one, "False") or isinstance(one, nodes.Text) for one in parts)
        is_result = isinstance(self.tree.parent(value), cst.Return)
        return Effect.SKIPPABLE if is_result and any(is_no) else Effect.CONDITIONAL

    def _assignment(self, statement: cst.CSTNode, value: cst.CSTNode, context: Context) -> Effect:
        if nodes.string_value(value) is not None and self.rebinds(statement, context):
            return Effect.DROPS if value in self.on_route else Effect.NONE
        is_flag = literal_truth(value) is not None and not isinstance(value, cst.Set | cst.Dict)
        is_test = isinstance(value, cst.BooleanOperation | cst.Comparison)
        is_note = is_flag or is_test or isinstance(statement, cst.AugAssign)
        return self._given(value, context) if is_note else Effect.NONE

    def _expression(self, value: cst.BaseExpression, context: Context) -> Effect:
        value = value.expression if isinstance(value, cst.Await) else value
        if isinstance(value, cst.Yield):
            found = self.outcomes.returned(context)
            return found.effect_of(True) if found else Effect.NONE
        if not isinstance(value, cst.Call):
            return Effect.NONE
        name, holder = nodes.called_name(value), nodes.receiver(value)
        if nodes.dotted(value.func).endswith(".body.remove"):
            return Effect.DROPS
        if holder and name in guard_list("collect") and not self.flow.functions(value.func):
            found = self.outcomes.filled(holder, value, context)
            is_filled = None if name in ("extend", "update") else True  # Those may add nothing.
            return found.effect_of(is_filled) if found else Effect.NONE
        is_near = holder is None or self.flow.classes.self_class(holder)
        callees = self.flow.functions(value.func) if is_near and name not in VISITS else []
        effects = [
            self.of(callee.node.body, inside)
            for callee in callees
            for inside in self.outcomes.contexts.entering(callee.node, value, context)
        ]
        return max(min(effects), max(effects).weakened) if effects else Effect.NONE

    def _skips(self, jump: cst.CSTNode, context: Context) -> Effect:
        loop = self.tree.enclosing(jump, cst.For, cst.While)
        if loop is None:
            return Effect.NONE
        is_break = isinstance(jump, cst.Break)
        if self.holds_the_run(loop if is_break else loop.body, context):
            return Effect.REFUSES
        if is_break and nodes.leaves(getattr(loop, "orelse", None)):
            return self.sequence(self.control.following(loop), context)
        passed = [one for one, _ in self.tree.climb(jump) if self.tree.contains(loop.body, one)]
        skipped = (later for one in passed for later in self.control.following(one))
        keeps = any(self.keeps(one) for later in skipped for one in find(later, *_ADDING))
        block = self.tree.enclosing(jump, *SUITES)
        return Effect.DROPS if keeps and not self.keeps(block) else Effect.NONE

    def raised(self, raising: cst.CSTNode, context: Context) -> Effect:
        """It is what the handler that catches the exception does, if one stands before the run."""
        place = raising
        while True:
            for child, parent in self.tree.climb(place):
                if isinstance(parent, Function):
                    break
                if not isinstance(parent, cst.Try | cst.With) or child is not parent.body:
                    continue
                rest = getattr(parent, "orelse", None)
                if self.holds_the_run(child, context) or self.holds_the_run(rest, context):
                    return Effect.REFUSES
                if isinstance(parent, cst.With):
                    if suppresses(parent):
                        return Effect.NONE
                    continue
                for handler in parent.handlers:
                    if may_catch(self.flow, handler, raising):
                        return self._handled(parent, handler, context)
            if not context.calls:
                return Effect.REFUSES
            place, context = context.calls[-1], context.leaving()

    def _handled(self, block: cst.Try, handler: cst.ExceptHandler, context: Context) -> Effect:
        effect = self.of(handler.body, context)
        if effect or nodes.leaves(handler.body):
            return effect
        if nodes.leaves(block.body) or nodes.leaves(block.orelse):
            return self.sequence(self.control.following(block), context)
        rest = [*nodes.statements(block.body), *nodes.statements(block.orelse)]
        is_noticed = self._sets_a_flag(rest, context) or any(map(self.keeps, rest))
        return Effect.SKIPPABLE if is_noticed else Effect.NONE

    def _sets_a_flag(self, skipped: Iterable[cst.CSTNode], context: Context) -> bool:
        """Whether they give the go-ahead, as `self.is_ready = True` does."""
        flags = (one.value for one in skipped if isinstance(one, cst.Assign))
        found = ((one, self.outcomes.of(one, context)) for one in flags if nodes.is_constant(one))
        return any(now and now.refuses_when is (not literal_truth(one)) for one, now in found)


def calls_eval(tree: Tree, within: cst.CSTNode) -> bool:
    """Or `exec`, on whatever text."""
    return any(tree.call_of(name) for word in ("eval", "exec") for name in tree.names(word, within))


def suppresses(statement: cst.With) -> bool:
    return any(nodes.called_name(one.item) == "suppress" for one in statement.items)


def _is_new_node(call: cst.Call) -> bool:
    return nodes.called_name(call)[:1].isupper()


def _is_handed_over(result: cst.CSTNode | None, context: Context) -> bool:
    """As in `return run_shell(text)`. A call that also gets a message makes an error of it."""
    result = result.expression if isinstance(result, cst.Await) else result
    given = [one.value for one in result.args] if isinstance(result, cst.Call) else []
    is_given = nodes.dotted(context.read) in filter(None, map(nodes.dotted, given))
    return is_given and not any(literal_truth(one) is not None for one in given)
