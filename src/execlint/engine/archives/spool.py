"""An archive's Python files, end to end in one temporary file.

No member's name ever reaches the file system, so none can lead out of a folder.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

Span = tuple[int, int]
"""An offset and a size."""


class Spool(Mapping[str, bytes]):
    """The content of each file by its path, read on demand. Workers can be sent it."""

    def __init__(self, file: Path, spans: Mapping[str, Span]) -> None:
        self._file, self._spans = file, spans

    def __getitem__(self, path: str) -> bytes:
        offset, size = self._spans[path]
        with open(self._file, "rb") as spooled:
            spooled.seek(offset)
            return spooled.read(size)

    def __contains__(self, path: object) -> bool:
        return path in self._spans

    def __iter__(self) -> Iterator[str]:
        return iter(self._spans)

    def __len__(self) -> int:
        return len(self._spans)
