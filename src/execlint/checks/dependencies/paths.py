"""Access paths and parameters, in the plain form in which they are kept."""

from __future__ import annotations

import libcst as cst

from execlint.catalog.learnt import Place, Step
from execlint.flow.calls import CallSite, Given
from execlint.flow.questions import Flow
from execlint.flow.selectors import ALL, EACH, Field, Item, Marker, Path, Slot
from execlint.syntax import nodes

_KINDS = {kind.__name__: kind for kind in (Field, Item, Slot, Marker)}


def stored_path(path: Path) -> tuple[Step, ...] | None:
    """Nothing for a part that is no data of the caller's, such as a call's result or a name."""
    steps = []
    for one in path:
        is_data = isinstance(one, Item | Slot) or one is EACH or one is ALL
        is_plain = isinstance(one, Field) and one.name.isidentifier() and one.name[0] != "_"
        if not (is_data or is_plain) or isinstance(one, tuple):
            return None
        steps.append((type(one).__name__, one.key))
    return tuple(steps)


def loaded_path(steps: tuple[Step, ...]) -> Path:
    return tuple(_KINDS[kind](key) for kind, key in steps)


def place_of(flow: Flow, parameter: cst.Param) -> Place:
    """For `*args`, where it starts."""
    declared = flow.tree.function_of(parameter).params
    ordered = [*declared.posonly_params, *declared.params]
    ordered = [one for one in ordered if not flow.classes.receiver_class(one)]
    position = ordered.index(parameter) if parameter in ordered else None
    is_named = not parameter.star and parameter not in declared.posonly_params
    keyword = nodes.last_name(parameter.name) * is_named
    return Place(len(ordered) if parameter.star == "*" else position, keyword)


def given_at(site: CallSite, place: Place) -> list[Given]:
    return site.argument(place.position, *filter(None, [place.keyword]))
