"""The names that a sink offers to its text, and what stands behind each."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.checks.sinks import Sink
from execlint.flow.questions import Flow
from execlint.flow.selectors import ANY, Item, Path
from execlint.flow.values import (
    External,
    Instance,
    ProjectClass,
    ProjectFunction,
    ProjectModule,
    Value,
)
from execlint.syntax import nodes
from execlint.syntax.tree import find

BUILTINS = "__builtins__"


class Kind(Enum):
    DATA = "plain data"
    """As far as can be seen. The remedies check again as they run."""
    FUNCTION = "a function"
    MODULE = "a module"
    LIVE = "a live object"


class Entry(NamedTuple):
    key: str
    """Empty if it is computed."""
    value: cst.BaseExpression
    """As it is written where it is put in."""
    holder: cst.BaseExpression
    """The argument of the sink that it is in."""
    made: cst.BaseExpression
    """Where the value comes from, if that is seen; else the value again."""

    def kind(self, flow: Flow) -> Kind:
        kinds = {kind_of(flow, self.value), kind_of(flow, self.made)}
        return next(kind for kind in reversed(Kind) if kind in kinds)


class Namespace:
    def __init__(self, flow: Flow, sink: Sink) -> None:
        self._flow, self._sink = flow, sink
        self.given = namespace_arguments(flow, sink)
        """The arguments for the globals and locals."""
        self.offering = [node for node in self.given if not self._is_bare(node)]
        """Those that may hold a name other than `__builtins__`."""
        scopes = [nodes.called_name(node) for node in self.given if is_own_scope(node)]
        self.sees_globals = not self.given or "globals" in scopes
        self.sees_locals = not self.given or "locals" in scopes or "vars" in scopes

    def sees(self, scope: cst.CSTNode | None) -> bool:
        """Return whether the text is given the variables of one of the scopes round the sink."""
        is_own = scope is self._flow.scopes.scope(self._sink.node)
        if isinstance(scope, cst.Module):
            return self.sees_globals or (is_own and self.sees_locals)
        return self.sees_locals

    def _is_bare(self, node: cst.BaseExpression) -> bool:
        items = written_items(node)
        return items is not None and all(
            key == BUILTINS and is_empty(value) for key, value in items
        )

    @cached_property
    def entries(self) -> list[Entry]:
        """Those that are seen, less `__builtins__`."""
        found = (one for node in self.offering for one in self.entries_in(node))
        return [one for one in dict.fromkeys(found) if one.key != BUILTINS]

    @cached_property
    def builtins(self) -> list[cst.CSTNode]:
        """The values that the globals are seen to have for `__builtins__`."""
        return self._flow.values(self.given[0], (Item(BUILTINS),)) if self.given else []

    @property
    def cuts_builtins(self) -> bool:
        """Whether `__builtins__` is empty or a dict of chosen ones, and not the real ones."""
        chosen = [
            isinstance(one, cst.Dict | cst.DictComp) or is_empty(one) for one in self.builtins
        ]
        return bool(chosen) and all(chosen)

    @cached_property
    def builtin_entries(self) -> list[Entry]:
        """The entries that are seen of a `__builtins__` that is not the real one."""
        if not any(isinstance(one, cst.Dict | cst.DictComp | cst.Call) for one in self.builtins):
            return []
        found = dict.fromkeys(self.entries_in(self.given[0], (Item(BUILTINS),)))
        return [entry for entry in found if entry not in self.entries]

    def entries_in(self, node: cst.BaseExpression, path: Path = ()) -> Iterator[Entry]:
        for end in self._flow.ends(node, (*path, ANY)):
            whole = [step.node for step in end.trail() if not step.path]
            if whole and isinstance(whole[-1], cst.BaseExpression):
                value = whole[-1]
                made = value
                if not end.path and isinstance(end.node, cst.BaseExpression):
                    made = end.node
                yield Entry(self._key(value), value, node, made)

    @cached_property
    def is_closed(self) -> bool:
        """Whether the source shows every entry."""
        if not self.entries or any(map(self.is_module_wide, self.offering)):
            return False
        ends = [end for node in self.offering for end in self._flow.ends(node, (ANY,))]
        for end in ends:
            is_entry = any(not step.path for step in end.trail())
            if not is_entry and not is_empty(end.node):
                return False
        return True

    def is_always_there(self, entry: Entry) -> bool:
        """Return whether an entry is in its mapping whenever the sink runs."""
        flow, sink = self._flow, self._sink.node
        parent = flow.tree.parent(entry.value)
        if isinstance(parent, cst.DictElement | cst.Arg):
            ends = flow.ends(entry.holder)
            if [end.node for end in ends] == [flow.tree.parent(parent)]:
                return True
        statement = flow.tree.statement(entry.value)
        is_beside = flow.tree.frame(statement) is flow.tree.frame(sink)
        is_stored = isinstance(parent, cst.Assign)
        return is_stored and is_beside and flow.control.dominates(statement, sink)

    def _key(self, value: cst.BaseExpression) -> str:
        """Under which the value is put in; empty if that is computed."""
        match self._flow.tree.parent(value):
            case cst.DictElement(key=key):
                return nodes.string_value(key) or ""
            case cst.Assign(targets=[cst.AssignTarget(target=cst.Subscript() as target)]):
                return nodes.string_value(nodes.index(target)) or ""
            case cst.Arg(keyword=cst.Name(value=keyword)):
                return keyword
        call = self._flow.tree.call_given(value)
        return (call and nodes.string_value(nodes.argument(call, 0))) or ""

    @cached_property
    def names(self) -> set[str]:
        """The keys that are seen, and the variables that their values come from."""
        made = (one for node in self.offering for one in self._made(node))
        used = {name.value for one in made for name in find(one, cst.Name)}
        return used | {one.key for one in self.entries}

    def _made(self, node: cst.BaseExpression) -> list[cst.CSTNode]:
        return [node, *self._flow.values(node, callers=False)]

    def is_module_wide(self, node: cst.BaseExpression, own_too: bool = True) -> bool:
        """Whether it holds all the names of a module or a frame, and so whatever those import."""
        steps = (one for end in self._flow.ends(node, callers=False) for one in end.trail())
        parts = (part for step in steps for part in find(step.node, cst.Call, cst.Attribute))
        return any(
            own_too if nodes.called_name(one) == "globals" else self._is_anothers(one)
            for one in parts
        )

    def _is_anothers(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.Attribute) and node.attr.value == "__dict__":
            owner = node.value
        elif isinstance(node, cst.Call) and nodes.called_name(node) == "vars" and node.args:
            owner = node.args[0].value
        else:
            return nodes.last_name(node) in vocabulary.FRAME_SCOPES
        spelt = [self._flow.tree.text(owner), *self._flow.names(owner)]
        return bool(vocabulary.words(" ".join(spelt)) & vocabulary.MODULE)

    @cached_property
    def table(self) -> cst.BaseExpression | None:
        """A DataFrame among its values."""
        for entry in self.entries:
            if vocabulary.TABLE.search(entry.key) or is_table(self._flow, entry.value):
                return entry.value
        return None


def is_builtin(sink: Sink) -> bool:
    """Whether it is `eval` or `exec`, and no library's function."""
    return sink.model.kind in ("expression", "statements")


