"""The rewrites of `execlint replace`: the sink becomes a call into its remedy's module."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import is_json, is_literal, object_attribute, parse_expression
from execlint.advice.isolation import rewrite_isolated
from execlint.advice.libraries import rewrite_library
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.namespaces import (
    Kind,
)
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import check_visible, mapping, offered_names
from execlint.advice.operands import (
    BUILT_EARLIER,
    LIKE_EVAL,
    NO_VALUE,
    bracketed,
    builtin_name,
    filled,
    fillings,
    source_text,
)
from execlint.advice.purposes import Purpose
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import access_in, split_assignment
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_ISOLATING = ("container", "gvisor", "microvm", "wasm", "monty")
_PARSERS = {
    "literal": "parse_literal",
    "json": "parse_json",
    "cast": "to_number",
    "flag": "to_bool",
}
_NO_STAND_IN = {
    "dataframe": "the text is Python, and a filter names bare columns, as in `age > 3`",
    "template": "the text is Python, not Jinja; `--remedy rule` keeps its syntax",
}


def rewrite_with_remedy(draft: Draft, purpose: Purpose) -> Draft:
    clues, remedy = draft.clues, purpose.remedy
    if remedy == "trusted":
        raise Obstacle("it has to run in this process, so nothing can stand in for it")
    if not clues.is_builtin:
        return rewrite_library(draft, remedy)
    builtin, call = builtin_name(clues), clues.sink.call
    kind = "flag" if purpose.is_flag else remedy
    is_shown = clues.text.examples or clues.words.text & known.EXPRESSION
    if not purpose.certainty and not is_shown and (call is None or remedy != "literal"):
        raise Obstacle("the code does not show what the text is for; `--remedy` says it")
    if call is None:
        if kind not in (*_PARSERS, "arithmetic", "rule") or clues.is_exec:
            raise Obstacle(f"{builtin.value} is handed on here, and called somewhere else")
        function = _PARSERS.get(kind, "calculate" if kind == "arithmetic" else "evaluate_rule")
        name = draft.call(function).removesuffix("()")
        # Unless a handler needs the old errors, it stays a function that argparse can name.
        if clues.handlers and kind != "rule":
            name = f"(lambda text: {name}(text, {LIKE_EVAL}))"
        return draft.replace(clues.tree.reference(builtin), name, NARROWS[kind])
    if remedy in _ISOLATING:
        return rewrite_isolated(draft, call)
    if remedy == "lookup":
        return rewrite_lookup(draft)
    if remedy in _NO_STAND_IN:
        raise Obstacle(_NO_STAND_IN[remedy])
    if remedy == "parse":
        text = source_text(draft, call.args[0].value)
        code = f'{draft.builtin("compile")}({text}, "<string>", "exec")'
        return draft.replace(call, code, NARROWS[kind])
    target, text = _assignment(draft, call)
    code = _data(draft, kind, text) if kind in _PARSERS else _EXPRESSIONS[kind](draft, text)
    is_implicit = kind in _EXPRESSIONS and not clues.namespace.given and not clues.text.shape
    unseen = "; of your variables, it sees only those that the call lists" * is_implicit
    return draft.replace(call, target + code, NARROWS[kind] + unseen)


def rewrite_with_evaluator(draft: Draft, evaluator: str) -> Draft:
    clues, (module, _, function) = draft.clues, evaluator.rpartition(".")
    if clues.is_exec or not clues.is_builtin or not module or not (call := clues.sink.call):
        raise Obstacle(f"only a direct call of eval is rewritten to {evaluator}")
    builtin_name(clues)
    if offered_names(draft):
        raise Obstacle(f"the text uses names, and how {evaluator} takes them is not known")
    code = f"{draft.imported(module, function, is_standard=False)}"
    code += f"({source_text(draft, call.args[0].value)})"
    return draft.replace(call, code, f"only what {evaluator} takes is accepted")


def _assignment(draft: Draft, call: cst.Call) -> tuple[str, str]:
    """`exec(f"x = {text}", scope)` sets `scope["x"]` to the value of `text`. Gives both sides."""
    clues, text = draft.clues, call.args[0].value
    target, value = split_assignment(clues.text.shape)
    if not clues.is_exec or (draft.remedy_id == "call" and not value):
        return "", source_text(draft, text)
    filling, scope = fillings(clues, text), clues.namespace.given[-1:]
    if not filling or value != HOLE or not target.isidentifier():
        raise Obstacle("the text is a program, and this remedy takes one expression")
    if not clues.is_discarded or call.lpar:
        raise Obstacle(NO_VALUE)
    if scope and nodes.dotted(scope[0]):
        target = f'{nodes.dotted(scope[0])}["{target}"]'
    elif scope or not isinstance(clues.scopes[0], cst.Module):
        raise Obstacle(f"the text sets `{target}` in a namespace that has no name here")
    return f"{target} = ", filled(clues, HOLE, filling)


def _data(draft: Draft, kind: str, text: str) -> str:
    clues = draft.clues
    shape = parse_expression(clues.text.shape.replace(HOLE, "0")) if not clues.is_exec else None
    if clues.text.shape and not clues.is_exec and not (shape and is_literal(shape)):
        raise Obstacle("other code is put round the text, so the whole is no literal")
    for key, value, _ in clues.namespace.entries:
        if key not in known.JSON_CONSTANTS:
            raise Obstacle(
                f"the text may use `{key or clues.tree.text(value)}`, and data has no names"
            )
    if kind != "json" and clues.namespace.offering and not clues.text.examples:
        offered = clues.tree.text(clues.namespace.offering[0])
        raise Obstacle(f"the text may use the names in `{offered}`, and data has no names")
    if clues.result.uses & (Use.CALLED | Use.OBJECT):
        raise Obstacle("the result is used as an object, which no literal gives")
    if kind == "json" and clues.screens & Screen.JSON:
        text = _as_json(clues, text)
    return draft.call(_PARSERS[kind], text, LIKE_EVAL)


def _as_json(clues: Clues, text: str) -> str:
    """The sink's text without the calls that turn JSON's constants into Python's."""
    tree = clues.tree
    # Of a chain, the outer calls go first, while their code is still as it was written.
    for call in sorted(clues.text.calls("replace", "sub"), key=tree.end, reverse=True):
        given = [nodes.string_value(one.value) for one in call.args]
        is_inside, raw = tree.contains(clues.sink.node, call), nodes.receiver(call)
        is_plain = any(given == [old, new] for old, new in known.JSON_TO_PYTHON.items())
        if is_inside and is_plain and raw:
            text = text.replace(tree.text(call), bracketed(raw, tree.text(raw)))
        elif _writes_python(given):
            where = "the call" if is_inside else "an earlier line"
            raise Obstacle(f"{where} turns the JSON into Python; drop that first")
    return text


