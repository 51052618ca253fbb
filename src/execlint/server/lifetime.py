"""Keeps the protocol's stream private, and notices when the editor is gone."""

from __future__ import annotations

import asyncio
import os
import sys
from typing import BinaryIO

_SECONDS_BETWEEN_LOOKS = 2


def private_output() -> BinaryIO:
    """Standard output, for the protocol alone. Whatever else is printed goes to standard error."""
    sys.stdout.flush()
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    return output


def can_watch(process: int) -> bool:
    """From inside a container the editor's process cannot be seen. Windows has no null signal."""
    return os.name == "posix" and process > 0 and _exists(process)


async def death_of(process: int) -> None:
    """End of input does not tell, where a child of the editor still holds the pipe."""
    while _exists(process):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
