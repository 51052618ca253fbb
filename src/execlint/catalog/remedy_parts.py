"""Joins a remedy and the files that it imports from `shared/` into one module.

Each file has a docstring, imports, settings and then, after two blank lines, its code.
The result has the remedy's docstring, all imports, all settings (the remedy's first) and all code
(the remedy's last).
"""

from __future__ import annotations

import re
import sys
from pathlib import Path

_IMPORT = re.compile(r"\n+(?:import ([\w.]+).*|from ([\w.]+) import (\([^)]*\)|.*))")
_SHARED = "shared."
_REMEDY = "remedy"
"""What a shared file imports from when it needs a name that each of its users defines."""


def self_contained(path: Path) -> str:
    *parts, remedy = _with_parts(path, path.parent)
    if not parts:
        return remedy
    imports: list[re.Match[str]] = []
    settings, code = [], []
    for text in (*parts, remedy):
        found, rest = _split_imports(text)
        head, _, body = rest.partition("\n\n\n")
        imports += found
        settings.append(head.strip())
        code.append(body.strip())
    ordered = "\n".join(filter(None, [settings[-1], *settings[:-1]]))
    top = "\n\n".join(filter(None, [_docstring(remedy), *_merged(imports), ordered]))
    return "\n\n\n".join(filter(None, [top, *code])) + "\n"


def _with_parts(path: Path, folder: Path) -> list[str]:
    """The text of the file, after that of each part that it needs."""
    text = path.read_text(encoding="utf-8")
    needed = [
        part
        for match in _split_imports(text)[0]
        if (match[2] or "").startswith(_SHARED)
        for part in _with_parts(folder / f"{match[2].replace('.', '/')}.py", folder)
    ]
    return [*dict.fromkeys(needed), text]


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
            if module != _REMEDY and not module.startswith(_SHARED):
                others.append(match[0].strip())
        elif match[1]:
            modules.add(match[0].strip())
        else:
            members.setdefault(module, set()).update(re.findall(r"\w+", match[3]))
    lines = sorted(modules)
    for module, names in sorted(members.items()):
        ordered = sorted(names, key=lambda name: (not name.isupper(), name))
        lines.append(f"from {module} import {', '.join(ordered)}")
    return ["\n".join(lines), "\n".join(others)]
