"""`Flow`: the one place that a check asks what a value is, where it comes from or where it goes."""

from __future__ import annotations

import builtins
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import IntEnum
from functools import cache
from typing import TypeVar

import libcst as cst

from execlint.catalog.models import Model, Models, shipped_models
from execlint.catalog.moves import move_model
from execlint.flow import callers, containers
from execlint.flow.calls import CallSite, direct
from execlint.flow.classes import Classes
from execlint.flow.imports import Imports
from execlint.flow.library import LibraryCall
from execlint.flow.members import Members
from execlint.flow.parameters import Parameters
from execlint.flow.readers import Readers
from execlint.flow.ref import Construction, Frame, Mode, Ref
from execlint.flow.search import UNFINISHED, Answer, Edges, search
from execlint.flow.selectors import EACH, Field, Path
from execlint.flow.side_searches import constant, origins_of
from execlint.flow.sources import Sources
from execlint.flow.types import MAX_VALUES, TypeFold, Types
from execlint.flow.uses import Uses
from execlint.flow.values import (
    UNKNOWN,
    Alias,
    Container,
    External,
    Instance,
    ProjectClass,
    ProjectFunction,
    ProjectModule,
    Value,
    is_vague,
)
from execlint.flow.writes import Writes
from execlint.project.files import Project
from execlint.syntax import nodes
from execlint.syntax.reaching import Binding
from execlint.syntax.scopes import Scopes
from execlint.syntax.tree import Function

MAX_STACK = 8
T = TypeVar("T")
Q = TypeVar("Q", bound=Hashable)
M = TypeVar("M", bound=Model)
_UNBOUND = re.compile(r"builtins\.(?:dict|list|set|type\(\))\.")
_BUILTIN_NAMES = frozenset(dir(builtins))


class Reach(IntEnum):
    """How far a question looks. Each asks the one below about receivers, so they form no cycle."""

    NEAR = 0
    """At no caller, subclass or later write."""
    FILE = 1
    """At those in a definition's own file."""
    PROJECT = 2
    DEEP = 3


@cache
def _with_shipped(own: Models) -> Models:
    return own + shipped_models("sinks") + shipped_models("sources")


