"""The rewrites of `--fix`, which need only the standard library."""

from __future__ import annotations

from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import is_literal
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.module_names import check_star_imports, check_value_classes
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import text_argument, written_builtin
from execlint.advice.purposes import Purpose
from execlint.advice.result_uses import AS_OBJECT
from execlint.advice.screens import Screen
from execlint.advice.shapes import is_bracketed
from execlint.advice.written import code_of

_BEYOND_LITERALS = Screen.ARITHMETIC | Screen.COMPARISON | Screen.TREE


def rewrite_with_builtins(draft: Draft, purpose: Purpose) -> Draft:
    clues = draft.clues
    builtin = written_builtin(clues)
    if clues.partners:
        raise Obstacle("the call shares its namespace with another")
    if purpose.remedy == "lookup":
        return rewrite_lookup(draft)
    # json.loads is never written: it reads "\\/" and surrogate pairs otherwise than eval did.
    if clues.is_exec or purpose.remedy == "json" or _expects_expressions(clues):
        raise Obstacle("the text may be more than a literal")
    if clues.text.may_be_bytes:
        raise Obstacle("the text may be bytes")
    if clues.namespace.sees_globals:
        check_star_imports(clues)
        check_value_classes(clues)
    draft.refuses_with("ValueError")
    draft.raises("ValueError", instead_of="NameError")
    parser, call = draft.imported("ast", "literal_eval"), clues.sink.call
    code = f"{parser}({code_of(text_argument(call))})" if call else parser
    if call and len(call.arguments) > 1:
        return draft.replace(call, code, NARROWS["literal"])
    draft.replace(builtin, parser, NARROWS["literal"]).code = code
    return draft


def _expects_expressions(clues: Clues) -> bool:
    """Any sign of a calculator, a rule or a code runner outweighs every sign of plain data."""
    said, text = clues.words, clues.text
    return bool(
        clues.namespace.offering
        or not all(map(is_literal, text.examples))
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
