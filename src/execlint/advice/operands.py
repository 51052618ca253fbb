"""Spells the text that a rewritten call is given: before `compile`, or without its fixed parts."""

from __future__ import annotations

import re
from collections.abc import Iterable

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.texts import is_compile
from execlint.flow.selectors import Item
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax import nodes
from execlint.syntax.tree import find

LIKE_EVAL = "like_eval=True"
"""With this a remedy raises what `eval` did, so every handler up the stack still fits."""
REFUSALS = ("SyntaxError", "ValueError", "NameError")
"""The handlers that catch a narrow remedy's refusal."""

STARRED = "the call's arguments are unpacked with a star"
BUILT_EARLIER = "the text is built in an earlier statement; write it in the call"
NO_VALUE = "the text is a statement, and the call stands where a value is needed"

_PLAIN_PERCENT = re.compile(r"[^%]*(?:%s[^%]*)*")
_PLAIN_BRACES = re.compile(r"[^{}]*(?:\{\w*\}[^{}]*)*")
_FITS_A_FIELD = re.compile(r"[\w .,()\[\]+-]+")
_FILLINGS = cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.IfExp | cst.BooleanOperation


def builtin_name(clues: Clues) -> cst.Name:
    """The `eval` or `exec` itself. An alias or a parameter may stand for something else too."""
    node, call = clues.sink.node, clues.sink.call
    if call and any(arg.star for arg in call.args):
        raise Obstacle(STARRED)
    callee = call.func if call else node
    is_mapped = not call and nodes.called_name(node) in ("map", "apply")
    if is_mapped and isinstance(node, cst.Call):
        is_alone = len(node.args) == 1 + (nodes.called_name(node) == "map")
        callee = node.args[0].value if is_alone else node
    name = callee.attr if isinstance(callee, cst.Attribute) else callee
    if isinstance(name, cst.Name) and name.value in ("eval", "exec"):
        is_rebound = name is callee and clues.flow.scopes.reaching(name).bindings
        if not is_rebound and f"builtins.{name.value}" in clues.flow.names(callee):
            return name
    raise Obstacle(f"{clues.sink.name} is called through another name, which may hold other things")


def source_text(draft: Draft, node: cst.BaseExpression, *, takes_trees: bool = False) -> str:
    """Return an expression for the text that `node` is, or was compiled from.

    With `takes_trees` it may be a syntax tree too, and the caller sees to the mode.
    """
    clues, tree = draft.clues, draft.clues.tree
    is_parsed = nodes.called_name(node) == "parse" and "ast.parse()" in clues.flow.names(node)
    if isinstance(node, cst.Call) and (is_parsed or is_compile(clues.flow, node)):
        return source_text(draft, _compiled(node, takes_trees), takes_trees=takes_trees)
    made = [end.node for end in clues.flow.ends(node)]
    compiles = [one for one in made if isinstance(one, cst.Call) and is_compile(clues.flow, one)]
    if compiles:
        return _kept_source(draft, node, compiles, len({*made}) == 1, takes_trees)
    if clues.text.calls(*vocabulary.OTHER_COMPILERS):
        raise Obstacle("the text is compiled by a library, and only the code object comes here")
    is_tree = nodes.called_name(tree.call_given(node)) == "compile" and clues.text.calls("parse")
    if is_tree and not takes_trees:
        return f"{draft.imported('ast', 'unparse')}({tree.text(node)})"
    if clues.sink.call is tree.call_given(node) and clues.text.compiles:
        raise Obstacle("the text is compiled elsewhere, and only the code object comes here")
    return clues.code_of(node)


def _kept_source(
    draft: Draft,
    node: cst.BaseExpression,
    compiles: list[cst.Call],
    is_only_value: bool,
    takes_trees: bool,
) -> str:
    """Return the same for a variable that an earlier `compile` has set."""
    clues, tree, call = draft.clues, draft.clues.tree, compiles[0]
    statement, variable = tree.statement(call), nodes.dotted(node)
    target = (
        statement.target if isinstance(statement, cst.AnnAssign) else nodes.first_target(statement)
    )
    compiled = f"the text is compiled at line {clues.line_of(call)}"
    is_kept = variable and nodes.dotted(target) == variable and tree.module(call) is clues.module
    is_beside = tree.frame(call) is tree.frame(node)
    is_local = isinstance(node, cst.Name) and is_beside and tree.parent(call) is statement
    is_local = is_local and not any(map(clues.flow.scopes.is_read, clues.beside(variable)))
    if len(compiles) > 1 or not is_kept or not (is_only_value or is_local):
        raise Obstacle(f"{compiled}, and only the code object comes here")
    source = _compiled(call, takes_trees)
    text = source_text(draft, source, takes_trees=takes_trees)
    if is_only_value and is_beside and not _changes_between(clues, source, node):
        return text
    is_repeatable = not any(find(source, cst.Call)) and nodes.dotted(source) != variable
    in_reach = is_beside or isinstance(node, cst.Attribute)
    if not in_reach or not is_repeatable or clues.module.mentions("__slots__"):
        raise Obstacle(f"{compiled}; keep the text beside the code object")
    if is_only_value:
        draft.insert_after(statement, f"{variable}_source = {text}")
        return f"{variable}_source"
    draft.insert_after(statement, f"{variable} = {text}  # Checked above; the remedy compiles it.")
    return variable


