"""Keeps what was learnt of packages, for all projects. It never changes a result."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from execlint.engine.atomic import write_whole
from execlint.engine.cache.stored import cache_folder, tool_version
from execlint.engine.discovery.reader import digest_of
from execlint.errors import UsageError

MAX_RECORDS = 5000


class PackageStore(NamedTuple):
    """One file for each key. Its first line is the digest of the rest."""

    folder: Path | None = None
    """Without one, nothing is kept."""
    version: bytes = b""

    @classmethod
    def opened(cls) -> PackageStore:
        return cls(cache_folder() / "packages", tool_version())

    def get(self, *key: object) -> Any:
        with suppress(OSError, ValueError):
            if self.folder:
                seal, _, body = self._file(key).read_bytes().partition(b"\n")
                return json.loads(body) if seal == self._seal(body) else None
        return None

    def put(self, value: object, *key: object) -> None:
        with suppress(OSError, UsageError):
            if self.folder:
                body = json.dumps(value, separators=(",", ":")).encode()
                for folder in (self.folder.parent, self.folder):
                    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                write_whole(self._file(key), self._seal(body) + b"\n" + body)

    def trim(self) -> None:
        with suppress(OSError):
            records = self.folder.glob("[0-9a-f]" * 32 + ".json") if self.folder else ()
            for old in sorted(records, key=os.path.getmtime)[:-MAX_RECORDS]:
                old.unlink()

    def _file(self, key: object) -> Path:
        assert self.folder
        return self.folder / f"{digest_of(ascii(key).encode())}.json"

    def _seal(self, body: bytes) -> bytes:
        return digest_of(self.version + body).encode()
