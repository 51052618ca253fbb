"""A library's one mapping, such as Streamlit's session state, which any file writes by key."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.catalog.models import SourceModel
from execlint.flow.calls import spelt
from execlint.flow.entries import sources_via
from execlint.flow.limits import LIMITS
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_WRITES, Step
from execlint.ir import Instruction


def keyed_values(flow: Flow, step: Step) -> Iterator[Step]:
    """Yield what is kept under the key that a step reads, if it reads such a mapping."""
    if not isinstance(step.value, ir.Import):
        return
    names = flow.names(step.value)
    for depth, selector in enumerate(step.path[:2]):
        models, key, rest = sources_via(flow, "keyed", names), selector.key, step.path[depth + 1 :]
        if models and isinstance(key, str):
            for place in flow.remembered(_places, (step.value.path, models[0], key)):
                if not isinstance(place, ir.GetAttribute | ir.GetItem):
                    yield step.within(None, place, rest)
                elif rest:
                    yield step.within(None, place, rest).being(NEEDS_WRITES)
        names = [name + spelt(selector) for name in names]


def _places(flow: Flow, about: tuple[str, SourceModel, str]) -> list[Instruction]:
    """Return the reads and writes of a key, and the library's calls that are given it."""
    near, model, key = about
    library = model.names[0].partition(".")[0]
    found: list[Instruction] = []
    for module in flow.project.mentioning(near, key, LIMITS.users):
        literals = ir.literals(module, key, is_whole=True)
        for place in (*ir.mentions(module, key), *(use for text in literals for use in text.users)):
            if isinstance(place, ir.Call):
                is_given = flow.key(place.keyword(*model.keywords)) == key
                if is_given and any(name.startswith(library) for name in flow.names(place.callee)):
                    found.append(place)
            elif _key_of(place) == key and model.matches(flow.names(place.operands[0])):
                found.append(place)
    return found


def _key_of(access: Instruction) -> str | int | None:
    if isinstance(access, ir.GetItem | ir.SetItem):
        return ir.key_of(access.key)
    return access.name if isinstance(access, ir.GetAttribute | ir.SetAttribute) else None
