"""Whether the `x` of `x.name` can be of some class. One that cannot be ruled out may be."""

from __future__ import annotations

from typing import TYPE_CHECKING

import libcst as cst

from execlint.catalog.moves import spelling
from execlint.flow.ref import Mode
from execlint.flow.values import Alias, Instance, ProjectClass, ProjectModule, Value, is_vague
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_RARE_DEFINITIONS = 2
Owner = cst.ClassDef | cst.Module


def sureness(flow: Flow, owner: Owner, name: str, holder: cst.CSTNode) -> Mode | None:
    """How sure it is that `holder.name` is the owner's; nothing if it is seen not to be."""
    types = flow.types(holder)
    if _is_open(flow, types):
        types = flow.for_receivers.all_types(holder)
    if any(_may_be(flow, owner, name, one) for one in types):
        return Mode.PLAIN
    if not _is_open(flow, types):
        return None if _is_settled(flow, holder) else Mode.DOUBT
    is_rare = name and isinstance(owner, cst.ClassDef) and _is_rare(flow, owner, name)
    return Mode.GUESS if is_rare else Mode.DOUBT


def _is_open(flow: Flow, types: tuple[Value, ...]) -> bool:
    """Whether the value is seen to come from somewhere unknown."""
    known = [one for one in types if not isinstance(one, Alias)]
    bases = (flow.classes.outside_bases(one.node) for one in known if type(one) is Instance)
    is_protocol = any(base.name.endswith(".Protocol") for one in bases for base in one)
    return not known or is_protocol or any(map(is_vague, known))


def _is_settled(flow: Flow, holder: cst.CSTNode) -> bool:
    """Whether its class is plain to see. What comes out of a container could be anything."""
    if isinstance(holder, cst.Name):
        return all(_binds_plainly(flow, one) for one in flow.bindings(holder))
    if isinstance(holder, cst.Attribute) and (owner := flow.classes.self_class(holder.value)):
        bindings = flow.classes.attribute(flow.classes.lineage(owner), holder.attr.value)
        return all(_binds_plainly(flow, one) for one in bindings)
    if isinstance(holder, cst.Attribute):
        return _is_imported(flow, holder)
    return _is_made(flow, holder)


def _binds_plainly(flow: Flow, binding: Binding) -> bool:
    owner = binding.owner
    if isinstance(owner, cst.Param):
        return bool(owner.annotation or flow.classes.receiver_class(owner))
    if isinstance(owner, (cst.ImportAlias, cst.FunctionDef, cst.ClassDef, cst.AnnAssign)):
        return True
    value = None if binding.unpacked else flow.scopes.assigned(binding)
    return value is not None and _is_made(flow, value)


def _is_made(flow: Flow, value: cst.CSTNode) -> bool:
    if not isinstance(value, cst.Call):
        return isinstance(value, (nodes.Display, cst.Dict, nodes.Text)) or nodes.is_constant(value)
    if name := flow.builtin_name(value.func):
        return name in ("super", "open", "list", "dict", "set", "str")
    is_class = {*map(type, flow.types(value.func))} - {Alias} == {ProjectClass}
    is_library = _is_imported(flow, value.func) and not flow.functions(value.func)
    return is_class or (is_library and not flow.library_call(value))


def _is_imported(flow: Flow, node: cst.CSTNode) -> bool:
    root = nodes.root_name(node) if nodes.dotted(node) else None
    bindings = flow.bindings(root) if root else []
    return bool(bindings) and all(isinstance(one.owner, cst.ImportAlias) for one in bindings)


def _may_be(flow: Flow, owner: Owner, name: str, value: Value) -> bool:
    if isinstance(owner, cst.Module):
        return value == ProjectModule(flow.tree.module(owner).path)
    if not isinstance(value, (Instance, ProjectClass)):
        return False
    classes = flow.classes
    if owner in classes.lineage(value.node):
        method = classes.method(owner, name) if name else None
        return method is None or classes.method(value.node, name) is method
    is_general = isinstance(value, Instance) and not value.is_exact
    if not is_general or value.node in classes.lineage(owner):
        return is_general
    # A mixin shares its instances with the class.
    is_other = bool(name and classes.method(value.node, name)) or not classes.subclasses(value.node)
    return not is_other and value.node in classes.family(owner)


def _is_rare(flow: Flow, owner: cst.ClassDef, name: str) -> bool:
    """Whether few classes but this one's family have a method of the name."""
    if spelling("common-method").match(name):
        return False
    roots = {flow.classes.lineage(one)[-1] for one in flow.readers.definers(owner, name)}
    others = roots - {*flow.classes.lineage(owner)}
    return len(others) <= MAX_RARE_DEFINITIONS
