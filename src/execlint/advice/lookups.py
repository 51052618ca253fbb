"""Rewrites text that only reaches something by name: an attribute, an item, a global, a module."""

from __future__ import annotations

import ast
import re

import libcst as cst

from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Unfixable
from execlint.advice.results import Use
from execlint.advice.shapes import Access, access_in
from execlint.advice.texts import parse_expression
from execlint.flow.calls import Given
from execlint.flow.selectors import Item
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax import nodes
from execlint.syntax.tree import find, walk

_NARROWS = {
    "attribute": "only one attribute name is accepted, so no dots, calls or other code",
    "item": "the text is only a key, so quotes and backslashes in it mean nothing",
    "global": "only a name of this module is accepted, so no builtins, locals, dots or other code",
    "module": "only one module's name is accepted (importing it still runs its code)",
}
_PLAIN_PERCENT = re.compile(r"[^%]*(?:%s[^%]*)*")
_PLAIN_BRACES = re.compile(r"[^{}]*(?:\{\w*\}[^{}]*)*")
_PLAIN_CODE = re.compile(r"""[\w .,()\[\]=*'"-]*""")
_FITS_A_FIELD = re.compile(r"[\w .,()\[\]+-]+")
_STANDS_ALONE = (
    cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.IfExp | cst.BooleanOperation
)


def rewrite_lookup(clues: Clues, draft: Draft) -> str:
    """Returns what the rewrite narrows."""
    call = clues.sink.call
    if call is None or len(call.args) != 1:
        raise Unfixable
    access, filling = _written_in_place(clues, call.args[0].value)
    is_statement = clues.sink.model.rule == "XEC102"
    if access.kind not in _NARROWS or access.name.count(HOLE) != len(filling):
        raise Unfixable
    if is_statement and not isinstance(clues.tree.parent(call), cst.Expr):
        raise Unfixable
    if not is_statement and (access.assigned or access.kind == "module"):
        raise Unfixable
    if access.kind == "module":
        code = _import(clues, draft, access, filling)
    else:
        code = _reach(clues, draft, access, filling)
    if " = " in code and call.lpar:
        raise Unfixable
    draft.replace(call, code)
    return _NARROWS[access.kind]


def _written_in_place(
    clues: Clues, text: cst.BaseExpression
) -> tuple[Access, list[cst.BaseExpression]]:
    """A template that was built earlier may have been built from variables that have changed."""
    parts = template(clues.semantics, text)
    if parts is None:
        if clues.text.is_assembled or Use.CALLED not in clues.result.uses:
            raise Unfixable
        return Access("global", "", HOLE), [text]
    access = access_in(clues.text.shape)
    if access is None or not _fills_plainly(text):
        raise Unfixable
    return access, [_expression(one) for one in holes(parts)]


def _fills_plainly(text: cst.BaseExpression) -> bool:
    """Whether each hole is filled by `str` alone, with no `!r`, width or the like."""
    if isinstance(text, cst.Call):
        return bool(_PLAIN_BRACES.fullmatch(nodes.string_value(nodes.receiver(text)) or "{"))
    if isinstance(text, cst.BinaryOperation) and isinstance(text.operator, cst.Modulo):
        return bool(_PLAIN_PERCENT.fullmatch(nodes.string_value(text.left) or "%"))
    fields = find(text, cst.FormattedStringExpression)
    is_bytes = any("b" in one.prefix for one in find(text, cst.SimpleString))
    return not is_bytes and not any(
        one.conversion or one.format_spec or one.equal for one in fields
    )


def _expression(hole: Given) -> cst.BaseExpression:
    found = [hole.node]
    if hole.path:
        item = hole.path[0]
        is_written = isinstance(hole.node, cst.Tuple) and isinstance(item, Item)
        found = nodes.items(hole.node, item.key) if is_written else []  # type: ignore[arg-type, union-attr]
    if len(found) != 1 or not isinstance(found[0], _STANDS_ALONE | cst.BinaryOperation):
        raise Unfixable
    return found[0]


def _reach(clues: Clues, draft: Draft, access: Access, filling: list[cst.BaseExpression]) -> str:
    _check_copied(clues, access)
    examples = [text for one in filling for text in clues.semantics.strings(one)]
    if access.kind != "item" and not all(re.fullmatch(r"\w*", text) for text in examples):
        raise Unfixable
    name = _name(clues, access.name, filling)
    if access.kind == "attribute" and access.assigned and not access.rest:
        return f"{draft.builtin('setattr')}({access.holder}, {name}, {access.assigned})"
    if access.assigned:
        raise Unfixable
    if access.kind == "attribute":
        return f"{draft.builtin('getattr')}({access.holder}, {name}){access.rest}"
    if access.kind == "item":
        is_text = access.name != HOLE or _is_text(clues, filling[0])
        key = name if is_text else f"{draft.builtin('str')}({name})"
        return f"{access.holder}[{key}]{access.rest}"
    _check_global(clues, draft, access, examples)
    draft.raises("KeyError", instead_of="NameError")
    return f"{draft.builtin('globals')}()[{name}]{access.rest}"


