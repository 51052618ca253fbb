"""The call graph: a fold over the forward search from a function or class to its calls."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from execlint.flow.calls import CallSite, direct
from execlint.flow.ref import Frame, Mode, Ref
from execlint.flow.search import Answer, search
from execlint.flow.selectors import Path
from execlint.flow.values import ProjectClass
from execlint.syntax import nodes
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

_HARMLESS_DECORATORS = {"staticmethod", "classmethod", "wraps", "abstractmethod", "override"}


class Usage(NamedTuple):
    calls: list[CallSite]
    escapes: list[Ref]
    """Where it is handed to code that cannot be followed."""
    complete: bool
    routes: dict[cst.CSTNode, Ref] = {}  # noqa: RUF012
    """How it gets to each call."""
    handed: list[Ref] = []  # noqa: RUF012
    """Where it is an argument or a right operand, or is in one."""


UNFINISHED = Usage([], [], False)


def usage(flow: Flow, definition: Function | cst.ClassDef, closure: Frame | None) -> Usage:
    owner = flow.tree.class_of(definition)
    name = definition.name.value if not isinstance(definition, cst.Lambda) else ""
    if isinstance(definition, cst.ClassDef):
        return _constructions(flow, definition)
    if owner and name == "__init__":
        return _joined(flow.usage(owner), _base_constructor_calls(flow, definition, owner))
    found = calls_of(flow, [Ref(definition, stack=closure)])
    if owner and name == "__call__":
        made = flow.usage(owner)
        starts = [Ref(one.node, mode=Mode.BOUND, stack=one.stack) for one in made.calls]
        return _joined(found, calls_of(flow, starts), made._replace(calls=[]))
    decorators = () if isinstance(definition, cst.Lambda) else definition.decorators
    names = zip(decorators, nodes.decorator_names(definition), strict=True)
    unseen = [one for one, word in names if word not in _HARMLESS_DECORATORS]
    escapes = [Ref(one) for one in unseen if not flow.is_own_decorator(one)]
    if owner and ((name.startswith("__") and name.endswith("__")) or _may_override(flow, owner)):
        escapes.append(Ref(definition))
    return found._replace(escapes=found.escapes + escapes)


def _may_override(flow: Flow, owner: cst.ClassDef) -> bool:
    """Whether a library's base class could call its methods."""
    return owner.name.value.startswith("_") and bool(flow.classes.outside_bases(owner))


def _constructions(flow: Flow, definition: cst.ClassDef) -> Usage:
    classes, tree = flow.classes, flow.tree
    constructor = classes.method(definition, "__init__")
    heirs = classes.subclasses(definition)
    kinds = [definition, *(one for one in heirs if classes.method(one, "__init__") is constructor)]
    starts = [Ref(one, mode=Mode.BOUND) for one in kinds]
    for one in dict.fromkeys(base for kind in kinds for base in classes.lineage(kind)):
        # `cls(...)` and `type(self)(...)`, in the class and its bases.
        own = [name for name in tree.names("cls", one) if classes.self_class(name)]
        same = [*map(tree.reference, tree.names("__class__", one))]
        typed = filter(None, map(tree.call_of, tree.names("type", one)))
        same += [call for call in typed if classes.self_class(nodes.argument(call, 0))]
        starts += [Ref(node, mode=Mode.BOUND) for node in (*own, *same) if tree.call_of(node)]
    return calls_of(flow, starts)


def _base_constructor_calls(flow: Flow, constructor: Function, owner: cst.ClassDef) -> Usage:
    sites = [
        direct(call, callee.bound)
        for heir in flow.classes.subclasses(owner)
        for call in flow.tree.calls_spelt("__init__", heir)
        for callee in flow.functions(call.func)
        if callee.node is constructor
    ]
    return Usage(sites, [], True)


def _joined(*usages: Usage) -> Usage:
    calls = [site for one in usages for site in one.calls]
    escapes = [ref for one in usages for ref in one.escapes]
    handed = [ref for one in usages for ref in one.handed]
    return Usage(calls, escapes, all(one.complete for one in usages), {}, handed)


def calls_of(flow: Flow, starts: Iterable[Ref]) -> Usage:
    """Where the callable values at `starts` are called."""
    onward = search(starts, flow.uses.bounded())
    found = Usage([], [], onward.complete, {}, [])
    for ref in onward.steps:
        if not ref.path and Mode.LOST not in ref.mode:
            _add_calls(flow, ref, found)
        is_chained = getattr(flow.tree.parent(ref.node), "right", None) is ref.node
        if (is_chained or flow.tree.call_given(ref.node)) and not ref.mode & (
            Mode.DOUBT | Mode.LOST
        ):
            found.handed.append(ref)
    found.escapes.extend(one for one in onward.ends if Mode.DOUBT not in one.mode)
    return found


def _add_calls(flow: Flow, ref: Ref, found: Usage) -> None:
    if heir := _heir(flow, ref.node):
        # A library's class is called where a subclass of it is.
        if flow.classes.method(heir, "__init__"):
            found.calls.extend(map(direct, flow.tree.calls_spelt("__init__", heir)))
        else:
            found.calls.extend(flow.callers(heir))
        return
    site, later = _call_at(flow, ref)
    if site is None:
        return
    site = site._replace(bound=Mode.BOUND in ref.mode, doubt=ref.mode.only(Mode.GUESS | Mode.DOUBT))
    sites = [site]
    if later:
        completed = flow.store.query(_calls_of_result, (flow, site.node, ref.stack), UNFINISHED)
        found.escapes.extend(completed.escapes)
        found.handed.extend(completed.handed)
        sites = [site.then(one) for one in completed.calls] or sites
    found.calls.extend(one for one in sites if one not in found.calls)
    found.routes.update((one.node, ref) for one in sites if one.node not in found.routes)


def _heir(flow: Flow, base: cst.CSTNode) -> cst.ClassDef | None:
    argument = flow.tree.parent(base)
    heir = flow.tree.parent(argument)
    if not isinstance(argument, cst.Arg) or not isinstance(heir, cst.ClassDef) or argument.keyword:
        return None
    return None if ProjectClass in map(type, flow.types(base)) else heir


def _calls_of_result(flow: Flow, node: cst.CSTNode, stack: Frame | None) -> Usage:
    return calls_of(flow, [Ref(node, stack=stack)])


def _call_at(flow: Flow, ref: Ref) -> tuple[CallSite | None, bool]:
    """The call that is made of a value here, and whether it waits for more arguments."""
    tree, node = flow.tree, ref.node
    parent = tree.parent(node)
    if call := tree.call_of(node):
        return direct(call, stack=ref.stack), False
    if isinstance(parent, cst.Decorator):
        return flow.sources.decoration(ref, parent), False
    call = tree.call_of(parent) if isinstance(parent, cst.Attribute) else tree.call_given(node)
    library = flow.library_call(call) if call else None
    callback = library.callback(ref.stack) if library else None
    if library and callback and callback[0] is node:
        return callback[1], library.model.arguments == "later"
    return None, False


def onward(flow: Flow, node: cst.CSTNode, path: Path, stack: Frame | None) -> Answer:
    return search([Ref(node, path, stack=stack)], flow.uses.bounded())
