"""Where an editable install keeps its code. The files that say so are read, and never run."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from execlint.engine.dependencies.environment import text_of

_QUOTED = r"""('(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_TABLE = r"(?m)^MAPPING\b[^=\n]*=\s*\{([^}]*)\}"
_ROW = rf"{_QUOTED}\s*:\s*{_QUOTED}"
_REDIRECT = rf"\.map_module\(\s*{_QUOTED},\s*{_QUOTED}"
_NOT_PACKAGES = {"setup.py", "conftest.py", "build", "dist", "docs", "test", "tests"}


def linked_roots(site: str, links: Iterable[str]) -> Iterator[tuple[str, str]]:
    """For `.pth` and `.egg-link` files, each import path that they add with its real path."""
    for link in links:
        for line in text_of(os.path.join(site, link)).splitlines():
            if hook := re.match(r"import[ \t]+(\w+)", line):
                yield from _mapped(text_of(os.path.join(site, f"{hook[1]}.py")))
            elif line.strip() not in ("", ".") and not line.startswith("#") and "\0" not in line:
                folder = os.path.normpath(os.path.join(site, line.strip()))
                names = (one for one in importable_in(folder) if one not in _NOT_PACKAGES)
                yield from ((one, os.path.join(folder, one)) for one in names if folder != site)


def _mapped(finder: str) -> Iterator[tuple[str, str]]:
    """The tables that setuptools and the `editables` library write into their import hooks."""
    rows = [row for table in re.findall(_TABLE, finder) for row in re.findall(_ROW, table)]
    for row in (*rows, *re.findall(_REDIRECT, finder)):
        name, real = (re.sub(r"\\(.)", r"\1", one[1:-1]) for one in row)
        real = os.path.dirname(real) if os.path.basename(real) == "__init__.py" else real
        if os.path.isdir(real):
            yield name.replace(".", "/"), real
        elif os.path.isfile(module := real.removesuffix(".py") + ".py"):
            yield name.replace(".", "/") + ".py", module


def importable_in(folder: str) -> list[str]:
    """The folders and files that an import could name."""
    with suppress(OSError):
        return sorted(filter(is_importable, os.listdir(folder)))
    return []


def is_importable(name: str) -> bool:
    stem, dot, _ = name.partition(".")
    is_code = not dot or name.endswith((".py", ".pyc", ".so", ".pyd"))
    return is_code and stem.isidentifier() and stem != "__pycache__"
