"""Finds the calls that run text as code."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.checks.gate import REFLECTION, Watched
from execlint.flow.calls import CallSite, Given
from execlint.flow.selectors import Item
from execlint.flow.semantics import Semantics
from execlint.flow.usage import Usage
from execlint.flow.values import ProjectClass, ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.module import Module

_HARMLESS_TAKERS = {"isinstance", "issubclass", "callable", "id", "type", "print", "help", "repr"}


@dataclass(frozen=True)
class Sink:
    node: cst.CSTNode
    """The call, or the place where the sink is handed on as a value."""
    model: SinkModel
    name: str
    """How messages name what is called."""
    site: CallSite | None = None

    @property
    def call(self) -> cst.Call | None:
        """The call, if the sink is called here and not by `map` or the like."""
        is_call = isinstance(self.node, cst.Call) and self.site and self.site.is_direct
        return self.node if is_call and isinstance(self.node, cst.Call) else None

    @property
    def texts(self) -> list[Given]:
        if self.site is None or self.model.takes == "nothing":
            return []
        return self.site.argument(self.model.argument, *self.model.keywords)


def find_sinks(semantics: Semantics, module: Module, watched: Watched) -> list[Sink]:
    found: dict[cst.CSTNode, Sink] = {}
    sinks, names_of = semantics.models.sinks, semantics.resolver.names
    for reference in _references(semantics, module, watched):
        values = [reference]
        # An instance can be the sink, as in `Interpreter()(text)`.
        made = [f"{name}()" for name in names_of(reference)]
        if any(semantics.matching(sinks, made)) and (call := semantics.tree.call_of(reference)):
            values.append(call)
        for value in values:
            for model in semantics.matching(sinks, names_of(value)):
                if not _is_own_library(semantics, value, model):
                    for sink in _uses(semantics, value, model):
                        found.setdefault(sink.node, sink)
    return sorted(found.values(), key=lambda sink: semantics.tree.start(sink.node))


def _references(semantics: Semantics, module: Module, watched: Watched) -> Iterator[cst.CSTNode]:
    tree, scopes = semantics.tree, semantics.scopes
    words = watched.words
    for word in words:
        for name in module.names(word, worth=lambda _, at: watched.admits(module.code, word, at)):  # noqa: B023
            parent, reference = tree.parent(name), tree.reference(name)
            if word not in (watched.bare if reference is name else watched.dotted):
                continue
            if isinstance(parent, cst.ImportAlias) and parent.asname:
                alias = nodes.last_name(parent.asname.name)
                watched.bare.add(alias)
                words += [alias] * (alias not in words)
            elif scopes.is_read(name) or (reference is not name and not scopes.binding(reference)):
                yield from _lookups(semantics, reference) if word in REFLECTION else [reference]


def _lookups(semantics: Semantics, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The calls and subscripts that hang from `getattr`, `__builtins__` and the like."""
    for child, parent in semantics.tree.climb(node):
        if child not in (getattr(parent, "func", None), getattr(parent, "value", None)):
            return
        if not isinstance(parent, cst.Call | cst.Subscript | cst.Attribute):
            return
        if not semantics.scopes.binding(parent):
            yield parent


def _is_own_library(semantics: Semantics, value: cst.CSTNode, model: SinkModel) -> bool:
    """Inside sympy, `sympify` is a function like any other, and its own `eval` is the sink."""
    if model.rule in ("XEC101", "XEC102", "XEC105") or model in semantics.own_models.sinks:
        return False
    values = semantics.resolver.resolve(value)
    return any(isinstance(one, ProjectFunction | ProjectClass) for one in values)


def _uses(semantics: Semantics, value: cst.CSTNode, model: SinkModel) -> Iterator[Sink]:
    tree, usage = semantics.tree, Usage()
    for start in (value, *_loop_variables(semantics, value)):
        semantics.usages.follow(start, False, usage)
    name = _spelling(semantics, value, model)
    sites = [one for site in usage.calls for one in _completed(semantics, site)]
    here = [site for site in sites if tree.module(site.node) is tree.module(value)]
    for site in here:
        sink = Sink(site.node, model, name, site)
        needs_text = model.takes != "nothing" and site.is_direct
        if _is_switched_on(semantics, site, model) and (sink.texts or not needs_text):
            yield sink
    if model.takes in ("text", "path") and not model.only_strings and not here:
        for node in usage.escapes:
            if tree.module(node) is tree.module(value) and _is_handed_on(semantics, node, model):
                yield Sink(node, model, name)


