"""The uses of a mapping by their literal key, so that a search for one key skips the others."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from heapq import merge
from typing import Generic, TypeVar

from execlint import ir
from execlint.flow.paths import Item, Path
from execlint.ir import Instruction

T = TypeVar("T")


def only_key(read: Instruction) -> str | None:
    """Return the key, if all that is done to a read is `x["key"]` or `x.get("key")`."""
    if not isinstance(read, ir.Load) or len(read.users) != 1:
        return None
    user = read.users[0]
    if isinstance(user, ir.GetItem | ir.SetItem) and user.holder is read:
        return ir.text_of(user.key)
    is_get = isinstance(user, ir.GetAttribute) and user.name == "get"
    call = ir.call_of(user) if is_get else None
    return ir.text_of(call.argument(0)) if call else None


class KeyedUses(Generic[T]):
    def __init__(self, uses: Sequence[T], value_of: Callable[[T], Instruction]) -> None:
        self._uses = uses
        self._positions: dict[str | None, list[int]] = defaultdict(list)
        for position, use in enumerate(uses):
            self._positions[only_key(value_of(use))].append(position)

    def of(self, path: Path) -> Sequence[T]:
        """Return, in their order, those that may touch the part that a path starts with."""
        key = path[0].key if path and type(path[0]) is Item else None
        if not isinstance(key, str):
            return self._uses
        positions = merge(self._positions[None], self._positions[key])
        return [self._uses[position] for position in positions]
