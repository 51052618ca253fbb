"""Whether a call's keywords turn its running of code on. What is not read is not taken as off."""

from __future__ import annotations

from enum import Enum, auto

import libcst as cst

from execlint.catalog.models import SinkModel
from execlint.flow.calls import CallSite, Given
from execlint.flow.entries import source_along
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import Item
from execlint.syntax import nodes


class Switch(Enum):
    ON = auto()
    OFF = auto()
    UNSURE = auto()


def switch(flow: Flow, site: CallSite, model: SinkModel) -> Switch:
    states = {Switch.ON}
    states.update(_when(flow, site, model, keyword) for keyword in model.when.split())
    states.update(_unless(flow, site, model, keyword) for keyword in model.unless.split())
    return next(one for one in (Switch.OFF, Switch.UNSURE, Switch.ON) if one in states)


def _when(flow: Flow, site: CallSite, model: SinkModel, keyword: str) -> Switch:
    values, is_open = _setting(flow, site, keyword)
    if any(_is_listed(one, model) if model.values else nodes.truth(one) for one in values):
        return Switch.ON
    is_computed = not model.values and any(not _is_literal(one) for one in values)
    return Switch.UNSURE if is_open or is_computed else Switch.OFF


def _unless(flow: Flow, site: CallSite, model: SinkModel, keyword: str) -> Switch:
    values, is_open = _setting(flow, site, keyword)
    if any(_keeps_on(flow, one, model) for one in values) or not (values or is_open):
        return Switch.ON
    # An executor that is handed in is judged where it is built.
    is_object = model.kind == "agent" and not model.values
    return Switch.UNSURE if is_open and not is_object else Switch.OFF


def _keeps_on(flow: Flow, value: cst.CSTNode, model: SinkModel) -> bool:
    if model.unless_types and isinstance(value, cst.Call):
        return not model.is_safe_type(flow.names(value)) and not flow.functions(value.func)
    if model.values and nodes.string_value(value) is not None:
        return not _is_listed(value, model)
    return nodes.is_constant(value, "False", "None")


def _is_listed(value: cst.CSTNode, model: SinkModel) -> bool:
    return (nodes.string_value(value) or nodes.dotted(value)) in model.values


def _is_literal(value: cst.CSTNode) -> bool:
    return nodes.truth(value) is not None or nodes.string_value(value) is not None


def _setting(flow: Flow, site: CallSite, keyword: str) -> tuple[list[cst.CSTNode], bool]:
    """The values that a keyword is seen to have, and whether it is given one that is not seen."""
    name, *keys = keyword.split(".")
    given = site.argument(int(name)) if name.isdigit() else site.argument(None, name)
    values: list[cst.CSTNode] = []
    is_open = False
    for one in given:
        for end in flow.ends(one.node, (*one.path, *map(Item, keys))):
            if _is_unseen(flow, end):
                is_open |= _is_spelt_out(one, end)
            else:
                values.append(end.node)
    return values, is_open


def _is_unseen(flow: Flow, end: Ref) -> bool:
    return bool(end.path) or Mode.LOST in end.mode or source_along(flow, end) is not None


def _is_spelt_out(given: Given, end: Ref) -> bool:
    """Whether the setting is known to be there, as one in someone else's `**options` is not."""
    return any(not one.path for one in end.trail())
