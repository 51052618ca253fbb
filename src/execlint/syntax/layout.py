"""Gives libcst nodes their parents and offsets, in one iterative pass.

libcst's own providers recurse, copy the tree and cost several times the parse. Here each node
type lists its children and the tokens that bound it, and those are found in order in the mask.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import libcst as cst

from execlint.syntax.lazy import LazySuite
from execlint.syntax.mask import CLOSE, OPEN
from execlint.syntax.words import as_python_reads, find_word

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
    "FormattedString TemplatedString": f"start parts :{CLOSE}",
    "FormattedStringExpression TemplatedStringExpression": ":{ expression format_spec :}",
    "FormattedStringText TemplatedStringText ParamStar Name SimpleString": "",
    "From": "item",
    "FunctionDef": "decorators :def name type_parameters :( params :) returns body",
    "GeneratorExp": "elt for_in",
    "Global": ":global names",
    "If": ":if test body orelse",
    "IfExp": "body test orelse",
    "Import": ":import names",
    "ImportAlias": "name asname",
    "ImportFrom": ":from module :import lpar names rpar",
    "ImportStar": ":*",
    "IndentedBlock LazySuite Module SimpleStatementLine SimpleStatementSuite": "body",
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
class Place:
    """Where a node stands. An expression's own parentheses are outside its span."""

    parent: cst.CSTNode
    statement: cst.CSTNode
    """Itself, or the nearest round it."""
    start: int = -1
    end: int = -1


Places = dict[cst.CSTNode, Place]


class UnknownSyntax(Exception):
    """libcst reads it, but the analysis would not know what it binds or where it moves a value."""

    def __init__(self, kind: str, offset: int) -> None:
        self.kind, self.offset = kind, offset


class _Plan(NamedTuple):
    steps: tuple[tuple[str, bool], ...]
    """Backwards: a field's name, or with its flag a token."""
    fields: tuple[str, ...]
    has_parentheses: bool
    is_statement: bool


class _Plans(dict[type, _Plan]):
    def __missing__(self, kind: type) -> _Plan:
        order = _FIELDS[kind.__name__]
        own = kind not in (cst.ClassDef, cst.ImportFrom, cst.With)
        self[kind] = _Plan(
            tuple((name.removeprefix(":"), name[0] == ":") for name in order),
            tuple(name for name in reversed(order) if name[0] != ":"),
            own and any(field.name == "lpar" for field in fields(kind)),
            issubclass(kind, (cst.BaseSmallStatement, cst.BaseCompoundStatement)),
        )
        return self[kind]


_PLANS = _Plans()
_ROUND_NAMES = " \n.,:=()[]{}"
_NO_CHILDREN = {type(None), str, cst.MaybeSentinel, *_TOKENS}


def children(node: cst.CSTNode) -> list[cst.CSTNode]:
    """In source order, without white space and punctuation."""
    found: list[cst.CSTNode] = []
    for name in _PLANS[type(node)].fields:
        value = getattr(node, name)
        kind = type(value)
        if kind is tuple or kind is list:
            found += value
        elif kind not in _NO_CHILDREN:
            found.append(value)
    return found


def lay_out(statements: Sequence[cst.CSTNode], above: Place, code: str, places: Places) -> None:
    """Record the nodes under `above.parent`, from `above.start` on.

    It is one loop that compares types, since calls and `isinstance` would double its cost.
    """
    parent, statement, cursor, end = above.parent, above.statement, above.start, above.end
    unstarted: list[Place] = []
    # Holds nodes to enter, tokens to find, and the places of nodes to leave.
    work: list[Any] = [*reversed(statements)]
    outer_statements: list[cst.CSTNode] = []
    while work:
        item = work.pop()
        kind = type(item)
        if kind is Place:
            if unstarted and unstarted[-1] is item:
                unstarted.pop().start = cursor
            if parent is statement:
                statement = outer_statements.pop()
            item.end, parent = cursor, item.parent
            continue
        if kind is str:
            at, length = code.find(item, cursor, end), len(item)
        else:
            try:
                steps, _, has_parentheses, is_statement = _PLANS[kind]
            except KeyError:
                raise UnknownSyntax(kind.__name__, cursor) from None
            if has_parentheses and item.lpar and item not in places:
                places[item] = above
                work += [*")" * len(item.lpar), item, *"(" * len(item.lpar)]
                continue
            if kind is cst.Name:
                word = item.value
                at, length = code.find(word, cursor, end), len(word)
                if at < 1 or code[at - 1 : at + length + 1].strip(_ROUND_NAMES) != word:
                    at = find_word(code, word, cursor, end)
                if not word.isascii():
                    object.__setattr__(item, "value", as_python_reads(word))
            elif kind is cst.SimpleString:
                at, length = code.find(OPEN, cursor, end), len(item.value)
                at -= item.value.index(item.value[-1])
            elif kind is LazySuite:
                at, length = item.start, item.end - item.start
            else:
                if is_statement:
                    outer_statements.append(statement)
                    statement = item
                place = places[item] = Place(parent, statement)
                unstarted.append(place)
                work.append(place)
                parent = item
                for name, is_token in steps:
                    value: Any = name if is_token else getattr(item, name)
                    if not value:
                        continue
                    kind = type(value)
                    if kind is tuple or kind is list:
                        work += value[::-1]
                    elif name == "start":
                        work.append(value.rstrip("\"'") + OPEN)
                    elif kind is not cst.MaybeSentinel:
                        work.append(_TOKENS.get(kind, value))
                continue
            start = at if at > cursor else cursor
            places[item] = Place(parent, statement, start, start + length)
        if at >= cursor:
            while unstarted:
                unstarted.pop().start = at
            cursor = at + length
