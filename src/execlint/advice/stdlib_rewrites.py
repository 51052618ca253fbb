"""The rewrites of `--fix`, which need only the standard library."""

from __future__ import annotations

import ast

import libcst as cst

from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import is_literal
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import builtin_name
from execlint.advice.purposes import Purpose
from execlint.advice.result_uses import AS_OBJECT
from execlint.advice.screens import Screen
from execlint.advice.shapes import is_bracketed
from execlint.syntax import nodes

_BEYOND_LITERALS = Screen.ARITHMETIC | Screen.COMPARISON | Screen.TREE


def rewrite_with_builtins(draft: Draft, purpose: Purpose) -> Draft:
    clues = draft.clues
    builtin = builtin_name(clues)
    if purpose.remedy == "lookup":
        return rewrite_lookup(draft)
    if clues.is_exec or _expects_expressions(clues, purpose.remedy == "json"):
        raise Obstacle("the text may be more than data")
    if purpose.remedy == "json":
        if clues.screens & Screen.JSON:
            raise Obstacle("the text is turned from JSON into Python on its way")
        draft.raises("ValueError", instead_of="SyntaxError")
        return _with_parser(draft, builtin, draft.imported("json", "loads"), "json")
    if cast := _cast(draft):
        return cast
    if clues.text.may_be_bytes:
        raise Obstacle("the text may be bytes")
    return _with_parser(draft, builtin, draft.imported("ast", "literal_eval"), "literal")


def _expects_expressions(clues: Clues, is_json: bool) -> bool:
    """Any sign of a calculator, a rule or a code runner outweighs every sign of plain data."""
    said, text = clues.words, clues.text
    return bool(
        (not is_json and (clues.namespace.offering or not all(map(is_literal, text.examples))))
        or clues.screens & _BEYOND_LITERALS
        or clues.result.uses & AS_OBJECT
        or text.compiles
        or (text.is_assembled and not is_bracketed(text.shape))
        or said.everywhere & (known.CALCULATOR | known.EXPRESSION)
        or said.text & (known.ARITHMETIC | known.CONDITION | known.PROGRAM | known.CALLABLE)
        or "query" in said.text
        or said.function & (known.CALCULATING | known.EVALUATING | known.PROGRAM)
        or (said.function & known.RUNNING and said.text & {"source", "src"})
    )


def _cast(draft: Draft) -> Draft | None:
    """`int(eval(text))` becomes `int(text)`."""
    clues, call = draft.clues, draft.clues.sink.call
    outer = clues.tree.call_given(call) if call else None
    if not call or not outer or len(outer.args) != 1 or outer.args[0].star:
        return None
    kind = nodes.dotted(outer.func)
    if kind not in ("int", "float") or clues.home(kind):
        return None
    if clues.text.is_assembled or clues.screens & (Screen.FLAG | Screen.LITERAL):
        return None
    types = {type(ast.literal_eval(one)).__name__ for one in clues.text.examples}
    if not types <= {"int", kind}:
        return None
    draft.raises("ValueError", instead_of="NameError")
    draft.raises("ValueError", instead_of="SyntaxError")
    draft.replace(call, clues.tree.text(call.args[0].value), NARROWS[kind])
    draft.code = f"{kind}({draft.code})"
    return draft


def _with_parser(draft: Draft, builtin: cst.Name, parser: str, kind: str) -> Draft:
    tree, call = draft.clues.tree, draft.clues.sink.call
    draft.raises("ValueError", instead_of="NameError")
    code = f"{parser}({tree.text(call.args[0].value)})" if call else parser
    if call and len(call.args) > 1:
        return draft.replace(call, code, NARROWS[kind])
    draft.replace(tree.reference(builtin), parser, NARROWS[kind]).code = code
    return draft