def _check_copied(clues: Clues, access: Access) -> None:
    """The code that moves out of the string must mean the same there, and hold no sink."""
    copied = f"{access.holder} {access.rest} {access.assigned}"
    sinks = {name.rpartition(".")[2] for one in clues.semantics.models.sinks for name in one.names}
    names = set(re.findall(r"\w+", copied))
    # Two leading underscores are mangled in a class, but not in a string.
    is_special = any(name.startswith("__") or name.endswith("builtins") for name in names)
    if is_special or names & {*sinks, "await", "yield"} or not _PLAIN_CODE.fullmatch(copied):
        raise Unfixable
    tail = parse_expression(f"{access.holder or '_'}{access.rest}")
    while isinstance(tail, ast.Call | ast.Attribute | ast.Subscript):
        tail = tail.func if isinstance(tail, ast.Call) else tail.value
    value = parse_expression(access.assigned or "_")
    if (
        not isinstance(tail, ast.Name)
        or not isinstance(value, ast.expr)
        or type(value) is ast.Tuple
    ):
        raise Unfixable


def _check_global(clues: Clues, draft: Draft, access: Access, examples: list[str]) -> None:
    """`globals()` must hold what the name is meant to find: no local, builtin or other module."""
    tree, scopes = clues.tree, clues.semantics.scopes
    module = tree.module(clues.sink.node)
    *inner, root = draft.scopes()
    if access.name == HOLE:
        if not access.rest.startswith("(") and Use.CALLED not in clues.result.uses:
            raise Unfixable
        kinds = (cst.FunctionDef, cst.ClassDef, cst.ImportAlias)
        local = (one for scope in inner for one in walk(scope) if one is not scope)
        is_builtin = clues.words.text & {"type", "typ", "dtype", "builtin"}
        if is_builtin or any(isinstance(one, kinds) for one in local):
            raise Unfixable
        if not all(scopes.bindings(root, one) for one in examples):
            raise Unfixable
        own = tree.qualified_name(clues.sink.node).split(".")
        candidates = set(module.defined_words(0, len(module.code))) - {*own}
        candidates |= set(re.findall(r"\bclass\s+(\w+)", module.code)) - {*own}
    else:
        pattern = r"\w+".join(access.name.split(HOLE, 1)).replace(HOLE, "")
        candidates = set(re.findall(rf"\b{pattern}\b", module.code))
        if any(scopes.bindings(scope, word) for scope in inner for word in candidates):
            raise Unfixable
    if not any(scopes.bindings(root, word) for word in sorted(candidates)):
        raise Unfixable


def _import(clues: Clues, draft: Draft, access: Access, filling: list[cst.BaseExpression]) -> str:
    """`import_module` binds no name, so the old binding must be out of reach or spelt out."""
    at_top = isinstance(next(draft.scopes()), cst.Module)
    if access.rest or at_top != access.assigned.isidentifier() or HOLE in access.assigned:
        raise Unfixable
    if not at_top and (access.assigned or clues.beside("eval", "exec", "locals", "vars")):
        raise Unfixable
    code = f"{draft.imported('importlib', 'import_module')}({_name(clues, access.name, filling)})"
    return f"{access.assigned} = {code}" if at_top else code


def _name(clues: Clues, pattern: str, filling: list[cst.BaseExpression]) -> str:
    """An expression for `pattern` with its holes filled."""
    spelt = [clues.tree.text(one) for one in filling]
    if pattern == HOLE:
        return spelt[0]
    used = re.search("[\"']", clues.tree.text(clues.sink.node))
    quote = used[0] if used else '"'
    if all(map(_FITS_A_FIELD.fullmatch, spelt)):
        return f"f{quote}{pattern.replace(HOLE, '{{{}}}').format(*spelt)}{quote}"
    return f"{quote}{pattern.replace(HOLE, '{}')}{quote}.format({', '.join(spelt)})"


def _is_text(clues: Clues, node: cst.BaseExpression) -> bool:
    """Whether it is surely a string, so that `str` would change nothing."""
    is_added = isinstance(operation := clues.tree.parent(node), cst.BinaryOperation) and isinstance(
        operation.operator, cst.Add
    )
    return is_added or clues.semantics.resolver.names(node) == ["builtins.str()"]
