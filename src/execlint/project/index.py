"""Which file an import means, and which files could use a name. It opens no file."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from posixpath import basename, commonprefix, dirname, join

from execlint.syntax.words import Imports

_IMPORT_ROOTS = ("src", "lib")


class Index:
    """A module is its file's path; a namespace package is its folder's, with a closing slash."""

    def __init__(self, files: Mapping[str, Imports], root_name: str = "") -> None:
        self.files, self.root_name = files, root_name
        self._module_takers: dict[str, set[str]] = {}
        self._tops: dict[str, str] = {}
        self._found: dict[tuple[str, str], str] = {}

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self.files:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        """The folders that hold a module or package, by its name."""
        holders: dict[str, list[str]] = {}
        for path in sorted([*self._folders, *(one for one in self.files if one.endswith(".py"))]):
            folder, _, name = path.rpartition("/")
            holders.setdefault(name.removesuffix(".py"), []).append(folder)
        return holders

    @cached_property
    def _takers(self) -> dict[str, list[str]]:
        takers: dict[str, list[str]] = defaultdict(list)
        for path, taken in self.files.items():
            for name in taken.names.split():
                takers[name].append(path)
        return takers

    def is_package(self, folder: str) -> bool:
        return f"{folder}/__init__.py".removeprefix("/") in self.files

    def has_module(self, name: str) -> bool:
        return name in self._holders or name == self.root_name

    def _at(self, place: str) -> str:
        for path in (join(place, "__init__.py"), f"{place}.py"):
            if path in self.files:
                return path
        return f"{place}/" if place in self._folders or not place else ""

    def submodule(self, package: str, name: str) -> str:
        has_members = package.endswith("/") or basename(package) == "__init__.py"
        return self._at(join(dirname(package).strip("/"), name)) if has_members else ""

    def module(self, importer: str, dotted: str) -> str:
        """The module that `importer` means by a name, which may start with dots; or nothing."""
        key = (importer.rpartition("/")[0], dotted)
        if key not in self._found:
            self._found[key] = self._search(*key)
        return "" if self._found[key] == importer and dotted[0] != "." else self._found[key]

    def _search(self, folder: str, dotted: str) -> str:
        parts = dotted.lstrip(".").split(".")
        if dots := len(dotted) - len(dotted.lstrip(".")):
            for _ in range(dots - 1):
                folder = dirname(folder)
            return self._at(join(folder, *parts).rstrip("/"))
        holders = [
            one for one in self._holders.get(parts[0], ()) if self._sees(folder, one, parts[0])
        ]
        holders.sort(key=lambda one: -len(commonprefix([f"{one}/".split("/"), folder.split("/")])))
        places = [join(holder, *parts) for holder in holders]
        if parts[0] == self.root_name:
            places.append("/".join(parts[1:]))
        found = [module for module in map(self._at, places) if module]
        return min(found, key=lambda module: module.endswith("/"), default="")

    def _sees(self, folder: str, holder: str, name: str) -> bool:
        """Whether `holder` could be on the import path of code in `folder`."""
        if name in sys.stdlib_module_names:
            return holder == folder and not self.is_package(holder)
        if not holder or basename(holder) in _IMPORT_ROOTS:
            return True
        above = f"{folder}/".startswith(f"{holder}/")
        if self.is_package(holder):
            return above and self.is_package(join(holder, name))
        return above or self.is_package(join(holder, name))

    def dotted_names(self, path: str) -> list[str]:
        """The names that a file may be imported by."""
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        depth = len(parts) - 1
        while depth and self.is_package("/".join(parts[:depth])):
            depth -= 1
        starts = {0, depth, *(n + 1 for n, part in enumerate(parts[:-1]) if part in _IMPORT_ROOTS)}
        return [".".join(parts[start:]) for start in sorted(starts)]

    def importers(self, path: str, name: str) -> list[str]:
        """The files that import a name of this module, the module, or a package above it."""
        parts = path.removesuffix(".py").split("/")
        if path not in self._module_takers:
            self._module_takers[path] = self._reaching(path, parts, [self.root_name, *parts])
        return sorted(self._module_takers[path] | self._reaching(path, parts, [name]))

    def _reaching(self, path: str, parts: list[str], words: list[str]) -> set[str]:
        takers = {taker for word in words for taker in self._takers.get(word, ())}
        return {taker for taker in takers - {path} if self._reaches(taker, path, parts)}

    def _top(self, folder: str) -> str:
        """How the paths start that a relative import in a folder can lead to."""
        if folder not in self._tops:
            top = dirname(folder)
            while top and self.is_package(top) and self.is_package(dirname(top)):
                top = dirname(top)
            self._tops[folder] = f"{top}/" if top else ""
        return self._tops[folder]

    def _reaches(self, importer: str, path: str, parts: list[str]) -> bool:
        taken = self.files[importer]
        if taken.mentions(".") and path.startswith(self._top(importer.rpartition("/")[0])):
            return True
        words = taken.packages + taken.names
        for part in (self.root_name, *parts):
            if part in words and taken.mentions(part):
                module = self.module(importer, part)
                if module and path.startswith(module.removesuffix("__init__.py").lstrip("/")):
                    return True
        return False
