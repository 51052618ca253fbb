"""Whether the outcome of a test stops or changes the run."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.checks.exposure import Exposure
from execlint.checks.guards.carriers import Context, comes_first
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.refusals import COLLECTS, Refusals, Statement, refuses
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership
from execlint.syntax.tree import Function, find, walk

MAX_DELEGATIONS = 5
_SHORTCUTS = ("getattr", "literal_eval", "int", "float", "loads", "import_module")


class Verdicts:
    def __init__(self, semantics: Semantics, exposure: Exposure, looks: list[Look]) -> None:
        self.semantics, self.tree, self.exposure = semantics, semantics.tree, exposure
        self.on_route = {one.node for one in exposure.trace.steps}
        self.looked_at = {one.node for one in looks}
        self.refusals = Refusals(semantics, self.on_route)
        self._known: dict[tuple[cst.CSTNode, Context], bool] = {}

    def decides(self, node: cst.CSTNode, context: Context) -> bool:
        """Whether the value of an expression decides if the text runs."""
        if (node, context) not in self._known:
            self._known[node, context] = False
            self._known[node, context] = self._decides(node, context)
        return self._known[node, context]

    def _decides(self, node: cst.CSTNode, context: Context) -> bool:
        if not comes_first(self.semantics, node, context):
            return False
        if self.refusals.dropping(node):
            return True
        for child, parent in self.tree.climb(node):
            verdict = self._decides_in(child, parent, context)
            if verdict is not None or isinstance(parent, Statement):
                return bool(verdict)
        return False

    def _decides_in(self, child: cst.CSTNode, parent: cst.CSTNode, context: Context) -> bool | None:
        """None where the value only passes on into the expression round it."""
        is_worked_off = isinstance(parent, cst.Attribute) and parent.attr.value.startswith("pop")
        if parent is context.anchor or is_worked_off or _sifts_by_a_call(child, parent):
            return False
        if isinstance(parent, cst.Assert):
            return self._propagates(parent, context)
        if isinstance(parent, cst.If) and child is parent.test:
            return self._branches(parent.body, parent.orelse, context)
        if isinstance(parent, cst.IfExp) and child is parent.test:
            return self._picks(parent, context)
        if isinstance(parent, cst.MatchCase):
            return self._branches(parent.body, None, context)
        if isinstance(parent, cst.For) and child is parent.iter:
            return self.stops(parent.body, context)
        if isinstance(parent, cst.BooleanOperation) and child is parent.left:
            return self._holds_the_run(parent.right, context) or None
        if isinstance(parent, cst.Return | cst.Yield):
            return bool(context.calls) and self._returned(context)
        if any(self.decides(one, context) for one in self.semantics.usages.copies(child)):
            return True
        if isinstance(parent, cst.Expr | cst.AugAssign | cst.Assign):
            return self._recorded(parent, context)
        return None

    def _holds_the_run(self, node: cst.CSTNode | None, context: Context) -> bool:
        anchor = None if context.calls else context.anchor
        return bool(anchor and node and self.tree.contains(node, anchor))

    def _picks(self, choice: cst.IfExp, context: Context) -> bool | None:
        """It runs the text or not, hands it on or not, or turns one verdict into another."""
        branches = (choice.body, choice.orelse)
        if self._branches(*branches, context):
            return True
        if not any(nodes.is_constant(one) for one in branches):
            return (
                None
                if all(isinstance(one, nodes.Text | nodes.Display) for one in branches)
                else False
            )
        return choice in self.on_route or None

    def _branches(self, first: cst.CSTNode, second: cst.CSTNode | None, context: Context) -> bool:
        for branch, other in ((first, second), (second, first)):
            if self._holds_the_run(branch, context):
                return not self._runs_code(other)
        if not context.calls and (self._runs_code(first) or self._runs_code(second)):
            return False
        # The tests of an `elif` speak for themselves.
        rest = None if isinstance(second, cst.If) else second
        return self.stops(first, context) or self.stops(rest, context)

    def _runs_code(self, branch: cst.CSTNode | None) -> bool:
        """A test that picks between two ways of running the text guards neither."""
        names = ("eval", "exec", nodes.called_name(self.exposure.sink.node))
        calls = find(branch, cst.Call, nested=False) if branch else ()
        return any(
            nodes.called_name(one) in names and isinstance(one.func, cst.Name) for one in calls
        )

    def stops(self, block: cst.CSTNode | None, context: Context) -> bool:
        """Whether running a block can keep the text from running."""
        for node in walk(block, nested=False) if block else ():
            if self._is_handling_an_error(node, block):
                continue
            if isinstance(node, cst.Assert) or nodes.aborts(node):
                stopped = self._propagates(node, context)
            elif isinstance(node, cst.Return | cst.Yield):
                hands_on = not context.calls and (node.value in self.on_route or _is_answer(node))
                stopped = self._returned(context) and not hands_on
                stopped = stopped or self._raises_later(node, context)
            elif isinstance(node, cst.Continue | cst.Break):
                stopped = self._skips(node, context)
            elif isinstance(node, cst.Expr | cst.Assign | cst.AugAssign):
                stopped = self._is_note(node) and self._recorded(node, context)
                stopped = stopped or self._delegates(node, context)
            else:
                continue
            if stopped:
                return True
        return False

    def _is_handling_an_error(self, node: cst.CSTNode, block: cst.CSTNode | None) -> bool:
        """What follows a failure, such as a missing package, is not the test's own verdict."""
        is_exit = isinstance(node, cst.Raise | cst.Return)
        handler = self.tree.enclosing(node, cst.ExceptHandler) if is_exit else None
        return bool(handler and block and self.tree.contains(block, handler))

    def _is_note(self, statement: cst.Expr | cst.Assign | cst.AugAssign) -> bool:
        """Whether it sets a flag, keeps a message or adds to a list."""
        is_literal = isinstance(statement.value, nodes.Text | cst.BaseNumber | cst.List)
        return type(statement) is cst.Expr or is_literal or nodes.is_constant(statement.value)

    def _delegates(self, statement: cst.CSTNode, context: Context) -> bool:
        """As in `self.refuse(node)`."""
        call = statement.value if isinstance(statement, cst.Expr) else None
        if not isinstance(call, cst.Call) or "visit" in nodes.called_name(call):
            return False
        holder = nodes.receiver(call)
        is_near = holder is None or self.semantics.classes.self_class(holder)
        if not is_near or call in context.calls or len(context.calls) > MAX_DELEGATIONS:
            return False
        callees = self.semantics.resolver.functions(call.func)
        return any(self.stops(one.node.body, context.entering(call)) for one in callees)

    def _returned(self, context: Context) -> bool:
        if context.calls:
            return self.decides(context.calls[-1], context.leaving())
        return True

    def _raises_later(self, early: cst.CSTNode, context: Context) -> bool:
        """An early return that accepts, in a function that otherwise raises."""
        function = self.tree.frame(early)
        last = (
            nodes.last_statement(function.body) if isinstance(function, cst.FunctionDef) else None
        )
        return last is not None and nodes.aborts(last) and self._propagates(last, context)

    def _skips(self, jump: cst.CSTNode, context: Context) -> bool:
        loop = self.tree.enclosing(jump, cst.For, cst.While)
        later = (
            (one for one in walk(loop) if self.tree.start(one) > self.tree.start(jump))
            if loop
            else ()
        )
        return any(
            one is context.anchor
            or one in self.on_route
            or (nodes.aborts(one) and self._propagates(one, context))
            or (isinstance(one, cst.Return) and self._returned(context))
            for one in later
        )

    def _propagates(self, raising: cst.CSTNode, context: Context) -> bool:
        """False if a handler on the way only takes note of the exception."""
        for place in (raising, *reversed(context.calls)):
            for child, parent in self.tree.climb(place):
                if isinstance(parent, Function):
                    break
                if not isinstance(parent, cst.Try) or child is not parent.body:
                    continue
                if context.anchor and self.tree.contains(parent, context.anchor):
                    return True
                if parent.handlers and not any(_acts(one.body) for one in parent.handlers):
                    return not any(_catches_much(one) for one in parent.handlers)
        return True

    def _recorded(self, statement: cst.CSTNode, context: Context) -> bool:
        """Whether the flag or list that a statement writes to is what decides."""
        return any(
            self._is_read_as_verdict(read, statement) and self.decides(read, where)
            for read, where in self._readers(statement, context)
        )

    def _is_read_as_verdict(self, read: cst.CSTNode, writer: cst.CSTNode) -> bool:
        """A mode that is compared with its cases is no verdict, nor is a list to work off."""
        parent = self.tree.parent(read)
        if isinstance(parent, cst.CompFor):
            return any(map(_is_comparison, walk(self.tree.parent(parent))))
        if isinstance(parent, cst.For):
            first = nodes.first_statement(parent.body)
            is_listed = isinstance(first, cst.If) and any(map(membership, walk(first.test)))
            return refuses(parent.body) or (is_listed and refuses(getattr(first, "body", None)))
        compared = equality(parent) or membership(parent)
        is_mode = compared and isinstance(compared[1], nodes.Text | nodes.Display)
        return not is_mode or self.tree.frame(read) is not self.tree.frame(writer)

    def _readers(
        self, statement: cst.CSTNode, context: Context
    ) -> Iterator[tuple[cst.CSTNode, Context]]:
        target: cst.CSTNode | None = getattr(statement, "target", None)
        if isinstance(statement, cst.Assign):
            target = statement.targets[0].target
        elif isinstance(statement, cst.Expr) and nodes.called_name(statement.value) in COLLECTS:
            target = nodes.receiver(cst.ensure_type(statement.value, cst.Call))
        while isinstance(target, cst.Subscript) and isinstance(statement, cst.Expr | cst.Assign):
            if not context.calls:
                return
            target = target.value
        word, place = nodes.last_name(target), statement
        while word and target:
            for name in self.tree.names(word, self.tree.frame(place)):
                read = self.tree.reference(name)
                is_later = self.tree.start(read) > self.tree.start(place)
                if is_later and not self.semantics.scopes.binding(read):
                    yield read, context
            if not context.calls:
                return
            if isinstance(target, cst.Attribute) and self._returns_holder(place):
                yield context.calls[-1], context.leaving()
            place, context = context.calls[-1], context.leaving()

    def _returns_holder(self, call: cst.CSTNode) -> bool:
        """As in `visitor.visit(tree); return visitor`."""
        holder = nodes.dotted(nodes.receiver(call)) if isinstance(call, cst.Call) else ""
        frame = self.tree.frame(call)
        results = nodes.results(frame) if isinstance(frame, cst.FunctionDef) else []
        return bool(holder) and holder in map(nodes.dotted, results)


def _is_answer(statement: cst.Return | cst.Yield) -> bool:
    """Whether it works the result out in a quicker way, and refuses nothing."""
    value = statement.value
    return isinstance(value, cst.Subscript) or nodes.called_name(value) in _SHORTCUTS


def _is_comparison(node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Comparison) or nodes.called_name(node) == "startswith"


def _sifts_by_a_call(child: cst.CSTNode, parent: cst.CSTNode) -> bool:
    """As in `[one for one in imports if not installed(one)]`, where the call gives the verdict."""
    if not isinstance(parent, cst.CompFor) or child is not parent.iter:
        return False
    inside = [one for clause in parent.ifs for one in walk(clause)]
    item = nodes.last_name(parent.target)
    is_given = any(isinstance(one, cst.Arg) and nodes.dotted(one.value) == item for one in inside)
    return is_given and not any(map(membership, inside))


def _acts(handler: cst.CSTNode) -> bool:
    kinds = cst.Raise | cst.Return | cst.Continue | cst.Break | cst.Assign
    return any(isinstance(one, kinds) or nodes.aborts(one) for one in walk(handler))


def _catches_much(handler: cst.ExceptHandler) -> bool:
    return nodes.last_name(handler.type) != "SyntaxError"
