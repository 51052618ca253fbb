"""What a test's outcome does to the run. Nothing else in a guard's recognition decides that."""

from __future__ import annotations

import builtins
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple, get_args

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards.reads import Context
from execlint.checks.guards.subjects import MAX_DEPTH, VISITS
from execlint.checks.guards.word_lists import removes
from execlint.flow.questions import Flow
from execlint.flow.values import External, ProjectClass
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, keeps_truth, literal_truth, membership
from execlint.syntax.control import jumps_in
from execlint.syntax.tree import Function, find, returns, walk

Key = str | int | None
"""The field or item of a value that holds a verdict."""

_ADDING = (cst.Expr, cst.AugAssign)


class Effect(IntEnum):
    """What running some statements does to the text, weakest first."""

    NONE = 0
    REWRITES = 1
    CONDITIONAL = 2
    """It is refused if further tests agree."""
    SKIPPABLE = 3
    """The verdict is no, but need not be heeded."""
    DROPS = 4
    """This line, character or statement does not go on."""
    REFUSES = 5

    @property
    def weakened(self) -> Effect:
        return min(self, Effect.CONDITIONAL)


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
            return self._returned(context, key)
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

    def _returned(self, context: Context, key: Key) -> Outcome | None:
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
        if whole is context.run or self._is_one_of(whole, "find-module"):
            return None
        if holder and name in ("extend", "update"):
            return self._written(holder, whole, context)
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
        if operand is operation.left and self._holds_the_run(other, context):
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
            if not tests and (effect := self.effect(loop.body, context)) > Effect.CONDITIONAL:
                return Outcome(True, effect)
        else:
            tests = list(walk(self.tree.parent(loop)))
        listed = (one for one in tests if membership(one) or nodes.called_name(one) == "startswith")
        return _through(_strongest(self.of(one, context) for one in listed), None)

    def _stored(self, store: cst.CSTNode, context: Context, key: Key) -> Outcome | None:
        target = store.targets[0].target if isinstance(store, cst.Assign) else store.target  # type: ignore[attr-defined]
        if isinstance(target, cst.Tuple):
            parts = [one.value for n, one in enumerate(target.elements) if key in (n, None)]
            found = _strongest(self._written(one, store, context) for one in parts)
            return _through(found, None if key is None else True)
        if isinstance(target, cst.Subscript) and not context.calls:
            return None
        return self._written(target, store, context, key)

    def _written(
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
            return _between(Effect.NONE, self._raised(choice, context))
        if isinstance(choice, cst.While):
            asks_again = self._rebinds(choice.body, context) and not any(jumps_in(choice.body))
            return Outcome(True, Effect.REFUSES) if asks_again else None
        return self._branches(choice, choice.body, choice.orelse, context)

    def _rebinds(self, block: cst.CSTNode, context: Context) -> bool:
        assignments = (one for one in nodes.statements(block) if isinstance(one, cst.Assign))
        names = (nodes.dotted(one.targets[0].target) for one in assignments)
        return not context.calls and nodes.dotted(context.read) in filter(None, names)

    def _branches(
        self, choice: cst.CSTNode, body: cst.CSTNode, other: cst.CSTNode | None, context: Context
    ) -> Outcome | None:
        sides = (body, other)
        goes_on = [not context.calls and self._goes_on(one) for one in sides]
        for side, taken in ((body, True), (other, False)):
            if self._holds_the_run(side, context):
                # A test that picks between two ways of running the text guards neither.
                is_choice = all(goes_on) or (isinstance(side, cst.If) and _does_other_work(body))
                return None if is_choice else Outcome(not taken, Effect.REFUSES)
        keeps = [self._keeps(one) for one in sides]
        effects = [
            Effect.NONE if passes or kept else self.effect(side, context)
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
        rest = self._sequence(self.control.following(choice), context)
        found = _between(effects[0], max(effects[1], rest))
        return found._replace(is_by_default=rest > effects[1]) if found else None

    def _holds_the_run(self, node: cst.CSTNode | None, context: Context) -> bool:
        run = None if context.calls else context.run
        return bool(run and node and self.tree.contains(node, run))

    def _goes_on(self, block: cst.CSTNode | None) -> bool:
        """Whether it runs the text or hands it on, in whatever way."""
        if block is None:
            return False
        names = (name for word in ("eval", "exec") for name in self.tree.names(word, block))
        return any(self.tree.contains(block, one) for one in self.runs) or any(
            map(self.tree.call_of, names)
        )

    def _keeps(self, block: cst.CSTNode | None) -> bool:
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
                if not isinstance(first, str) or (rest and not first.startswith(("#", "pass"))):
                    return True
        return False

    def effect(self, block: cst.CSTNode | None, context: Context) -> Effect:
        """Of a block, a statement, or one side of a conditional expression."""
        if isinstance(block, cst.BaseExpression):
            if block in self.on_route and removes(nodes.string_value(block)):
                return Effect.DROPS
            return self._given(block, context) if literal_truth(block) is not None else Effect.NONE
        return self._sequence(nodes.statements(block), context)

    def _sequence(self, statements: Iterable[cst.CSTNode], context: Context) -> Effect:
        found, can_be_left = Effect.NONE, False
        for statement in statements:
            if self._holds_the_run(statement, context):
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
            block = self.tree.enclosing(jump, cst.IndentedBlock, cst.SimpleStatementSuite)
            if self.effect(block if block is not statement else jump, context) < Effect.DROPS:
                yield jump

    def _statement(self, statement: cst.CSTNode, context: Context) -> Effect:
        if nodes.aborts(statement):
            return self._raised(statement, context)
        if isinstance(statement, cst.Assert):
            is_false = literal_truth(statement.test) is False
            effect = self._raised(statement, context)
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
            sides = [self.effect(one, context) for one in (statement.body, statement.orelse)]
            return max(min(sides), max(sides).weakened)
        # What follows a failure, such as a missing package, is not the test's own verdict.
        if isinstance(statement, cst.With | cst.Try):
            return self.effect(statement.body, context)
        if isinstance(statement, cst.For | cst.While):
            return self.effect(statement.body, context).weakened
        cases = statement.cases if isinstance(statement, cst.Match) else ()
        return max((self.effect(one.body, context).weakened for one in cases), default=Effect.NONE)

    def _return(self, statement: cst.Return, context: Context) -> Effect:
        value = statement.value
        if self.is_in_transformer(statement):
            is_gone = nodes.is_constant(value, "None") or nodes.called_name(value) == "Pass"
            if value is None or is_gone:
                return Effect.DROPS
            return Effect.REWRITES if any(self.built_nodes(value)) else Effect.NONE
        if context.calls:
            if value is not None:
                return self._given(value, context)
            found = self._returned(context, None)
            return found.effect_of(False) if found else Effect.NONE
        is_answer = isinstance(value, cst.Subscript) or self._is_one_of(value, "shortcuts")
        hands_on = value in self.on_route and literal_truth(value) is None
        is_kept = context.run is None or is_answer or hands_on or self._goes_on(statement)
        return Effect.NONE if is_kept else Effect.REFUSES

    def is_in_transformer(self, node: cst.CSTNode) -> bool:
        """Whether it stands in a `visit_Kind` method whose result takes the node's place."""
        method = self.tree.frame(node)
        is_visit = isinstance(method, cst.FunctionDef) and method.name.value.startswith("visit_")
        owner = self.tree.class_of(method) if is_visit else None
        bases = self.flow.classes.outside_bases(owner) if owner else []
        return any(base.name.endswith("Transformer") for base in bases)

    def built_nodes(self, node: cst.CSTNode) -> Iterator[cst.Call]:
        return (one for one in find(node, cst.Call) if nodes.called_name(one)[:1].isupper())

    def _given(self, value: cst.CSTNode, context: Context) -> Effect:
        """Of producing a verdict: `False`, a message, `False, why` or `Result(ok=False)`."""
        fields = value.args if isinstance(value, cst.Call) else getattr(value, "elements", ())
        parts = (value, *(field.value for field in fields))
        tested = [(found, literal_truth(one)) for one in parts if (found := self.of(one, context))]
        plain = [one for one in tested if None not in (one[0].refuses_when, one[1])]
        if plain or not tested:
            return max((one.effect_of(truth) for one, truth in plain), default=Effect.NONE)
        # What the caller makes of a result is not plain, but `False` or a message is a no.
        is_no = (nodes.is_constant(one, "False") or isinstance(one, nodes.Text) for one in parts)
        is_result = isinstance(self.tree.parent(value), cst.Return)
        return Effect.SKIPPABLE if is_result and any(is_no) else Effect.CONDITIONAL

    def _assignment(self, statement: cst.CSTNode, value: cst.CSTNode, context: Context) -> Effect:
        if nodes.string_value(value) is not None and self._rebinds(statement, context):
            return Effect.DROPS if value in self.on_route else Effect.NONE
        is_flag = literal_truth(value) is not None and not isinstance(value, cst.Set | cst.Dict)
        is_note = is_flag or isinstance(statement, cst.AugAssign)
        return self._given(value, context) if is_note else Effect.NONE

    def _expression(self, value: cst.BaseExpression, context: Context) -> Effect:
        value = value.expression if isinstance(value, cst.Await) else value
        if isinstance(value, cst.Yield):
            found = self._returned(context, None)
            return found.effect_of(True) if found else Effect.NONE
        if not isinstance(value, cst.Call):
            return Effect.NONE
        name, holder = nodes.called_name(value), nodes.receiver(value)
        if nodes.dotted(value.func).endswith(".body.remove"):
            return Effect.DROPS
        if holder and name in guard_list("collect") and not self.flow.classes.self_class(holder):
            found = self._written(holder, value, context)
            adds_one = name not in ("extend", "update")
            return found.effect_of(adds_one or None) if found else Effect.NONE
        is_near = holder is None or self.flow.classes.self_class(holder)
        if (
            not is_near
            or name in VISITS
            or value in context.calls
            or len(context.calls) > MAX_DEPTH
        ):
            return Effect.NONE
        callees = self.flow.functions(value.func)
        effects = [self.effect(one.node.body, context.entering(value)) for one in callees]
        return max(min(effects), max(effects).weakened) if effects else Effect.NONE

    def _skips(self, jump: cst.CSTNode, context: Context) -> Effect:
        loop = self.tree.enclosing(jump, cst.For, cst.While)
        if loop is None:
            return Effect.NONE
        is_break = isinstance(jump, cst.Break)
        if self._holds_the_run(loop if is_break else loop.body, context):
            return Effect.REFUSES
        if is_break and nodes.leaves(getattr(loop, "orelse", None)):
            return self._sequence(self.control.following(loop), context)
        passed = [one for one, _ in self.tree.climb(jump) if self.tree.contains(loop.body, one)]
        skipped = (later for one in passed for later in self.control.following(one))
        keeps = any(self._keeps(one) for later in skipped for one in find(later, *_ADDING))
        block = self.tree.enclosing(jump, cst.IndentedBlock)
        return Effect.DROPS if keeps and not self._keeps(block) else Effect.NONE

    def _raised(self, raising: cst.CSTNode, context: Context) -> Effect:
        """It is what the handler that catches the exception does, if one stands before the run."""
        place = raising
        while True:
            for child, parent in self.tree.climb(place):
                if isinstance(parent, Function):
                    break
                if not isinstance(parent, cst.Try | cst.With) or child is not parent.body:
                    continue
                rest = getattr(parent, "orelse", None)
                if self._holds_the_run(child, context) or self._holds_the_run(rest, context):
                    return Effect.REFUSES
                if isinstance(parent, cst.With):
                    if any(nodes.called_name(one.item) == "suppress" for one in parent.items):
                        return Effect.NONE
                elif handler := next(
                    (h for h in parent.handlers if self._catches(h, raising)), None
                ):
                    return self._handled(parent, handler, context)
            if not context.calls:
                return Effect.REFUSES
            place, context = context.calls[-1], context.leaving()

    def _handled(self, block: cst.Try, handler: cst.ExceptHandler, context: Context) -> Effect:
        effect = self.effect(handler.body, context)
        if effect or nodes.leaves(handler.body):
            return effect
        if nodes.leaves(block.body) or nodes.leaves(block.orelse):
            return self._sequence(self.control.following(block), context)
        rest = [*nodes.statements(block.body), *nodes.statements(block.orelse)]
        flags = (one.value for one in rest if isinstance(one, cst.Assign))
        is_noticed = any(nodes.is_constant(one) and self.of(one, context) for one in flags)
        return Effect.SKIPPABLE if is_noticed or any(map(self._keeps, rest)) else Effect.NONE

    def _catches(self, handler: cst.ExceptHandler, raising: cst.CSTNode) -> bool:
        """True in doubt."""
        raised = raising.exc if isinstance(raising, cst.Raise) else None
        lineage = self._classes(raised.func if isinstance(raised, cst.Call) else raised)
        if not isinstance(raising, cst.Raise):
            lineage = set((AssertionError if isinstance(raising, cst.Assert) else SystemExit).mro())
        if handler.type is None or not lineage:
            return True
        listed = [one.value for one in getattr(handler.type, "elements", ())] or [handler.type]
        return any((caught := self._classes(one)) <= lineage or not caught for one in listed)

    def _classes(self, node: cst.CSTNode | None) -> set[object]:
        """An exception's class and its bases; nothing if they are not all known."""
        found: set[object] = set()
        values = list(self.flow.types(node))
        for value in values:
            if isinstance(value, ProjectClass):
                found.update(self.flow.classes.lineage(value.node))
                values += self.flow.classes.outside_bases(value.node)
            elif isinstance(value, External):
                kind = getattr(builtins, value.name.removeprefix("builtins."), None)
                if not isinstance(kind, type):
                    return set()
                found.update(kind.__mro__)
        return found

    def _is_one_of(self, call: cst.CSTNode | None, listed: str) -> bool:
        if not isinstance(call, cst.Call):
            return False
        names = guard_list(listed)
        return nodes.called_name(call) in names or self.flow.is_one_of(call.func, *names)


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
