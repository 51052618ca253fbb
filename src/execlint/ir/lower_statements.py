"""Lowers statements. This is the only model of Python's control flow in execlint."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import libcst as cst

from execlint.ir.bodies import Block, Body, Instruction
from execlint.ir.builder import Finally
from execlint.ir.instructions import (
    UNBOUND,
    Argument,
    Call,
    Constant,
    Exit,
    GetAttribute,
    GetItem,
    Import,
    Opaque,
    Operator,
    SetAttribute,
    SetItem,
    Store,
)
from execlint.ir.lower_expressions import SYMBOLS, ExpressionLowering
from execlint.ir.lower_patterns import lower_pattern
from execlint.ir.scopes import Class, Define, Lowering, Namespace
from execlint.syntax import nodes


class _Loop(NamedTuple):
    header: Block
    after: Block
    finallys: int
    """How many `finally` clauses stand round it."""


class StatementLowering(ExpressionLowering):
    def __init__(self, body: Body, lower: Lowering) -> None:
        super().__init__(body, lower)
        self.globals: set[str] = set()
        self.nonlocals: set[str] = set()
        self.annotated: set[str] = set()
        """The names that are annotated, which makes them local even without a value."""
        self._loops: list[_Loop] = []

    def statements(self, statements: Iterable[cst.CSTNode]) -> None:
        for statement in statements:
            _LOWERINGS.get(type(statement), StatementLowering._unknown)(self, statement)

    def _unknown(self, node: cst.CSTNode) -> None:
        self.opaque(node)

    def _suite(self, node: cst.BaseSuite | cst.SimpleStatementLine) -> None:
        self.statements(node.body)

    def _clause(self, node: cst.Else | cst.Finally | None) -> None:
        if node:
            self._suite(node.body)

    def _nothing(self, node: cst.Pass) -> None:
        pass

    def _expression(self, node: cst.Expr) -> None:
        if not isinstance(node.value, cst.SimpleString):
            self.value(node.value)

    def _assign(self, node: cst.Assign) -> None:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target.target, value)

    def _annotated(self, node: cst.AnnAssign) -> None:
        annotation = node.annotation.annotation
        if node.value:
            self.assign(node.target, self.value(node.value), annotation)
        if isinstance(node.target, cst.Name):
            self.annotated.add(node.target.value)
            if isinstance(self.scope, Namespace):
                self.scope.fields[node.target.value] = annotation
        elif not node.value:
            self.value(node.target)
        self.calls_in(node.annotation)

    def _augmented(self, node: cst.AugAssign) -> None:
        target, symbol = node.target, SYMBOLS[type(node.operator).__name__.removesuffix("Assign")]
        before = self.value(target)
        after = self.emit(Operator(symbol, (before, self.value(node.value)), True), node)
        if isinstance(before, GetAttribute):
            self.emit(SetAttribute(before.holder, before.name, after), target)
        elif isinstance(before, GetItem):
            self.emit(SetItem(before.holder, before.key, after), target)
        else:
            self.assign(target, after)

    def _delete(self, node: cst.Del) -> None:
        targets: list[cst.CSTNode] = [node.target]
        for target in targets:
            if isinstance(target, cst.Tuple | cst.List):
                targets += [element.value for element in target.elements]
            else:
                self.may_raise()
                self.assign(target, self.emit(Constant(UNBOUND), node))

    def _type_alias(self, node: cst.TypeAlias) -> None:
        self.assign(node.name, self.emit(Opaque((self.value(node.value),)), node))

    def _global(self, node: cst.Global) -> None:
        self.globals.update(item.name.value for item in node.names)

    def _nonlocal(self, node: cst.Nonlocal) -> None:
        self.nonlocals.update(item.name.value for item in node.names)

    def _import(self, node: cst.Import) -> None:
        target: cst.BaseExpression
        for alias in node.names:
            if alias.asname:
                module, target = nodes.dotted(alias.name), alias.asname.name
            else:
                # `import a.b` binds `a`.
                target = nodes.root_name(alias.name) or alias.name
                module = nodes.dotted(target)
            self.assign(target, self.emit(Import(module, ""), alias))

    def _import_from(self, node: cst.ImportFrom) -> None:
        module = "." * len(node.relative) + nodes.dotted(node.module)
        if isinstance(node.names, cst.ImportStar):
            self.emit(Import(module, "*"), node)
            return
        for alias in node.names:
            imported = self.emit(Import(module, nodes.dotted(alias.name)), alias)
            self.assign(alias.asname.name if alias.asname else alias.name, imported)

    def _function(self, node: cst.FunctionDef) -> None:
        decorators = [self.value(decorator.decorator) for decorator in node.decorators]
        self._bind(node, self.function(node), decorators)

    def _class(self, node: cst.ClassDef) -> None:
        decorators = [self.value(decorator.decorator) for decorator in node.decorators]
        defined = Class(self.scope, node, self.lower)
        defined.bases = [argument.value for argument in self.arguments(node.bases)]
        defined.keywords = self.arguments(node.keywords)
        inputs = [*defined.bases, *(argument.value for argument in defined.keywords)]
        self._bind(node, self.define(defined, inputs), decorators)

    def _bind(
        self, node: cst.FunctionDef | cst.ClassDef, define: Define, decorators: list[Instruction]
    ) -> None:
        value: Instruction = define
        calls = []
        for decorator, written in zip(decorators[::-1], node.decorators[::-1], strict=True):
            value = call = self.emit(Call(decorator, [Argument(value)], True), written)
            calls.append(call)
        store = self.assign(node.name, value)
        assert isinstance(store, Store)
        define.defined.decorations, define.defined.store = calls, store

    def _return(self, node: cst.Return) -> None:
        self.emit(Exit("return", self.value(node.value) if node.value else None), node)
        if self.finallys and self.block.is_reachable:
            self.link(self.finallys[-1].entry)
        self.stop()

    def _raise(self, node: cst.Raise) -> None:
        raised = self.value(node.exc) if node.exc else None
        if node.cause:
            self.emit(Opaque((self.value(node.cause.item),)), node.cause)
        self.emit(Exit("raise", raised), node)
        self.throw()

    def _assert(self, node: cst.Assert) -> None:
        holds, fails = self.new_block(), self.new_block()
        self.branch(node.test, holds, fails)
        self.enter(fails)
        self.emit(Exit("assert", self.value(node.msg) if node.msg else None), node)
        self.throw()
        self.enter(holds)

    def _if(self, first: cst.If) -> None:
        after = self.new_block()
        node: cst.If | cst.Else | None = first
        while isinstance(node, cst.If):
            if_true, if_false = self.new_block(), self.new_block()
            self.branch(node.test, if_true, if_false)
            self.enter(if_true)
            self._suite(node.body)
            self.link(after)
            self.enter(if_false)
            node = node.orelse
        self._clause(node)
        self.continue_in(after)

    def _while(self, node: cst.While) -> None:
        header, repeated, exhausted = self.new_block(), self.new_block(), self.new_block()
        self.continue_in(header)
        self.branch(node.test, repeated, exhausted)
        self.enter(repeated)
        self._rounds(node, header, exhausted)

    def _for(self, node: cst.For) -> None:
        exhausted = self.new_block()
        self._rounds(node, self.loop_over(self.value(node.iter), node, exhausted), exhausted)

    def _rounds(self, node: cst.For | cst.While, header: Block, exhausted: Block) -> None:
        after = self.new_block()
        self._loops.append(_Loop(header, after, len(self.finallys)))
        self._suite(node.body)
        self._loops.pop()
        self.link(header)
        self.enter(exhausted)
        self._clause(node.orelse)
        self.continue_in(after)

    def _jump(self, node: cst.Break | cst.Continue) -> None:
        if self._loops:
            # To leave a `with` block can raise.
            self.may_raise()
            loop = self._loops[-1]
            self.jump(loop.after if isinstance(node, cst.Break) else loop.header, loop.finallys)
        self.stop()

    def _match(self, node: cst.Match) -> None:
        subject, after = self.value(node.subject), self.new_block()
        for case in node.cases:
            failed = self.new_block()
            lower_pattern(self, case.pattern, subject, failed)
            if case.guard:
                chosen = self.new_block()
                self.branch(case.guard, chosen, failed)
                self.enter(chosen)
            self._suite(case.body)
            self.link(after)
            self.enter(failed)
        self.continue_in(after)

    def _with(self, node: cst.With) -> None:
        self._managed(node, node.items)

    def _managed(self, node: cst.With, items: Sequence[cst.WithItem]) -> None:
        if not items:
            self._suite(node.body)
            return
        item, raised, after = items[0], self.new_block(), self.new_block()
        manager = self.value(item.item)
        entered = self.emit(Operator("enter", (manager,), is_async=bool(node.asynchronous)), item)
        with self.handled_by(raised):
            if item.asname:
                self.assign(item.asname.name, entered)
            self._managed(node, items[1:])
        # Leaving the block can raise too.
        self.may_raise()
        self.link(after)
        self.enter(raised)
        self.require(self.operator("suppresses", item, manager), after, outcome=False)
        self.throw()
        self.enter(after)

    def _try(self, node: cst.Try | cst.TryStar) -> None:
        if node.finalbody is None:
            self._try_except(node)
        else:
            self._finally(partial(self._try_except, node), partial(self._clause, node.finalbody))

    def _finally(self, protected: Callable[[], None], last: Callable[[], object]) -> None:
        clause, raised = Finally(self.new_block()), self.new_block()
        self.finallys.append(clause)
        with self.handled_by(raised):
            protected()
        self.finallys.pop()
        goes_on = self.block.is_reachable
        self.link(clause.entry)
        self.enter(raised)
        self.continue_in(clause.entry)
        last()
        for target, finallys_round_target in clause.jumps:
            self.jump(target, finallys_round_target)
        # An exception, or a `return`, is still on its way out.
        for outer in (self.handler, self.finallys[-1].entry if self.finallys else None):
            if outer:
                self.link(outer)
        after = self.new_block()
        if goes_on:
            self.link(after)
        self.enter(after)

    def _try_except(self, node: cst.Try | cst.TryStar) -> None:
        if not node.handlers:
            self._suite(node.body)
            return
        raised, after = self.new_block(), self.new_block()
        with self.handled_by(raised):
            self._suite(node.body)
        self.continue_in(self.new_block())
        self._clause(node.orelse)
        self.link(after)
        self.enter(raised)
        caught = self.operator("catch", node)
        for handler in node.handlers:
            unmatched = self.new_block()
            if isinstance(handler, cst.ExceptStarHandler):
                # Each clause takes its part of one group, whatever the others have done.
                with self.handled_by(unmatched):
                    self._handle(handler, caught, unmatched)
                self.link(unmatched)
            else:
                self._handle(handler, caught, unmatched)
            self.link(after)
            self.enter(unmatched)
        if isinstance(node, cst.TryStar):
            # An earlier clause may have taken all of the group.
            self.link(after)
        self.throw()
        self.enter(after)

    def _handle(
        self,
        handler: cst.ExceptHandler | cst.ExceptStarHandler,
        caught: Instruction,
        unmatched: Block,
    ) -> None:
        if handler.type:
            kinds = self.value(handler.type)
            self.require(self.operator("isinstance", handler, caught, kinds), unmatched)
        if handler.name:
            self.assign(handler.name.name, caught, handler.type)
        if handler.name and isinstance(self.scope, Namespace):
            # However the clause ends, a later read finds the variable of the scope round it.
            name = handler.name.name
            self._finally(
                partial(self._suite, handler.body),
                lambda: self.assign(name, self.emit(Constant(UNBOUND), handler)),
            )
        else:
            self._suite(handler.body)


_LOWERINGS: dict[type, Callable[[StatementLowering, Any], None]] = {
    cst.SimpleStatementLine: StatementLowering._suite,
    cst.Pass: StatementLowering._nothing,
    cst.Expr: StatementLowering._expression,
    cst.Assign: StatementLowering._assign,
    cst.AnnAssign: StatementLowering._annotated,
    cst.AugAssign: StatementLowering._augmented,
    cst.Del: StatementLowering._delete,
    cst.TypeAlias: StatementLowering._type_alias,
    cst.Global: StatementLowering._global,
    cst.Nonlocal: StatementLowering._nonlocal,
    cst.Import: StatementLowering._import,
    cst.ImportFrom: StatementLowering._import_from,
    cst.FunctionDef: StatementLowering._function,
    cst.ClassDef: StatementLowering._class,
    cst.Return: StatementLowering._return,
    cst.Raise: StatementLowering._raise,
    cst.Assert: StatementLowering._assert,
    cst.If: StatementLowering._if,
    cst.While: StatementLowering._while,
    cst.For: StatementLowering._for,
    cst.Break: StatementLowering._jump,
    cst.Continue: StatementLowering._jump,
    cst.Match: StatementLowering._match,
    cst.With: StatementLowering._with,
    cst.Try: StatementLowering._try,
    cst.TryStar: StatementLowering._try,
}
