"""Path patterns in the form of `.gitignore`.

Trying each pattern on each path, as pathspec does, would be a large part of a cached run.
Here one look-up and one regular expression rule out nearly every path first.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase, translate
from typing import NamedTuple

_WILDCARD = re.compile(r"[*?\[]")


class _Pattern(NamedTuple):
    segments: tuple[str, ...]
    """`fnmatch` globs, or `**` for any number of segments."""
    negated: bool
    folders_only: bool

    def matches(self, parts: list[str]) -> bool:
        reached = {0}
        for segment in self.segments:
            if segment == "**":
                reached = set(range(min(reached), len(parts) + 1))
            else:
                inside = (at for at in reached if at < len(parts))
                reached = {at + 1 for at in inside if _fits(parts[at], segment)}
            if not reached:
                return False
        return len(parts) in reached


def _fits(name: str, glob: str) -> bool:
    """`fnmatch` would compile even a plain name."""
    return fnmatchcase(name, glob) if _WILDCARD.search(glob) else name == glob


class _Sieve:
    """Whether a text matches any of many globs."""

    def __init__(self, globs: list[str]) -> None:
        self._plain = {glob for glob in globs if not _WILDCARD.search(glob)}
        wild = [glob for glob in globs if glob not in self._plain]
        endings = {glob for glob in wild if glob[0] == "*" and not _WILDCARD.search(glob, 1)}
        self._endings = tuple(glob[1:] for glob in endings)
        rest = [translate(glob) for glob in wild if glob not in endings]
        self._rest = re.compile("|".join(rest)).match if rest else None

    def admits(self, text: str) -> bool:
        if text in self._plain or text.endswith(self._endings):
            return True
        return self._rest is not None and self._rest(text) is not None


class PathPatterns:
    def __init__(self, lines: Iterable[str]) -> None:
        self._patterns = [pattern for pattern in map(_parse, lines) if pattern]
        names, paths = [], []
        for pattern in self._patterns:
            if pattern.segments[:-1] == ("**",) or not _WILDCARD.search(pattern.segments[-1]):
                names.append(pattern.segments[-1])
            else:
                # fnmatch's `*` crosses slashes, so this admits all that the pattern matches.
                paths.append("/".join(pattern.segments).replace("**/", "*"))
        self._names, self._paths = _Sieve(names), _Sieve(paths) if paths else None

    def verdict(self, path: str, is_folder: bool) -> bool | None:
        """Whether the path itself is listed (True), taken back by `!` (False) or not named."""
        is_named = self._names.admits(path.rpartition("/")[2])
        if not is_named and not (self._paths and self._paths.admits(path)):
            return None
        parts = path.split("/")
        for pattern in reversed(self._patterns):
            if (is_folder or not pattern.folders_only) and pattern.matches(parts):
                return not pattern.negated
        return None

    def covers(self, file: str) -> bool:
        """Whether a file, or a folder above it, is listed."""
        folders = (file[:at] for at, character in enumerate(file) if character == "/")
        return any(self.verdict(one, True) for one in folders) or bool(self.verdict(file, False))


def _parse(line: str) -> _Pattern | None:
    glob = line.rstrip(" ")
    if glob.endswith("\\") and glob != line:
        glob += " "
    if glob.startswith("#"):
        return None
    negated, folders_only = glob.startswith("!"), glob.endswith("/")
    glob = glob.removeprefix("!").removesuffix("/")
    if not glob:
        return None
    segments = [_as_fnmatch(segment) for segment in glob.removeprefix("/").split("/")]
    if "/" not in glob:
        segments.insert(0, "**")
    if segments[-1] == "**":
        segments.append("*")
    return _Pattern(tuple(segments), negated, folders_only)


def _as_fnmatch(segment: str) -> str:
    if "\\" not in segment and "[^" not in segment:
        return segment

    def rewrite(found: re.Match[str]) -> str:
        if found[1] is None:
            return "[!"
        return f"[{found[1]}]" if found[1] in "*?[" else found[1]

    return re.sub(r"\\(.)|\[\^", rewrite, segment)