def _writes_python(given: list[str | None]) -> bool:
    """By the arguments of `replace` or `sub`, with None for each that is no literal."""
    texts = [one for one in given if one is not None]
    old, new = texts[:2] if len(texts) > 1 else ["".join(texts)] * 2
    takes_json = any(word in old for word in known.JSON_CONSTANTS)
    gives_python = any(word in new for word in known.JSON_TO_PYTHON.values())
    return gives_python or (takes_json and not (len(texts) > 1 and is_json(new)))


def _evaluated(function: str, *keywords: str) -> Callable[[Draft, str], str]:
    def rewrite(draft: Draft, text: str) -> str:
        clues = draft.clues
        if Use.CALLED in clues.result.uses or clues.text.shape.startswith("lambda"):
            raise Obstacle("the result is called, and the remedy gives only data")
        if attribute := object_attribute(clues.text.examples):
            raise Obstacle(f"the text reads `{attribute}`, an attribute that plain data lacks")
        is_unseen = clues.namespace.offering and not clues.text.examples
        may_be_live = is_unseen and Screen.ATTRIBUTES in clues.screens
        if may_be_live and not clues.namespace.names & known.MATHS:
            raise Obstacle("its guard admits attributes, so the namespace may hold live objects")
        return draft.call(function, text, offered_names(draft), *keywords)

    return rewrite


def _symbolic(draft: Draft, text: str) -> str:
    if not draft.clues.namespace.given:
        raise Obstacle("the text uses this module's names; pass its symbols in a dict")
    return draft.call("parse_formula", text, offered_names(draft, list(Kind)), "convert_xor=False")


def _call(draft: Draft, text: str) -> str:
    clues, call = draft.clues, draft.clues.sink.call
    access = access_in(clues.text.shape)
    if access and "." not in access.holder and access.kind != "attribute":
        access = None
    if access and call and not clues.namespace.given:
        filling = fillings(clues, call.args[0].value)
        pattern = access.name + access.rest
        if filling and not re.search(r"""[{}%\\'"]""", pattern):
            root = access.holder.partition(".")[0]
            check_visible(clues, root)
            arguments = [one for one in clues.text.free_names if one != root and clues.home(one)]
            names = mapping(clues, arguments, [])
            return draft.call("call_listed", filled(clues, pattern, filling), access.holder, names)
    if access and "." in access.holder:
        raise Obstacle(BUILT_EARLIER)
    if clues.namespace.given:
        table = offered_names(draft, list(Kind))
    else:
        table = mapping(clues, filter(clues.home, clues.text.free_names), [])
    if not table:
        raise Obstacle("the text may call anything in this module; pass its functions in a dict")
    return draft.call("call_listed", text, table)


_EXPRESSIONS: dict[str, Callable[[Draft, str], str]] = {
    "arithmetic": _evaluated("calculate", LIKE_EVAL),
    "rule": _evaluated("evaluate_rule"),
    "condition": _evaluated("holds"),
    "symbolic": _symbolic,
    "call": _call,
}
