"""The files of a project or of a copy of it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Tree:
    root: Path
    overlay: Mapping[str, bytes] = field(default_factory=dict)
    """Contents that stand in for those on disk."""

    def read(self, path: str) -> bytes:
        """Only for files that a scan has read: it refuses the oversized and the special."""
        return self.overlay[path] if path in self.overlay else (self.root / path).read_bytes()