class Flow:
    def __init__(self, project: Project, own_models: Models, reach: Reach = Reach.DEEP) -> None:
        self.project, self.tree, self.store = project, project.tree, project.store
        self.own_models, self.models, self.reach = own_models, _with_shipped(own_models), reach
        self.looks_for_users, self.crosses_files = reach > Reach.NEAR, reach > Reach.FILE
        self.is_deepest = reach is Reach.DEEP
        self.lesser: Flow = Flow(project, own_models, Reach(reach - 1)) if reach else self
        self.near: Flow = self.lesser.near if reach else self
        self.in_file: Flow = self.lesser.in_file if self.crosses_files else self
        self.for_receivers: Flow = self.in_file if self.is_deepest else self.near
        self.scopes: Scopes = self.near.scopes if reach else Scopes(self.tree)
        self.control = self.scopes.control
        self.imports: Imports = self.near.imports if reach else Imports(project, self.scopes)
        self._frames: dict[object, Frame] = self.near._frames if reach else {}
        self.classes, self.readers = Classes(self), Readers(self)
        self.members, self.writes, self.parameters = Members(self), Writes(self), Parameters(self)
        self.sources, self.uses = Sources(self), Uses(self)
        self._fold: TypeFold = self.near._fold if reach else TypeFold(self)
        self.promise = self._fold.promise
        self.parts = self._fold.parts

    def remembered(self, ask: Callable[[Flow, Q], T], about: Q) -> T:
        """The answer to a check's own question, which several sinks may put."""
        return self.store.query(ask, (self, about), None)

    # What a value is.

    def types(self, node: cst.CSTNode | None) -> Types:
        """As far as can be told without its callers."""
        return () if node is None else self.store.query(self._fold.of, (node,), ())

    def types_at(self, node: cst.CSTNode, path: Path) -> Types:
        """The same for a part of it."""
        return self.store.query(self._fold.folded, (node, path), ())

    def all_types(self, node: cst.CSTNode) -> Types:
        """With what callers pass and what is stored later."""
        near = self.types(node)
        is_settled = not self.looks_for_users or (
            near and not any(type(one) is External and one.is_unknown for one in near)
        )
        return near if is_settled else self.store.query(self._all_types, (node,), near)

    def _all_types(self, node: cst.CSTNode) -> Types:
        found: dict[Value, None] = {}
        for end in origins_of(self, Ref(node)):
            made: Iterable[Value] = self.types(end.node)
            if isinstance(end.node, cst.ClassDef):
                made = [Instance(end.node)]
            elif isinstance(end.node, Function):
                made = [ProjectFunction(end.node, Mode.BOUND in end.mode)]
            parts = list(self.parts(made, end.path))
            found |= dict.fromkeys(parts or [External(UNKNOWN)] * (Mode.LOST in end.mode))
        return tuple(sorted(found, key=is_vague)[:MAX_VALUES])

    def names(self, node: cst.CSTNode | None) -> list[str]:
        """The dotted names that models are matched against."""
        return [name for value in self.types(node) for name in self.names_of(value)]

    def names_of(self, value: Value) -> list[str]:
        if isinstance(value, (External, Alias)):
            return [value.name]
        if isinstance(value, (ProjectModule, Container)):
            return []
        name = self.tree.qualified_name(value.node) + "()" * isinstance(value, Instance)
        if isinstance(value, ProjectFunction) and value.bound:
            name = "().".join(name.rsplit(".", 1))
        modules = self.project.dotted_names(self.tree.module(value.node).path)
        return [f"{module}.{name}" for module in modules]

    def is_one_of(self, node: cst.CSTNode | None, *names: str) -> bool:
        # Resolving a method would parse it, so an attribute must be spelt like one of the names.
        spelt = node.attr.value.strip("_") if isinstance(node, cst.Attribute) else ""
        if not any(spelt in name for name in names):
            return False
        return any(isinstance(one, External) and one.name in names for one in self.types(node))

    def is_builtin(self, word: str) -> bool:
        return word in _BUILTIN_NAMES

    def builtin_name(self, node: cst.CSTNode) -> str:
        if isinstance(node, cst.Attribute) and not self.is_builtin(node.attr.value):
            return ""
        for one in self.types(node):
            if isinstance(one, External) and one.name.startswith("builtins."):
                return one.name.removeprefix("builtins.")
        return ""

    def model(self, models: Iterable[M], node: cst.CSTNode | None) -> M | None:
        return next(self.matching(models, self.names(node)), None)

    def matching(self, models: Iterable[M], names: Iterable[str]) -> Iterator[M]:
        found = {id(one) for name in names for one in self.models.matching(name)}
        return (one for one in (models if found else ()) if id(one) in found)

    def bindings(self, name: cst.Name) -> list[Binding]:
        """Those that a use of a name can see, through `*` imports too."""
        reach, module = self.scopes.reaching(name), self.tree.module(name)
        found = list(reach.bindings)
        if not module.has_star_imports or nodes.is_constant(name) or self.scopes.binding(name):
            return found
        is_global = all(isinstance(self.scopes.home(one), cst.Module) for one in found)
        own = found if reach.certain else ()
        return found + self.imports.star_bindings(module, name.value, own) if is_global else found

    # What a call runs.

    def functions(self, callee: cst.CSTNode | None) -> list[ProjectFunction]:
        """The project's functions that run when this is called, constructors included."""
        return self._run_by(self.types(callee))

    def _run_by(self, values: Iterable[Value]) -> list[ProjectFunction]:
        found: list[Value] = []
        for value in values:
            if isinstance(value, (ProjectClass, Instance)):
                name = "__init__" if isinstance(value, ProjectClass) else "__call__"
                method = self.classes.method(value.node, name)
                found += [ProjectFunction(method, True)] if method else []
            else:
                found.append(value)
        return [value for value in found if isinstance(value, ProjectFunction)]

    def callees(self, callee: cst.CSTNode) -> list[ProjectFunction | ProjectClass]:
        """The same with overrides and with what callers pass; and classes that are records."""
        return self.store.query(self._callees, (callee,), [])

    def _callees(self, callee: cst.CSTNode) -> list[ProjectFunction | ProjectClass]:
        values = list(self.for_receivers.all_types(callee))
        for method in [one for one in values if isinstance(one, ProjectFunction) and one.bound]:
            owner = self.tree.class_of(method.node)
            for heir in self.classes.subclasses(owner) if owner else ():
                values += self.parts([Instance(heir)], (Field(nodes.last_name(callee)),))
        records = [
            one for one in values if type(one) is ProjectClass and self.classes.is_record(one.node)
        ]
        return [*dict.fromkeys(self._run_by(values)), *records]

    def library_call(self, call: cst.Call) -> LibraryCall | None:
        """If `rules/flow/moves.toml` says how it moves values."""
        return self.store.query(self.near._library_call, (call,), None)

    def _library_call(self, call: cst.Call) -> LibraryCall | None:
        types = self.types(call.func)
        if any(isinstance(one, (ProjectFunction, ProjectClass)) for one in types):
            return None
        names = [one.name for one in types if isinstance(one, (External, Alias))]
        # `dict.update(x, ...)` has its receiver for an argument.
        model = move_model([one for one in names if not _UNBOUND.match(one)])
        return LibraryCall(self, call, model, call.func) if model else None

    def only_reads(self, call: cst.Call) -> bool:
        """Whether it is a library's call that is known to leave its arguments as they are."""
        names = self.names(call.func)
        is_modelled = any(self.matching(self.models.passes, names)) or any(
            self.matching(self.models.sinks, names)
        )
        may_keep = names == ["builtins.getattr"] or (names == ["builtins.type"] and call.args[1:])
        return is_modelled and not may_keep

    def is_own_decorator(self, decorator: cst.Decorator) -> bool:
        applied = decorator.decorator
        types = self.types(applied.func if isinstance(applied, cst.Call) else applied)
        return any(isinstance(one, (ProjectFunction, ProjectClass, Instance)) for one in types)

    def receivers(
        self, call: cst.Call, argument: cst.CSTNode
    ) -> Iterator[tuple[Function, cst.Param, CallSite]]:
        """The parameters of the project's functions that get an argument of a call."""
        for function in self.functions(call.func):
            site = direct(call, function.bound)
            for parameter in nodes.parameters(function.node):
                if any(one.node is argument for one in site.given_to(function.node, parameter)):
                    yield function.node, parameter, site

    def frame(
        self,
        function: Function,
        site: CallSite,
        closure: Frame | None,
        instance: Construction | None,
    ) -> Frame | None:
        """Nothing in a deep stack. The search then comes out at every caller."""
        if site.is_open:
            return None
        # A recursion keeps its outermost call and its latest, so that the stack stays short.
        outer = site.stack
        while outer:
            site = site._replace(stack=outer) if outer.function is function else site
            outer = outer.site.stack
        depth = max((one.depth + 1 for one in (site.stack, closure) if one), default=1)
        if depth > MAX_STACK:
            return None
        while closure and not self.tree.contains(closure.function, function):
            closure = closure.closure
        closure = closure.closure if closure and closure.function is function else closure
        key = (function, site, closure, instance)
        return self._frames.setdefault(key, Frame(*key, depth))

    def usage(
        self, definition: Function | cst.ClassDef, stack: Frame | None = None
    ) -> callers.Usage:
        """Where a function or class is called. Tests count as callers only of other tests."""
        while stack and (
            stack.function is definition or not self.tree.contains(stack.function, definition)
        ):
            stack = stack.closure
        if not self.looks_for_users:
            return callers.Usage([], [Ref(definition)], True)
        return self.store.query(callers.usage, (self, definition, stack), callers.UNFINISHED)

    def callers(self, definition: Function | cst.ClassDef) -> list[CallSite]:
        return [one for one in self.usage(definition).calls if not one.doubt & Mode.DOUBT]

    def is_dead(self, node: cst.CSTNode) -> bool:
        """Whether control cannot get here, because of a `return` or a constant condition."""
        if self.control.is_dead(node):
            return True
        for test, holds in self.control.flags(node) if self.crosses_files else ():
            if self.store.query(self._truth, (test,), None) is (not holds):
                return True
        return False

    def _truth(self, test: cst.Name) -> bool | None:
        written = [self.scopes.assigned(one) for one in self.bindings(test)]
        if len(written) != 1 or nodes.truth(written[0]) is None:
            return None
        ends = self.ends(test)
        return nodes.truth(written[0]) if [one.node for one in ends] == written else None

    # Where a value comes from.

    def is_allocation(self, end: Ref) -> bool:
        """Whether a search ended at a container that the project makes."""
        library = self.library_call(end.node) if isinstance(end.node, cst.Call) else None
        is_made = isinstance(end.node, (containers.Literal, cst.BinaryOperation)) or bool(
            library and library.makes_container()
        )
        return Mode.LOST not in end.mode and (is_made or nodes.is_constant(end.node))

    def ends(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[Ref]:
        """Where a value, or the part of it that `path` picks, is made."""
        flow = self if callers else self.in_file
        return self.store.query(flow._ends, (node, path, callers), [])

    def _ends(self, node: cst.CSTNode, path: Path, callers: bool) -> list[Ref]:
        return origins_of(self, Ref(node, path), sees_writes=True, callers=callers)

    def constant(self, node: cst.CSTNode, path: Path = ()) -> cst.CSTNode | None:
        """The one expression that a variable or attribute stands for. No call is entered."""
        return self.store.query(constant, (self.near, node, path), None)

    def key(self, node: cst.BaseExpression | None) -> str | int | None:
        """A literal that picks an item, or a variable that is only ever given one."""
        if isinstance(node, cst.Name):
            bindings = self.scopes.reaching(node).bindings
            is_plain = len(bindings) == 1 and not bindings[0].unpacked
            node = self.scopes.assigned(bindings[0]) if is_plain else None
        return nodes.key_value(node)

    def patterns(self, name: cst.BaseExpression) -> list[str]:
        """What a computed attribute name can be, with `*` for an end that is not known."""
        written = self.scopes.values_of(name) if isinstance(name, cst.Name) else []
        found = []
        for value in written if len(written) == 1 else [name]:
            parts = nodes.string_parts(value)
            start = parts[0] if parts and isinstance(parts[0], str) else ""
            found.append(start + "*" * (parts != [start]))
        return found

    def values(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[cst.CSTNode]:
        """The expressions that it is known to be."""
        ends = self.ends(node, path, callers)
        known = (one.node for one in ends if not one.path and Mode.LOST not in one.mode)
        return list(dict.fromkeys(known))

    def strings(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[str]:
        """The literal texts that it is known to be."""
        found = map(nodes.string_value, self.values(node, path, callers))
        return [one for one in found if one is not None]

    def items(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """The items of a collection, nested ones included; anything else is its own item."""
        found: list[cst.CSTNode] = []
        for depth in range(3):
            for end in self.ends(node, (EACH,) * depth):
                # A library's attribute, such as `ast.Call`, ends at the library's name.
                whole = next((one for one in end.trail() if not one.path), None)
                if whole and (whole is end or isinstance(whole.node, cst.Attribute)):
                    found.append(whole.node)
        kinds = nodes.Display | cst.Dict
        return [one for one in dict.fromkeys(found) if not isinstance(one, kinds)]

    # Where a value goes.

    def onward(
        self,
        node: cst.CSTNode,
        path: Path = (),
        stack: Frame | None = None,
        through: Edges | None = None,
    ) -> Answer:
        """Every place that a value gets to. `through` adds edges, such as text that is tidied."""
        if through is None:
            return self.store.query(callers.onward, (self, node, path, stack), UNFINISHED)

        uses = self.uses.bounded()

        def edges(ref: Ref) -> list[Ref] | None:
            plain, more = uses(ref), [*(through(ref) or ())]
            return None if plain is None and not more else [*(plain or ()), *more]

        return search([Ref(node, path, stack=stack)], edges)

    def members_used(self, node: cst.CSTNode, name: str) -> list[cst.Attribute]:
        """Each `value.name`, wherever the value gets to."""
        wholes = (one.node for one in self.onward(node).steps if not one.path and not one.mode)
        found = (self.tree.parent(one) for one in dict.fromkeys(wholes))
        return [one for one in found if isinstance(one, cst.Attribute) and one.attr.value == name]

    def method_calls(self, node: cst.CSTNode, name: str) -> list[CallSite]:
        """The calls of those, also where a thread or a `partial` makes them."""
        methods = [Ref(one) for one in self.members_used(node, name)]
        return [one for one in callers.calls_of(self, methods).calls if not one.doubt]

    def reads(self, target: cst.BaseExpression) -> list[cst.BaseExpression]:
        """Where the value that is bound to a target is read, in its module."""
        if isinstance(target, (cst.Tuple, cst.List)):
            return [read for element in target.elements for read in self.reads(element.value)]
        found = self.in_file.uses.assigned(Ref(target), target)
        kept = (one.node for one in found if not one.path and not one.mode)
        return [one for one in kept if isinstance(one, (cst.Name, cst.Attribute))]

    def copies(self, node: cst.CSTNode) -> list[cst.BaseExpression]:
        """The same for the variables and attributes that a value is assigned to."""
        targets = nodes.targets(self.tree.parent(node), node)
        return [read for target in targets for read in self.reads(target)]
