"""Pieces of sentences."""

from __future__ import annotations

from collections.abc import Sequence


def listed(words: Sequence[str], most: int | None = None) -> str:
    """As in `a, b and c`."""
    shown = [*words[: most - 1], "others"] if most and len(words) > most else list(words)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
