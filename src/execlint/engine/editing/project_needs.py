"""What a project's own files say about the remedies that it gets: packages, and Python's age."""

from __future__ import annotations

import configparser
import re
import tomllib
from contextlib import suppress
from pathlib import Path

from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files

_TABLES = re.compile(r"\b(?:import|from) +(?:numpy|pandas|matplotlib|seaborn)\b")
_LOWER_BOUND = re.compile(r"(?:>=?|~=?|\^|==)\s*(\d+)(?:\.(\d+))?")
_SETUP_CALL = re.compile(r"""python_requires\s*=\s*["']([^"']+)""")
_DISTRIBUTIONS = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "PIL": "pillow",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def uses_tables(root: Path) -> bool:
    """Return whether any of the project's files imports NumPy, pandas or Matplotlib."""
    files = Files(str(root), {})
    paths = discover(ProjectSettings(root, isolated=True), [""]).files
    return any(_TABLES.search(files.searchable(path)) for path in paths)


def distribution(module: str) -> str:
    """Return what pip calls the package of a top-level module."""
    return _DISTRIBUTIONS.get(module, module)


def oldest_python(root: Path, file: Path) -> tuple[int, int] | None:
    """Return the oldest Python that the nearest packaging file above `file` supports."""
    for folder in file.parents:
        if not folder.is_relative_to(root):
            break
        if bounds := _LOWER_BOUND.findall(_requirement(folder)):
            return max((int(major), int(minor or 0)) for major, minor in bounds)
    return None


def _requirement(folder: Path) -> str:
    with suppress(OSError, ValueError, AttributeError):
        settings = tomllib.loads((folder / "pyproject.toml").read_text(encoding="utf-8-sig"))
        poetry = settings.get("tool", {}).get("poetry", {}).get("dependencies", {})
        if found := settings.get("project", {}).get("requires-python") or poetry.get("python"):
            return str(found)
    with suppress(OSError, ValueError, configparser.Error):
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(folder / "setup.cfg", encoding="utf-8-sig")
        return parser.get("options", "python_requires")
    with suppress(OSError):
        if given := _SETUP_CALL.search((folder / "setup.py").read_text(errors="replace")):
            return given[1]
    return ""
