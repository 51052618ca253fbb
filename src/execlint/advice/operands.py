"""Spells the arguments of a rewritten call: the sink's real text, and the names that it may use."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.namespaces import BUILTINS, written_items
from execlint.advice.texts import is_compile
from execlint.flow.selectors import Item
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax import nodes
from execlint.syntax.scopes import Binding
from execlint.syntax.tree import Function, find

LIKE_EVAL = "like_eval=True"
"""With this a remedy raises what `eval` did, so every handler up the stack still fits."""

_PLAIN_PERCENT = re.compile(r"[^%]*(?:%s[^%]*)*")
_PLAIN_BRACES = re.compile(r"[^{}]*(?:\{\w*\}[^{}]*)*")
_FITS_A_FIELD = re.compile(r"[\w .,()\[\]+-]+")
_FILLINGS = cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.IfExp | cst.BooleanOperation


def builtin_name(clues: Clues) -> cst.Name:
    """The `eval` or `exec` itself. An alias or a parameter may stand for something else too."""
    node, call = clues.sink.node, clues.sink.call
    if call and any(arg.star for arg in call.args):
        raise Obstacle("the call's arguments are unpacked with a star")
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


def source_text(draft: Draft, node: cst.BaseExpression) -> str:
    """An expression for the text that `node` is, or was compiled from."""
    clues, tree = draft.clues, draft.clues.tree
    if isinstance(node, cst.Call) and nodes.called_name(node) in vocabulary.COMPILERS:
        return source_text(draft, _compiled(node))
    made = [one.node for one in clues.flow.ends(node)]
    compiles = [one for one in made if is_compile(clues.flow, one)]
    if not compiles:
        if nodes.called_name(tree.call_given(node)) == "compile" and clues.text.calls("parse"):
            return f"{draft.imported('ast', 'unparse')}({tree.text(node)})"
        if clues.sink.call is tree.call_given(node) and clues.text.compiles:
            raise Obstacle("the text is compiled elsewhere, and only the code object comes here")
        return tree.text(node)
    call, statement = compiles[0], tree.statement(compiles[0])
    assert isinstance(call, cst.Call)
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    target = statement.target if isinstance(statement, cst.AnnAssign) else target
    is_kept = target and nodes.dotted(node) and nodes.dotted(target) == nodes.dotted(node)
    place = f"line {tree.module(call).source.position(tree.start(call)).line}"
    if len({*made}) > 1 or not is_kept or tree.module(call) is not clues.module:
        raise Obstacle(f"the text is compiled at {place}, and only the code object comes here")
    source = _compiled(call)
    text = source_text(draft, source)
    if tree.frame(call) is tree.frame(node) and not _changes_between(clues, source, node):
        return text
    in_reach = isinstance(node, cst.Attribute) or tree.frame(call) is tree.frame(node)
    is_repeatable = not any(find(source, cst.Call)) and nodes.dotted(source) != nodes.dotted(node)
    if not in_reach or not is_repeatable or clues.module.mentions("__slots__"):
        raise Obstacle(f"the text is compiled at {place}; keep the text beside the code object")
    draft.insert_after(statement, f"{nodes.dotted(node)}_source = {text}")
    return f"{nodes.dotted(node)}_source"


def _compiled(call: cst.Call) -> cst.BaseExpression:
    if (source := nodes.argument(call, 0, "source")) is None:
        raise Obstacle("the arguments of compile are unpacked with a star")
    if nodes.string_value(nodes.argument(call, 2, "mode")) == "single":
        raise Obstacle("the text is compiled as a console's input, which prints each value")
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


def filled(clues: Clues, pattern: str, filling: list[cst.BaseExpression], as_text: str = "") -> str:
    """An expression for `pattern` with its holes filled. `as_text` is how `str` is spelt."""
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
        return f"{as_text}({spelt[0]})" if as_text and not is_text else spelt[0]
    if all(map(_FITS_A_FIELD.fullmatch, spelt)):
        return f"f{quote}{pattern.replace(HOLE, '{{{}}}').format(*spelt)}{quote}"
    return f"{quote}{pattern.replace(HOLE, '{}')}{quote}.format({', '.join(spelt)})"


def bracketed(node: cst.BaseExpression, text: str) -> str:
    is_atom = isinstance(node, cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.Dict)
    return text if is_atom else f"({text})"


def check_visible(clues: Clues, name: str) -> None:
    """`eval` does not see the variables of enclosing functions that its own does not mention."""
    own, home = clues.scopes[0], clues.home(name)
    is_outer = isinstance(home, Function | cst.BaseComp) and home is not own
    if is_outer and not clues.tree.names(name, own):
        raise Obstacle(f"`{name}` would be the enclosing function's, which eval does not see")


def variables(clues: Clues, *, unread_only: bool = False) -> Iterator[cst.Name]:
    """What a text without a namespace is there to use, each where it is bound.

    That is what it is seen to name, and the function's variables that are sure to be set.
    """
    tree, scopes, sink = clues.tree, clues.flow.scopes, clues.sink.node
    carriers = {nodes.dotted(one) for one in clues.text.nearby}
    found: dict[str, Binding] = {}
    for scope in clues.scopes[:-1] if unread_only else clues.scopes[:-1] or clues.scopes:
        names = tree.inside(scope, cst.Name) if scope is tree.frame(sink) else find(scope, cst.Name)
        for name in names:
            binding = scopes.binding(name) if isinstance(name, cst.Name) else None
            if not binding or scopes.scope(name) is not scope or not _is_set(clues, binding):
                continue
            if is_idle(clues, binding) or not unread_only:
                found.setdefault(nodes.dotted(name), binding)
        if isinstance(scope, Function | cst.ClassDef):
            break
    found = {name: one for name, one in found.items() if name not in carriers}
    for word in clues.text.free_names:
        if word not in found and (home := clues.home(word)):
            bindings = scopes.bindings(home, word)
            if home is clues.scopes[0] and not any(_is_set(clues, one, True) for one in bindings):
                raise Obstacle(f"the text uses `{word}`, which may not be set at the call")
            found[word] = bindings[-1]
    return (one.target for one in found.values() if isinstance(one.target, cst.Name))


def is_idle(clues: Clues, binding: Binding | None) -> bool:
    """Whether it is a parameter that only the text can be using."""
    if binding is None or not isinstance(binding.owner, cst.Param):
        return False
    is_self = clues.flow.classes.receiver_class(binding.owner)
    return not is_self and not clues.flow.scopes.uses(binding)


def _is_set(clues: Clues, binding: Binding, by_definition: bool = False) -> bool:
    """Whether a binding has surely been made when the sink runs."""
    tree, owner, sink = clues.tree, binding.owner, clues.sink.node
    if isinstance(owner, cst.Param | cst.CompFor):
        return isinstance(owner, cst.Param) or not tree.contains(owner.iter, sink)
    statement, scopes = tree.statement(owner), clues.flow.scopes
    if isinstance(statement, cst.For | cst.With):
        return not isinstance(owner, cst.NamedExpr) and tree.contains(statement.body, sink)
    others = scopes.bindings(scopes.scope(binding.target), nodes.dotted(binding.target))
    is_deleted = any(isinstance(one.owner, cst.Del | cst.ExceptHandler) for one in others)
    is_wanted = by_definition or isinstance(statement, cst.Assign | cst.AnnAssign)
    return is_wanted and not is_deleted and clues.flow.control.dominates(statement, sink)


def mapping(clues: Clues, names: Iterable[str], given: Iterable[cst.BaseExpression]) -> str:
    """One mapping of some variables and namespaces, of which the later win; or nothing."""
    items = [name if name[0] == "*" else f'"{name}": {name}' for name in names]
    kept = [(node, _items(clues, node)) for node in given]
    kept = [(node, inner) for node, inner in kept if inner]
    if not items and len(kept) == 1 and BUILTINS not in clues.tree.text(kept[0][0]):
        return clues.tree.text(kept[0][0])
    items += (item for _, inner in kept for item in inner)
    return f"{{{', '.join(items)}}}" if items else ""


def _items(clues: Clues, node: cst.BaseExpression) -> list[str]:
    """A namespace as the items of a display, without `__builtins__`."""
    tree = clues.tree
    if isinstance(node, cst.Dict):
        keys = (nodes.string_value(getattr(one, "key", None)) for one in node.elements)
        return [
            f"{tree.text(one.key)}: {tree.text(one.value)}"
            if isinstance(one, cst.DictElement)
            else f"**{bracketed(one.value, tree.text(one.value))}"
            for key, one in zip(keys, node.elements, strict=True)
            if key != BUILTINS
        ]
    if written_items(node) == []:
        return []
    text = bracketed(node, tree.text(node))
    may_be_none = any(map(nodes.is_constant, clues.flow.values(node)))
    return [f"**({text} or {{}})" if may_be_none else f"**{text}"]
