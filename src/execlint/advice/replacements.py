"""The rewrites of `execlint replace`: the sink becomes a call into its remedy's module."""

from __future__ import annotations

from execlint import ir
from execlint.advice import vocabulary as known
from execlint.advice.calls import rewrite_call
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import is_literal, object_attribute, parse_expression
from execlint.advice.isolation import rewrite_isolated
from execlint.advice.libraries import rewrite_library
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.module_names import check_star_imports, check_value_classes
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import offered_names
from execlint.advice.operands import (
    LIKE_EVAL,
    NO_VALUE,
    REFUSALS,
    filled,
    fillings,
    quoted_list,
    source_text,
    text_argument,
    written_builtin,
)
from execlint.advice.purposes import Purpose
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import split_assignment
from execlint.advice.written import code_of, line_of
from execlint.catalog.remedies import ISOLATING
from execlint.flow.templates import HOLE
from execlint.ir import Instruction

_PARSERS = {
    "literal": "parse_literal",
    "json": "parse_json",
    "cast": "to_number",
    "flag": "to_bool",
}
_NO_STAND_IN = {
    "trusted": "it has to run in this process, so nothing can stand in for it",
    "parse": "code that fails as it runs would now pass; if only syntax counts, call `compile`",
    "dataframe": "the text is Python, and a filter names bare columns, as in `age > 3`",
    "template": "the text is Python, not Jinja; `--remedy rule` keeps its syntax",
    "condition": "the text is Python, and in CEL 7 / 2 is 3; `--remedy rule` keeps its meaning",
    "symbolic": "the text is Python, and in a formula 1 / 2 is a fraction and any name a symbol",
}


def rewrite_with_remedy(draft: Draft, purpose: Purpose) -> Draft:
    clues, remedy = draft.clues, purpose.remedy
    if remedy in ISOLATING:
        return rewrite_isolated(draft)
    if remedy == "trusted" or (clues.is_builtin and remedy in _NO_STAND_IN):
        raise Obstacle(_NO_STAND_IN[remedy])
    if not clues.is_builtin:
        return rewrite_library(draft, remedy)
    builtin, call = written_builtin(clues), clues.sink.call
    _check_alone(clues)
    kind = "flag" if purpose.is_flag else remedy
    if call is None:
        _handed_on(draft, builtin, kind)
    elif remedy == "lookup":
        rewrite_lookup(draft)
    else:
        target, text = _assignment(draft, call)
        draft.replace(call, target + _value(draft, kind, text), _narrows(clues, kind))
    draft.refuses_with(*REFUSALS)
    is_shown = clues.text.examples or clues.words.text & known.EXPRESSION
    if not purpose.certainty and not is_shown and (call is None or remedy != "literal"):
        raise Obstacle("the code does not show what the text is for; `--remedy` says it")
    return draft


def rewrite_with_evaluator(draft: Draft, evaluator: str) -> Draft:
    clues, (module, _, function) = draft.clues, evaluator.rpartition(".")
    if clues.is_exec or not clues.is_builtin or not module or not (call := clues.sink.call):
        raise Obstacle(f"only a direct call of eval is rewritten to {evaluator}")
    written_builtin(clues)
    _check_alone(clues)
    if offered_names(draft).names:
        raise Obstacle(f"the text uses names, and how {evaluator} takes them is not known")
    draft.refuses_with(*REFUSALS)
    callee = draft.imported(module, function, is_standard=False)
    code = f"{callee}({source_text(draft, text_argument(call))})"
    return draft.replace(call, code, f"only what {evaluator} takes is accepted")


def _check_alone(clues: Clues) -> None:
    if clues.partners:
        line = line_of(clues.partners[0].sink.value)
        raise Obstacle(f"it shares its namespace with line {line}, and only a sandbox keeps one")


def _narrows(clues: Clues, kind: str) -> str:
    if kind not in _PARSERS and not clues.namespace.given and not clues.text.shape:
        return f"{NARROWS[kind]}; of your variables, it sees only those that the call lists"
    return NARROWS[kind]


def _handed_on(draft: Draft, builtin: Instruction, kind: str) -> None:
    """Rewrite the `eval` of `map(eval, texts)` and the like."""
    clues = draft.clues
    if kind not in (*_PARSERS, "arithmetic", "rule") or clues.is_exec:
        raise Obstacle(f"{builtin.name} is handed on here, and called somewhere else")
    if clues.text.option and kind == "literal":
        # All that argparse reports of a refusal is the function's name.
        _check_data(clues, kind)
        draft.replace(builtin, draft.call("parse_literal").removesuffix("()"), NARROWS[kind])
        return
    parameter = "text_" if clues.variable("text") else "text"
    code = f"lambda {parameter}: {_value(draft, kind, parameter)}"
    is_argument = ir.call_given(builtin) is not None
    draft.replace(builtin, code if is_argument else f"({code})", NARROWS[kind])


