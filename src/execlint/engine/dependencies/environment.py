"""Finds the folders that packages are installed in, without asking any interpreter."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from execlint.engine.discovery.reader import Files
from execlint.errors import UsageError
from execlint.source.text import SourceError

_ACTIVE = ("VIRTUAL_ENV", "CONDA_PREFIX")
_LAYOUTS = ("lib*/python*/*-packages", "lib*/pypy*/site-packages", "Lib/site-packages")
_WHAT_TO_PASS = "pass --environment with a virtual environment or a site-packages folder"


class Environment(NamedTuple):
    folder: Path
    sites: tuple[Path, ...]
    """Its site-packages folders, in the order in which Python looks."""


def find_environment(named: Path | None, project_folders: Iterable[Path]) -> Environment:
    if named is not None:
        return _opened(named, f"the environment {named}", may_be_site=True)
    for variable in _ACTIVE:
        if active := os.environ.get(variable):
            return _opened(Path(active), f"the active environment {active} ({variable})")
    for folder in project_folders:
        if os.path.isdir(folder / ".venv"):
            return _opened(folder / ".venv", f"the environment {folder / '.venv'}")
    raise UsageError(
        "--dependencies found no active environment and no .venv in the project; "
        f"install the project's requirements, and {_WHAT_TO_PASS}"
    )


def _opened(folder: Path, described: str, may_be_site: bool = False) -> Environment:
    if not os.path.isdir(folder):
        raise UsageError(f"{described} is not a folder; {_WHAT_TO_PASS}")
    folder = Path(os.path.realpath(folder))
    sites = [*_sites(folder), *_inherited(folder)]
    if not sites and may_be_site and _is_site(folder):
        sites = [folder]
    if not sites:
        raise UsageError(f"{described} has no installed packages; {_WHAT_TO_PASS}")
    return Environment(folder, tuple(dict.fromkeys(sites)))


def _sites(prefix: Path) -> Iterator[Path]:
    for layout in _LAYOUTS:
        found = sorted(filter(os.path.isdir, prefix.glob(layout)))
        yield from (Path(os.path.realpath(one)) for one in found)


def _is_site(folder: Path) -> bool:
    marks = ("*.dist-info", "*.egg-info", "*.egg-link", "*.pth", "*/__init__.py")
    is_named = folder.name in ("site-packages", "dist-packages")
    return is_named or any(next(folder.glob(one), None) for one in marks)


def _inherited(prefix: Path) -> Iterator[Path]:
    """The base interpreter's, for an environment made with `--system-site-packages`."""
    settings = dict(re.findall(r"(?m)^(\S+) *= *(.*?)\s*$", text_of(prefix / "pyvenv.cfg")))
    if settings.get("include-system-site-packages", "").lower() == "true" and "home" in settings:
        home = Path(settings["home"])
        version = settings.get("version_info", settings.get("version", ""))
        wanted = {"Lib", "python3", "python" + ".".join(version.split(".")[:2])}
        bases = (home, home.parent, home.parent / "local")
        yield from (one for base in bases for one in _sites(base) if one.parent.name in wanted)


def text_of(file: str | Path) -> str:
    """Nothing if it is missing, unreadable or no regular file."""
    folder, name = os.path.split(file)
    try:
        return Files(folder, {}).read(name).decode("utf-8-sig", "replace")
    except (SourceError, ValueError):
        return ""
