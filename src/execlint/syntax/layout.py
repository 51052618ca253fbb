"""Gives libcst nodes their parents and offsets, in one iterative pass.

libcst's own providers recurse, copy the tree and cost several times the parse. Here each node
type lists its children and the tokens that bound it, and those are found in order in the mask.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Generic, TypeVar

import libcst as cst

from execlint.syntax.mask import CLOSE, OPEN
from execlint.syntax.words import as_python_reads, find_word

Owner = TypeVar("Owner")

# Fields in source order; a leading colon marks a token.
_ORDER = {
    "Annotation": "annotation",
    "AnnAssign": "target annotation value",
    "Arg": "star keyword value",
    "Assert": ":assert test msg",
    "Assign": "targets value",
    "AssignTarget": "target",
    "Attribute": "value attr",
    "AugAssign NamedExpr": "target value",
    "Await": ":await expression",
    "BinaryOperation BooleanOperation ConcatenatedString": "left right",
    "Break": ":break",
    "Call": "func :( args :)",
    "ClassDef": "decorators :class name type_parameters lpar bases keywords rpar body",
    "Comparison": "left comparisons",
    "ComparisonTarget": "comparator",
    "CompFor": "target iter ifs inner_for_in",
    "CompIf": "test",
    "Continue": ":continue",
    "Decorator": ":@ decorator",
    "Del": ":del target",
    "Dict Set": ":{ elements :}",
    "DictComp": ":{ key value for_in :}",
    "DictElement": "key value",
    "Element Expr Index StarredDictElement StarredElement": "value",
    "Ellipsis": ":...",
    "Else": ":else body",
    "ExceptHandler ExceptStarHandler": ":except type name body",
    "Finally": ":finally body",
    "Float Imaginary Integer MatchSequenceElement MatchSingleton MatchValue": "value",
    "For": ":for target iter body orelse",
    "FormattedString TemplatedString": f"prefix :{OPEN} parts :{CLOSE}",
    "FormattedStringExpression TemplatedStringExpression": ":{ expression format_spec :}",
    "FormattedStringText TemplatedStringText ImportStar ParamStar": "",
    "From": "item",
    "FunctionDef": "decorators :def name type_parameters :( params :) returns body",
    "GeneratorExp": "elt for_in",
    "Global": ":global names",
    "If": ":if test body orelse",
    "IfExp": "body test orelse",
    "Import": ":import names",
    "ImportAlias": "name asname",
    "ImportFrom": ":from module :import lpar names rpar",
    "IndentedBlock SimpleStatementLine SimpleStatementSuite": "body",
    "Lambda": ":lambda params body",
    "List": ":[ elements :]",
    "ListComp": ":[ elt for_in :]",
    "Match": ":match subject cases",
    "MatchAs": "pattern name",
    "MatchCase": ":case pattern guard body",
    "MatchClass": "cls :( patterns kwds :)",
    "MatchKeywordElement MatchMappingElement": "key pattern",
    "MatchList": "lbracket patterns rbracket",
    "MatchMapping": ":{ elements rest :}",
    "MatchOr MatchTuple": "patterns",
    "MatchOrElement": "pattern",
    "AsName MatchStar NameItem ParamSpec TypeVarTuple": "name",
    "Nonlocal": ":nonlocal names",
    "Param": "name annotation default",
    "Parameters": "posonly_params params star_arg kwonly_params star_kwarg",
    "Pass": ":pass",
    "Raise": ":raise exc cause",
    "Return": ":return value",
    "SetComp": ":{ elt for_in :}",
    "Slice": "lower upper step",
    "Subscript": "value :[ slice :]",
    "SubscriptElement": "slice",
    "Try TryStar": ":try body handlers orelse finalbody",
    "Tuple": "elements",
    "TypeAlias": ":type name type_parameters value",
    "TypeParam": "param default",
    "TypeParameters": ":[ params :]",
    "TypeVar": "name bound",
    "UnaryOperation": "operator expression",
    "While": ":while test body orelse",
    "With": ":with lpar items rpar body",
    "WithItem": "item asname",
    "Yield": ":yield value",
}
_FIELDS = {kind: order.split()[::-1] for kinds, order in _ORDER.items() for kind in kinds.split()}
_TOKENS: dict[type, str] = {
    cst.LeftParen: "(",
    cst.RightParen: ")",
    cst.LeftSquareBracket: "[",
    cst.RightSquareBracket: "]",
    cst.Not: "not",
    cst.Minus: "-",
    cst.Plus: "+",
    cst.BitInvert: "~",
}


@dataclass(slots=True)
class Place(Generic[Owner]):
    """Where a node stands. An expression's own parentheses are outside its span."""

    owner: Owner
    parent: cst.CSTNode
    start: int = -1
    end: int = -1


