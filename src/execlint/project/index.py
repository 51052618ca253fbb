"""Which file an import means, and which files could use a name. It opens no file."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from posixpath import basename, commonprefix, dirname, join

from execlint.source.kinds import is_test
from execlint.syntax.words import Imports

_IMPORT_ROOTS = ("src", "lib")
_FEW_HOLDERS = 8
_SMALL_PROJECT = 300
"""Up to this many files are searched as one package."""
_Target = tuple[str, bool]
"""How the paths start that an import leads to, and whether it is a namespace package."""
_Groups = list[set[str]]
"""Sets of files that many modules share. A union for each module would fill the memory."""


class Index:
    """A module is its file's path; a namespace package is its folder's, with a closing slash."""

    def __init__(self, files: Mapping[str, Imports], root_name: str = "") -> None:
        self.files, self.root_name = files, root_name
        self._module_takers: dict[str, tuple[_Groups, set[str]]] = {}
        self._targets: dict[str, dict[_Target, set[str]]] = {}
        self._importers: dict[tuple[str, str], list[str]] = {}
        self._units: dict[str, str] = {}
        self._dotted: dict[str, list[str]] = {}
        self._seen_from_top: dict[str, set[str]] = {}
        self._tops: dict[str, str] = {}
        self._found: dict[tuple[str, str], str] = {}

    def with_file(self, path: str, taken: Imports | None) -> Index:
        """The index after a file was changed or, with nothing, removed."""
        files = {one: known for one, known in self.files.items() if one != path}
        changed = Index(files | ({path: taken} if taken else {}), self.root_name)
        if changed.files.keys() == self.files.keys():
            vars(changed).update(_folders=self._folders, _holders=self._holders, _found=self._found)
        return changed

    def answer(self, question: tuple[str, ...]) -> object:
        """To the name of a method, with its arguments."""
        return getattr(self, question[0])(*question[1:])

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
    def _takers(self) -> dict[str, set[str]]:
        return _inverted((path, taken.names) for path, taken in self.files.items())

    @cached_property
    def _takers_from(self) -> dict[str, set[str]]:
        return _inverted((path, taken.packages) for path, taken in self.files.items())

    @cached_property
    def _root_takers(self) -> set[str]:
        """A member is often named like the project's folder, and is not the whole project."""
        takers = self._takers.get(self.root_name, ())
        return {one for one in takers if self.files[one].takes_module(self.root_name)}

    def is_package(self, folder: str) -> bool:
        """Return False for a folder such as `my-lib`, which no import can name."""
        is_importable = not folder or basename(folder).isidentifier()
        return is_importable and f"{folder}/__init__.py".removeprefix("/") in self.files

    def package_folder(self, path: str) -> str:
        """How the paths start in a file's outermost package, or else in its folder."""
        unit = self._unit(path)
        top = dirname(path) if unit == path else unit
        return f"{top}/" if top and len(self.files) > _SMALL_PROJECT else ""

    def _at(self, place: str) -> str:
        for path in (join(place, "__init__.py"), f"{place}.py"):
            if path in self.files:
                return path
        return f"{place}/" if place in self._folders or not place else ""

    def submodule(self, package: str, name: str) -> str:
        has_members = package.endswith("/") or basename(package) == "__init__.py"
        if not has_members:
            return ""
        found = self._at(join(dirname(package).strip("/"), name))
        if found or not package.endswith("/"):
            return found
        # A namespace package goes on under the project's other roots.
        return self._search(package, f"{self.dotted_names(package[:-1])[-1]}.{name}")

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
        nearest = self._holder_above(folder, parts[0])
        if nearest is not None and (module := self._at(join(nearest, *parts))).endswith(".py"):
            return module
        holders = self._holders_seen(folder, parts[0])
        holders.sort(key=lambda one: -len(commonprefix([f"{one}/".split("/"), folder.split("/")])))
        if not holders and parts[0] not in sys.stdlib_module_names:
            holders = self._on_changed_path(parts[0])
        places = [join(holder, *parts) for holder in holders]
        if parts[0] == self.root_name:
            places.append("/".join(parts[1:]))
        found = [module for module in map(self._at, places) if module]
        return min(found, key=lambda module: module.endswith("/"), default="")

    def _holders_seen(self, folder: str, name: str) -> list[str]:
        """Those that the top folder does not see are seen only from below them."""
        holders = self._holders.get(name, ())
        if name not in self._seen_from_top:
            self._seen_from_top[name] = {one for one in holders if self._sees("", one, name)}
        common = self._seen_from_top[name]
        near = (one for one in holders if one in common or folder.startswith(one))
        return [one for one in near if self._sees(folder, one, name)]

    def _holder_above(self, folder: str, name: str) -> str | None:
        """Among many modules of one name, this spares a look at each."""
        above = folder if len(self._holders.get(name, ())) > _FEW_HOLDERS else ""
        while above:
            if self._at(join(above, name)) and self._sees(folder, above, name):
                return above
            above = dirname(above)
        return None

    def _on_changed_path(self, name: str) -> list[str]:
        """The only script of a name is taken to be put on `sys.path` by those who import it."""
        holders = [one for one in self._holders.get(name, ()) if not self.is_package(one)]
        is_script = len(holders) == 1 and join(holders[0], f"{name}.py") in self.files
        return holders if is_script and not is_test(f"{holders[0]}/{name}.py") else []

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
        if path not in self._dotted:
            self._dotted[path] = self._spell(path)
        return self._dotted[path]

    def _spell(self, path: str) -> list[str]:
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        depth = len(parts) - 1
        while depth and self.is_package("/".join(parts[:depth])):
            depth -= 1
        starts = {0, depth, *(n + 1 for n, part in enumerate(parts[:-1]) if part in _IMPORT_ROOTS)}
        return [".".join(parts[start:]) for start in sorted(starts)]

    def importers(self, path: str, name: str) -> list[str]:
        """The files that import a name of this module, the module, or a package above it.

        Those that take the name are followed in turn, since they may hand it on.
        """
        if (path, name) not in self._importers:
            self._importers[path, name] = self._find_importers(path, name)
        return self._importers[path, name]

    def _find_importers(self, path: str, name: str) -> list[str]:
        found, work, units = {path}, [path], {self._unit(path)}
        left = self._takers.get(name, set()) - found
        for module in work:
            reaching, whole = self._importing(module)
            taking = _among(left, reaching)
            left -= taking
            found |= taking | whole
            for one in sorted(taking):
                unit = self._unit(one)
                word = basename(unit).removesuffix(".py")
                is_imported = word in self._takers or word in self._takers_from
                if unit not in units and is_imported:
                    units.add(unit)
                    work.append(one)
        return sorted(found - {path})

    def _unit(self, path: str) -> str:
        """A file's outermost package, or else the file."""
        folder = path.rpartition("/")[0]
        if folder not in self._units:
            above = self._unit(folder) if "/" in folder else folder
            self._units[folder] = above if above != folder or self.is_package(folder) else ""
        return self._units[folder] or path

    def _importing(self, path: str) -> tuple[_Groups, set[str]]:
        """The files whose imports can lead to a module; and those that take it, or a package."""
        if path not in self._module_takers:
            words = path.removesuffix(".py").split("/")
            reaching = [
                files
                for word in {".", self.root_name, *words}
                for (start, is_shared), files in self._by_target(word).items()
                if path.startswith(start) or (is_shared and f"/{word}/" in path)
            ]
            takers = [self._root_takers, *(self._takers.get(word, set()) for word in words)]
            whole = {one for files in takers for one in _among(files, reaching)}
            self._module_takers[path] = reaching, whole
        return self._module_takers[path]

    def _by_target(self, word: str) -> dict[_Target, set[str]]:
        """The files that import from or by a word, by what it means to each."""
        if word not in self._targets:
            found = self._targets[word] = defaultdict(set)
            is_only_root = word == self.root_name and word not in self._holders
            takers = self._root_takers if is_only_root else self._takers.get(word, ())
            for importer in (*takers, *self._takers_from.get(word, ())):
                if target := self._target(importer, word):
                    found[target].add(importer)
        return self._targets[word]

    def _target(self, importer: str, word: str) -> _Target | None:
        if word == ".":
            return self._top(importer.rpartition("/")[0]), False
        # A package's `__init__.py` may import its modules by their full names.
        is_own = f"/{importer}".endswith(f"/{word}/__init__.py")
        if module := self.module(importer, word) or importer * is_own:
            return module.removesuffix("__init__.py").lstrip("/"), module.endswith(f"/{word}/")
        return None

    def _top(self, folder: str) -> str:
        """How the paths start that a relative import in a folder can lead to."""
        if folder not in self._tops:
            top = dirname(folder)
            while top and self.is_package(top) and self.is_package(dirname(top)):
                top = dirname(top)
            self._tops[folder] = f"{top}/" if top else ""
        return self._tops[folder]


def _among(files: set[str], groups: _Groups) -> set[str]:
    return {one for group in groups for one in files & group}


def _inverted(words_of: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    files = defaultdict(set)
    for path, words in words_of:
        for word in words.split():
            files[word].add(path)
    return files
