"""Which files to check."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from execlint.engine.gitignore import Ignores, ignores_above, posix
from execlint.engine.project_settings import ProjectSettings
from execlint.engine.roots import relative
from execlint.finding import Problem

SUFFIXES = (".py", ".pyi", ".pyw", ".ipynb")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NEVER_SOURCE = frozenset(
    {".git", ".hg", ".svn", ".venv", ".tox", ".nox", ".eggs", ".ipynb_checkpoints"}
    | {"__pycache__", "node_modules", "site-packages"}
)
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#![^\r\n]*\b(?:python|pypy|uv run)")


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """Linked files met on a walk."""


def discover(
    project: ProjectSettings,
    named: Iterable[str],
    supplied: Collection[str] = (),
    root: Path | None = None,
) -> Listing:
    """The files at root-relative paths, sorted. A named file is Python whatever it is called.

    `supplied` files need not exist. `root` is a copy of the project to look in instead.
    """
    root = root or project.root
    listing = Listing()
    for path in dict.fromkeys(named):
        is_folder = path not in supplied and os.path.isdir(root / path)
        if project.excludes(path, is_folder):
            continue
        if is_folder:
            _walk(project, root, path, listing)
        elif path in supplied or (reason := _why_missing(root / path)) is None:
            listing.files.append(path)
        else:
            listing.problems.append(Problem(path, None, reason))
    files = set(listing.files)
    files.update([link for link in listing.links if _target(root, link) not in files])
    listing.files = sorted(files)
    return listing


def _why_missing(path: Path) -> str | None:
    try:
        path.stat()
    except OSError as error:
        return (error.strerror or "cannot be read").lower()
    return None


def _target(root: Path, link: str) -> str:
    return relative(root, os.path.realpath(root / link))


def _walk(project: ProjectSettings, root: Path, start: str, listing: Listing) -> None:
    top = Path(os.path.normpath(root / start))
    pending: list[tuple[str, str, Ignores]] = [(start, posix(top), ignores_above(top, root))]
    while pending:
        folder, absolute, ignores = pending.pop()
        try:
            with os.scandir(f"{absolute}/") as listed:
                entries = {entry.name: entry for entry in listed}
        except OSError as error:
            reason = f"the folder cannot be read: {error.strerror}"
            listing.problems.append(Problem(folder or ".", None, reason))
            continue
        if any(mark in entries for mark in ENVIRONMENT_MARKS):
            if folder != start:
                continue
        elif ".gitignore" in entries:  # An environment's own ignores all of it.
            ignores = ignores.with_file(absolute)
        prefix = f"{folder}/" if folder else ""
        excludes = project.exclusion_in(folder)
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            if name in _NEVER_SOURCE if is_folder else not may_be_python(name):
                continue
            path, whole = prefix + name, f"{absolute}/{name}"
            inside = ignores.enter(whole, is_folder)
            if inside is None or excludes(path, is_folder):
                continue
            if is_folder:
                pending.append((path, whole, inside))
            elif _is_python(entry):
                (listing.links if entry.is_symlink() else listing.files).append(path)


def may_be_python(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or "." not in name


def _is_python(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink() and not os.path.isfile(entry.path):
        return False  # A link to a folder, a device or nothing, such as an editor's lock.
    if "." in entry.name:
        return True
    try:
        if not entry.is_file():
            return False
        with open(entry.path, "rb", buffering=0) as file:
            return bool(_SHEBANG.match(file.read(256)))
    except OSError:
        return False
