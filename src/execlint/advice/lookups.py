"""Rewrites text that only reaches something by name: an attribute, an item, a global, a module."""

from __future__ import annotations

import ast
import re

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import parse_expression
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import check_visible, mapping
from execlint.advice.operands import BUILT_EARLIER, LIKE_EVAL, NO_VALUE, filled, fillings
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import Access, access_in
from execlint.flow.templates import HOLE
from execlint.syntax import nodes
from execlint.syntax.skimming import top_names
from execlint.syntax.tree import find, walk
from execlint.syntax.words import word_set

_PLAIN_CODE = re.compile(r"""[\w .,()\[\]=*'"-]*""")
_MORE_THAN_A_NAME = "the text is more than a name; put its choices in a dict"


def rewrite_lookup(draft: Draft) -> Draft:
    """With the remedy's `look_up` if the draft may use it, and else with `getattr` and the like."""
    clues, call = draft.clues, draft.clues.sink.call
    if call is None or (len(call.args) > 1 and not draft.remedy_id):
        raise Obstacle("the sink is not called here, with its text alone")
    text = call.args[0].value
    filling = fillings(clues, text)
    if filling is None:
        # A template that was built earlier may have been built from variables that have changed.
        if clues.text.shape or clues.text.compiles:
            raise Obstacle(BUILT_EARLIER)
        if clues.text.is_assembled and not draft.remedy_id:
            raise Obstacle(_MORE_THAN_A_NAME)
        access, filling = Access("global", "", HOLE), [text]
    elif (found := access_in(clues.text.shape)) is None or found.kind == "index":
        raise Obstacle(_MORE_THAN_A_NAME)
    else:
        access = found
    if access.name.count(HOLE) != len(filling):
        raise Obstacle("values are pasted into the text beside the name; pass them as values")
    is_statement = access.assigned or access.kind == "module"
    is_misplaced = (not clues.is_discarded or call.lpar) if clues.is_exec else is_statement
    if is_misplaced:
        raise Obstacle(NO_VALUE)
    if clues.namespace.given and (access.holder or access.kind == "module" or access.rest[2:]):
        raise Obstacle("the text's fixed parts are looked up in a namespace of its own")
    code, kind = (_import if access.kind == "module" else _reach)(draft, access, filling)
    return draft.replace(call, code, NARROWS[kind])


def _reach(draft: Draft, access: Access, filling: list[cst.BaseExpression]) -> tuple[str, str]:
    """The code, and its key in `NARROWS`."""
    clues, holder, rest = draft.clues, access.holder, access.rest
    _check_copied(clues, access)
    examples = [text for one in filling for text in clues.text.choices(one)]
    if access.kind == "item" and not access.assigned:
        key = filled(clues, access.name, filling, as_text=draft.builtin("str"))
        return f"{holder}[{key}]{rest}", "item"
    seen = (text.strip() for one in filling for text in clues.flow.strings(one))
    if not all(re.fullmatch(r"\w*", text) for text in seen):
        raise Obstacle(_MORE_THAN_A_NAME)
    name = filled(clues, access.name, filling)
    if access.kind == "attribute" and access.assigned and not rest:
        setter = draft.builtin("setattr")
        return f"{setter}({holder}, {_trimmed(clues, name)}, {access.assigned})", "attribute"
    if access.assigned:
        raise Obstacle("the text sets a variable or an item by name; keep the values in a dict")
    is_private = any(one.startswith("_") for one in (access.name, *examples))
    if draft.remedy_id and not is_private:
        table = holder or _table(draft, access, examples)
        return draft.call("look_up", name, table, LIKE_EVAL) + rest, "lookup"
    if access.kind == "attribute":
        return f"{draft.builtin('getattr')}({holder}, {_trimmed(clues, name)}){rest}", "attribute"
    if clues.namespace.given or _locals_named(clues, access, examples):
        raise Obstacle("the name may be a local variable's")
    draft.raises("KeyError", instead_of="NameError")
    return f"{draft.builtin('globals')}()[{_trimmed(clues, name)}]{rest}", "global"


def _trimmed(clues: Clues, name: str) -> str:
    """Python ignores blanks and a line end round a name, and `getattr` does not."""
    is_trimmed = clues.screens & Screen.NAME or any(
        nodes.called_name(one) in vocabulary.TRIMMERS for one in clues.text.nearby
    )
    if is_trimmed:
        return name
    is_atom = not isinstance(parse_expression(name), ast.BinOp | ast.BoolOp | ast.IfExp | None)
    return f"{name}.strip()" if is_atom else f"({name}).strip()"


