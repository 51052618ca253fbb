"""Algorithms on a directed graph whose vertices are numbered from 0, the entry."""

from __future__ import annotations

from collections.abc import Sequence

Graph = Sequence[Sequence[int]]
"""The successors of each vertex."""


def reachable_sets(graph: Graph) -> list[int]:
    """Return for each vertex, as the bits of a number, those that one or more edges lead to."""
    reachable = [0] * len(graph)
    has_changed = True
    while has_changed:
        has_changed = False
        # Most edges lead to a later vertex, so going backwards needs few rounds.
        for vertex in reversed(range(len(graph))):
            found = reachable[vertex]
            for successor in graph[vertex]:
                found |= reachable[successor] | 1 << successor
            if found != reachable[vertex]:
                reachable[vertex], has_changed = found, True
    return reachable


def dominator_sets(predecessors: Graph) -> list[int]:
    """Return for each vertex, as the bits of a number, those on every path to it.

    A vertex dominates itself. One that no path reaches is dominated by nothing else.
    """
    everything = (1 << len(predecessors)) - 1
    dominators = [everything if before else 1 << n for n, before in enumerate(predecessors)]
    has_changed = True
    while has_changed:
        has_changed = False
        for vertex, before in enumerate(predecessors):
            if not before:
                continue
            common = everything
            for predecessor in before:
                common &= dominators[predecessor]
            common |= 1 << vertex
            if common != dominators[vertex]:
                dominators[vertex], has_changed = common, True
    return dominators
