"""The parsed nodes of many modules, and walks over them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar

import libcst as cst

from execlint.source.text import Source
from execlint.syntax.blocks import Failures
from execlint.syntax.layout import Places, children
from execlint.syntax.module import Module

N = TypeVar("N", bound=cst.CSTNode)


class Tree:
    """Holds the nodes that have been parsed so far. Its length is their number."""

    def __init__(self, whole_files: bool = False) -> None:
        self._whole_files = whole_files
        self._places: Places = {}
        self.failures: Failures = []
        """Grows each time a statement is asked for that cannot be parsed."""

    def __len__(self) -> int:
        return len(self._places)

    def add(self, source: Source) -> Module:
        return Module(source, self._places, self.failures, self._whole_files)


def walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """Yield a node and all below it, in source order."""
    work = [node]
    while work:
        current = work.pop()
        yield current
        work += reversed(children(current))


def find(node: cst.CSTNode, kind: type[N]) -> Iterator[N]:
    """Yield the nodes of one kind at or below a node, in source order."""
    return (found for found in walk(node) if isinstance(found, kind))
