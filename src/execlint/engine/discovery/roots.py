"""The project's root, and paths relative to it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from execlint.engine.git.repository import nearest_with, superproject
from execlint.errors import UsageError

StrPath = str | os.PathLike[str]


def real_path(path: StrPath) -> Path:
    """Resolve every link but a file's own: a linked file is reported under the link's name."""
    if os.path.isdir(path):
        return Path(os.path.realpath(path))
    folder, name = os.path.split(path)
    return Path(os.path.normpath(os.path.join(os.path.realpath(folder), name)))


def common_folder(paths: Sequence[StrPath]) -> Path:
    folders = [path if os.path.isdir(path) else path.parent for path in map(real_path, paths)]
    try:
        return Path(os.path.commonpath(folders or [real_path(".")]))
    except ValueError as error:
        raise UsageError("the paths are on different drives; check them separately") from error


def find_root(folder: Path) -> Path:
    """A submodule is part of its superproject, except to someone who works inside it."""
    top = nearest_with(folder, ".git")
    if top is None:
        return nearest_with(folder, "pyproject.toml") or folder
    while not real_path(".").is_relative_to(top) and (above := superproject(top)):
        top = above
    return top


def relative(root: Path, path: StrPath) -> str:
    """One spelling for a path: from the root, with forward slashes. The root itself is ""."""
    real = real_path(path)
    for spelling in (real, Path(os.path.abspath(path))):
        if spelling.is_relative_to(root):
            return "/".join(spelling.parts[len(root.parts) :])
    try:
        return Path(os.path.relpath(real, root)).as_posix()
    except ValueError as error:
        raise UsageError(f"{os.fspath(path)} is on another drive than the root") from error


def by_relative_path(root: Path, contents: Mapping[str, bytes]) -> dict[str, bytes]:
    return {relative(root, path): data for path, data in contents.items()}


def is_outside(path: str) -> bool:
    return path == ".." or path.startswith("../")


def is_within(path: str, folder: str) -> bool:
    """Whether one root-relative path is another, or lies below it."""
    return path == folder or path.startswith(f"{folder}/") if folder else not is_outside(path)
