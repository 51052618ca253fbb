"""Another package's entry points that this one offers as its own, by import or by subclass."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from execlint import ir
from execlint.catalog.learnt import NamedEntryPoint
from execlint.checks.dependencies.exports import Export, exports_from, is_facade, values_of
from execlint.checks.dependencies.public_names import class_of
from execlint.flow.objects import Alias, External, Instance, Type
from execlint.flow.questions import Flow

_HEAD = re.compile(r"[\w.]*?\.[A-Z]\w*|[\w.]+")
"""The class that a dotted name goes through, or else the function that it names."""
_SPECIAL_METHODS = {"": "__init__", "()": "__call__"}


class Inheritance:
    def __init__(self, known: Iterable[NamedEntryPoint]) -> None:
        self._tails: dict[str, list[tuple[str, NamedEntryPoint]]] = defaultdict(list)
        for entry in known:
            for name in entry.names:
                if head := _HEAD.match(name):
                    self._tails[head[0]].append((name[head.end() :], entry))
        self._words = sorted({head.rpartition(".")[2] for head in self._tails})

    def entry_points(self, flow: Flow, module: ir.Scope) -> Iterator[NamedEntryPoint]:
        """Yield the known entry points that a module hands on, under their new names."""

        def is_wanted(value: Type) -> bool:
            return bool(self._heads(flow, value))

        words = filter(module.file.mentions, self._words)
        for name in sorted({built for word in words for built in ir.names_built_on(module, word)}):
            values = filter(is_wanted, values_of(flow, module, name))
            if any(is_facade(flow, module) or isinstance(value, ir.Class) for value in values):
                exports = exports_from(flow, module, name, is_wanted, with_factories=False)
                yield from self._renamed(flow, exports)

    def _heads(self, flow: Flow, value: Type) -> list[str]:
        cls = class_of(value)
        outside = flow.classes.outside_bases(cls) if cls else [value]
        names = (other.name for other in outside if isinstance(other, External | Alias))
        return [name for name in names if name in self._tails]

    def _renamed(self, flow: Flow, exports: list[Export]) -> Iterator[NamedEntryPoint]:
        renamed: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for name, value in exports:
            cls = class_of(value)
            for head in self._heads(flow, value):
                for tail, entry in self._tails[head]:
                    method = _SPECIAL_METHODS.get(tail, tail.rpartition(".")[2])
                    if cls and flow.classes.method(cls, method):
                        continue
                    if not isinstance(value, Instance):
                        renamed[entry.stored, entry.is_attribute].add(name + tail)
                    elif tail.startswith("()"):
                        renamed[entry.stored, entry.is_attribute].add(name + tail[2:])
        for (stored, is_attribute), names in renamed.items():
            yield NamedEntryPoint(sorted(names), stored, is_attribute)
