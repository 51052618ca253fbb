"""The ignore files that hold in a folder. They are read directly, so no repository is needed."""

from __future__ import annotations

import os
from pathlib import Path

from execlint.engine.patterns import Patterns
from execlint.engine.roots import nearest_with


class Ignores:
    """Takes absolute paths with forward slashes."""

    def __init__(self, files: tuple[tuple[int, Patterns], ...] = ()) -> None:
        # Innermost first, each with the length of its folder's path and slash.
        self._files = files

    def with_file(self, folder: str, name: str = ".gitignore") -> Ignores:
        file = f"{folder}/{name}"
        try:
            data = Path(file).read_bytes() if os.path.isfile(file) else b""
        except OSError:
            data = b""  # More is checked, not less.
        if not data:
            return self
        lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
        patterns = Patterns(line.decode(errors="surrogateescape") for line in lines)
        return Ignores(((len(folder) + 1, patterns), *self._files))

    def match(self, path: str, is_folder: bool) -> bool:
        for start, patterns in self._files:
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
    ignores = Ignores().with_file(posix(top), ".git/info/exclude")
    for name in folder.relative_to(top).parts:
        ignores = ignores.with_file(posix(top))
        top /= name
        if ignores.match(posix(top), is_folder=True):
            ignores = Ignores()
    return ignores
