"""Puts a purpose into the sentences that follow "use instead: "."""

from __future__ import annotations

import libcst as cst

from execlint.advice.clues import Clues
from execlint.advice.purpose import Certainty, Purpose
from execlint.advice.shapes import access_in, filtered_table
from execlint.catalog.remedies import remedies
from execlint.checks.places import quoted
from execlint.finding import Origin
from execlint.flow.templates import HOLE, holes
from execlint.syntax import nodes

_STANDARD = {"json": "json.loads", "literal": "ast.literal_eval", "parse": "ast.parse"}
_FOR_EXPRESSIONS = ("arithmetic", "condition")
_PROGRAMS = "container"


def advice_for(clues: Clues, purpose: Purpose, evaluator: str) -> str:
    is_unclear = purpose.certainty is Certainty.UNCLEAR
    if evaluator and (is_unclear or purpose.remedy in _FOR_EXPRESSIONS):
        way = (
            f"{own_evaluator(evaluator, _text(clues, purpose))}, which adds "
            f"no dependency (or see execlint remedy {purpose.remedy})"
        )
    else:
        way = _way(clues, purpose)
    if clues.origin is Origin.OWN and clues.trace.loads_file:
        return f"nothing, while only people you trust can write that file. Otherwise {way}."
    if clues.origin is Origin.OWN:
        return f"nothing, while the text stays the program's own. If that changes, {way}."
    if is_unclear:
        return f"{way}. If it has to run any Python, {_way(clues, Purpose(_PROGRAMS))}."
    if purpose.remedy == _PROGRAMS and clues.origin is Origin.HTTP:
        stronger = remedies()["gvisor"]
        return f"{way}. For code from strangers, {stronger.title} {_terms(stronger.id)}."
    return f"{way}."


def _way(clues: Clues, purpose: Purpose) -> str:
    return way_with(purpose.remedy, _calls(clues, purpose))


def way_with(id: str, calls: str) -> str:
    return f"{remedies()[id].title}, with {calls} {_terms(id)}"


def own_evaluator(evaluator: str, text: str) -> str:
    return f"give it to your own evaluator, {evaluator}({text})"


def _terms(id: str) -> str:
    return f"(execlint remedy {id}: {remedies()[id].cost})"


def _calls(clues: Clues, purpose: Purpose) -> str:
    text = _text(clues, purpose)
    if purpose.remedy == "lookup":
        return _lookup_calls(clues, text)
    if clues.sink.name.startswith("js2py"):
        return f"a JavaScript engine in the image to run {text}"
    if clues.sink.model.takes == "nothing" and purpose.remedy == _PROGRAMS:
        return f"a tool of your own that calls {remedies()[_PROGRAMS].call.format(text=text)}"
    if purpose.is_flag:
        return f"to_bool({text})"
    pattern, names = remedies()[purpose.remedy].call, _names(clues)
    if not names:
        pattern = pattern.replace(", {names}", "")
    call = pattern.format(text=text, names=names, table=_table(clues))
    if purpose.remedy == "cast":
        return f"int({text}), float({text}) or {call}"
    standard = _STANDARD.get(purpose.remedy)
    return f"{standard}({text}) or the size-capped {call}" if standard else call


def _lookup_calls(clues: Clues, text: str) -> str:
    access = access_in(clues.text.shape)
    if access and access.kind == "module":
        return f"importlib.import_module({text}) or the stricter import_listed({text}, allowed)"
    holder = access.holder if access else ""
    call = remedies()["lookup"].call.format(text=text, names=holder or _names(clues) or "choices")
    if not access or not holder:
        return call
    if access.kind != "attribute":
        return f"{holder}[{text}]"
    if access.assigned:
        return f"setattr({holder}, {text}, value) on names that you list"
    return f"getattr({holder}, {text}) or the stricter {call}"


def _text(clues: Clues, purpose: Purpose) -> str:
    """The user's expression for the part of the text that the replacement takes."""
    given, shape = clues.text.given, clues.text.shape
    inner = holes(clues.text.parts) if shape else []
    takes_part = purpose.remedy in ("lookup", "cast", "template", "dataframe")
    if inner and (takes_part or (shape.endswith(f"= {HOLE}") and len(inner) == 1)):
        given = inner[-1 if purpose.remedy == "cast" else 0]
    otherwise = {"lookup": "name", "parse": "code", _PROGRAMS: "code"}.get(purpose.remedy, "text")
    if given is None or given.path or clues.sink.model.takes == "path":
        return otherwise
    is_tree = any(name.startswith("ast.") for name in clues.semantics.resolver.names(given.node))
    return otherwise if is_tree else quoted(clues.tree, given.node, otherwise)


def _names(clues: Clues) -> str:
    for node in reversed(clues.namespace.offering):
        is_everything = nodes.called_name(node) in ("globals", "locals")
        holds_builtins = isinstance(node, cst.Dict) and "__builtins__" in clues.tree.text(node)
        return "names" if is_everything or holds_builtins else quoted(clues.tree, node, "names")
    return ""


def _table(clues: Clues) -> str:
    call = clues.sink.call
    table = clues.namespace.table
    if (
        call
        and clues.sink.model.remedy
        and not clues.semantics.resolver.is_one_of(call.func, "pandas.eval")
    ):
        table = nodes.receiver(call)
    return quoted(clues.tree, table, "df") if table else _table_in(clues.text.shape)


def _table_in(shape: str) -> str:
    access = access_in(shape)
    return filtered_table(shape) or (access.holder if access else "") or "df"
