"""Decides whether a sink may be rewritten, and rewrites literal parsing and casts."""

from __future__ import annotations

import ast

import libcst as cst

from execlint.advice import words
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Unfixable
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.purpose import Certainty, Purpose
from execlint.advice.results import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import purpose_of_shape
from execlint.advice.texts import is_literal
from execlint.finding import Fix, Origin
from execlint.syntax import nodes

_LITERAL = "only Python literals are accepted, so no names, calls or arithmetic"
_CASTS = {
    "int": "only a decimal integer is accepted, so no fractions, prefixes or arithmetic",
    "float": "only one number is accepted, so no names or arithmetic (float does read nan and inf)",
}
_BEYOND_LITERALS = Screen.ARITHMETIC | Screen.COMPARISON | Screen.TREE


def fix_for(clues: Clues, purpose: Purpose) -> Fix | None:
    is_notebook = bool(clues.tree.module(clues.sink.node).source.cells)
    if purpose.certainty is not Certainty.EVIDENT or clues.origin is Origin.OWN or is_notebook:
        return None
    draft = Draft(clues.semantics, clues.sink.node)
    try:
        builtin = _builtin(clues)
        if purpose.remedy == "lookup":
            return draft.fix(rewrite_lookup(clues, draft))
        if builtin.value != "eval" or _expects_expressions(clues):
            return None
        return draft.fix(_rewrite_cast(clues, draft) or _rewrite_literal(clues, draft, builtin))
    except Unfixable:
        return None


def _builtin(clues: Clues) -> cst.Name:
    """The `eval` or `exec` itself. An alias or a parameter may stand for something else too."""
    semantics, node, call = clues.semantics, clues.sink.node, clues.sink.call
    if call and any(arg.star for arg in call.args):
        raise Unfixable
    callee = call.func if call else node
    if not call and isinstance(node, cst.Call) and nodes.called_name(node) in ("map", "apply"):
        if len(node.args) != 1 + (nodes.called_name(node) == "map"):
            raise Unfixable
        callee = node.args[0].value
    name = callee.attr if isinstance(callee, cst.Attribute) else callee
    if not isinstance(name, cst.Name) or name.value not in ("eval", "exec"):
        raise Unfixable
    is_rebound = name is callee and semantics.scopes.reaching(name).bindings
    if is_rebound or semantics.resolver.names(callee) != [f"builtins.{name.value}"]:
        raise Unfixable
    return name


def _expects_expressions(clues: Clues) -> bool:
    """Any sign of a calculator, a rule or a code runner outweighs every sign of plain data."""
    said, text = clues.words, clues.text
    shaped = purpose_of_shape(text.shape)
    return bool(
        clues.namespace.offering
        or clues.screens & _BEYOND_LITERALS
        or clues.result.uses & (Use.CALLED | Use.OBJECT | Use.TABLE)
        or text.calls("compile", "parse")
        or (text.is_assembled and shaped != Purpose("literal", Certainty.EVIDENT))
        or not all(map(is_literal, text.examples))
        or said.everywhere & (words.CALCULATOR | words.EXPRESSION)
        or said.text & (words.ARITHMETIC | words.CONDITION | words.PROGRAM | words.CALLABLE)
        or "query" in said.text
        or said.function & (words.CALCULATING | words.EVALUATING | words.PROGRAM)
        or (said.function & words.RUNNING and said.text & {"source", "src"})
    )


def _rewrite_cast(clues: Clues, draft: Draft) -> str | None:
    """`int(eval(text))` becomes `int(text)`."""
    call = clues.sink.call
    outer = clues.tree.call_given(call) if call else None
    if not call or not outer or len(outer.args) != 1 or outer.args[0].star:
        return None
    kind = nodes.called_name(outer)
    if kind not in _CASTS or clues.semantics.resolver.names(outer.func) != [f"builtins.{kind}"]:
        return None
    if clues.text.is_assembled or clues.screens & (Screen.FLAG | Screen.LITERAL):
        return None
    if not all(_converts(kind, ast.literal_eval(one)) for one in clues.text.examples):
        return None
    draft.raises("ValueError", instead_of="NameError")
    draft.raises("ValueError", instead_of="SyntaxError")
    draft.replace(call, clues.tree.text(call.args[0].value))
    return _CASTS[kind]


def _converts(kind: str, example: object) -> bool:
    return type(example) is int or (kind == "float" and type(example) is float)


def _rewrite_literal(clues: Clues, draft: Draft, builtin: cst.Name) -> str:
    if clues.text.may_be_bytes:
        raise Unfixable
    draft.raises("ValueError", instead_of="NameError")
    parser, call = draft.imported("ast", "literal_eval"), clues.sink.call
    if call and len(call.args) > 1:
        draft.replace(call, f"{parser}({clues.tree.text(call.args[0].value)})")
    else:
        draft.replace(clues.tree.reference(builtin), parser)
    return _LITERAL
