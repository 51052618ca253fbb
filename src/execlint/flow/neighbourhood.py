"""The part of a project whose sinks could be guarded in some given files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from posixpath import dirname

from execlint.project.index import Index


def neighbourhood(index: Index, paths: Iterable[str]) -> set[str]:
    """A function that applies a guard imports it, and imports the sink too, however indirectly.

    This works on whole top-level packages, so it takes in more than it must.
    """
    members: dict[str, list[str]] = defaultdict(list)
    for path in index.files:
        members[_unit(index, path)].append(path)

    @cache
    def units_at(place: str) -> list[str]:
        """A folder with no `__init__.py` stands for all that is in it."""
        below = (one for one in members if one.startswith(place.lstrip("/")))
        return [_unit(index, place), *(below if place.endswith("/") else ())]

    imported: dict[str, set[str]] = defaultdict(set)
    importers: dict[str, set[str]] = defaultdict(set)
    for unit, files in members.items():
        for place in {place for path in files for place in _imported(index, path)}:
            for other in units_at(place):
                imported[unit].add(other)
                importers[other].add(unit)
    appliers = _reachable({_unit(index, path) for path in paths}, importers)
    return {path for unit in _reachable(appliers, imported) for path in members.get(unit, ())}


def _unit(index: Index, path: str) -> str:
    """A file's outermost package, with a closing slash, or else the file."""
    unit, folder = path, path
    while folder:
        folder = folder.rpartition("/")[0]
        if index.is_package(folder):
            unit = f"{folder}/"
    return unit


def _imported(index: Index, path: str) -> Iterable[str]:
    taken = index.files[path]
    for word in taken.words():
        if word == "." and _unit(index, path) == path:
            yield f"{dirname(dirname(path))}/"
        elif index.has_module(word) and (module := index.module(path, word)):
            yield module


def _reachable(starts: set[str], edges: Mapping[str, set[str]]) -> set[str]:
    found, work = set(starts), list(starts)
    while work:
        fresh = edges.get(work.pop(), set()) - found
        found |= fresh
        work += fresh
    return found
