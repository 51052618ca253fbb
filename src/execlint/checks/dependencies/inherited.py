"""Another package's inlets that this one offers under its own names, by import or subclass."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from execlint.catalog.learnt import Entry
from execlint.checks.dependencies.exports import Export, exports_from, is_front, values_of
from execlint.flow.questions import Flow
from execlint.flow.values import Alias, External, Instance, ProjectClass, Value
from execlint.syntax.module import Module
from execlint.syntax.skimming import names_built_on

_HEAD = re.compile(r"[\w.]*?\.[A-Z]\w*|[\w.]+")
"""The class that a dotted name goes through, or else the function that it names."""


class Inheritance:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self._tails: dict[str, list[tuple[str, Entry]]] = defaultdict(list)
        for entry in entries:
            for head in filter(None, map(_HEAD.match, entry.names)):
                self._tails[head[0]].append((head.string[head.end() :], entry))
        self._words = sorted({head.rpartition(".")[2] for head in self._tails})

    def entries(self, flow: Flow, module: Module) -> Iterator[Entry]:
        def is_wanted(value: Value) -> bool:
            return any(self._heads(flow, value))

        words = filter(module.mentions, self._words)
        for word in sorted({built for one in words for built in names_built_on(module, one)}):
            values = filter(is_wanted, values_of(flow, module, word))
            if any(is_front(flow, module) or isinstance(one, ProjectClass) for one in values):
                exports = exports_from(flow, module, word, is_wanted, with_factories=False)
                yield from self._renamed(flow, exports)

    def _heads(self, flow: Flow, value: Value) -> Iterator[str]:
        outside: Sequence[Value] = [value]
        if isinstance(value, ProjectClass | Instance):
            outside = flow.classes.outside_bases(value.node)
        names = (one.name for one in outside if isinstance(one, External | Alias))
        return filter(self._tails.__contains__, names)

    def _renamed(self, flow: Flow, exports: list[Export]) -> Iterator[Entry]:
        names: dict[tuple[str, bool], set[str]] = defaultdict(set)
        for name, value in exports:
            owner = value.node if isinstance(value, ProjectClass | Instance) else None
            tails = (one for head in self._heads(flow, value) for one in self._tails[head])
            for tail, entry in tails:
                method = {"": "__init__", "()": "__call__"}.get(tail, tail.rpartition(".")[2])
                if owner and flow.classes.method(owner, method):
                    continue
                if not isinstance(value, Instance):
                    names[entry[1:]].add(name + tail)
                elif tail.startswith("()"):
                    names[entry[1:]].add(name + tail.removeprefix("()"))
        return (Entry(sorted(some), *rest) for rest, some in names.items())
