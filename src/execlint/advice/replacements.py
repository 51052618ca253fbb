"""The rewrites of `execlint replace`: the sink becomes a call into its remedy's module."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

import libcst as cst

from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import is_literal, object_attribute, parse_expression
from execlint.advice.isolation import rewrite_isolated
from execlint.advice.libraries import rewrite_library
from execlint.advice.lookups import rewrite_lookup
from execlint.advice.namespaces import (
    BUILTINS,
    Kind,
    is_empty,
    is_unlistable,
    kind_of,
    written_items,
)
from execlint.advice.operands import (
    LIKE_EVAL,
    builtin_name,
    check_visible,
    filled,
    fillings,
    is_idle,
    mapping,
    source_text,
    variables,
)
from execlint.advice.purposes import Purpose
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import access_in, split_assignment
from execlint.advice.stdlib_rewrites import NARROWS
from execlint.flow.selectors import Item
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_NARROWS = NARROWS | {
    "cast": "only one number is accepted, so no names or arithmetic",
    "flag": "only a flag is accepted: true, false, yes, no, on, off, 1 or 0, in any letter case",
    "arithmetic": "only numbers, operators, math and listed functions are accepted, so no strings",
    "rule": "only plain data and listed functions are in reach, so no objects, lambdas or imports",
    "call": "only one call is accepted, of a public name with literal arguments",
    "symbolic": "only numbers, symbols, operators and SymPy's common functions are accepted",
    "condition": "the text is now CEL, not Python: write && and ||, and mind that 7 / 2 is 3",
    "parse": "only the syntax is checked, and nothing runs",
}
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
        # A handler of the caller's, such as argparse's, may name the function.
        function = _PARSERS.get(kind, "calculate" if kind == "arithmetic" else "evaluate_rule")
        name = draft.call(function).removesuffix("()")
        if clues.handlers and kind != "rule":
            name = f"(lambda text: {name}(text, {LIKE_EVAL}))"
        return draft.replace(clues.tree.reference(builtin), name, _NARROWS[kind])
    if remedy in _ISOLATING:
        return rewrite_isolated(draft, call)
    if remedy == "lookup":
        return rewrite_lookup(draft)
    if remedy in _NO_STAND_IN:
        raise Obstacle(_NO_STAND_IN[remedy])
    if remedy == "parse":
        text = source_text(draft, call.args[0].value)
        code = f'{draft.builtin("compile")}({text}, "<string>", "exec")'
        return draft.replace(call, code, _NARROWS[kind])
    target, text = _assignment(draft, call)
    code = _data(draft, kind, text) if kind in _PARSERS else _EXPRESSIONS[kind](draft, text)
    is_implicit = kind in _EXPRESSIONS and not clues.namespace.given and not clues.text.shape
    unseen = "; of your variables, it sees only those that the call lists" * is_implicit
    return draft.replace(call, target + code, _NARROWS[kind] + unseen)


def rewrite_with_evaluator(draft: Draft, evaluator: str) -> Draft:
    clues, (module, _, function) = draft.clues, evaluator.rpartition(".")
    if clues.is_exec or not clues.is_builtin or not module or not (call := clues.sink.call):
        raise Obstacle(f"only a direct call of eval is rewritten to {evaluator}")
    builtin_name(clues)
    if _names(draft):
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
    if not isinstance(clues.tree.parent(call), cst.Expr) or call.lpar:
        raise Obstacle("the text is a statement, and the call stands where a value is needed")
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
        text = _JSON_TO_PYTHON.sub("", text)
        calls = (one for one in clues.text.calls("replace", "sub"))
        earlier = (one for one in calls if not clues.tree.contains(clues.sink.node, one))
        if any(re.search("null|true|false", clues.tree.text(one)) for one in earlier):
            raise Obstacle("an earlier line turns the JSON into Python; drop that first")
    return draft.call(_PARSERS[kind], text, LIKE_EVAL)


_JSON_TO_PYTHON = re.compile(
    r"""\.replace\((["'])(?:null|true|false)\1, *\1(?:None|True|False)\1\)"""
)


def _names(draft: Draft, takes: Collection[Kind] = (Kind.DATA, Kind.FUNCTION)) -> str:
    """The text's namespace as one mapping. Whatever is callable in it becomes a listed function."""
    clues = draft.clues
    namespace, flow, named = clues.namespace, clues.flow, clues.text.free_names
    scopes = [one for one in namespace.given if _is_own_scope(one)]
    given = [one for one in namespace.offering if one not in scopes]
    for node in given:
        if namespace.is_module_wide(node):
            raise Obstacle(f"`{clues.tree.text(node)}` offers a whole module; list what is needed")
    values = [(key or clues.tree.text(value), value) for key, value, _ in namespace.entries]
    for node in namespace.given:
        values += ((key, value) for key, value, _ in namespace.entries_in(node, (Item(BUILTINS),)))
        listed = [value for key, value in written_items(node) or () if key == BUILTINS]
        given[:0] = [one for one in listed if not is_empty(one) and _is_table(clues, one)]
    implicit = []
    if scopes or not namespace.given:
        if any(nodes.dotted(one.module) == "math" for one in clues.module.star_imports()):
            implicit.append(f"**{draft.imported('math', '__dict__')}")
        sees_locals = not scopes or any(nodes.called_name(one) != "globals" for one in scopes)
        for name in variables(clues):
            # With no example to go by, a parameter that nothing else reads is there for the text.
            is_meant = not clues.text.examples and is_idle(clues, flow.scopes.binding(name))
            is_usable = (is_meant or kind_of(flow, name) in takes) and sees_locals and not given
            if name.value in named or is_usable:
                implicit.append(name.value)
                values.append((name.value, name))
    for key, value in values:
        if is_unlistable(flow, value):
            raise Obstacle(f"the text is offered `{key}`, through which it could still run code")
        if (kind := kind_of(flow, value)) not in takes and flow.names(value) != ["math"]:
            raise Obstacle(f"`{key}` is {kind.value}, and the remedy takes only data and functions")
    return mapping(clues, implicit, given)


def _is_own_scope(node: cst.BaseExpression) -> bool:
    return nodes.called_name(node) in known.WHOLE_SCOPES and not getattr(node, "args", ())


def _is_table(clues: Clues, builtins: cst.BaseExpression) -> bool:
    """Whether it is a dict of chosen builtins, and not the real ones."""
    made = clues.flow.values(builtins)
    return bool(made) and all(isinstance(one, cst.Dict | cst.DictComp) for one in made)


def _evaluated(function: str, *keywords: str) -> Callable[[Draft, str], str]:
    def rewrite(draft: Draft, text: str) -> str:
        clues = draft.clues
        if Use.CALLED in clues.result.uses or clues.text.shape.startswith("lambda"):
            raise Obstacle("the result is called, and the remedy gives only data")
        if attribute := object_attribute(clues.text.examples):
            raise Obstacle(f"the text reads `{attribute}`, an attribute that plain data lacks")
        is_unseen = clues.namespace.offering and not clues.text.examples
        if (
            Screen.ATTRIBUTES in clues.screens
            and is_unseen
            and not clues.namespace.names & known.MATHS
        ):
            raise Obstacle("its guard admits attributes, so the namespace may hold live objects")
        return draft.call(function, text, _names(draft), *keywords)

    return rewrite


def _symbolic(draft: Draft, text: str) -> str:
    if not draft.clues.namespace.given:
        raise Obstacle("the text uses this module's names; pass its symbols in a dict")
    return draft.call("parse_formula", text, _names(draft, list(Kind)), "convert_xor=False")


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
        raise Obstacle("the text is built in an earlier statement; write it in the call")
    if clues.namespace.given:
        table = _names(draft, list(Kind))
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