def _assignment(draft: Draft, call: ir.Call) -> tuple[str, str]:
    """`exec(f"x = {text}", scope)` sets `scope["x"]` to the value of `text`. Return both sides."""
    clues, text = draft.clues, text_argument(call)
    if clues.is_exec and not clues.is_statement:
        raise Obstacle(NO_VALUE)
    target, value = split_assignment(clues.text.shape)
    if not clues.is_exec or (draft.remedy_id == "call" and not value):
        return "", source_text(draft, text)
    filling, scope = fillings(clues, text), clues.namespace.given[-1:]
    if not filling or value != HOLE or not target.isidentifier():
        raise Obstacle("the text is a program, and this remedy takes one expression")
    if scope and ir.dotted(scope[0]):
        target = f'{ir.dotted(scope[0])}["{target}"]'
    elif scope or clues.scope.parent:
        raise Obstacle(f"the text sets `{target}` in a namespace that has no name here")
    return f"{target} = ", filled(clues, HOLE, filling)


def _value(draft: Draft, kind: str, text: str) -> str:
    """Return the remedy's call that gives the value of `text`."""
    if kind in _PARSERS:
        _check_data(draft.clues, kind)
        words = _json_words(draft.clues) if kind == "json" else ""
        return draft.call(_PARSERS[kind], text, LIKE_EVAL, words)
    if kind == "call":
        return rewrite_call(draft, text)
    _check_evaluable(draft.clues)
    if kind == "arithmetic":
        return draft.call("calculate", text, *offered_names(draft), LIKE_EVAL)
    return draft.call("evaluate_rule", text, *offered_names(draft))


def _check_data(clues: Clues, kind: str) -> None:
    """Raise if the source shows that the text needs more than a parser gives."""
    namespace = clues.namespace
    if clues.text.shape and not clues.is_exec:
        shape = parse_expression(clues.text.shape.replace(HOLE, "0"))
        if not (shape and is_literal(shape)):
            raise Obstacle("other code is put round the text, so the whole is no literal")
    for entry in namespace.entries:
        if kind != "json" or entry.key not in known.JSON_CONSTANTS:
            raise Obstacle(f"the text may use `{entry.label}`, and data has no names")
    if kind != "json" and namespace.offering and not clues.text.examples:
        offered = code_of(namespace.offering[0])
        raise Obstacle(f"the text may use the names in `{offered}`, and data has no names")
    if clues.result.uses & (Use.CALLED | Use.OBJECT):
        raise Obstacle("the result is used as an object, which no literal gives")
    if namespace.sees_globals:
        check_star_imports(clues)
        check_value_classes(clues)


def _json_words(clues: Clues) -> str:
    """Return the argument that says which of `true`, `false` and `null` the text could use."""
    values: dict[str, list[Instruction]] = {}
    for entry in clues.namespace.entries:
        values.setdefault(entry.key, []).append(entry.made)
    for variable in filter(None, map(clues.variable, known.JSON_CONSTANTS)):
        if clues.namespace.sees(variable):
            values[variable.name] = [end.value for end in clues.flow.ends(variable.definitions[-1])]
    for word, made in values.items():
        if any(code_of(value) != known.JSON_TO_PYTHON[word] for value in made):
            raise Obstacle(f"`{word}` does not mean here what it means in JSON")
    if len(values) == len(known.JSON_CONSTANTS):
        return ""
    return f"words={quoted_list(sorted(values)) if values else False}"


def _check_evaluable(clues: Clues) -> None:
    """Raise if the source shows that the text needs more than plain data and functions."""
    if Use.CALLED in clues.result.uses or clues.text.shape.startswith("lambda"):
        raise Obstacle("the result is called, and the remedy gives only data")
    if Use.OBJECT in clues.result.uses and clues.namespace.offering:
        raise Obstacle("the result is used as an object, and the remedy gives only data")
    if attribute := object_attribute(clues.text.examples):
        raise Obstacle(f"the text reads `{attribute}`, an attribute that plain data lacks")
    is_unseen = clues.namespace.offering and not clues.text.examples
    may_be_live = is_unseen and Screen.ATTRIBUTES in clues.screens
    if may_be_live and not clues.namespace.names & known.MATHS:
        raise Obstacle("its guard admits attributes, so the namespace may hold live objects")