def _check_copied(clues: Clues, access: Access) -> None:
    """The code that moves out of the string must mean the same there, and hold no sink."""
    copied = f"{access.holder} {access.rest} {access.assigned}"
    sinks = {name.rpartition(".")[2] for one in clues.flow.models.sinks for name in one.names}
    names = set(re.findall(r"\w+", copied))
    # Two leading underscores are mangled in a class, but not in a string.
    is_special = any(name.startswith("__") or name.endswith("builtins") for name in names)
    whole = parse_expression(f"{access.holder or '_'}{access.rest}")
    tail, value = whole, parse_expression(access.assigned or "_")
    while isinstance(tail, ast.Call | ast.Attribute | ast.Subscript):
        tail = tail.func if isinstance(tail, ast.Call) else tail.value
    is_plain = isinstance(tail, ast.Name) and not isinstance(value, ast.Tuple | None)
    is_plain = is_plain and bool(_PLAIN_CODE.fullmatch(copied))
    if is_special or names & {*sinks, "await", "yield"} or not is_plain:
        raise Obstacle("the text's fixed parts would mean something else outside the string")
    for name in clues.text.free_names:
        check_visible(clues, name)


def _table(draft: Draft, access: Access, examples: list[str]) -> str:
    """Where `look_up` finds a bare name."""
    clues = draft.clues
    if clues.namespace.given:
        is_table = all(one.key for one in clues.namespace.entries) and clues.namespace.entries
        is_name = access.name != HOLE or Use.CALLED in clues.result.uses or (examples and is_table)
        if not is_name or any(map(clues.namespace.is_module_wide, clues.namespace.given)):
            raise Obstacle("the text may be any expression over a namespace of objects")
        return mapping(clues, [], clues.namespace.offering) or "{}"
    if _locals_named(clues, access, examples):
        return f"{{**{draft.builtin('globals')}(), **{draft.builtin('locals')}()}}"
    return f"{draft.builtin('globals')}()"


def _locals_named(clues: Clues, access: Access, examples: list[str]) -> bool:
    """Whether the name may be a local's. Raises if it may be no variable's at all."""
    tree, scopes, module = clues.tree, clues.flow.scopes, clues.module
    *inner, root = clues.scopes
    if access.name == HOLE:
        if not access.rest.startswith("(") and Use.CALLED not in clues.result.uses and not examples:
            raise Obstacle("the text may be a value as well as a name; put its choices in a dict")
        if clues.words.text & vocabulary.BUILTIN or not all(map(clues.home, examples)):
            raise Obstacle("the name may be a builtin's; put its choices in a dict")
        tests = (tree.enclosing(one, cst.Comparison) for one in clues.result.places)
        for rival in (one for test in tests if test for one in find(test, cst.Attribute)):
            if rival.attr.value[:1].isupper():
                raise Obstacle(f"the name may have dots, as `{tree.text(rival)}` has; use a dict")
        kinds = (cst.FunctionDef, cst.ClassDef, cst.ImportAlias)
        local = (one for scope in inner for one in walk(scope) if one is not scope)
        if any(isinstance(one, kinds) for one in local):
            return True
        candidates = examples or _other_definition(clues)
    else:
        pattern = r"\w+".join(access.name.split(HOLE, 1)).replace(HOLE, "")
        candidates = sorted(filter(re.compile(pattern).fullmatch, word_set(module.code)))
    is_bound = (scopes.bindings(scope, word) for scope in inner for word in candidates)
    if (examples or access.name != HOLE) and any(is_bound):
        return True
    if not any(scopes.bindings(root, word) for word in candidates):
        raise Obstacle("nothing that this module defines fits the name; put its choices in a dict")
    return False


def _other_definition(clues: Clues) -> list[str]:
    """The name of one function or class of the module that the sink does not stand in."""
    tree, module, root = clues.tree, clues.module, clues.module.root
    own = tree.qualified_name(clues.sink.node).split(".")
    for word in (*top_names(module), *tree.defined_words(root)):
        bindings = () if word in own else clues.flow.scopes.bindings(root, word)
        if any(isinstance(one.owner, cst.FunctionDef | cst.ClassDef) for one in bindings):
            return [word]
    return []


def _import(draft: Draft, access: Access, filling: list[cst.BaseExpression]) -> tuple[str, str]:
    """`import_module` binds no name, so the old binding must be out of reach or spelt out."""
    clues = draft.clues
    is_kept = isinstance(clues.scopes[0], cst.Module | cst.ClassDef)
    is_read = not is_kept and (access.assigned or clues.beside("eval", "exec", "locals", "vars"))
    if access.rest or is_kept != access.assigned.isidentifier() or is_read:
        raise Obstacle("the import binds a name that later code may read")
    name = _trimmed(clues, filled(clues, access.name, filling))
    code = f"{draft.imported('importlib', 'import_module')}({name})"
    return f"{access.assigned} = {code}" if is_kept else code, "module"
