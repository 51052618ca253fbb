"""Everything that hints at a sink's purpose, each part worked out only when it is asked for."""

from __future__ import annotations

from functools import cached_property

import libcst as cst

from execlint.advice.handlers import caught
from execlint.advice.namespaces import Namespace, namespace_of
from execlint.advice.results import Result, result_of
from execlint.advice.screens import Screen, screens_of
from execlint.advice.texts import Text
from execlint.advice.words import Words, words_around
from execlint.checks.exposure import Exposure
from execlint.flow.semantics import Semantics


class Clues:
    def __init__(self, semantics: Semantics, exposure: Exposure) -> None:
        self.semantics, self.tree = semantics, semantics.tree
        self.sink, self.trace = exposure.sink, exposure.trace
        self.origin = exposure.trace.origin
        self.text = Text(semantics, exposure)

    @cached_property
    def namespace(self) -> Namespace:
        return namespace_of(self.semantics, self.sink)

    @cached_property
    def result(self) -> Result:
        return result_of(self.semantics, self.sink.node, self.trace)

    @cached_property
    def screens(self) -> Screen:
        return screens_of(self.semantics, self.text)

    @cached_property
    def words(self) -> Words:
        return words_around(self.tree, self.sink.node, self.text, self.result.holders)

    @cached_property
    def caught(self) -> set[str]:
        return {error for errors in caught(self.tree, self.sink.node) for error in errors}

    def beside(self, *words: str) -> list[cst.Name]:
        """Where the sink's function mentions any of these, outside the sink itself."""
        frame, node = self.tree.frame(self.sink.node), self.sink.node
        names = (name for word in words for name in self.tree.names(word, frame))
        return [
            name
            for name in names
            if self.tree.frame(name) is frame
            and not self.tree.contains(node, name)
            and self.tree.parent(name) is not frame
        ]