@cache
def _has_parentheses(kind: type[cst.CSTNode]) -> bool:
    own = not issubclass(kind, (cst.ClassDef, cst.ImportFrom, cst.With))
    return own and any(field.name == "lpar" for field in fields(kind))


def _parts_backwards(node: cst.CSTNode) -> list[cst.CSTNode | str]:
    order = _FIELDS.get(type(node).__name__)
    if order is None:
        # Syntax newer than this table is still walked.
        return [] if isinstance(node, cst.Name | cst.SimpleString) else [*reversed(node.children)]
    parts: list[cst.CSTNode | str] = []
    for name in order:
        value = name[1:] if name[0] == ":" else getattr(node, name)
        if name == "prefix":
            value = node.start.rstrip("\"'")  # type: ignore[attr-defined]
        if isinstance(value, (list, tuple)):
            parts += reversed(value)
        elif value and not isinstance(value, cst.MaybeSentinel):
            parts.append(_TOKENS.get(type(value), value))
    return parts


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """In source order, without white space and punctuation."""
    return [part for part in reversed(_parts_backwards(node)) if not isinstance(part, str)]


def lay_out(
    statements: Sequence[cst.CSTNode],
    above: Place[Owner],
    code: str,
    places: dict[cst.CSTNode, Place[Owner]],
) -> dict[int, cst.Name]:
    """Record the nodes under `above.parent`, from `above.start` on. Returns names by offset."""
    names: dict[int, cst.Name] = {}
    cursor, parents = above.start, [above.parent]
    unstarted: list[Place[Owner]] = []
    work: list[cst.CSTNode | str | Place[Owner]] = [*reversed(statements)]
    while work:
        item = work.pop()
        if isinstance(item, Place):
            if unstarted and unstarted[-1] is item:
                unstarted.pop().start = cursor
            item.end = cursor
            parents.pop()
            continue
        if isinstance(item, str):
            at, length = code.find(item, cursor, above.end), len(item)
        elif item not in places:
            places[item] = Place(above.owner, parents[-1])
            brackets = len(item.lpar) if _has_parentheses(type(item)) else 0  # type: ignore[attr-defined]
            work += [*")" * brackets, item, *"(" * brackets]
            continue
        elif isinstance(item, cst.Name | cst.SimpleString):
            at, length = _find_leaf(item, code, cursor, above.end), len(item.value)
            places[item].start, places[item].end = max(at, cursor), max(at, cursor) + length
            if isinstance(item, cst.Name):
                names[at] = item
                if not item.value.isascii():
                    object.__setattr__(item, "value", as_python_reads(item.value))
        else:
            unstarted.append(places[item])
            parents.append(item)
            work += [places[item], *_parts_backwards(item)]
            continue
        if at >= cursor:
            while unstarted:
                unstarted.pop().start = at
            cursor = at + length
    return names


def _find_leaf(leaf: cst.Name | cst.SimpleString, code: str, start: int, end: int) -> int:
    if isinstance(leaf, cst.Name):
        return find_word(code, leaf.value, start, end)
    return code.find(OPEN, start, end) - len(leaf.prefix)
