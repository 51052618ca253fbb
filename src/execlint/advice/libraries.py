"""Rewrites the calls of libraries that run text: pandas, SymPy and Jinja."""

from __future__ import annotations

import re

import libcst as cst

from execlint.advice import vocabulary as known
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.namespaces import Kind, kind_of
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import mapping
from execlint.advice.operands import LIKE_EVAL, REFUSALS, STARRED
from execlint.advice.variables import likely_variables
from execlint.syntax import nodes


def rewrite_library(draft: Draft, remedy: str) -> Draft:
    _rewrite(draft, remedy)
    draft.refuses_with(*REFUSALS)
    if remedy == "symbolic":
        draft.refuses_with("SympifyError")
    return draft


def _rewrite(draft: Draft, remedy: str) -> Draft:
    clues, call = draft.clues, draft.clues.sink.call
    text = clues.text.given
    if call and text and not text.path and clues.tree.call_given(text.node) is call:
        if any(arg.star == "*" for arg in call.args):
            raise Obstacle(STARRED)
        if remedy == "dataframe" and clues.callee == "query":
            return _query(draft, call, text.node, call)
        index = clues.tree.parent(clues.tree.parent(call))
        if remedy == "dataframe" and isinstance(rows := clues.tree.parent(index), cst.Subscript):
            table = nodes.dotted(rows.value).removesuffix(".loc")
            if table and table == nodes.dotted(nodes.receiver(call)) and nodes.index(rows) is call:
                return _query(draft, call, text.node, rows)
        if remedy == "symbolic" and clues.library == "sympy":
            return _formula(draft, call, text.node)
        if remedy == "arithmetic" and clues.sink.name == "numexpr.evaluate":
            raise Obstacle("NumExpr gives arrays and NumPy's numbers, and the remedy Python's own")
        if remedy == "template" and clues.library in ("jinja2", "flask", "quart"):
            return _template(draft, call, text.node)
    raise Obstacle(f"no call of the remedy gives what {clues.sink.name} gives")


def _options(
    draft: Draft, call: cst.Call, text: cst.BaseExpression, *names: str
) -> dict[str, cst.BaseExpression]:
    """The other arguments, by name. The first of `names` may be given by position."""
    found = {}
    for position, arg in enumerate(call.args):
        name = nodes.last_name(arg.keyword) or (names[0] if position == 1 and not arg.star else "")
        if arg.value is not text and name not in names:
            spelt = name or draft.clues.tree.text(arg.value)
            raise Obstacle(f"the remedy has nothing like the argument `{spelt}`")
        if arg.value is not text:
            found[name] = arg.value
    return found


def _query(draft: Draft, call: cst.Call, text: cst.BaseExpression, whole: cst.CSTNode) -> Draft:
    """`whole` is `df.query(text)`, or `df[df.eval(text)]`."""
    clues, tree = draft.clues, draft.clues.tree
    options, table = _options(draft, call, text, "local_dict", "engine"), nodes.receiver(call)
    if table is None:
        raise Obstacle("the table is not named at the call")
    spelt = tree.text(table) if "\n" not in tree.text(table) else f"({tree.text(table)})"
    given = [options["local_dict"]] if "local_dict" in options else []
    used = re.findall(r"@(\w+)", " ".join([clues.text.shape, *clues.text.samples]))
    idle = likely_variables(clues, unread_only=True)
    names = [one for one in dict.fromkeys([*used, *idle]) if clues.home(one) and one != spelt]
    names = [one for one in names if one in used or clues.home(one) is clues.scopes[0]]
    offered = mapping(clues, [] if given else names, given)
    code = draft.call("filter_rows", spelt, clues.code_of(text), offered, LIKE_EVAL)
    return draft.replace(whole, code, NARROWS["dataframe"])


def _formula(draft: Draft, call: cst.Call, text: cst.BaseExpression) -> Draft:
    clues, tree = draft.clues, draft.clues.tree
    if clues.sink.model.only_strings and clues.callee not in known.FORMULA_PARSERS:
        return draft.replace(
            text, draft.call("parse_formula", clues.code_of(text)), NARROWS["symbolic"]
        )
    if clues.callee not in known.FORMULA_PARSERS:
        raise Obstacle(f"{clues.sink.name} reads a syntax that the remedy does not")
    is_python = clues.callee == "parse_expr"
    table = "local_dict" if is_python else "locals"
    syntax = "transformations" if is_python else "convert_xor"
    options = _options(draft, call, text, table, "evaluate", syntax)
    changes = options.pop("transformations", None)
    if changes and nodes.last_name(changes) != "standard_transformations":
        raise Obstacle("the remedy reads only the standard `transformations`")
    names = tree.text(options.pop(table)) if table in options else ""
    keywords = [f"{name}={tree.text(value)}" for name, value in options.items()]
    keywords += ["convert_xor=False"] * is_python
    code = draft.call("parse_formula", clues.code_of(text), names, *keywords)
    return draft.replace(call, code, NARROWS["symbolic"])


def _template(draft: Draft, call: cst.Call, text: cst.BaseExpression) -> Draft:
    clues, tree = draft.clues, draft.clues.tree
    is_html, method = clues.callee in known.HTML_RENDERERS, tree.parent(call)
    whole = call if is_html else tree.call_of(method)
    if not is_html and (clues.callee != "Template" or len(call.args) > 1):
        raise Obstacle("the template has an environment or options, which the remedy does not take")
    if whole is None or not (is_html or nodes.last_name(method) == "render"):
        raise Obstacle("the template is made here, and rendered somewhere else")
    if any("Template" in name or name.endswith("UndefinedError") for name in clues.caught):
        raise Obstacle("a handler takes Jinja's errors, and the remedy raises ValueError")
    items = []
    for arg in (one for one in whole.args if one.value is not text):
        key, spelt = nodes.last_name(arg.keyword), clues.code_of(arg.value)
        if key and (kind := kind_of(clues.flow, arg.value)) is not Kind.DATA:
            raise Obstacle(f"`{key}` is {kind.value}, and a template gets only plain data")
        items.append(f'"{key}": {spelt}' if key else f"**{spelt}")
    is_whole = len(items) == 1 and items[0].startswith("**")
    names = items[0][2:] if is_whole else f"{{{', '.join(items)}}}" * bool(items)
    code = draft.call(
        "render", clues.code_of(text), names, "html=True" if is_html else "", "like_jinja=True"
    )
    return draft.replace(whole, code, NARROWS["template"])
