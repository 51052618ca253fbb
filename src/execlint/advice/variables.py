"""The variables in a sink's reach that its text is there to use."""

from __future__ import annotations

import libcst as cst

from execlint.advice.clues import Clues
from execlint.advice.drafts import Obstacle
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.tree import Function, find

_DEFINITIONS = (cst.FunctionDef, cst.ClassDef)
_SYMBOL_LENGTH = 2


def check_visible(clues: Clues, name: str) -> None:
    """`eval` does not see the variables of enclosing functions that its own does not mention."""
    own, home = clues.scopes[0], clues.home(name)
    is_outer = isinstance(home, Function | cst.BaseComp) and home is not own
    if is_outer and not clues.tree.names(name, own):
        raise Obstacle(f"`{name}` would be the enclosing function's, which eval does not see")


def named_variables(clues: Clues) -> dict[str, cst.Name]:
    """Return those that the text's fixed parts and examples name, each where it is bound."""
    found = {}
    for word in clues.text.free_names:
        if home := clues.home(word):
            found[word] = bound_name(clues, home, word)
    return found


def bound_name(clues: Clues, home: cst.CSTNode, word: str) -> cst.Name:
    """Return where a variable that the text uses is bound. Raises if it may not be set."""
    check_visible(clues, word)
    bindings = clues.flow.scopes.bindings(home, word)
    if home is clues.scopes[0] and not any(is_set(clues, binding) for binding in bindings):
        raise Obstacle(f"the text uses `{word}`, which may not be set at the call")
    return cst.ensure_type(bindings[-1].target, cst.Name)


def likely_variables(clues: Clues, *, unread_only: bool = False) -> dict[str, cst.Name]:
    """Return the variables of the sink's own scope that a text nobody has seen is likely to use.

    A variable that nothing else reads is there for the text. So, without `unread_only`, are
    parameters, loop variables, numbers and names like `x`. Others may be secrets, and stay out.
    """
    tree, scopes = clues.tree, clues.flow.scopes
    carriers = {nodes.dotted(node) for node in clues.text.nearby}
    found: dict[str, cst.Name] = {}
    for scope in clues.scopes[:-1] or clues.scopes:
        is_frame = scope is tree.frame(clues.sink.node)
        for name in tree.inside(scope, cst.Name) if is_frame else find(scope, cst.Name):
            if not isinstance(name, cst.Name) or name.value in carriers or name.value[0] == "_":
                continue
            binding = scopes.binding(name)
            if not binding or scopes.scope(name) is not scope or not _is_variable(clues, binding):
                continue
            is_unread = not scopes.uses(binding) and not isinstance(scope, cst.Module)
            if is_unread or (not unread_only and _is_operand(clues, binding)):
                found.setdefault(name.value, name)
        if isinstance(scope, Function | cst.ClassDef):
            break
    return found


def is_unread_parameter(clues: Clues, name: cst.Name) -> bool:
    binding = clues.flow.scopes.binding(name)
    if binding is None or not isinstance(binding.owner, cst.Param):
        return False
    return not clues.flow.scopes.uses(binding)


def _is_variable(clues: Clues, binding: Binding) -> bool:
    owner = binding.owner
    if isinstance(owner, cst.Param) and clues.flow.classes.receiver_class(owner):
        return False
    return not isinstance(owner, (*_DEFINITIONS, cst.ImportAlias)) and is_set(clues, binding)


def _is_operand(clues: Clues, binding: Binding) -> bool:
    if isinstance(binding.owner, cst.Param | cst.CompFor | cst.For):
        return True
    if len(nodes.dotted(binding.target)) <= _SYMBOL_LENGTH:
        return True
    value = clues.flow.scopes.assigned(binding)
    is_converted = nodes.called_name(value) in ("int", "float", "len")
    return is_converted or isinstance(value, cst.BaseNumber)


def is_set(clues: Clues, binding: Binding) -> bool:
    """Return whether a binding has surely been made when the sink runs."""
    tree, scopes, owner, sink = clues.tree, clues.flow.scopes, binding.owner, clues.sink.node
    home = scopes.scope(binding.target)
    others = scopes.bindings(home, nodes.dotted(binding.target))
    if any(isinstance(other.owner, cst.Del | cst.ExceptHandler) for other in others):
        return False
    if isinstance(owner, cst.Param):
        return True
    if isinstance(owner, cst.CompFor):
        return not tree.contains(owner.iter, sink)
    if isinstance(owner, cst.NamedExpr) or (isinstance(owner, cst.AnnAssign) and not owner.value):
        return False
    statement = owner if isinstance(owner, _DEFINITIONS) else tree.statement(owner)
    if isinstance(statement, cst.For | cst.With):
        return tree.contains(statement.body, sink)
    if isinstance(home, cst.Module) and tree.frame(sink) is not home:
        return _is_set_before_any_call(clues, statement)
    return clues.flow.control.dominates(statement, sink)


def _is_set_before_any_call(clues: Clues, statement: cst.CSTNode) -> bool:
    """Return whether a top-level statement runs before the module can call the sink's function."""
    tree, root = clues.tree, clues.module.root
    line = statement if isinstance(statement, _DEFINITIONS) else tree.parent(statement)
    if tree.parent(line) is not root:
        return False
    start, end = tree.start(clues.sink.node), tree.start(line)
    if end < start:
        return True
    return not any(start < tree.start(call) < end for call in tree.inside(root, cst.Call))
