"""Copies an archive's Python files to a spool, and notes what it could not take."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO

from execlint.engine.archives import members
from execlint.engine.archives.members import Member, RefusedError
from execlint.engine.archives.names import ZIP_SUFFIXES, has_archive_name
from execlint.engine.archives.spool import Span, Spool
from execlint.source.scripts import HEAD_BYTES, is_python, may_be_python

MAX_FILE_BYTES = 128 * 2**20
MAX_NAME_LENGTH = 1024
_LONGEST_CHAIN = 8
_OTHER_CODE = (".so", ".pyd", ".pyc", ".pth")
_LEADS_OUT = re.compile(r"/|[A-Za-z]:|\.\.(?:/|$)")


@dataclass
class Unpacked:
    files: Spool
    top: str
    """The folder that holds everything, as in an sdist, with its slash. Paths start below it."""
    faults: list[tuple[str, str]] = field(default_factory=list)
    """Members that cannot be taken at their word, each with the reason."""
    unread: list[str] = field(default_factory=list)
    """Members that hold code, or link to some, and are no Python source."""


def unpack(name: str, file: IO[bytes], spool: Path) -> Unpacked:
    """Raises `RefusedError` if the archive is damaged, or past a limit."""
    with open(spool, "wb") as output:
        unpacker = _Unpacker(name, file, output)
        try:
            unpacker.read()
        except members.DAMAGE as error:
            cause = str(error) or "it ends too early"
            raise RefusedError(f"it is damaged{unpacker.place}: {cause}") from error
        except MemoryError as error:
            raise RefusedError(f"there is too little memory to read it{unpacker.place}") from error
    [top, *others] = unpacker.tops or [""]
    # A folder such as `agent-1.0/` only wraps the project, since no import can name it.
    if others or not top.endswith("/") or top[:-1].isidentifier():
        top = ""
    spans = {path.removeprefix(top): span for path, span in unpacker.spans.items()}
    return Unpacked(Spool(spool, spans), top, unpacker.faults, unpacker.unread)


class _Unpacker:
    def __init__(self, name: str, file: IO[bytes], output: IO[bytes]) -> None:
        self._is_zip = name.lower().endswith(ZIP_SUFFIXES)
        self._file, self._output = file, output
        self._limit = members.unpacked_limit(file.seek(0, os.SEEK_END))
        self._links: dict[str, str] = {}
        self.spans: dict[str, Span] = {}
        self.tops: set[str] = set()
        self.faults: list[tuple[str, str]] = []
        self.unread: list[str] = []
        self.place = ""
        """Where reading has got to, as the end of a sentence."""

    def read(self) -> None:
        for member in self._members():
            self._take(member)
        self._follow_links()

    def _members(self) -> Iterator[Member]:
        self._file.seek(0)
        if self._is_zip:
            every = members.zip_members(self._file)
        else:
            every = members.tar_members(self._file, self._limit)
        for member in every:
            self.place = f" at the member {member.name[:MAX_NAME_LENGTH]}"
            yield member
            self.place = f" after the member {member.name[:MAX_NAME_LENGTH]}"

    def _take(self, member: Member) -> None:
        if len(member.name) > MAX_NAME_LENGTH:
            start = f"{member.name[:80]}..."
            raise RefusedError(f"the name of the member {start} is too long")
        path = _normalised(member.name)
        if _LEADS_OUT.match(path):
            self.faults.append((member.name, "has a name that leads out of the archive"))
            return
        top, slash, _ = path.partition("/")
        self.tops.add(top + slash)
        name = posixpath.basename(path)
        if path in self.spans:
            self.faults.append(
                (member.name, "is there twice, and installers differ on which counts")
            )
        if member.link is not None:
            self._links[path] = _normalised(member.link)
        elif may_be_python(name):
            self._copy_if_python(member, [path])
        elif name.lower().endswith(_OTHER_CODE) or has_archive_name(name):
            self.unread.append(path)

    def _copy_if_python(self, member: Member, paths: list[str]) -> None:
        """Spool a member under those of the paths at which it would be Python."""
        chunks, head = member.chunks(), b""
        while len(head) < HEAD_BYTES and (chunk := next(chunks, b"")):
            head += chunk
        paths = [path for path in paths if is_python(posixpath.basename(path), head)]
        if not paths:
            return
        if member.size > MAX_FILE_BYTES:
            raise RefusedError(f"the member {member.name} is over {MAX_FILE_BYTES // 2**20} MB")
        offset = self._output.tell()
        if offset + member.size > self._limit:
            raise members.too_large(member.name, self._limit)
        for chunk in chain([head], chunks):
            self._write(chunk)
        self.spans.update(dict.fromkeys(paths, (offset, self._output.tell() - offset)))

    def _write(self, chunk: bytes) -> None:
        try:
            self._output.write(chunk)
        except OSError as error:
            raise RefusedError(f"the temporary folder cannot hold it: {error.strerror}") from error

    def _follow_links(self) -> None:
        """Take the members that are Python only by the name of a link, as `a.py` to `a.txt`."""
        wanted: dict[str, list[str]] = {}
        for link, target in self._links.items():
            for _ in range(_LONGEST_CHAIN):
                target = self._links.get(target, target)
            if is_python(posixpath.basename(link), b"") and target not in self.spans:
                wanted.setdefault(target, []).append(link)
        if not wanted:
            return
        for member in self._members():
            if member.link is None and (links := wanted.pop(_normalised(member.name), None)):
                self._copy_if_python(member, links)
        self.unread += chain.from_iterable(wanted.values())


def _normalised(name: str) -> str:
    return posixpath.normpath(name.replace("\\", "/"))
