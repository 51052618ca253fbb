"""Parameters and access paths, in the plain form in which they are stored."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.learnt import Argument, StoredPath
from execlint.flow.calls import Given, Site
from execlint.flow.paths import ALL, Field, Item, Marker, Path, Selector, Slot

_SELECTORS = {kind.__name__: kind for kind in (Field, Item, Slot, Marker)}


def is_data(selector: Selector) -> bool:
    """Return whether a caller can fill this part of a value, unlike a result or a private field."""
    if isinstance(selector, Field):
        return selector.name.isidentifier() and not selector.name.startswith("_")
    return isinstance(selector, Item | Slot) or selector is ALL


def stored_path(path: Path) -> StoredPath:
    return tuple((type(selector).__name__, selector.key) for selector in path)


def loaded_path(stored: StoredPath) -> Path:
    return tuple(_SELECTORS[kind](key) for kind, key in stored)


def argument_for(parameter: ir.Parameter) -> Argument:
    """Return how a caller fills a parameter. For `*args`, that is where those start."""
    function, position = parameter.scope, parameter.position
    if position is not None and isinstance(function, ir.Function) and function.receiver:
        position -= 1
    return Argument(position, "" if parameter.star else parameter.name)


def given_as(site: Site, argument: Argument) -> list[Given]:
    """Return what a call may give as an argument."""
    if argument.keyword:
        return site.argument(argument.position, argument.keyword)
    return site.argument(argument.position)