def namespace_arguments(flow: Flow, sink: Sink) -> list[cst.BaseExpression]:
    """Return the arguments for the globals and the locals, without a repeat or `None`."""
    if not sink.site or not is_builtin(sink):
        return []
    arguments = sink.site.argument(1, "globals") + sink.site.argument(2, "locals")
    spelt = {flow.tree.compact(node): node for node, _ in reversed(arguments)}
    return [node for node, _ in arguments if node in spelt.values() and not nodes.is_constant(node)]


def is_own_scope(node: cst.BaseExpression) -> bool:
    """Return whether it is `globals()`, `locals()` or `vars()`."""
    return nodes.called_name(node) in vocabulary.WHOLE_SCOPES and not getattr(node, "args", ())


def written_items(node: cst.CSTNode) -> list[tuple[str, cst.BaseExpression]] | None:
    """Those of `{...}` or `dict(...)`. The key is empty where it is computed or unpacked."""
    if isinstance(node, cst.Call) and nodes.dotted(node.func) == "dict":
        return [(nodes.last_name(arg.keyword), arg.value) for arg in node.args]
    if not isinstance(node, cst.Dict):
        return None
    return [
        (nodes.string_value(getattr(one, "key", None)) or "", one.value) for one in node.elements
    ]


def is_empty(node: cst.CSTNode) -> bool:
    is_display = isinstance(node, nodes.Display) and not node.elements
    return is_display or written_items(node) == [] or nodes.is_constant(node, "None")


def is_table(flow: Flow, node: cst.BaseExpression) -> bool:
    """Whether it is a pandas object, by what made it or by the customary name."""
    names = flow.names(node)
    is_pandas = any(name.startswith("pandas.") and "()" in name for name in names)
    return is_pandas or bool(vocabulary.TABLE.search(nodes.last_name(node)))


def is_unlistable(flow: Flow, node: cst.BaseExpression) -> bool:
    return any(one.removeprefix("builtins.") in vocabulary.UNLISTABLE for one in flow.names(node))


def kind_of(flow: Flow, node: cst.BaseExpression) -> Kind:
    if isinstance(node, cst.Lambda):
        return Kind.FUNCTION
    kinds = {_kind(flow, node, one) for one in flow.types(node)}
    if isinstance(node, cst.Name):
        owners = (one.owner for one in flow.scopes.reaching(node).bindings)
        kinds |= {_declared_kind(one) for one in owners if isinstance(one, cst.Param)}
    if is_table(flow, node):
        return Kind.LIVE
    return next((one for one in reversed(Kind) if one in kinds), Kind.DATA)


def _kind(flow: Flow, node: cst.BaseExpression, value: Value) -> Kind:
    if isinstance(value, ProjectFunction):
        return Kind.DATA if nodes.is_property(value.node) else Kind.FUNCTION
    if isinstance(value, ProjectClass | Instance | ProjectModule):
        return Kind.LIVE
    if not isinstance(value, External) or value.is_unknown:
        return Kind.DATA
    last = value.name.rpartition(".")[2].removesuffix("()")
    is_class = last[:1].isupper() and not last.isupper()
    is_plain = not is_class or last.lower() in vocabulary.PLAIN_TYPES
    if not is_plain or vocabulary.LIVE.match(value.name):
        return Kind.LIVE
    if "(" in value.name or "[" in value.name or last.isupper() or last in vocabulary.CONSTANTS:
        return Kind.DATA
    bindings = flow.scopes.seen_by(node)
    is_imported = any(isinstance(flow.tree.parent(one.owner), cst.Import) for one in bindings)
    return Kind.MODULE if is_imported or "." not in value.name else Kind.FUNCTION


def _declared_kind(parameter: cst.Param) -> Kind:
    declared = find(parameter.annotation, cst.Name) if parameter.annotation else ()
    types = {name.value.lower() for name in declared}
    if "callable" in types and not types & vocabulary.TAKE_CONTAINER:
        return Kind.FUNCTION
    return Kind.DATA if types <= vocabulary.PLAIN_TYPES else Kind.LIVE
