"""The files of a project, opened when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable

from execlint.project.index import Index
from execlint.source.text import Source, SourceError
from execlint.syntax.limits import check_size
from execlint.syntax.module import Module
from execlint.syntax.tree import Tree

Question = tuple[str, ...]
"""A method of `Index` with its arguments."""


class Project:
    """Notes what each analysis reads and asks, so that a cached result can be checked."""

    def __init__(self, index: Index, load: Callable[[str], Source], whole_files: bool = False):
        self.tree = Tree(whole_files)
        self._index, self._load = index, load
        self._modules: dict[str, Module | SourceError] = {}
        self.read: set[str] = set()
        self.asked: set[Question] = set()

    def __len__(self) -> int:
        return len(self._modules)

    def begin(self) -> None:
        """Start the notes of another analysis."""
        self.read.clear()
        self.asked.clear()
        self.tree.failures.clear()

    def open(self, path: str) -> Module:
        """Raises SourceError."""
        self.read.add(path)
        if path not in self._modules:
            try:
                source = self._load(path)
                check_size(source)
                self._modules[path] = self.tree.add(source)
            except SourceError as error:
                self._modules[path] = error
        module = self._modules[path]
        if isinstance(module, SourceError):
            raise module
        return module

    def try_open(self, path: str) -> Module | None:
        try:
            return None if path.endswith("/") else self.open(path)
        except SourceError:
            return None

    def module(self, importer: str, dotted: str) -> str:
        self.asked.add(("module", importer, dotted))
        return self._index.module(importer, dotted)

    def submodule(self, package: str, name: str) -> str:
        self.asked.add(("submodule", package, name))
        return self._index.submodule(package, name)

    def dotted_names(self, path: str) -> list[str]:
        self.asked.add(("dotted_names", path))
        return self._index.dotted_names(path)

    def importers(self, path: str, name: str, skip: Callable[[str], bool]) -> list[Module]:
        """The modules that could use a top-level name of `path`, and mention it."""
        self.asked.add(("importers", path, name))
        paths = [one for one in self._index.importers(path, name) if not skip(one)]
        return [one for one in map(self.try_open, paths) if one and one.mentions(name)]
