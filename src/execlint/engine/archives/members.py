"""Lists the members of a zip or tar file, within limits that no archive can talk its way past."""

from __future__ import annotations

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple, cast

MAX_MEMBERS = 200_000
MAX_ZIP_DIRECTORY_BYTES = 32 * 2**20
MAX_TAR_HEADER_BYTES = 64 * 2**10
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_RATIO = 100
FREE_BYTES = 256 * 2**20
"""Any archive may unpack to this much, and to `MAX_RATIO` times its own size on top."""

_CHUNK = 2**16
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], object]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
    IndexError,
)
"""What the standard library's readers raise on a damaged archive."""


class RefusedError(Exception):
    """The archive is not read any further. The message says why."""


class Member(NamedTuple):
    name: str
    size: int
    chunks: Callable[[], Iterator[bytes]]
    """Yields the content. It works only until the next member is taken."""
    link: str | None = None
    """For a link, the path that it leads to, from the archive's top."""


def unpacked_limit(archive_size: int) -> int:
    return min(MAX_UNPACKED_BYTES, FREE_BYTES + MAX_RATIO * archive_size)


def too_large(name: str, limit: int) -> RefusedError:
    return RefusedError(f"at the member {name}, it unpacks to over {limit // 2**20:,} MB")


def zip_members(file: IO[bytes]) -> Iterator[Member]:
    """Yield the files. One that is marked as a link is a file too, as it is to an installer."""
    # `zipfile` builds an object for every member before anyone can count them.
    limit = MAX_ZIP_DIRECTORY_BYTES
    metered = _Metered(file, limit, f"its list of members takes over {limit // 2**20} MB")
    with zipfile.ZipFile(cast("IO[bytes]", metered)) as archive:
        metered.budget = None
        entries = archive.infolist()
        if len(entries) > MAX_MEMBERS:
            raise _too_many(entries[MAX_MEMBERS].filename)
        for entry in entries:
            if not entry.filename.endswith("/"):
                yield Member(entry.filename, entry.file_size, partial(_zip_chunks, archive, entry))


def _zip_chunks(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> Iterator[bytes]:
    if entry.flag_bits & 1:
        raise RefusedError(f"the member {entry.filename} is encrypted")
    with cast("zipfile.ZipExtFile", archive.open(entry)) as content:
        size = _CHUNK
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # For bzip2 and LZMA, `zipfile` expands all that it reads, and 4 kB can make 4 GB.
            size = content.MIN_READ_SIZE = 64
        yield from iter(partial(content.read1, size), b"")


def tar_members(file: IO[bytes], limit: int) -> Iterator[Member]:
    """Yield the files and links. Each is unpacked to reach the next, so all count to `limit`."""
    magic = file.read(8)
    file.seek(0)
    decompress = next(
        (way for start, way in _DECOMPRESSORS.items() if magic.startswith(start)), None
    )
    stream = cast("IO[bytes]", decompress(file)) if decompress else file
    # `tarfile` reads a header whole, however large it claims to be.
    complaint = f"a member's header takes over {MAX_TAR_HEADER_BYTES // 2**10} kB"
    metered = _Metered(stream, MAX_TAR_HEADER_BYTES, complaint)
    with tarfile.open(fileobj=cast("IO[bytes]", metered), mode="r:", encoding="utf-8") as archive:
        count, name = 0, ""
        while entry := archive.next():
            count, name, metered.budget = count + 1, entry.name, None
            archive.members.clear()  # type: ignore[attr-defined]  # It would keep every header.
            if count > MAX_MEMBERS:
                raise _too_many(name)
            if entry.size < 0:
                raise tarfile.ReadError("a negative size")
            if max(archive.offset, entry.offset_data + entry.size) > limit:
                raise too_large(name, limit)
            if entry.issym() or entry.islnk():
                folder = name.rpartition("/")[0] if entry.issym() else ""
                is_relative = folder and not entry.linkname.startswith("/")
                target = f"{folder}/{entry.linkname}" if is_relative else entry.linkname
                yield Member(name, 0, lambda: iter(()), link=target)
            elif not (entry.isdir() or entry.isdev()):
                yield Member(name, entry.size, partial(_tar_chunks, archive, entry))
            metered.budget = MAX_TAR_HEADER_BYTES
    # `tarfile` takes a broken header for the end. The real end is all zeros, and a checksum.
    if metered.last_read != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("the next header is broken or missing")
    while padding := stream.read(_CHUNK):
        if padding.count(0) < len(padding):
            raise tarfile.ReadError("there is data after its end")
        if stream.tell() > limit:
            raise too_large(name, limit)


def _tar_chunks(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> Iterator[bytes]:
    content = archive.extractfile(entry)
    assert content is not None
    with content:
        yield from iter(partial(content.read, _CHUNK), b"")


def _too_many(name: str) -> RefusedError:
    return RefusedError(f"at the member {name}, it has over {MAX_MEMBERS:,} members")


class _Metered:
    """A file that refuses to give more than `budget` bytes, unless that is None."""

    def __init__(self, file: IO[bytes], budget: int | None, complaint: str) -> None:
        self._file, self.budget, self._complaint = file, budget, complaint
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self.last_read = b""

    def read(self, size: int = -1) -> bytes:
        if self.budget is None:
            return self._file.read(size)
        if size > self.budget:
            raise RefusedError(self._complaint)
        self.last_read = self._file.read(self.budget if size < 0 else size)
        self.budget -= len(self.last_read)
        return self.last_read
