"""The patterns that models name things by: `*` for any run of characters, `{a,b}` for a choice."""

from __future__ import annotations

from collections.abc import Iterable

from execlint.errors import UsageError


def expand(pattern: str) -> list[str]:
    """The pattern once for each way to choose among its braces."""
    start, *groups = pattern.split("{")
    if "}" in start or any(group.count("}") != 1 for group in groups):
        raise UsageError(f"the braces in the name {pattern!r} must come in pairs, and not nest")
    names = [start]
    for group in groups:
        choices, _, rest = group.partition("}")
        names = [name + choice + rest for name in names for choice in choices.split(",")]
    return names


class Patterns:
    """Matched by hand, because a run tries most patterns too seldom to repay compiling them."""

    def __init__(self, patterns: Iterable[str]) -> None:
        split = [pattern.split("*") for pattern in patterns]
        self._plain = {parts[0] for parts in split if len(parts) == 1}
        self._starred = [(parts[0], parts[1:-1], parts[-1]) for parts in split if len(parts) > 1]
        self._starts = tuple({start for start, _, _ in self._starred})
        self._ends = tuple({end for _, _, end in self._starred})

    def match(self, name: str) -> bool:
        if name in self._plain:
            return True
        if name.endswith(self._ends) and name.startswith(self._starts):
            for start, middle, end in self._starred:
                is_near = name.endswith(end) and name.startswith(start)
                if is_near and _lie_in_order(middle, name, len(start), len(name) - len(end)):
                    return True
        return False


def _lie_in_order(parts: list[str], name: str, start: int, end: int) -> bool:
    for part in parts:
        found = name.find(part, start, end)
        if found < 0:
            return False
        start = found + len(part)
    return start <= end
