"""`Flow`: the one place that a check asks what a value is, where it comes from or where it goes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache
from typing import TypeVar

from execlint import ir
from execlint.catalog.models import Model, Models, shipped_models
from execlint.flow.backward import Backward
from execlint.flow.calls import Frame, Site, direct
from execlint.flow.exact import ExactGraph
from execlint.flow.forward import Callee
from execlint.flow.graph import Graph
from execlint.flow.keyed_uses import KeyedUses
from execlint.flow.library import LibraryCall
from execlint.flow.likely import LikelyGraph
from execlint.flow.limits import LIMITS
from execlint.flow.liveness import Liveness
from execlint.flow.objects import Type
from execlint.flow.paths import EACH, Path
from execlint.flow.places import Places
from execlint.flow.steps import Edges, Found, Mark, Step, search
from execlint.flow.types import Types
from execlint.flow.usage import Usage
from execlint.flow.variables import Variables
from execlint.ir import Class, Function, Instruction
from execlint.project.files import Project

T = TypeVar("T")
Q = TypeVar("Q", bound=Hashable)
M = TypeVar("M", bound=Model)


@cache
def _with_shipped(own: Models) -> Models:
    return own + shipped_models("sinks") + shipped_models("sources")


class Flow:
    def __init__(self, project: Project, own_models: Models) -> None:
        self.project, self.store = project, project.store
        self.own_models, self.models = own_models, _with_shipped(own_models)
        self.variables = Variables(project)
        self.typing = Types(self.variables)
        self.classes, self.places = self.typing.classes, Places(self.typing)
        self.liveness = Liveness(self.places)
        backward = Backward(self.places, self.liveness)
        self.likely = LikelyGraph(backward, self.models)
        self.nearby = self.likely.nearby
        self.exact = ExactGraph(backward, self.models)

    def remembered(self, ask: Callable[[Flow, Q], T], about: Q) -> T:
        """Return the answer to a check's own question, which several sinks may put."""
        return self.store.query(ask, (self, about), None)

    # What a value is. These ask no caller, and are quick.

    def types(self, value: Instruction | None, path: Path = ()) -> tuple[Type, ...]:
        """Return what a value, or a part of it, may refer to."""
        return self.typing.of(value, path) if value else ()

    def names(self, value: Instruction | None) -> list[str]:
        """Return the dotted names of a value, which models are matched against."""
        return self.typing.names(value)

    def is_one_of(self, value: Instruction | None, *names: str) -> bool:
        """Return whether a value may be the library's object that has one of these names."""
        return self.typing.is_one_of(value, *names)

    def builtin_name(self, value: Instruction) -> str:
        """Return the name of the builtin that a value may be, or nothing."""
        return self.typing.builtin_name(value)

    def key(self, value: Instruction | None) -> str | int | None:
        """Return a literal that picks an item, or that of a variable which is given only one."""
        return self.typing.key(value)

    def model(self, models: Iterable[M], value: Instruction | None) -> M | None:
        """Return the first of some models that applies to a value."""
        return next(self.matching(models, self.names(value)), None)

    def matching(self, models: Iterable[M], names: Iterable[str]) -> Iterator[M]:
        found = {id(model) for name in names for model in self.models.matching(name)}
        return (model for model in (models if found else ()) if id(model) in found)

    def library_call(self, call: ir.Call) -> LibraryCall | None:
        """Return how a call moves values, if `rules/flow/moves.toml` says."""
        return self.typing.library_call(call)

    def is_dead(self, instruction: Instruction) -> bool:
        """Return whether control cannot get here: after `return` or `sys.exit()`, say."""
        return self.liveness.is_dead(instruction)

    # What a call runs, and who calls a function.

    def functions(self, callee: Instruction | None) -> list[Callee]:
        """Return the project's functions that a call of a value is seen to run, by its types."""
        found = (one for kind in self.types(callee) for one in self.likely.run_by(kind))
        return [one for one in found if isinstance(one.runs, Function)]

    def callees(self, callee: Instruction, frame: Frame | None = None) -> list[Callee]:
        """Return the same with overrides, records, and what a variable or a table may hold."""
        return self.likely.callees(callee, frame)[0]

    def parameters_given(
        self, call: ir.Call, argument: Instruction
    ) -> Iterator[tuple[ir.Parameter, Site]]:
        """Yield the parameters of the project's functions that get an argument of a call."""
        for function, is_bound, _, _ in self.functions(call.callee):
            assert isinstance(function, Function)
            site = direct(call)._replace(is_bound=is_bound)
            for parameter in function.parameters:
                if any(given.value is argument for given in site.given_to(function, parameter)):
                    yield parameter, site

    def usage(self, defined: Function | Class, frame: Frame | None = None) -> Usage:
        """Return where a function or class is called. Tests count as callers only of tests."""
        return self.likely.usage(defined, frame)

    def callers(self, defined: Function | Class) -> list[Site]:
        return self.usage(defined).calls

    def calls_of(self, *values: Instruction) -> Usage:
        """Return where some callable values, such as a library's function, are called."""
        return self.likely.calls.calls_of(map(Step, values))

    # Where a value comes from.

    def predecessors(self, step: Step) -> list[Step] | None:
        """Return the steps that flow into one, or None if it is made or lost there."""
        return self.likely.predecessors(step)

    def ends(self, value: Instruction, path: Path = (), callers: bool = True) -> list[Step]:
        """Return where a value, or a part of it, is made. `Step.trail` gives the way there.

        Only the callers in a function's own file are asked. `far_ends` asks those in any.
        """
        return self.store.query(self._ends, (self.nearby, value, path, callers), [])

    def far_ends(self, value: Instruction, path: Path = ()) -> list[Step]:
        return self.store.query(self._ends, (self.likely, value, path, True), [])

    def _ends(self, graph: Graph, value: Instruction, path: Path, callers: bool) -> list[Step]:
        most = LIMITS.side_callers if callers else 0
        return graph.origins(Step(value, path), most, sees_writes=True)

    def parts(self, value: Instruction, path: Path) -> list[Step]:
        """Return where a part of a value is put into it, and where the search lost sight of it."""

        def stop_at_part(step: Step) -> list[Step] | None:
            if step.path:
                return None
            found.append(step)
            return []

        found: list[Step] = []
        ends = self.likely.origins(Step(value, path), LIMITS.side_callers, True, stop_at_part)
        return found + ends

    def constant(self, value: Instruction, path: Path = ()) -> Instruction | None:
        """Return the one instruction that a variable or attribute stands for, entering no call."""
        return self.store.query(self._constant, (value, path), None)

    def _constant(self, value: Instruction, path: Path) -> Instruction | None:
        def stop_at_calls(step: Step) -> list[Step] | None:
            if isinstance(step.value, ir.Call) and not step.path:
                made.append(step)
                return []
            return None

        made: list[Step] = []
        made += self.nearby.origins(Step(value, path), through=stop_at_calls)
        return made[0].value if len(made) == 1 and made[0].is_whole else None

    def values(
        self, value: Instruction, path: Path = (), callers: bool = True
    ) -> list[Instruction]:
        """Return the instructions that a value is known to be made by."""
        ends = self.ends(value, path, callers)
        return list(dict.fromkeys(end.value for end in ends if end.is_whole))

    def strings(self, value: Instruction, path: Path = (), callers: bool = True) -> list[str]:
        """Return the literal texts that a value is known to be."""
        texts = map(ir.text_of, self.values(value, path, callers))
        return [text for text in texts if text is not None]

    def items(self, value: Instruction) -> list[Instruction]:
        """Return the items of a collection, nested ones included. Anything else is its own item."""
        found: list[Instruction] = []
        for depth in range(3):
            ends = self.far_ends(value, (EACH,) * depth)
            for end in ends:
                # A library's attribute, such as `ast.Call`, ends at the library's import.
                whole = next((step for step in end.trail() if not step.path), None)
                if whole and (whole is end or isinstance(whole.value, ir.GetAttribute)):
                    found.append(whole.value)
            if not any(self._may_hold_items(end) for end in ends):
                break
        is_display = (isinstance(one, ir.Build) and not one.is_comprehension for one in found)
        return list(
            dict.fromkeys(one for one, skip in zip(found, is_display, strict=True) if not skip)
        )

    def _may_hold_items(self, end: Step) -> bool:
        is_made = end.is_whole and not isinstance(end.value, ir.Constant)
        return is_made and self.likely.is_allocation(end.value)

    # Where a value goes.

    def users(self, value: Instruction, path: Path) -> Sequence[Instruction]:
        """Return the users of a value that may touch a part of it."""
        keyed = self.remembered(_keyed_users, value) if path else None
        return keyed.of(path) if keyed else value.users

    def successors(self, step: Step) -> list[Step]:
        """Return the steps that one flows into. A lost one stands at a use that is not followed."""
        return [one for one in self.nearby.forward(step) or () if not one.marks & Mark.DOUBT]

    def onward(
        self,
        value: Instruction,
        path: Path = (),
        frame: Frame | None = None,
        through: Edges | None = None,
    ) -> Found:
        """Return the places nearby that a value gets to. `through` adds edges, as for tidied text.

        A value that a module makes is followed through the whole project.
        """
        start = Step(value, path, frame)
        graph = self.likely if value.scope.parent is None else self.nearby
        if through is None:
            return graph.onward((start,))
        return search([start], graph.successors(through))

    def aliases(self, value: Instruction) -> list[Instruction]:
        """Return the instructions whose value is surely this one, wherever it gets to."""
        steps = self.onward(value).steps
        return list(dict.fromkeys(step.value for step in steps if step.is_whole and not step.marks))

    def members_used(self, value: Instruction, name: str) -> list[ir.GetAttribute]:
        """Return each `value.name`, wherever the value gets to."""
        users = (user for alias in self.aliases(value) for user in alias.users)
        return [user for user in users if isinstance(user, ir.GetAttribute) and user.name == name]

    def method_calls(self, value: Instruction, name: str) -> list[Site]:
        """Return the calls of those, also where a thread or a `partial` makes them."""
        return [
            site for site in self.calls_of(*self.members_used(value, name)).calls if not site.doubt
        ]


def _keyed_users(_: Flow, value: Instruction) -> KeyedUses[Instruction]:
    return KeyedUses(value.users, lambda user: user)
