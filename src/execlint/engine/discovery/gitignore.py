"""What git would ignore. The ignore files are read directly, so no repository is needed."""

from __future__ import annotations

import os
from bisect import bisect_left
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from execlint.engine.discovery.path_patterns import PathPatterns
from execlint.engine.git.repository import nearest_with
from execlint.errors import UsageError


class _Repository:
    def __init__(self, top: Path) -> None:
        self._top = top
        self.trouble = ""
        """Why git could not say what it tracks."""

    def tracks(self, path: str, is_folder: bool) -> bool:
        """git ignores no tracked file, and a hook is given it."""
        name = path.removeprefix(f"{posix(self._top)}/") + ("/" if is_folder else "")
        at = bisect_left(self._tracked, name)
        return any(
            one.startswith(name) if is_folder else one == name for one in self._tracked[at : at + 1]
        ) or (is_folder and self.tracks(path, is_folder=False))  # A submodule is one entry.

    @cached_property
    def _tracked(self) -> list[str]:
        if not os.path.isfile(self._top / ".git") and not os.path.isfile(self._top / ".git/index"):
            return []
        from execlint.engine.git.objects import tracked_files

        try:
            return sorted(tracked_files(self._top))
        except UsageError as error:
            self.trouble = str(error)
            return []


class Ignores(NamedTuple):
    """What holds in one folder. Takes absolute paths with forward slashes."""

    repository: _Repository
    files: tuple[tuple[int, PathPatterns], ...] = ()
    """Innermost first, each with the length of its folder's path and slash."""
    everything: bool = False
    """The folder is ignored, and was entered only for a tracked file."""

    def with_file(self, folder: str, name: str = ".gitignore") -> Ignores:
        file = f"{folder}/{name}"
        try:
            data = Path(file).read_bytes() if os.path.isfile(file) else b""
        except OSError:
            data = b""  # More is checked, not less.
        if not data:
            return self
        # Only LF ends a line for git: macOS's `Icon\r\r` names a file whose name ends in CR.
        lines = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").removesuffix(b"\r")
        patterns = PathPatterns(
            line.decode(errors="surrogateescape") for line in lines.split(b"\n")
        )
        return self._replace(files=((len(folder) + 1, patterns), *self.files))

    def enter(self, path: str, is_folder: bool) -> Ignores | None:
        """What holds at an entry of this folder, or None if the entry is ignored."""
        if not (self.everything or self.match(path, is_folder)):
            return self
        return self._replace(everything=True) if self.repository.tracks(path, is_folder) else None

    def in_repository(self, folder: str) -> Ignores:
        """What holds in a submodule or nested clone, which the ignore files above do not reach."""
        return Ignores(_Repository(Path(folder))).with_file(folder, ".git/info/exclude")

    def match(self, path: str, is_folder: bool) -> bool:
        for start, patterns in self.files:
            verdict = patterns.verdict(path[start:], is_folder)
            if verdict is not None:
                return verdict
        return False


def posix(folder: Path) -> str:
    return folder.as_posix().rstrip("/")


def ignores_above(folder: Path, root: Path) -> Ignores:
    """What the folders above say about this one's content.

    If they ignore the folder itself, whoever named it wants it checked, and they are dropped.
    """
    top = nearest_with(folder, ".git") or (root if folder.is_relative_to(root) else folder)
    nothing = Ignores(_Repository(top))
    ignores = nothing.with_file(posix(top), ".git/info/exclude")
    for name in folder.relative_to(top).parts:
        ignores = ignores.with_file(posix(top))
        top /= name
        if ignores.match(posix(top), is_folder=True):
            ignores = nothing
    return ignores
