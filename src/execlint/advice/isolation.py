"""Rewrites a sink that runs programs, so that they run in one of the isolation remedies."""

from __future__ import annotations

import libcst as cst

from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.namespaces import Entry, Kind, is_empty, is_unlistable, kind_of
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import mapping, variables
from execlint.advice.operands import bracketed, source_text
from execlint.advice.result_uses import AS_OBJECT, result_of
from execlint.syntax import nodes
from execlint.syntax.tree import find


def rewrite_isolated(draft: Draft, call: cst.Call) -> Draft:
    clues = draft.clues
    text = _program(draft, call.args[0].value)
    if clues.is_exec and not clues.is_discarded:
        raise Obstacle("the call's value is used; it was always None, and would no longer be")
    if clues.result.uses & AS_OBJECT:
        raise Obstacle("the result is used as an object, and only plain data comes back")
    if _is_half_of_a_run(clues):
        raise Obstacle("the program runs in two calls, and only data would last between them")
    scope, entries = _scope(draft)
    functions, read = _functions(clues, scope, entries), _read_afterwards(clues)
    wanted = "" if read is None or not scope else f"variables=[{', '.join(map(_quoted, read))}]"
    code = draft.call("run_in_scope", text, scope, functions, wanted)
    return draft.replace(call, code, NARROWS["isolated"])


def _program(draft: Draft, node: cst.BaseExpression) -> str:
    clues, text = draft.clues, source_text(draft, node)
    falls_back = clues.beside("exec") or "SyntaxError" in clues.caught
    if clues.is_exec or clues.text.compiles or not falls_back:
        return text
    # The remedy runs statements too, and the code relies on `eval` to refuse them.
    parse, unparse = (draft.imported("ast", one) for one in ("parse", "unparse"))
    return f'{unparse}({parse}({bracketed(node, text)}.lstrip(), "<string>", "eval"))'


def _functions(clues: Clues, scope: str, entries: list[Entry]) -> str:
    """The argument that lists the host's functions. Raises if an entry cannot cross."""
    listed = {}
    # The sandbox has builtins of its own.
    is_computed = not all(one.key or _is_from_builtins(one.value) for one in entries)
    for entry in entries:
        kind, names = kind_of(clues.flow, entry.value), clues.flow.names(entry.value)
        label = entry.key or clues.tree.text(entry.value)
        if kind is Kind.LIVE:
            raise Obstacle(f"`{label}` is a live object, which cannot cross")
        if _is_filled_in_place(clues, entry.value):
            raise Obstacle(f"`{label}` is read afterwards, and the program would change a copy")
        if kind is Kind.FUNCTION and (is_computed or names != [f"builtins.{entry.key}"]):
            if is_unlistable(clues.flow, entry.value):
                raise Obstacle(f"the program is offered `{label}`, which would run on the host")
            listed[entry.key] = f"{_quoted(entry.key)}: {_at_sink(clues, entry)}"
    if is_computed:
        return f"functions={{name: one for name, one in {scope}.items() if callable(one)}}"
    return f"functions={{{', '.join(listed.values())}}}" if listed else ""


def _is_from_builtins(value: cst.BaseExpression) -> bool:
    return any("builtins" in name.value for name in find(value, cst.Name))


def _is_filled_in_place(clues: Clues, value: cst.BaseExpression) -> bool:
    """Whether it is a container that starts empty, and that the function looks at later."""
    made, sink = clues.flow.values(value), clues.sink.node
    if not isinstance(value, cst.Name) or not made or nodes.is_constant(made[0]):
        return False
    later = (one for one in clues.beside(value.value) if clues.flow.scopes.is_read(one))
    return all(map(is_empty, made)) and any(clues.flow.control.in_order(sink, one) for one in later)


def _is_half_of_a_run(clues: Clues) -> bool:
    """As where `exec` runs all but the last line, and `eval` then gets that one's value."""
    tree, control, sink = clues.tree, clues.flow.control, clues.sink.node
    scope = nodes.dotted(next(iter(clues.namespace.given), None))
    for other in filter(None, map(tree.call_of, clues.beside("exec", "eval"))):
        first, second = sorted([sink, other], key=tree.start)
        is_shared = scope and nodes.dotted(nodes.argument(other, 1)) == scope
        if is_shared and nodes.called_name(first) == "exec" and control.in_order(first, second):
            return True
    return False


def _quoted(key: str) -> str:
    return f'"{key}"' if key.isidentifier() else repr(key)


