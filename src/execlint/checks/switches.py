"""Whether a call's keywords turn its running of code on. What is not read is not taken as off."""

from __future__ import annotations

from enum import Enum, auto

from execlint import ir
from execlint.catalog.models import SinkModel
from execlint.flow.calls import Site
from execlint.flow.entries import source_along
from execlint.flow.paths import Item
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.ir import Instruction


class Switch(Enum):
    ON = auto()
    OFF = auto()
    UNSURE = auto()


def switch(flow: Flow, site: Site, model: SinkModel) -> Switch:
    states = {Switch.ON}
    states.update(_when(flow, site, model, keyword) for keyword in model.when.split())
    states.update(_unless(flow, site, model, keyword) for keyword in model.unless.split())
    return next(state for state in (Switch.OFF, Switch.UNSURE, Switch.ON) if state in states)


def _when(flow: Flow, site: Site, model: SinkModel, keyword: str) -> Switch:
    values, is_open = _setting(flow, site, keyword)
    if any(_is_listed(value, model) if model.values else _is_true(value) for value in values):
        return Switch.ON
    is_computed = not model.values and not all(isinstance(value, ir.Constant) for value in values)
    return Switch.UNSURE if is_open or is_computed else Switch.OFF


def _unless(flow: Flow, site: Site, model: SinkModel, keyword: str) -> Switch:
    values, is_open = _setting(flow, site, keyword)
    if any(_keeps_on(flow, value, model) for value in values) or not (values or is_open):
        return Switch.ON
    # An executor that is handed in is judged where it is built.
    is_object = model.kind == "agent" and not model.values
    return Switch.UNSURE if is_open and not is_object else Switch.OFF


def _keeps_on(flow: Flow, value: Instruction, model: SinkModel) -> bool:
    if model.unless_types and isinstance(value, ir.Call):
        return not model.is_safe_type(flow.names(value)) and not flow.functions(value.callee)
    if model.values and ir.text_of(value) is not None:
        return not _is_listed(value, model)
    return isinstance(value, ir.Constant) and (value.value is False or value.value is None)


def _is_listed(value: Instruction, model: SinkModel) -> bool:
    written = str(value.value) if isinstance(value, ir.Constant) else ir.dotted(value)
    return written in model.values


def _is_true(value: Instruction) -> bool:
    return isinstance(value, ir.Constant) and isinstance(value.value, int) and bool(value.value)


def _setting(flow: Flow, site: Site, keyword: str) -> tuple[list[Instruction], bool]:
    """Return the values that a keyword is seen to have, and whether it has one that is not seen."""
    name, *keys = keyword.split(".")
    given = site.argument(int(name)) if name.isdigit() else site.argument(None, name)
    values: list[Instruction] = []
    is_open = False
    for argument in given:
        for end in flow.far_ends(argument.value, (*argument.path, *map(Item, keys))):
            if end.is_whole and source_along(flow, end) is None:
                values.append(end.value)
            else:
                is_open |= _is_spelt_out(end)
    return values, is_open


def _is_spelt_out(end: Step) -> bool:
    """Return whether the setting is known to be there, as one in another's `**options` is not."""
    return any(not step.path for step in end.trail())
