"""Rewrites the calls of libraries that run text: pandas, SymPy and Jinja."""

from __future__ import annotations

import re

from execlint import ir
from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.namespaces import Kind, kind_of
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import mapping
from execlint.advice.operands import LIKE_EVAL, REFUSALS, STARRED
from execlint.advice.variables import likely_variables
from execlint.advice.written import code_of, operand_of
from execlint.ir import Instruction


def rewrite_library(draft: Draft, remedy: str) -> Draft:
    _rewrite(draft, remedy)
    draft.refuses_with(*REFUSALS)
    if remedy == "symbolic":
        draft.refuses_with("SympifyError")
    return draft


def _rewrite(draft: Draft, remedy: str) -> Draft:
    clues, call, text = draft.clues, draft.clues.sink.call, draft.clues.text.given
    if call and text and not text.path and ir.call_given(text.value) is call:
        if any(argument.star == "*" for argument in call.arguments):
            raise Obstacle(STARRED)
        if remedy == "dataframe" and (rows := _rows(clues, call)):
            return _query(draft, call, text.value, rows)
        if remedy == "symbolic" and clues.library == "sympy":
            return _formula(draft, call, text.value)
        if remedy == "arithmetic" and clues.sink.name == "numexpr.evaluate":
            raise Obstacle("NumExpr gives arrays and NumPy's numbers, and the remedy Python's own")
        if remedy == "template" and clues.library in ("jinja2", "flask", "quart"):
            return _template(draft, call, text.value)
    raise Obstacle(f"no call of the remedy gives what {clues.sink.name} gives")


def _options(call: ir.Call, text: Instruction, *names: str) -> dict[str, Instruction]:
    """Return the other arguments, by name. The first of `names` may be given by position."""
    found = {}
    for position, (value, keyword, star) in enumerate(call.arguments):
        name = keyword or (names[0] if position == 1 and not star else "")
        if value is not text and name not in names:
            raise Obstacle(f"the remedy has nothing like the argument `{name or code_of(value)}`")
        if value is not text:
            found[name] = value
    return found


def _rows(clues: Clues, call: ir.Call) -> Instruction | None:
    """Return the whole of `df.query(text)` or `df[df.eval(text)]`."""
    if clues.callee == "query":
        return call
    for user in call.users:
        if isinstance(user, ir.GetItem) and user.key is call:
            table = ir.dotted(user.holder).removesuffix(".loc")
            if table and table == ir.dotted(call.receiver):
                return user
    return None


def _query(draft: Draft, call: ir.Call, text: Instruction, rows: Instruction) -> Draft:
    clues, options = draft.clues, _options(call, text, "local_dict", "engine")
    if call.receiver is None:
        raise Obstacle("the table is not named at the call")
    table = code_of(call.receiver)
    if "local_dict" in options:
        offered = mapping(clues, [], [options["local_dict"]])
    else:
        used = re.findall(r"@(\w+)", " ".join([clues.text.shape, *clues.text.samples]))
        names = dict.fromkeys([*used, *likely_variables(clues, unread_only=True)])
        offered = mapping(clues, [name for name in names if clues.variable(name)], [])
    code = draft.call("filter_rows", table, code_of(text), offered, LIKE_EVAL)
    return draft.replace(rows, code, NARROWS["dataframe"])


def _formula(draft: Draft, call: ir.Call, text: Instruction) -> Draft:
    clues = draft.clues
    if clues.callee not in known.FORMULA_PARSERS:
        if not clues.sink.model.only_strings:
            raise Obstacle(f"{clues.sink.name} reads a syntax that the remedy does not")
        return draft.replace(text, draft.call("parse_formula", code_of(text)), NARROWS["symbolic"])
    is_python = clues.callee == "parse_expr"
    table = "local_dict" if is_python else "locals"
    syntax = "transformations" if is_python else "convert_xor"
    options = _options(call, text, table, "evaluate", syntax)
    changes = options.pop("transformations", None)
    if changes and changes.name != "standard_transformations":
        raise Obstacle("the remedy reads only the standard `transformations`")
    if table in options and not clues.namespace.is_all_seen(options[table]):
        raise Obstacle(
            f"the formula may call anything in `{code_of(options[table])}`; list it here"
        )
    names = code_of(options.pop(table)) if table in options else ""
    keywords = [f"{name}={code_of(value)}" for name, value in options.items()]
    if is_python:
        keywords.append("convert_xor=False")
    code = draft.call("parse_formula", code_of(text), names, *keywords)
    return draft.replace(call, code, NARROWS["symbolic"])


def _template(draft: Draft, call: ir.Call, text: Instruction) -> Draft:
    clues = draft.clues
    is_html = clues.callee in known.HTML_RENDERERS
    if not is_html and (clues.callee != "Template" or len(call.arguments) > 1):
        raise Obstacle("the template has an environment or options, which the remedy does not take")
    methods = (user for user in call.users if isinstance(user, ir.GetAttribute))
    renders = (ir.call_of(method) for method in methods if method.name == "render")
    whole = call if is_html else next(renders, None)
    if whole is None:
        raise Obstacle("the template is made here, and rendered somewhere else")
    if any("Template" in name or name.endswith("UndefinedError") for name in clues.caught):
        raise Obstacle("a handler takes Jinja's errors, and the remedy raises ValueError")
    given = [argument for argument in whole.arguments if argument.value is not text]
    items = []
    for value, key, _ in given:
        if key and (kind := kind_of(clues.flow, value)) is not Kind.DATA:
            raise Obstacle(f"`{key}` is {kind.value}, and a template gets only plain data")
        items.append(f'"{key}": {code_of(value)}' if key else f"**{operand_of(value)}")
    is_mapping = len(given) == 1 and not given[0].keyword
    names = code_of(given[0].value) if is_mapping else mapping(clues, items, [])
    html = "html=True" if is_html else ""
    code = draft.call("render", code_of(text), names, html, "like_jinja=True")
    return draft.replace(whole, code, NARROWS["template"])
