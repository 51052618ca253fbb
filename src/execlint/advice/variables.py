"""The variables in a sink's reach that its text is there to use."""

from __future__ import annotations

from execlint import ir
from execlint.advice.clues import Clues
from execlint.advice.drafts import Obstacle
from execlint.advice.reach import Variable, is_set
from execlint.advice.surroundings import code_in
from execlint.flow.variables import is_declared

MAX_VARIABLES = 80
"""From a scope with more, a text gets only those that it is seen to name."""
_SYMBOL_LENGTH = 2


def check_visible(clues: Clues, name: str) -> None:
    """`eval` does not see the variables of enclosing functions that its own does not mention."""
    variable, own = clues.variable(name), clues.scope
    is_outer = variable and not variable.is_global and variable.scope is not own
    if is_outer and not ir.mentions(own, name):
        raise Obstacle(f"`{name}` would be the enclosing function's, which eval does not see")


def named_variables(clues: Clues) -> dict[str, Variable]:
    """Return those that the text's fixed parts and examples name."""
    found = filter(None, map(clues.variable, clues.text.free_names))
    return {variable.name: usable(clues, variable) for variable in found}


def usable(clues: Clues, variable: Variable) -> Variable:
    """Return a variable that the text uses. Raises if the call could not read it."""
    check_visible(clues, variable.name)
    if variable.scope is clues.scope and not is_set(clues.flow, variable, clues.sink.value):
        raise Obstacle(f"the text uses `{variable.name}`, which may not be set at the call")
    return variable


def likely_variables(clues: Clues, *, unread_only: bool = False) -> dict[str, Variable]:
    """Return the variables of the sink's own scope that a text nobody has seen is likely to use.

    A variable that nothing else reads is there for the text. So, without `unread_only`, are
    required parameters, loop variables, numbers and names like `x`. Others may be secrets.
    """
    found = {}
    for variable in own_variables(clues):
        is_unread = not variable.is_global and not variable.is_read
        if is_unread or (not unread_only and _is_operand(variable)):
            found[variable.name] = variable
    return found


def own_variables(clues: Clues) -> list[Variable]:
    """Return the variables of the sink's own scope that are set, and do not hold the text."""
    if len(clues.sink.value.body.variables) > MAX_VARIABLES:
        return []
    carriers = {value.name for value in clues.text.nearby if isinstance(value, ir.Load)}
    defined = (
        value for value in code_in(clues.scope) if isinstance(value, ir.Parameter | ir.Store)
    )
    names = dict.fromkeys(definition.name for definition in defined)
    found = (clues.variable(name) for name in names if name not in carriers and name[0] != "_")
    return [
        variable
        for variable in found
        if variable and variable.scope is clues.scope and _is_plain(clues, variable)
    ]


def _is_plain(clues: Clues, variable: Variable) -> bool:
    """Return whether it is set, and is no `self`, import or definition."""
    first, scope = variable.definitions[0], variable.scope
    if isinstance(scope, ir.Function) and first is scope.receiver:
        return False
    if isinstance(first, ir.Store) and is_declared(first):
        return False
    return is_set(clues.flow, variable, clues.sink.value)


def _is_operand(variable: Variable) -> bool:
    value = variable.value
    if len(variable.name) <= _SYMBOL_LENGTH:
        return True
    if isinstance(parameter := variable.definitions[0], ir.Parameter):
        return parameter.default is None and not parameter.star
    is_number = isinstance(value, ir.Constant) and isinstance(value.value, int | float)
    is_converted = ir.called_name(value) in ("int", "float", "len")
    return is_number or is_converted or isinstance(value, ir.Iterate)
