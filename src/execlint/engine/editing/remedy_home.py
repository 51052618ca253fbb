"""Decides where a remedy's module goes, so that a file can import it however that file is run."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import NamedTuple

from execlint.source.text import SourceError

_LOADS_BY_PATH = (b"spec_from_file_location", b"SourceFileLoader", b"run_path", b"load_source")
_LISTS_A_FOLDER = re.compile(rb"\b(?:r?glob|listdir|iterdir|scandir|walk)\(")
_NO_LOADERS = ("setup.py", "conftest.py", "conf.py", "noxfile.py")
_MOST_NEIGHBOURS = 1_000
_IMPORT = re.compile(r"(?:from|import) +([\w.]+)")
_MAIN = re.compile(r"if +__name__ *== *.__main__")


class Home(NamedTuple):
    folder: Path
    package: str | None
    """What stands before the module's name in an import. None: the file may be run or imported."""

    def statement(self, module: str, names: str) -> str:
        if self.package is not None:
            return f"from {self.package}{module} import {names}\n"
        return (
            f"if __package__:\n    from .{module} import {names}\n"
            f"else:\n    from {module} import {names}\n"
        )


def home_for(root: Path, file: Path, lines: Sequence[str], import_line: int) -> Home:
    """The top of the file's package, reached as the file reaches its modules; or beside it.

    Raises `SourceError` if no place is sure to do.
    """
    folder = file.parent
    if (target := Path(os.path.realpath(file))).parent != Path(os.path.realpath(folder)):
        # Python looks beside the target when the link is run, and beside the link on an import.
        raise SourceError(f"the file is a link, and the module has to go with {target}; name that")
    inside = [above for above in file.parents if above.is_relative_to(root)] or [folder]
    imported = [found[1] for line in lines[: import_line - 1] if (found := _IMPORT.match(line))]
    for name in imported:
        for top in inside:
            if top.name == name.partition(".")[0] and _is_module(top.parent, name, file):
                return Home(top, f"{top.name}.")
    packages = list(takewhile(lambda above: (above / "__init__.py").is_file(), inside))
    is_relative = any(line.lstrip().startswith("from .") for line in lines)
    is_script = any(map(_MAIN.match, lines)) or file.name == "__main__.py" or lines[0][:2] == "#!"
    own = (name for name in imported if name.partition(".")[0] not in sys.stdlib_module_names)
    is_script |= any(_is_module(folder, name, file) for name in own)
    is_plain = not is_relative and not is_script and folder != root
    if is_plain and (loader := _loader_of(root, file)):
        return _home_of_plugin(root, file, loader)
    if is_relative or (packages and not is_script and packages != [root]):
        # A stray `__init__.py` in the root does not make the root a package.
        packages = [above for above in packages if above != root] or [folder]
        return Home(packages[-1], "." * len(packages))
    return Home(folder, "" if not packages and (is_script or folder == root) else None)


def _loader_of(root: Path, file: Path) -> Path | None:
    """Return a file nearby that runs others by their paths, and names this one's folder."""
    above, word = file.parent.parent, os.fsencode(file.parent.name).lower()
    nearby = chain(above.glob("*.py"), above.glob("*/*.py")) if above.is_relative_to(root) else ()
    for other in sorted(islice(nearby, _MOST_NEIGHBOURS)):
        if other == file or other.name in _NO_LOADERS or not other.is_file():
            continue
        with suppress(OSError):
            text = other.read_bytes()
            if any(call in text for call in _LOADS_BY_PATH) and word in text.lower():
                return other
    return None


def _home_of_plugin(root: Path, plugin: Path, loader: Path) -> Home:
    """A file that is loaded by its path has no package, and its folder is not on `sys.path`."""
    tops = [top for file in (plugin, loader) if (top := _top_package(root, file))]
    # A loader that lists the folder would take the module for one more plugin.
    if _LISTS_A_FOLDER.search(loader.read_bytes()):
        tops = [top for top in tops if top != plugin.parent]
    if tops:
        return Home(tops[0], f"{tops[0].name}.")
    if loader.parent == plugin.parent.parent:
        return Home(loader.parent, "")
    name = loader.relative_to(root).as_posix()
    raise SourceError(
        f"{name} may load it by its path, and it could then import no module beside it"
    )


def _top_package(root: Path, file: Path) -> Path | None:
    folders = (folder for folder in file.parents if folder.is_relative_to(root) and folder != root)
    packages = list(takewhile(lambda folder: (folder / "__init__.py").is_file(), folders))
    return packages[-1] if packages else None


def _is_module(folder: Path, name: str, besides: Path) -> bool:
    path = folder.joinpath(*name.split("."))
    is_file = path.with_name(f"{path.name}.py") != besides and Path(f"{path}.py").is_file()
    return not name.startswith(".") and (is_file or (path / "__init__.py").is_file())
