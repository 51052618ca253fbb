"""Lowers the patterns of a `match` statement to tests, reads and assignments."""

from __future__ import annotations

import libcst as cst

from execlint.ir.bodies import Block, Instruction
from execlint.ir.instructions import GetAttribute, GetItem, Iterate, Opaque
from execlint.ir.lower_expressions import ExpressionLowering

Captures = list[tuple[cst.Name, Instruction]]


def lower_pattern(
    code: ExpressionLowering, pattern: cst.CSTNode, subject: Instruction, failed: Block
) -> None:
    """Go on where the subject matches. Names are bound only once all of the pattern has."""
    for name, value in _match(code, pattern, subject, failed):
        code.assign(name, value)


def _match(
    code: ExpressionLowering, pattern: cst.CSTNode, subject: Instruction, failed: Block
) -> Captures:
    if isinstance(pattern, cst.MatchValue | cst.MatchSingleton):
        symbol = "==" if isinstance(pattern, cst.MatchValue) else "is"
        code.require(code.operator(symbol, pattern, subject, code.value(pattern.value)), failed)
        return []
    if isinstance(pattern, cst.MatchAs):
        inner = _match(code, pattern.pattern, subject, failed) if pattern.pattern else []
        return [*inner, (pattern.name, subject)] if pattern.name else inner
    if isinstance(pattern, cst.MatchOr):
        _match_any(code, pattern, subject, failed)
        return []
    if isinstance(pattern, cst.MatchClass):
        return _match_class(code, pattern, subject, failed)
    code.require(code.operator("matches", pattern, subject), failed)
    if isinstance(pattern, cst.MatchMapping):
        return _match_mapping(code, pattern, subject, failed)
    if isinstance(pattern, cst.MatchList | cst.MatchTuple):
        return _match_sequence(code, pattern, subject, failed)
    code.emit(Opaque((subject,)), pattern)
    return []


def _match_any(
    code: ExpressionLowering, pattern: cst.MatchOr, subject: Instruction, failed: Block
) -> None:
    matched = code.new_block()
    for option in pattern.patterns:
        following = code.new_block()
        lower_pattern(code, option.pattern, subject, following)
        code.link(matched)
        code.enter(following)
    code.link(failed)
    code.enter(matched)


def _match_class(
    code: ExpressionLowering, pattern: cst.MatchClass, subject: Instruction, failed: Block
) -> Captures:
    code.require(code.operator("isinstance", pattern, subject, code.value(pattern.cls)), failed)
    captures: Captures = []
    for element in pattern.patterns:
        # The class decides which attribute this is, or whether it is the subject itself.
        captures += _match(code, element.value, code.emit(Opaque((subject,)), element), failed)
    for keyword in pattern.kwds:
        field = code.emit(GetAttribute(subject, keyword.key.value), keyword)
        captures += _match(code, keyword.pattern, field, failed)
    return captures


def _match_mapping(
    code: ExpressionLowering, pattern: cst.MatchMapping, subject: Instruction, failed: Block
) -> Captures:
    captures: Captures = []
    for element in pattern.elements:
        item = code.emit(GetItem(subject, code.value(element.key)), element)
        captures += _match(code, element.pattern, item, failed)
    if pattern.rest:
        captures.append((pattern.rest, code.rest_of(subject, "dict", pattern)))
    return captures


def _match_sequence(
    code: ExpressionLowering,
    pattern: cst.MatchList | cst.MatchTuple,
    subject: Instruction,
    failed: Block,
) -> Captures:
    captures: Captures = []
    is_placed = True
    for position, element in enumerate(pattern.patterns):
        if isinstance(element, cst.MatchStar):
            is_placed = False
            if element.name:
                captures.append((element.name, code.rest_of(subject, "list", element)))
        else:
            item = code.emit(Iterate(subject, position if is_placed else None), element)
            captures += _match(code, element.value, item, failed)
    return captures
