"""The variables that code in a sink's place could name."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from execlint import ir
from execlint.advice.surroundings import calls_in
from execlint.advice.written import contains, enclosing, start_of
from execlint.flow.questions import Flow
from execlint.ir import Instruction


class Variable(NamedTuple):
    name: str
    scope: ir.Scope
    definitions: list[Instruction]
    """Its parameter and its stores. There is at least one."""

    @property
    def is_global(self) -> bool:
        return self.scope.parent is None and not self.is_of_comprehension

    @property
    def is_parameter(self) -> bool:
        return isinstance(self.definitions[0], ir.Parameter)

    @property
    def is_of_comprehension(self) -> bool:
        return _is_of_comprehension(self.definitions[0])

    @property
    def value(self) -> Instruction:
        """What it is last given."""
        last = self.definitions[-1]
        return last.value if isinstance(last, ir.Store) else last

    @property
    def is_read(self) -> bool:
        named = ir.mentions(self.scope, self.name)
        return any(isinstance(load, ir.Load) and load.owner is self.scope for load in named)


def variable_at(place: Instruction, name: str) -> Variable | None:
    """Return the variable that a name would mean at a place; None for a builtin, or nothing."""
    if not name.isidentifier() or not place.scope.file.mentions(name):
        return None
    for scope in place.scope.outwards():
        body = scope.own_body_at(start_of(place))
        stores = [store for store in body.named(name) if isinstance(store, ir.Store)]
        if looping := [store for store in stores if _loops_round(store, place)]:
            return Variable(name, scope, list(looping))
        definitions: list[Instruction] = []
        if isinstance(scope, ir.Function):
            definitions += [parameter for parameter in scope.parameters if parameter.name == name]
            definitions += [s for s in stores if s.owner is scope and not _is_of_comprehension(s)]
        elif isinstance(scope, ir.Namespace) and (scope is place.scope or scope.parent is None):
            definitions += scope.stores(name)
        if definitions or scope.parent is None:
            definitions += ir.stores_out_of_turn(scope, name)
            return Variable(name, scope, definitions) if definitions else None
    return None


def _is_of_comprehension(definition: Instruction) -> bool:
    return isinstance(definition, ir.Store) and definition.variable != definition.name


def _loops_round(store: ir.Store, place: Instruction) -> bool:
    """Return whether it sets the variable of a comprehension that the place stands in."""
    clause = enclosing(store, cst.CompFor) if _is_of_comprehension(store) else None
    if clause is None:
        return False
    file = store.scope.file
    kinds = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
    whole = next(node for node in file.outwards_from(clause) if isinstance(node, kinds))
    return contains(ir.Spot(file, whole), place) and not contains(ir.Spot(file, clause.iter), place)


def is_set(flow: Flow, variable: Variable, place: Instruction) -> bool:
    """Return whether a variable surely has a value when control comes to a place."""
    if any(map(ir.is_unbound, variable.definitions)):
        return False
    if variable.is_parameter or variable.is_of_comprehension:
        return True
    # In an inner function, what counts is the moment at which that is defined.
    inner = [scope for scope in place.scope.outwards() if scope.parent is variable.scope]
    moment = inner[0].define if inner and isinstance(inner[0], ir.Definition) else place
    if any(definition.dominates(moment) for definition in variable.definitions):
        return True
    scope = variable.scope
    if not isinstance(scope, ir.Namespace):
        return False
    if flow.variables.own_stores(scope, variable.name, start_of(place))[1]:
        return True
    # One that is defined below will do if the module calls nothing before that.
    if not inner or not flow.variables.own_stores(scope, variable.name)[1]:
        return False
    between = range(start_of(place), start_of(variable.definitions[-1]))
    return not any(start_of(call) in between for call in calls_in(scope))
