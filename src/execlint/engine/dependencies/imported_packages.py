"""The top-level packages that code imports."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import Any

from execlint.engine.dependencies.installed import stamp_of
from execlint.engine.dependencies.package_store import PackageStore
from execlint.engine.discovery.reader import Files
from execlint.source.text import SourceError
from execlint.syntax.mask import mask
from execlint.syntax.words import as_python_reads

_STATEMENT = re.compile(
    r"[\n;:][ \t]*+(?:from[ \t\\\n]++(\w++)[\w. \t]*?[ \t\\\n]+import\b"
    r"|import[ \t]((?:[\w., \t]|\\\n)++))"
)
_BY_NAME = re.compile(r"""import(?:_module|__)\(\s*["'](\w+)""")
_LONGEST_IMPORT = 400


def imported_by(text: str, code: str | None = None) -> set[str]:
    """`code` is the text without its strings and comments, whose examples would count too."""
    found = set(_BY_NAME.findall(text))
    code = text if code is None else code
    for package, listed in _STATEMENT.findall("\n" + code[: _end_of_imports(code)]):
        names = (re.search(r"\w+", one) for one in listed.split(","))
        found.update([package] if package else (one[0] for one in names if one))
    return found - sys.stdlib_module_names


def _end_of_imports(text: str) -> int:
    return text.rfind("import") + _LONGEST_IMPORT


def project_imports(tree: Files, paths: Iterable[str], store: PackageStore) -> set[str]:
    """Only the files that were written since the last run are read."""
    known = store.get("imports", tree.root) or {}
    now: dict[str, Any] = {}
    for path in paths:
        stamp = 0 if path in tree.overlay else stamp_of(f"{tree.root}/{path}")
        is_same = stamp and path in known and known[path][0] == stamp
        now[path] = known[path] if is_same else [stamp, _imports_of(tree, path)]
    if now != known:
        store.put(now, "imports", tree.root)
    return {name for _, names in now.values() for name in names}


def _imports_of(tree: Files, path: str) -> list[str]:
    try:
        text = tree.load(path).text
        code = as_python_reads(mask(text, _end_of_imports(text)).code)
        return sorted(imported_by(text, code))
    except SourceError:
        return []  # The check of the file says why.
