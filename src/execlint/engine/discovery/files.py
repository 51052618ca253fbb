"""Which files to check."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from execlint.engine.discovery.gitignore import Ignores, ignores_above, posix
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.roots import relative
from execlint.engine.git.repository import is_worktree_of
from execlint.finding import Problem, Skipped
from execlint.source.scripts import is_python_file, may_be_python

ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
_NEVER_SOURCE = frozenset({".git", ".hg", ".svn", ".ipynb_checkpoints", "__pycache__"})
_INSTALLED = frozenset({".venv", ".tox", ".nox", ".eggs", "node_modules", "site-packages"})
_GLANCE = 200
"""How many entries of a skipped folder are looked at, to tell that it holds no Python."""


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    """Linked files met on a walk."""
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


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
            listing.skipped.append(Skipped(path, "excluded", is_folder))
        elif is_folder:
            _walk(project, root, path, listing)
        elif path in supplied or (reason := _why_missing(root / path)) is None:
            listing.files.append(path)
        else:
            listing.problems.append(Problem(path, None, reason))
    files = set(listing.files)
    files.update([link for link in listing.links if _target(root, link) not in files])
    listing.files = sorted(files)
    return listing


def worth_telling(root: Path, listing: Listing, named: Iterable[str]) -> tuple[Skipped, ...]:
    """What was skipped, less folders with no Python and what another named path brought in."""
    checked = {*listing.files, *named}
    return tuple(
        one
        for one in sorted(set(listing.skipped), key=lambda one: (one.path, one.why))
        if one.why == "excluded" or one.path not in checked
        if not one.is_folder or _may_hold_python(root / one.path)
    )


def _may_hold_python(folder: Path) -> bool:
    pending, seen = [str(folder)], 0
    try:
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    seen += 1
                    if seen > _GLANCE:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending += [entry.path] * (entry.name not in _NEVER_SOURCE)
                    elif may_be_python(entry.name) and _is_python(entry):
                        return True
    except OSError:
        return True
    return False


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
        if ".git" in entries and folder != start:
            if is_worktree_of(Path(absolute), project.root):
                listing.skipped.append(Skipped(folder, "worktree", is_folder=True))
                continue
            ignores = ignores.in_repository(absolute)
        if any(mark in entries for mark in ENVIRONMENT_MARKS):
            if folder != start:
                listing.skipped.append(Skipped(folder, "environment", is_folder=True))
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
            if not is_folder and not _is_python(entry):
                continue
            if is_folder and name in _INSTALLED:
                listing.skipped.append(Skipped(path, "environment", is_folder))
                if name == "site-packages" and _is_in_environment(top, root):
                    listing.warnings.append(_packages_unchecked(start, path))
            elif excludes(path, is_folder):
                listing.skipped.append(Skipped(path, "excluded", is_folder))
            elif (inside := ignores.enter(whole, is_folder)) is None:
                listing.skipped.append(Skipped(path, "ignored", is_folder))
                if trouble := ignores.repository.trouble:
                    listing.warnings.append(_tracked_unknown(trouble))
            elif is_folder:
                pending.append((path, whole, inside))
            else:
                (listing.links if entry.is_symlink() else listing.files).append(path)


def _is_in_environment(named: Path, root: Path) -> bool:
    """Whether the named folder is a virtual environment, or its `lib` or `lib/python3.x`."""
    nearest = (named, *named.parents[:2])
    return (named != root and any(one.name in _INSTALLED for one in nearest)) or any(
        os.path.exists(one / mark) for one in nearest for mark in ENVIRONMENT_MARKS
    )


def _packages_unchecked(named: str, packages: str) -> str:
    return (
        f"the packages in {named or '.'} were not checked; use --dependencies to follow your code "
        f"into them, or name {packages} to check them all"
    )


def _tracked_unknown(trouble: str) -> str:
    return f"all that .gitignore lists was skipped, even if it is committed, because {trouble}"


def _is_python(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink() and not os.path.isfile(entry.path):
        return False  # A link to a folder, a device or nothing, such as an editor's lock.
    return entry.name.endswith(".py") or is_python_file(entry.path)
