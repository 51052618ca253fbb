"""Reads a project's files, or the unsaved text that stands in for them."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from execlint.source.loading import is_notebook, load_source
from execlint.source.text import Source, SourceError
from execlint.syntax.words import searchable

MAX_BYTES = 64 * 2**20
MAX_NOTEBOOK_BYTES = 256 * 2**20
"""Most of a large notebook is its outputs, which are not searched."""
_TICK_NS = 2 * 10**9
"""The coarsest clock that a file system stamps files with."""
_EARLIEST_NS = 10**18
"""Images that are built to be reproducible give all their files one early time."""
# Opening a FIFO would otherwise wait for a writer.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Files(NamedTuple):
    root: str
    overlay: Mapping[str, bytes]

    def read(self, path: str) -> bytes:
        if path in self.overlay:
            return self.overlay[path]
        try:
            descriptor = os.open(f"{self.root}/{path}", _READ)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise SourceError("cannot be read: not a regular file")
                most = MAX_NOTEBOOK_BYTES if is_notebook(path) else MAX_BYTES
                if status.st_size > most:
                    raise SourceError(f"too large to read: over {most // 2**20} MB")
                data = os.read(descriptor, status.st_size + 1)
                while len(data) != status.st_size and (more := os.read(descriptor, 2**20)):
                    data += more
                return data
            finally:
                os.close(descriptor)
        except OSError as error:
            raise SourceError(f"cannot be read: {error.strerror or error}") from error

    def load(self, path: str) -> Source:
        return load_source(path, self.read(path))

    def stamp(self, path: str) -> int | None:
        """Of the file on disk. Nothing where a further write might leave it the same."""
        try:
            status = os.stat(f"{self.root}/{path}")
        except OSError:
            return None
        changed = status.st_ctime_ns
        if changed < _EARLIEST_NS or abs(time.time_ns() - changed) < _TICK_NS:
            return None
        return hash((status.st_ino, status.st_size, status.st_mtime_ns, changed))

    def searchable(self, path: str) -> str:
        """Return the text that searches see, which is none for a file that cannot be analysed."""
        from execlint.syntax.limits import check_size

        try:
            check_size(source := self.load(path))
        except SourceError:
            return ""
        return searchable(source.text)


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