def _scope(draft: Draft) -> tuple[str, list[Entry]]:
    """The mapping that the program reads and writes, and what is seen to be in it."""
    clues, tree = draft.clues, draft.clues.tree
    namespace, sink = clues.namespace, clues.sink.node
    wide = [one for one in namespace.given if namespace.is_module_wide(one)]
    own = [one for one in namespace.given if nodes.called_name(one) in ("locals", "vars")]
    is_implicit = not namespace.given or namespace.given[-1] in own
    at_top = not isinstance(clues.scopes[0], cst.FunctionDef | cst.Lambda | cst.BaseComp)
    is_followed = bool(clues.module.code[tree.end(sink) :].strip())
    is_shared = (at_top and is_followed) or clues.beside("locals", "vars")
    writes_module = bool(wide) and namespace.given[-1] is wide[-1]
    if (clues.is_exec and is_implicit and is_shared) or writes_module:
        raise Obstacle("the program shares a module's or a function's variables; give it a dict")
    given = [one for one in namespace.offering if one not in wide and one not in own]
    entries = [one for one in namespace.entries if one.holder in given]
    names = list(variables(clues, unread_only=True)) if is_implicit or wide else []
    if not is_implicit:
        names = [one for one in names if clues.home(one.value) is clues.module.root]
        names = [one for one in names if all(one.value != entry.key for entry in entries)]
    entries += (Entry(one.value, one, one) for one in names)
    outer = mapping(clues, [one.value for one in names], given[:-1])
    if not given or isinstance(given[-1], cst.Dict):
        return mapping(clues, [one.value for one in names], given), entries
    inner = bracketed(given[-1], tree.text(given[-1]))
    chain = outer and f"{draft.imported('collections', 'ChainMap')}({inner}, {outer})"
    return chain or inner, entries


def _at_sink(clues: Clues, entry: Entry) -> str:
    """A function as the namespace spells it, if that means the same at the sink."""
    tree, value = clues.tree, entry.value
    if entry.holder is value or tree.contains(clues.sink.node, value):
        return tree.text(value)
    is_global = clues.home(nodes.dotted(value).partition(".")[0]) is clues.module.root
    is_beside = tree.frame(value) is tree.frame(clues.sink.node)
    is_only = len({one.value for one in clues.namespace.entries if one.key == entry.key}) == 1
    is_same = is_beside or (is_global and tree.frame(value) is clues.module.root)
    if nodes.dotted(value) and is_only and is_same:
        return tree.text(value)
    return f'{tree.text(entry.holder)}["{entry.key}"]'


def _read_afterwards(clues: Clues) -> list[str] | None:
    """The variables that the host reads from the program's namespace; None if it may be any."""
    tree, scopes, sink = clues.tree, clues.flow.scopes, clues.sink.node
    scope = clues.namespace.given[-1] if clues.namespace.given else None
    if scope is None or not nodes.dotted(scope):
        return []
    spelt, keys = nodes.dotted(scope), []
    bindings = scopes.seen_by(scope)
    is_private = bool(bindings) and all(
        isinstance(scopes.assigned(one), cst.Dict | cst.Call)
        and tree.frame(one.target) is tree.frame(sink)
        and isinstance(tree.frame(sink), cst.FunctionDef)
        for one in bindings
    )
    is_private &= not tree.enclosing(sink, cst.For, cst.While)
    for name in tree.names(nodes.last_name(scope), tree.frame(sink)):
        use = tree.reference(name)
        if nodes.dotted(use) != spelt or tree.start(use) < tree.end(sink):
            continue
        read, key = _keyed(clues, use)
        is_private &= key is not None
        if read and key is not None:
            keys.append(key)
            if result_of(clues.flow, read).uses & AS_OBJECT:
                raise Obstacle(f"`{key}` is used as an object, and only plain data comes back")
    return list(dict.fromkeys(keys)) if is_private else None


def _keyed(clues: Clues, use: cst.BaseExpression) -> tuple[cst.CSTNode | None, str | None]:
    """For `scope["x"]`, `scope.get("x")` and `"x" in scope`: the whole expression, and the key."""
    parent = clues.tree.parent(use)
    if isinstance(parent, cst.Subscript) and parent.value is use:
        return parent, nodes.string_value(nodes.index(parent))
    if nodes.last_name(parent) in ("get", "pop") and (call := clues.tree.call_of(parent)):
        return call, nodes.string_value(nodes.argument(call, 0))
    test = clues.tree.parent(parent)
    if isinstance(parent, cst.ComparisonTarget) and isinstance(test, cst.Comparison):
        return test, nodes.string_value(test.left)
    return None, None
