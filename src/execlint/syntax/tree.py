"""Moves about the parsed nodes of many modules."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import TypeVar

import libcst as cst

from execlint.source.text import Source
from execlint.syntax.blocks import Failures
from execlint.syntax.layout import children
from execlint.syntax.lazy import lines_with
from execlint.syntax.mask import FILLER, OPEN
from execlint.syntax.module import Module, Places, Prefilter
from execlint.syntax.skimming import defined_words

Function = cst.FunctionDef | cst.Lambda
_HOLD_NO_STATEMENTS = (cst.BaseExpression, cst.BaseSmallStatement, cst.FunctionDef, cst.ClassDef)
_ATOMS = cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.SimpleString | cst.Integer
_NO_BLANKS = str.maketrans("", "", " \t\n\f\\")
_NOT_BLANK = re.compile(r"[^ \t\n\f\\]+")
_LEAVES = {cst.Name, cst.SimpleString, cst.FormattedStringText}
_DEFINITIONS = {cst.FunctionDef, cst.Lambda, cst.ClassDef}
N = TypeVar("N", bound=cst.CSTNode)


class Tree:
    def __init__(self, whole_files: bool = False) -> None:
        self._whole_files = whole_files
        self._places: Places = {}
        self._enclosing: dict[object, dict[cst.CSTNode, cst.CSTNode | None]] = defaultdict(dict)
        self._insides: dict[object, list[cst.CSTNode]] = {}
        self._names: dict[tuple[str, cst.CSTNode], list[cst.Name]] = {}
        self._spellings: dict[object, dict[str, list[cst.BaseExpression]]] = {}
        self.failures: Failures = []
        """Grows each time a name is asked for in a statement that cannot be parsed."""

    def __len__(self) -> int:
        return len(self._places)

    def add(self, source: Source) -> Module:
        return Module(source, self._places, self.failures, self._whole_files)

    def module(self, node: cst.CSTNode) -> Module:
        return self._places[node].owner

    def parent(self, node: cst.CSTNode) -> cst.CSTNode:
        """A module's root is its own parent."""
        return self._places[node].parent

    def start(self, node: cst.CSTNode) -> int:
        return self._places[node].start

    def end(self, node: cst.CSTNode) -> int:
        return self._places[node].end

    def text(self, node: cst.CSTNode) -> str:
        place = self._places[node]
        return place.owner.source.text[place.start : place.end]

    def compact(self, node: cst.CSTNode) -> str:
        """Its text without comments, white space outside strings, or brackets round an atom."""
        place = self._places[node]
        text, code = self.text(node), place.owner.code[place.start : place.end]
        for part in walk(node) if "(" in code else ():
            if part is not node and isinstance(part, _ATOMS) and part.lpar:
                first, last, count = (
                    self.start(part) - place.start,
                    self.end(part) - place.start,
                    len(part.lpar),
                )
                before = " ".join(code[:first].rsplit("(", count))
                code = before + code[first:last] + code[last:].replace(")", " ", count)
        if text == code:
            return text.translate(_NO_BLANKS)
        return "".join([text[run.start() : run.end()] for run in _NOT_BLANK.finditer(code)])

    def contains(self, outer: cst.CSTNode, inner: cst.CSTNode) -> bool:
        around, place = self._places[outer], self._places[inner]
        same_file = around.owner is place.owner
        return same_file and around.start <= place.start and place.end <= around.end

    def climb(self, node: cst.CSTNode) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        """Each (child, parent) pair from `node` up to the module."""
        while (parent := self._places[node].parent) is not node:
            yield node, parent
            node = parent

    def enclosing(self, node: cst.CSTNode, *kinds: type[N]) -> N | None:
        """Remembers the answer for each node on the way, so that long chains stay linear."""
        known = self._enclosing[kinds]
        if node in known:
            return known[node]  # type: ignore[return-value]
        passed = []
        while node not in known:
            passed.append(node)
            parent = self._places[node].parent
            if parent is node or isinstance(parent, kinds):
                known[node] = None if parent is node else parent
            else:
                node = parent
        found = known[node]
        for one in passed:
            known[one] = found
        return found  # type: ignore[return-value]

    def frame(self, node: cst.CSTNode) -> cst.CSTNode:
        """The `def` that `node` runs in, or else its module."""
        return self._places[node].frame

    def function_of(self, parameter: cst.Param) -> Function:
        function = self.parent(self.parent(parameter))
        assert isinstance(function, Function)
        return function

    def yields(self, function: Function) -> list[cst.Yield]:
        place = self._places[function]
        may_yield = place.owner.code.find("yield", place.start, place.end) >= 0
        return list(find(function, cst.Yield, nested=False)) if may_yield else []

    def defined_words(self, within: cst.CSTNode) -> list[str]:
        """The names after each `def` in it."""
        place = self._places[within]
        return defined_words(place.owner, place.start, place.end)

    def literals(self, part: str, within: cst.CSTNode) -> list[cst.BaseExpression]:
        """The string literals in it that hold some text, as it is written."""
        place, found = self._places[within], []
        text, offset = place.owner.source.text, place.start - 1
        while (offset := text.find(part, offset + 1, place.end)) >= 0:
            node: cst.CSTNode | None = None
            is_quoted = place.owner.code[offset] in (OPEN, FILLER)
            work = place.owner.statements_at(offset) if is_quoted else []
            while node := next((one for one in work if self._spans(one, offset)), None):
                if isinstance(node, (cst.SimpleString, cst.FormattedString)):
                    found.append(node)
                    break
                work = children(node)
        return list(dict.fromkeys(found))

    def spelt_like(self, node: cst.CSTNode, within: cst.CSTNode) -> list[cst.BaseExpression]:
        """The other expressions in a function or class that are written exactly like it."""
        first = next(find(node, cst.Name), None)
        if first is None:
            return []
        height = next(
            n for n, one in enumerate([first, *(up for _, up in self.climb(first))]) if one is node
        )
        key = (within, first.value, height)
        if key not in self._spellings:
            groups = self._spellings.setdefault(key, defaultdict(list))
            for name in self.names(first.value, within):
                other = (
                    next(islice(self.climb(name), height - 1, None), (name, None))[1]
                    if height
                    else name
                )
                if isinstance(other, cst.BaseExpression):
                    groups[self.compact(other)].append(other)
        return [one for one in self._spellings[key].get(self.compact(node), ()) if one is not node]

    def _spans(self, node: cst.CSTNode, offset: int) -> bool:
        place = self._places.get(node)
        return place is not None and place.start <= offset < place.end

    def statement(self, node: cst.CSTNode) -> cst.CSTNode:
        return self._places[node].statement

    def enclosure(self, node: cst.CSTNode) -> cst.CSTNode:
        """The nearest definition or comprehension that it is a part of, or else its module."""
        return self._places[node].enclosure

    def names(
        self, word: str, within: cst.CSTNode, prefilter: Prefilter | None = None
    ) -> list[cst.Name]:
        if found := not prefilter and self._names.get((word, within)):
            return found
        place = self._places[within]
        names = list(place.owner.names(word, place.start, place.end, prefilter))
        return names if prefilter else self._names.setdefault((word, within), names)

    def inside(self, frame: cst.CSTNode, *kinds: type[cst.CSTNode]) -> list[cst.CSTNode]:
        """The nodes of a function or module, without the inside of the definitions in it."""
        if (frame, kinds) in self._insides:
            return self._insides[frame, kinds]
        if kinds:
            chosen = [one for one in self.inside(frame) if type(one) in kinds]
            return (
                self._insides.setdefault((frame, kinds), chosen)
                if (frame, ()) in self._insides
                else chosen
            )
        failures, found = len(self.failures), []
        is_module = isinstance(frame, cst.Module)
        work = self.module(frame).loose_statements()[::-1] if is_module else children(frame)[::-1]
        while work:
            found.append(current := work.pop())
            if type(current) not in (cst.FunctionDef, cst.ClassDef):
                work += reversed(children(current))
        if len(self.failures) == failures:
            self._insides[frame, ()] = found
        return found

    def reference(self, name: cst.Name) -> cst.BaseExpression:
        """The expression that ends in this name: itself, or the attribute that it is."""
        parent = self._places[name].parent
        return parent if type(parent) is cst.Attribute and parent.attr is name else name

    def call_of(self, callee: cst.CSTNode) -> cst.Call | None:
        parent = self._places[callee].parent
        return parent if type(parent) is cst.Call and parent.func is callee else None

    def call_named(self, name: cst.Name) -> cst.Call | None:
        """The call of the function or method that this names."""
        return self.call_of(self.reference(name))

    def calls_spelt(self, word: str, within: cst.CSTNode) -> list[cst.Call]:
        return [call for name in self.names(word, within) if (call := self.call_named(name))]

    def call_given(self, argument: cst.CSTNode) -> cst.Call | None:
        """The call that has this expression as an argument."""
        arg = self._places[argument].parent
        if type(arg) is not cst.Arg or arg.value is not argument:
            return None
        call = self._places[arg].parent
        return call if type(call) is cst.Call else None

    def only_annotates(self, node: cst.CSTNode) -> bool:
        """Whether it is a type in an annotation, and no part of a call there."""
        return type(self.enclosing(node, cst.Annotation, cst.Call, cst.Lambda)) is cst.Annotation

    def class_of(self, function: cst.CSTNode) -> cst.ClassDef | None:
        """The class that this is a method or attribute of."""
        for _, parent in self.climb(function):
            if isinstance(parent, (cst.ClassDef, Function)):
                return parent if isinstance(parent, cst.ClassDef) else None
        return None

    def methods(self, definition: cst.ClassDef) -> list[cst.FunctionDef]:
        """Parses the whole class, so ask for a member by name where that will do."""
        words = dict.fromkeys(self.defined_words(definition))
        found = (self.parent(name) for word in words for name in self.names(word, definition))
        return [
            method
            for method in dict.fromkeys(found)
            if isinstance(method, cst.FunctionDef) and self.class_of(method) is definition
        ]

    def qualified_name(self, node: cst.CSTNode) -> str:
        """The dotted names of the definitions round `node`, itself included."""
        chain = [node, *(parent for _, parent in self.climb(node))]
        named = [
            one.name.value for one in chain if isinstance(one, (cst.FunctionDef, cst.ClassDef))
        ]
        return ".".join(reversed(named))


def walk(node: cst.CSTNode, *, nested: bool = True) -> Iterator[cst.CSTNode]:
    """`node` and all below it in source order; without `nested`, not the inside of definitions."""
    return find(node, cst.CSTNode, nested=nested)  # type: ignore[type-abstract]


def find(node: cst.CSTNode, *kinds: type[N], nested: bool = True) -> Iterator[N]:
    """As `walk`, for nodes of some kinds."""
    work = [node]
    while work:
        kind = type(current := work.pop())
        if issubclass(kind, kinds):
            yield current  # type: ignore[misc]
        if kind not in _LEAVES and (nested or current is node or kind not in _DEFINITIONS):
            work += children(current)[::-1]


def returns(function: Function) -> Iterator[cst.Return]:
    """As `find` without `nested`, at a fraction of the cost: it enters no expression."""
    work: list[cst.CSTNode] = [function.body]
    while work:
        if isinstance(current := work.pop(), cst.Return):
            yield current
        elif isinstance(current, cst.BaseSuite):
            work += reversed(lines_with(current, lambda code: "return" in code))
        elif not isinstance(current, _HOLD_NO_STATEMENTS):
            work += reversed(children(current))