def _compiled(call: cst.Call, takes_any_mode: bool) -> cst.BaseExpression:
    if (source := nodes.argument(call, 0, "source")) is None:
        raise Obstacle("the arguments of compile are unpacked with a star")
    if not takes_any_mode and nodes.string_value(nodes.argument(call, 2, "mode")) != "eval":
        raise Obstacle("the text is compiled as a program, and this remedy takes one expression")
    return source


def _changes_between(clues: Clues, source: cst.BaseExpression, use: cst.CSTNode) -> bool:
    """Whether working `source` out again at `use` could give something else."""
    tree, scopes, statement = clues.tree, clues.flow.scopes, clues.tree.statement(source)
    if any(nodes.called_name(one) not in ("strip", "parse") for one in find(source, cst.Call)):
        return True
    names = [one for one in find(source, cst.Name) if scopes.is_read(one)]
    bindings = (one for name in names for one in scopes.bindings(scopes.scope(name), name.value))
    precedes = clues.flow.control.precedes
    later = (one.target for one in bindings if tree.start(one.target) >= tree.start(statement))
    return any(precedes(one, use) for one in later)


def fillings(clues: Clues, text: cst.BaseExpression) -> list[cst.BaseExpression] | None:
    """What fills the holes of a text that is built in place; None if it is not."""
    parts = template(clues.flow, text)
    if parts is None:
        return None
    if isinstance(text, cst.Call):
        is_plain = bool(_PLAIN_BRACES.fullmatch(nodes.string_value(nodes.receiver(text)) or "{"))
    elif isinstance(text, cst.BinaryOperation) and isinstance(text.operator, cst.Modulo):
        is_plain = bool(_PLAIN_PERCENT.fullmatch(nodes.string_value(text.left) or "%"))
    else:
        fields = find(text, cst.FormattedStringExpression)
        is_plain = not any(one.conversion or one.format_spec or one.equal for one in fields)
        is_plain &= not any("b" in one.prefix for one in find(text, cst.SimpleString))
    found: list[cst.BaseExpression] = []
    for node, path in holes(parts):
        if path and isinstance(node, cst.Tuple) and isinstance(path[0], Item):
            found += nodes.items(node, path[0].key)[:1]
        elif not path:
            found.append(node)
    is_spelt = all(isinstance(one, _FILLINGS | cst.BinaryOperation) for one in found)
    if not is_plain or not is_spelt or len(found) != len(holes(parts)):
        raise Obstacle("the text's parts are formatted or converted as they are put in")
    return found


def filled(clues: Clues, pattern: str, filling: list[cst.BaseExpression]) -> str:
    """Return an expression for `pattern` with its holes filled."""
    spelt = [clues.tree.text(one) for one in filling]
    used = re.search("[\"']", clues.tree.text(clues.sink.node))
    quote = used[0] if used else '"'
    operator = getattr(clues.tree.parent(filling[0]), "operator", None)
    made = [one.node for one in clues.flow.ends(filling[0])]
    is_text = isinstance(operator, cst.Add) or all(
        isinstance(one, nodes.Text) or "builtins.str()" in clues.flow.names(one)
        for one in made or filling
    )
    if isinstance(operator, cst.Modulo) and not is_text:  # It may be a tuple.
        return f"{quote}{pattern.replace(HOLE, '%s')}{quote} % {bracketed(filling[0], spelt[0])}"
    if pattern == HOLE:
        return spelt[0]
    if all(map(_FITS_A_FIELD.fullmatch, spelt)):
        return f"f{quote}{pattern.replace(HOLE, '{{{}}}').format(*spelt)}{quote}"
    return f"{quote}{pattern.replace(HOLE, '{}')}{quote}.format({', '.join(spelt)})"


def quoted_list(names: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, dict.fromkeys(names)))}]"


def quoted(key: str) -> str:
    return f'"{key}"' if key.isidentifier() else repr(key)


def bracketed(node: cst.BaseExpression, text: str) -> str:
    is_atom = isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.Dict)
    return text if is_atom else f"({text})"
