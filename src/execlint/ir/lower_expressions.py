"""Lowers expressions and the targets of assignments, in Python's order of evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Literal

import libcst as cst

from execlint.ir.bodies import Block, Body, Instruction
from execlint.ir.builder import Builder
from execlint.ir.instructions import (
    Argument,
    Build,
    Call,
    Constant,
    Entry,
    Exit,
    Format,
    GetAttribute,
    GetItem,
    Hole,
    Iterate,
    Load,
    Opaque,
    Operator,
    Phi,
    SetAttribute,
    SetItem,
    Store,
)
from execlint.ir.scopes import Class, Define, Function, Lowering
from execlint.ir.values import text_of
from execlint.syntax import nodes
from execlint.syntax.layout import children
from execlint.syntax.tree import find

SYMBOLS = {
    "Add": "+",
    "Subtract": "-",
    "Multiply": "*",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "MatrixMultiply": "@",
    "LeftShift": "<<",
    "RightShift": ">>",
    "BitOr": "|",
    "BitAnd": "&",
    "BitXor": "^",
    "BitInvert": "~",
    "Plus": "+",
    "Minus": "-",
    "Not": "not",
    "Equal": "==",
    "NotEqual": "!=",
    "LessThan": "<",
    "LessThanEqual": "<=",
    "GreaterThan": ">",
    "GreaterThanEqual": ">=",
    "In": "in",
    "NotIn": "not in",
    "Is": "is",
    "IsNot": "is not",
}
_MOST_ARGUMENTS = 255
"""More are passed as one tuple, so that no question about a call has to go through them all."""
_KEYWORD_VALUES = {"None": None, "True": True, "False": False}
_KINDS: dict[type, Literal["list", "tuple", "set", "dict", "generator"]] = {
    cst.List: "list",
    cst.Tuple: "tuple",
    cst.Set: "set",
    cst.ListComp: "list",
    cst.SetComp: "set",
    cst.DictComp: "dict",
    cst.GeneratorExp: "generator",
}


class ExpressionLowering(Builder):
    def __init__(self, body: Body, lower: Lowering) -> None:
        super().__init__(body)
        self.scope, self.lower = body.scope, lower
        self.loads: list[Load] = []
        self.stores: list[Store] = []
        self.skipping_class: set[Load] = set()
        """The loads in a comprehension, which cannot see the variables of a class round it."""
        self._hidden: dict[str, str] = {}
        """The variable that each name means in the comprehensions that are being lowered."""

    def value(self, node: cst.CSTNode) -> Instruction:
        """Lower an expression, and return its value."""
        return _LOWERINGS.get(type(node), ExpressionLowering.opaque)(self, node)

    def opaque(self, node: cst.CSTNode) -> Instruction:
        return self.emit(Opaque(tuple(map(self.value, children(node)))), node)

    def operator(self, symbol: str, node: cst.CSTNode, *inputs: Instruction) -> Instruction:
        return self.emit(Operator(symbol, inputs), node)

    def branch(self, node: cst.BaseExpression, if_true: Block, if_false: Block) -> None:
        """Lower a condition, and end the current block with the edges of its outcomes."""
        if isinstance(node, cst.UnaryOperation) and isinstance(node.operator, cst.Not):
            self.branch(node.expression, if_false, if_true)
        elif isinstance(node, cst.BooleanOperation):
            undecided = self.new_block()
            if isinstance(node.operator, cst.And):
                self.branch(node.left, undecided, if_false)
            else:
                self.branch(node.left, if_true, undecided)
            self.enter(undecided)
            self.branch(node.right, if_true, if_false)
        else:
            self.fork(self.value(node), if_true, if_false)

    def assign(
        self, target: cst.CSTNode, value: Instruction, annotation: cst.BaseExpression | None = None
    ) -> Instruction:
        """Lower the target of an assignment, and return the instruction that stores to it."""
        if isinstance(target, cst.Name):
            variable = self._hidden.get(target.value, target.value)
            store = self.emit(Store(target.value, variable, self.scope, value, annotation), target)
            self.stores.append(store)
            if self.is_deferred and variable == target.value:
                self.scope.shared_names.add(variable)
            return store
        if isinstance(target, cst.Attribute):
            holder = self.value(target.value)
            return self.emit(SetAttribute(holder, target.attr.value, value, annotation), target)
        if isinstance(target, cst.Subscript):
            return self.emit(SetItem(self.value(target.value), self.key(target), value), target)
        if isinstance(target, cst.Tuple | cst.List):
            self._unpack(target.elements, value)
            return value
        return self.emit(Opaque((value,)), target)

    def _unpack(self, elements: Sequence[cst.BaseElement], value: Instruction) -> None:
        is_placed = True
        for position, element in enumerate(elements):
            if isinstance(element, cst.StarredElement):
                is_placed = False
                self.assign(element.value, self.rest_of(value, "list", element))
            else:
                item = self.emit(Iterate(value, position if is_placed else None), element)
                self.assign(element.value, item)

    def rest_of(
        self, value: Instruction, kind: Literal["list", "dict"], node: cst.CSTNode
    ) -> Instruction:
        """Return the new container that a starred target is given."""
        return self.emit(Build(kind, [Entry(value, is_spread=True)]), node)

    def key(self, node: cst.Subscript) -> Instruction:
        """Lower what stands in the brackets of a subscript."""
        entries = [self._index(element.slice) for element in node.slice]
        if len(entries) == 1 and not entries[0].is_spread:
            return entries[0].value
        return self.emit(Build("tuple", entries), node.slice[0])

    def _index(self, node: cst.BaseSlice) -> Entry:
        if isinstance(node, cst.Index):
            return Entry(self.value(node.value), is_spread=bool(node.star))
        bounds = [Entry(self.value(bound)) for bound in children(node)]
        return Entry(self.emit(Build("slice", bounds), node))

    def arguments(self, written: Iterable[cst.Arg]) -> list[Argument]:
        """Lower the arguments of a call. Python evaluates the positional ones first."""
        in_order = sorted(written, key=lambda one: bool(one.keyword) or one.star == "**")
        return [
            Argument(self.value(one.value), one.keyword.value if one.keyword else "", one.star)
            for one in in_order
        ]

    def calls_in(self, annotation: cst.Annotation | None) -> list[Instruction]:
        """Lower the outermost calls in an annotation. The rest of it moves no value."""
        if annotation is None:
            return []
        start, end = self.scope.file.span(annotation)
        if self.scope.file.code.find("(", start, end) < 0:
            return []
        found = []
        for call in find(annotation, cst.Call):
            call_start, call_end = self.scope.file.span(call)
            if call_start >= start:
                found.append(self.value(call))
                start = call_end
        return found

    def function(self, node: cst.FunctionDef | cst.Lambda) -> Define:
        """Lower the header of a function. Its body waits until it is asked for."""
        function = Function(self.scope, node, self.lower)
        for parameter in nodes.parameters(node):
            if parameter.default:
                function.defaults[parameter.name.value] = self.value(parameter.default)
            if calls := self.calls_in(parameter.annotation):
                function.metadata[parameter.name.value] = calls
        if isinstance(node, cst.FunctionDef):
            self.calls_in(node.returns)
        return self.define(function, list(function.defaults.values()))

    def define(self, defined: Function | Class, inputs: list[Instruction]) -> Define:
        defined.hidden = self._hidden
        defined.define = self.emit(Define(defined, inputs), defined.node)
        self.body.children.append(defined)
        return defined.define

    def _name(self, node: cst.Name) -> Instruction:
        name = node.value
        if name in _KEYWORD_VALUES:
            return self.emit(Constant(_KEYWORD_VALUES[name]), node)
        load = self.emit(Load(name, self._hidden.get(name, name), self.scope), node)
        self.loads.append(load)
        if self._hidden and isinstance(self.scope, Class):
            self.skipping_class.add(load)
        return load

    def _number(self, node: cst.Integer | cst.Float | cst.Imaginary) -> Instruction:
        return self.emit(Constant(nodes.number_value(node)), node)

    def _ellipsis(self, node: cst.Ellipsis) -> Instruction:
        return self.emit(Constant(None), node)

    def _string(self, node: cst.SimpleString) -> Instruction:
        return self.emit(Constant(nodes.string_value(node)), node)

    def _joined_string(self, node: cst.BaseString) -> Instruction:
        parts: list[str | Hole] = []
        for part in nodes.text_and_fields(node):
            if not isinstance(part, str):
                parts += self._holes(part)
            elif parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        if any(isinstance(part, Hole) for part in parts):
            return self.emit(Format(parts), node)
        return self.emit(Constant("".join(map(str, parts))), node)

    def _holes(self, field: nodes.Field) -> list[Hole]:
        """A format spec can put text of its own into the result, as its fill."""
        holes = [Hole(self.value(field.expression), field.conversion or "")]
        for part in field.format_spec or ():
            if isinstance(part, nodes.Field):
                holes += self._holes(part)
        return holes

    def _attribute(self, node: cst.Attribute) -> Instruction:
        return self.emit(GetAttribute(self.value(node.value), node.attr.value), node)

    def _subscript(self, node: cst.Subscript) -> Instruction:
        return self.emit(GetItem(self.value(node.value), self.key(node)), node)

    def _call(self, node: cst.Call) -> Instruction:
        callee, arguments = self.value(node.func), self.arguments(node.args)
        if len(arguments) > _MOST_ARGUMENTS:
            positional = [given for given in arguments if not given.keyword and given.star != "**"]
            entries = [Entry(given.value, is_spread=bool(given.star)) for given in positional]
            packed = self.emit(Build("tuple", entries), node.args[0])
            arguments = [Argument(packed, star="*"), *arguments[len(positional) :]]
        return self.emit(Call(callee, arguments), node)

    def _display(self, node: cst.List | cst.Tuple | cst.Set) -> Instruction:
        entries = [
            Entry(self.value(element.value), None, isinstance(element, cst.StarredElement))
            for element in node.elements
        ]
        return self.emit(Build(_KINDS[type(node)], entries), node)

    def _dict(self, node: cst.Dict) -> Instruction:
        entries = []
        for element in node.elements:
            if isinstance(element, cst.DictElement):
                key = self.value(element.key)
                entries.append(Entry(self.value(element.value), key))
            else:
                entries.append(Entry(self.value(element.value), is_spread=True))
        return self.emit(Build("dict", entries), node)

    def _comprehension(self, node: nodes.Comprehension) -> Instruction:
        outer = self._hidden, self.is_deferred
        clause: cst.CompFor | None = node.for_in
        source = self.value(node.for_in.iter)
        self._hidden = self._hidden | self._variables_of(node.for_in)
        self.is_deferred |= isinstance(node, cst.GeneratorExp)
        next_item = done = self.new_block()
        while clause:
            next_item = self.loop_over(source, clause, exhausted=next_item)
            for condition in clause.ifs:
                kept = self.new_block()
                self.branch(condition.test, kept, next_item)
                self.enter(kept)
            if clause := clause.inner_for_in:
                source = self.value(clause.iter)
        entry = self._element(node)
        self.link(next_item)
        self._hidden, self.is_deferred = outer
        self.enter(done)
        return self.emit(Build(_KINDS[type(node)], [entry], is_comprehension=True), node)

    def _variables_of(self, clause: cst.CompFor | None) -> dict[str, str]:
        number = len(self.body.instructions)
        found: dict[str, str] = {}
        while clause:
            found |= {name: f"{name}#{number}" for name in nodes.bound_names(clause.target)}
            clause = clause.inner_for_in
        return found

    def _element(self, node: nodes.Comprehension) -> Entry:
        if isinstance(node, cst.DictComp):
            key = self.value(node.key)
            return Entry(self.value(node.value), key)
        if isinstance(node.elt, cst.StarredElement):
            return Entry(self.value(node.elt.value), is_spread=True)
        return Entry(self.value(node.elt))

    def loop_over(
        self, source: Instruction, node: cst.For | cst.CompFor, exhausted: Block
    ) -> Block:
        """Start a round of a loop with its target assigned, and return the loop's header."""
        header = self.new_block()
        self.continue_in(header)
        self.require(self.operator("has next", node, source), exhausted)
        self.assign(node.target, self.emit(Iterate(source), node))
        return header

    def _binary(self, node: cst.BinaryOperation) -> Instruction:
        left, right = self.value(node.left), self.value(node.right)
        symbol = SYMBOLS[type(node.operator).__name__]
        first, second = text_of(left), text_of(right)
        if symbol == "+" and first is not None and second is not None:
            return self.emit(Constant(first + second), node)
        return self.operator(symbol, node, left, right)

    def _unary(self, node: cst.UnaryOperation) -> Instruction:
        operand, symbol = self.value(node.expression), SYMBOLS[type(node.operator).__name__]
        if symbol == "-" and isinstance(operand, Constant) and isinstance(operand.value, int):
            return self.emit(Constant(-operand.value), node)
        return self.operator(symbol, node, operand)

    def _boolean(self, node: cst.BooleanOperation) -> Instruction:
        goes_on_if = isinstance(node.operator, cst.And)
        return self._lazily(
            node, self.value(node.left), goes_on_if, partial(self.value, node.right)
        )

    def _comparison(self, node: cst.Comparison) -> Instruction:
        return self._compare(node, self.value(node.left), node.comparisons)

    def _compare(
        self, node: cst.Comparison, left: Instruction, rest: Sequence[cst.ComparisonTarget]
    ) -> Instruction:
        right = self.value(rest[0].comparator)
        result = self.operator(SYMBOLS[type(rest[0].operator).__name__], node, left, right)
        if len(rest) == 1:
            return result
        return self._lazily(node, result, True, partial(self._compare, node, right, rest[1:]))

    def _lazily(
        self,
        node: cst.CSTNode,
        first: Instruction,
        goes_on_if: bool,
        second: Callable[[], Instruction],
    ) -> Instruction:
        """Return `first and second()`, or `first or second()`."""
        decided, joined = self.new_block(), self.new_block()
        self.require(first, decided, goes_on_if)
        last = second()
        self.link(joined)
        values = {self.block: last, decided: first}
        self.enter(decided)
        self.link(joined)
        return self._join(node, joined, values)

    def _conditional(self, node: cst.IfExp) -> Instruction:
        if_true, if_false, joined = self.new_block(), self.new_block(), self.new_block()
        self.branch(node.test, if_true, if_false)
        values = {}
        for block, side in ((if_true, node.body), (if_false, node.orelse)):
            self.enter(block)
            value = self.value(side)
            values[self.block] = value
            self.link(joined)
        return self._join(node, joined, values)

    def _join(self, node: cst.CSTNode, joined: Block, values: dict[Block, Instruction]) -> Phi:
        self.enter(joined)
        incoming = [(block, values[block]) for block in joined.predecessors or values]
        return self.emit(Phi(incoming), node)

    def _walrus(self, node: cst.NamedExpr) -> Instruction:
        return self.assign(node.target, self.value(node.value))

    def _await(self, node: cst.Await) -> Instruction:
        return self.operator("await", node, self.value(node.expression))

    def _yield(self, node: cst.Yield) -> Instruction:
        if isinstance(node.value, cst.From):
            return self.emit(Exit("yield from", self.value(node.value.item)), node)
        return self.emit(Exit("yield", self.value(node.value) if node.value else None), node)