def _loop_variables(semantics: Semantics, value: cst.CSTNode) -> list[cst.BaseExpression]:
    """Where it is read again, as in `for parse in (json.loads, eval)`."""
    tree = semantics.tree
    if not isinstance(element := tree.parent(value), cst.Element):
        return []
    display = tree.parent(element)
    holders = map(tree.parent, (display, *semantics.usages.copies(display)))
    targets = [one.target for one in holders if isinstance(one, cst.For | cst.CompFor)]
    names = (one for one in targets if isinstance(one, cst.Name))
    return [read for name in names for read in semantics.usages.reads(name)]


def _completed(semantics: Semantics, site: CallSite) -> list[CallSite]:
    """A `partial` that is not given the text yet runs it where it is called."""
    if nodes.called_name(site.node) != "partial" or site.positional or site.rest:
        return [site]
    usage = Usage()
    semantics.usages.follow(site.node, False, usage)
    return [replace(one, keywords=site.keywords + one.keywords) for one in usage.calls] or [site]


def _spelling(semantics: Semantics, value: cst.CSTNode, model: SinkModel) -> str:
    name = next(one for one in semantics.resolver.names(value) if model.matches([one]))
    parts = name.replace("()", "").replace("[]", "").split(".")
    if parts[0] == "builtins":
        return parts[-1]
    return ".".join(parts[-2:] if parts[0] == "?" else dict.fromkeys([parts[0], parts[-1]]))


def _is_switched_on(semantics: Semantics, site: CallSite, model: SinkModel) -> bool:
    def values(keyword: str) -> list[cst.CSTNode]:
        name, *keys = keyword.split(".")
        given = site.argument(None, name)
        inside = tuple(map(Item, keys))
        return [one for node, path in given for one in semantics.values(node, path + inside)]

    def turns_on(value: cst.CSTNode) -> bool:
        spelt = nodes.string_value(value) or semantics.tree.text(value)
        return spelt in model.values if model.values else nodes.is_constant(value, "True")

    def keeps_on(value: cst.CSTNode) -> bool:
        text = nodes.string_value(value)
        if model.values and text is not None:
            return text not in model.values
        return nodes.is_constant(value, "False", "None")

    def is_turned_off(keyword: str) -> bool:
        found = values(keyword)
        is_given = bool(found) or any(not path for _, path in site.argument(None, keyword))
        return is_given and not any(map(keeps_on, found))

    is_on = not model.when or any(map(turns_on, values(model.when)))
    return is_on and not any(map(is_turned_off, model.unless.split()))


def _is_handed_on(semantics: Semantics, node: cst.CSTNode, model: SinkModel) -> bool:
    """Whether something else may call it, as a denylist or a test of identity does not."""
    tree = semantics.tree
    parent = tree.parent(node)
    if call := tree.call_given(node):
        is_class = nodes.last_name(node)[:1].isupper() or isinstance(node, cst.Call)
        restores = nodes.called_name(call) == "setattr"
        return not is_class and not restores and nodes.called_name(call) not in _HARMLESS_TAKERS
    if model.rule not in ("XEC101", "XEC102"):
        return False
    if isinstance(parent, cst.Element):
        display = tree.parent(parent)
        listed = {nodes.last_name(one.value) for one in getattr(display, "elements", ())}
        places = (display, *semantics.usages.copies(display))
        is_tested = any(membership(tree.parent(tree.parent(place))) for place in places)
        return not is_tested and not {"eval", "exec"} <= listed
    if isinstance(parent, cst.Assign):
        target = parent.targets[0].target
        is_exported = isinstance(semantics.scopes.scope(parent), cst.Module | cst.ClassDef)
        return is_exported if isinstance(target, cst.Name) else isinstance(target, cst.Subscript)
    is_entry = isinstance(parent, cst.DictElement) and parent.value is node
    return is_entry or isinstance(parent, cst.Return)
