"""Small questions about the instructions round a value."""

from __future__ import annotations

from execlint import ir
from execlint.flow.objects import Type, is_unknown
from execlint.flow.questions import Flow
from execlint.ir import Instruction


def frame_of(value: Instruction) -> ir.Scope:
    """Return the `def` that a value is worked out in, or else its module."""
    functions = (scope for scope in value.scope.outwards() if isinstance(scope, ir.Function))
    return next((function for function in functions if function.name), value.scope.module)


def code_in(scope: ir.Scope) -> list[Instruction]:
    """Return the instructions of a function, or of a module outside its definitions."""
    assert isinstance(scope, ir.Function | ir.Namespace)
    return (scope.body if isinstance(scope, ir.Function) else scope.script).instructions


def calls_in(scope: ir.Scope) -> list[ir.Call]:
    return [instruction for instruction in code_in(scope) if isinstance(instruction, ir.Call)]


def strings_in(value: Instruction) -> list[str]:
    return [text for text in map(ir.text_of, ir.parts_of(value)) if text is not None]


def is_keyword(value: Instruction | None, *constants: bool | None) -> bool:
    """Return whether it is one of these as a literal, by default `None`, `True` or `False`."""
    wanted = constants or (None, True, False)
    return isinstance(value, ir.Constant) and any(value.value is constant for constant in wanted)


def all_types(flow: Flow, value: Instruction) -> list[Type]:
    """Return what a value may refer to, with what callers pass and what is stored later."""
    seen = flow.types(value)
    if seen and not any(map(is_unknown, seen)):
        return list(seen)
    made = (kind for end in flow.ends(value) for kind in flow.types(end.value, end.path))
    return list(dict.fromkeys([*seen, *made]))