_LOWERINGS: dict[type, Callable[[ExpressionLowering, Any], Instruction]] = {
    cst.Name: ExpressionLowering._name,
    cst.Integer: ExpressionLowering._number,
    cst.Float: ExpressionLowering._number,
    cst.Imaginary: ExpressionLowering._number,
    cst.Ellipsis: ExpressionLowering._ellipsis,
    cst.SimpleString: ExpressionLowering._string,
    cst.ConcatenatedString: ExpressionLowering._joined_string,
    cst.FormattedString: ExpressionLowering._joined_string,
    cst.TemplatedString: ExpressionLowering._joined_string,
    cst.Attribute: ExpressionLowering._attribute,
    cst.Subscript: ExpressionLowering._subscript,
    cst.Call: ExpressionLowering._call,
    cst.List: ExpressionLowering._display,
    cst.Tuple: ExpressionLowering._display,
    cst.Set: ExpressionLowering._display,
    cst.Dict: ExpressionLowering._dict,
    cst.ListComp: ExpressionLowering._comprehension,
    cst.SetComp: ExpressionLowering._comprehension,
    cst.DictComp: ExpressionLowering._comprehension,
    cst.GeneratorExp: ExpressionLowering._comprehension,
    cst.BinaryOperation: ExpressionLowering._binary,
    cst.UnaryOperation: ExpressionLowering._unary,
    cst.BooleanOperation: ExpressionLowering._boolean,
    cst.Comparison: ExpressionLowering._comparison,
    cst.IfExp: ExpressionLowering._conditional,
    cst.NamedExpr: ExpressionLowering._walrus,
    cst.Await: ExpressionLowering._await,
    cst.Yield: ExpressionLowering._yield,
    cst.Lambda: ExpressionLowering.function,
}
