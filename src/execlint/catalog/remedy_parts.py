"""Joins a remedy and the files that it imports from `shared/` and `guests/` into one module.

Each file has a docstring, imports, any public constants (settings), two blank lines, and code.
The result has the remedy's docstring, all imports, all settings (the remedy's first) and all code
(the remedy's last).
"""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_IMPORT = re.compile(r"\n+(?:import ([\w.]+).*|from ([\w.]+) import (\([^)]*\)|.*))")
_SETTING = re.compile(r"(?:#.*\n)*[A-Z]")
_SHARED = "shared"
_GUEST = "guest"
"""Stands for the folder of `guests/` that belongs to the remedy's interpreter."""
_REMEDY = "remedy"
"""What a shared file imports from when it needs a name that each of its users defines."""


def self_contained(path: Path, extra_files: Sequence[str] = (), guest: str = "") -> str:
    """Return the remedy at `path` joined with what it imports, and with more files of `shared/`."""
    folders = {_SHARED: path.parent / _SHARED, _GUEST: path.parent / "guests" / guest}
    *parts, remedy = _with_parts(path, folders)
    for name in extra_files:
        parts += _with_parts(folders[_SHARED] / f"{name}.py", folders)
    if not parts:
        return remedy
    imports: list[re.Match[str]] = []
    settings, code = [], []
    for text in (*dict.fromkeys(parts), remedy):
        found, rest = _split_imports(text)
        head, _, body = rest.partition("\n\n\n")
        if not _SETTING.match(head.strip()):
            head, body = "", rest
        imports += found
        settings.append(head.strip())
        code.append(body.strip())
    ordered = "\n".join(filter(None, [settings[-1], *settings[:-1]]))
    top = "\n\n".join(filter(None, [_docstring(remedy), *_merged(imports), ordered]))
    return "\n\n\n".join(filter(None, [top, *code])) + "\n"


def _with_parts(path: Path, folders: dict[str, Path]) -> list[str]:
    """Return the text of the file, after that of each part that it needs."""
    text, needed = _read(path), []
    for match in _split_imports(text)[0]:
        package, _, name = (match[1] or match[2]).partition(".")
        if package in folders:
            needed += _with_parts(folders[package] / f"{name}.py", folders)
    return [*dict.fromkeys(needed), text]


@cache
def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _split_imports(text: str) -> tuple[list[re.Match[str]], str]:
    """The imports that follow the docstring, and all that follows them."""
    imports, end = [], len(_docstring(text))
    while match := _IMPORT.match(text, end):
        imports.append(match)
        end = match.end()
    return imports, text[end:]


def _docstring(text: str) -> str:
    return text[: text.index('"""', 3) + 3]


def _merged(imports: list[re.Match[str]]) -> list[str]:
    """The standard library's imports, merged and sorted, and then the others as they stand."""
    modules, others = set(), []
    members: dict[str, set[str]] = {}
    for match in imports:
        module = match[1] or match[2]
        if module.partition(".")[0] not in sys.stdlib_module_names:
            if module.partition(".")[0] not in (_REMEDY, _SHARED, _GUEST):
                others.append(match[0].strip())
        elif match[1]:
            modules.add(match[0].strip())
        else:
            members.setdefault(module, set()).update(re.findall(r"\w+", match[3]))
    future = "from __future__ import annotations" if members.pop("__future__", None) else ""
    lines = sorted(modules)
    for module, names in sorted(members.items()):
        ordered = sorted(names, key=lambda name: (not name.isupper(), name))
        lines.append(f"from {module} import {', '.join(ordered)}")
    return [future, "\n".join(lines), "\n".join(others)]
