"""Lowers a whole body in two passes: to loads and stores, and then to SSA form."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import libcst as cst

from execlint.ir.bodies import Block, Body, Instruction, Scope
from execlint.ir.instructions import UNBOUND, Constant, Exit, Load, Parameter
from execlint.ir.lower_statements import StatementLowering
from execlint.ir.scopes import Function, ModuleScope, Namespace
from execlint.ir.ssa import Definition, ReachingDefinitions
from execlint.syntax.module import Module
from execlint.syntax.parts import Part


def lower_module(file: Module) -> ModuleScope:
    """Return the scope of a file. Nothing in it is parsed or lowered until it is asked for."""
    return ModuleScope(file, _Lowering())


class _Lowering:
    def function(self, function: Function) -> Body:
        code, node = StatementLowering(Body(function, function.start), self), function.node
        parameters = [code.emit(*parameter) for parameter in _parameters(function)]
        unbound = code.emit(Constant(UNBOUND), node.params)
        if isinstance(node, cst.Lambda):
            code.emit(Exit("return", code.value(node.body)), node)
        else:
            code.statements(node.body.body)
            code.emit(Exit("return", None), node)
        function.globals = code.globals
        code.body.variables.update(parameter.name for parameter in parameters)
        code.body.variables.update(code.annotated - code.globals - code.nonlocals)
        definitions = [_defined_by(one.name, one) for one in parameters] + _resolve_stores(code)
        counts = Counter(definition.variable for definition in definitions)
        only = {one.variable: one.value for one in definitions if counts[one.variable] == 1}
        loads = []
        for load in code.loads:
            if load.variable not in code.body.variables:
                _resolve_free(code, load)
            elif load.variable in only:
                # It is this definition, or else an `UnboundLocalError`.
                load.definition = only[load.variable]
            elif _runs_in_turn(load):
                loads.append(load)
        if loads:
            ReachingDefinitions(code.body, definitions, unbound).connect(loads)
        return code.body

    def declaration(self, scope: Namespace, part: Part) -> Body:
        code = StatementLowering(Body(scope, part.start, is_declaration=True), self)
        unbound = code.emit(Constant(UNBOUND), scope.node)
        code.statements(part.parse())
        definitions = _resolve_stores(code)
        loads = [load for load in _own_loads(code) if load.variable != load.name]
        if loads:
            ReachingDefinitions(code.body, definitions, unbound).connect(loads)
        return code.body

    def script(self, scope: Namespace) -> Body:
        code = StatementLowering(Body(scope, scope.start), self)
        unbound = code.emit(Constant(UNBOUND), scope.node)
        places: dict[int, tuple[Block, int]] = {}
        for part in scope.parts:
            if part.names:
                # A declaration reaches the next instruction, as if it had been the last.
                places[part.start] = (code.block, len(code.body.instructions))
            else:
                code.statements(part.parse())
        definitions = _resolve_stores(code)
        loads = [load for load in _own_loads(code) if _runs_in_turn(load)]
        for name in dict.fromkeys(load.variable for load in loads):
            for store in scope.declared(name):
                definitions.append(Definition(name, *places[store.body.start], store))
        ReachingDefinitions(code.body, definitions, unbound).connect(loads)
        return code.body


def _parameters(function: Function) -> Iterator[tuple[Parameter, cst.Param]]:
    declared = function.node.params
    ordered = [*declared.posonly_params, *declared.params]
    places: list[tuple[object, int | None, str]] = [
        *((node, position, "") for position, node in enumerate(ordered)),
        (declared.star_arg, len(ordered), "*"),
        *((node, None, "") for node in declared.kwonly_params),
        (declared.star_kwarg, None, "**"),
    ]
    for node, position, star in places:
        if isinstance(node, cst.Param):
            name = node.name.value
            annotation = node.annotation.annotation if node.annotation else None
            default, metadata = function.defaults.get(name), function.metadata.get(name, ())
            yield Parameter(name, position, star, default, annotation, metadata), node


def _defined_by(variable: str, instruction: Instruction) -> Definition:
    return Definition(variable, instruction.block, instruction.index, instruction)


def _resolve_stores(code: StatementLowering) -> list[Definition]:
    """Give each store its owner, and return the definitions of the body's own variables."""
    definitions = []
    for store in code.stores:
        if store.variable in code.globals:
            store.owner = code.scope.module
        elif store.variable in code.nonlocals:
            store.owner = _enclosing_owner(code.scope, store.variable)
        if store.owner is code.scope:
            code.body.variables.add(store.variable)
            definitions.append(_defined_by(store.variable, store))
    return definitions


def _own_loads(code: StatementLowering) -> Iterator[Load]:
    """Yield the loads that look in their module or class first, and resolve the others."""
    is_class = code.scope.parent is not None
    for load in code.loads:
        is_declared = load.variable in code.globals or load.variable in code.nonlocals
        skips_class = load in code.skipping_class and load.variable == load.name
        if is_class and (is_declared or skips_class):
            _resolve_free(code, load)
        else:
            yield load


def _resolve_free(code: StatementLowering, load: Load) -> None:
    if load.variable in code.globals:
        load.owner = code.scope.module
        return
    load.owner = _enclosing_owner(code.scope, load.variable)
    for scope in code.scope.outwards():
        if scope is load.owner or scope.parent is None:
            return
        if load.name in scope.hidden:
            load.owner, load.variable = scope.parent, scope.hidden[load.name]
            return


def _enclosing_owner(scope: Scope, name: str) -> Scope:
    return scope.parent.owner_for_children(name) if scope.parent else scope


def _runs_in_turn(load: Load) -> bool:
    """Return False for dead code, and for an outer variable in a generator expression."""
    is_late = load.block.is_deferred and load.variable == load.name
    return load.block.is_reachable and not is_late
