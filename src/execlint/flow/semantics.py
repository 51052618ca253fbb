"""The one model that every check asks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from functools import cache, cached_property
from typing import TypeVar, cast

import libcst as cst

from execlint.catalog.models import Model, Models, shipped_models
from execlint.flow.moves import Effort, Moves
from execlint.flow.resolver import Resolver
from execlint.flow.selectors import EACH, Path
from execlint.flow.step import Mode, Step
from execlint.flow.usage import Usages
from execlint.project.files import Project
from execlint.syntax import nodes
from execlint.syntax.scopes import Scopes

MAX_CONSTANT_STEPS = 12
T = TypeVar("T")
Q = TypeVar("Q", bound=Hashable)
M = TypeVar("M", bound=Model)


@cache
def _with_shipped(own: Models) -> Models:
    return own + shipped_models("sinks") + shipped_models("sources")


class Semantics:
    """Made afresh for each file, so that no answer depends on which files were checked before."""

    def __init__(self, project: Project, own_models: Models) -> None:
        self.project, self.tree = project, project.tree
        self.own_models = own_models
        self.models = _with_shipped(own_models)
        self.scopes = Scopes(self.tree)
        self.control = self.scopes.control
        self.resolver = Resolver(project, self.scopes)
        self.classes = self.resolver.classes
        self.usages = Usages(self.resolver)
        self.effort = Effort()
        self.moves = Moves(self.usages, self.effort)
        self._shared: dict[object, object] = {}
        self._ends: dict[tuple[cst.CSTNode, Path, bool], list[Step]] = {}

    @cached_property
    def nearby(self) -> Semantics:
        """The same, but it looks for callers and subclasses only in a definition's own file."""
        near = copy(self)
        near.usages = Usages(self.resolver, across_files=False)
        near.moves, near.nearby, near._ends = Moves(near.usages, self.effort), near, {}
        return near

    def shared(self, make: Callable[[Semantics], T]) -> T:
        """One of a check's own helpers, kept with what it has learnt for the file's other sinks."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    def remembered(self, ask: Callable[[Semantics, Q], T], about: Q) -> T:
        """The answer to a costly question that several sinks of a file may put."""
        key = (ask, about, self.usages)
        if key not in self._shared:
            self._shared[key] = ask(self, about)
        return cast(T, self._shared[key])

    def model(self, models: Iterable[M], node: cst.CSTNode | None) -> M | None:
        return next(self.matching(models, self.resolver.names(node)), None)

    def matching(self, models: Iterable[M], names: Iterable[str]) -> Iterator[M]:
        found = {id(one) for name in names for one in self.models.matching(name)}
        return (one for one in (models if found else ()) if id(one) in found)

    def ends(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[Step]:
        """Where a value, or the part of it that `path` picks, is made."""
        if (node, path, callers) not in self._ends:
            search = (self if callers else self.nearby).moves.search(Step(node, path), callers)
            self._ends[node, path, callers] = [step for step, ends in search if ends]
        return self._ends[node, path, callers]

    def constant(self, node: cst.CSTNode, path: Path = ()) -> cst.CSTNode | None:
        """The one expression that a variable or attribute stands for. No call is entered."""
        step = Step(node, path)
        for _ in range(MAX_CONSTANT_STEPS):
            if Mode.LOST in step.mode or isinstance(step.node, cst.Param):
                break
            following = None if isinstance(step.node, cst.Call) else self.nearby.moves.after(step)
            if following is None:
                return None if step.path else step.node
            if len(following) != 1:
                break
            step = following[0]
        return None

    def values(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[cst.CSTNode]:
        """The expressions that it is known to be."""
        ends = self.ends(node, path, callers)
        known = (one.node for one in ends if not one.path and Mode.LOST not in one.mode)
        return list(dict.fromkeys(known))

    def strings(self, node: cst.CSTNode, path: Path = (), callers: bool = True) -> list[str]:
        """The literal texts that it is known to be."""
        found = map(nodes.string_value, self.values(node, path, callers))
        return [one for one in found if one is not None]

    def members(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        """The items of a collection, nested ones included; anything else is its own member."""
        found: list[cst.CSTNode] = []
        for depth in range(3):
            for end in self.ends(node, (EACH,) * depth):
                # A library's attribute, such as `ast.Call`, ends at the library's name.
                whole = next((one for one in end.trail() if not one.path), None)
                if whole and (whole is end or isinstance(whole.node, cst.Attribute)):
                    found.append(whole.node)
        return [
            one for one in dict.fromkeys(found) if not isinstance(one, nodes.Display | cst.Dict)
        ]
