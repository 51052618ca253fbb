"""The files of a project, opened when they are first asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import filterfalse, islice

from execlint.ir import ModuleScope, lower_module
from execlint.project.changes import FILE, WORD, Change, Search, interest
from execlint.project.index import Index
from execlint.project.mentions import Mentions
from execlint.project.store import Fact, Store
from execlint.source.kinds import is_test
from execlint.source.text import Source, SourceError
from execlint.syntax.limits import check_size
from execlint.syntax.skimming import names_built_on
from execlint.syntax.tree import Tree
from execlint.syntax.words import imports, searchable

MAX_SHARERS = 60
"""Importers of one name whose own exports are followed."""


class Project:
    """Notes in the store all that is read and asked, so that an answer can be checked later."""

    def __init__(self, index: Index, load: Callable[[str], Source], whole_files: bool = False):
        self.tree, self.store = Tree(whole_files), Store()
        self.index, self._load, self._whole_files = index, load, whole_files
        self._sources: dict[str, Source | SourceError] = {}
        self._texts: dict[str, str] = {}
        self._modules: dict[str, ModuleScope] = {}
        self._mentions = Mentions(self._searchable)
        self._packages: dict[tuple[str, bool], list[str]] = {}

    def __len__(self) -> int:
        return len(self._modules)

    @property
    def failures(self) -> list[tuple[str, SourceError]]:
        """The files and statements that were asked for, and could not be read."""
        return self.tree.failures

    def drop_trees(self) -> None:
        """Forget every parsed statement and every answer, and keep the text."""
        self.tree, self.store, self._modules = Tree(self._whole_files), Store(), {}

    def forget_failures(self) -> None:
        """An answer that met a broken statement would not say so a second time."""
        if broken := {(FILE, path) for path, _ in self.tree.failures}:
            self.store.forget(broken.__contains__)
            for _, path in broken:
                self._modules.pop(path, None)
            self.tree.failures.clear()

    def set_file(self, path: str, source: Source | SourceError | None) -> set[Fact]:
        """Take a file's new text, or its removal. Returns the facts that no longer hold."""
        text = searchable(source.text) if isinstance(source, Source) else ""
        before, taken = self.index, None if source is None else imports(text)
        if taken != before.files.get(path):
            self.index = before.with_file(path, taken)
        self._modules.pop(path, None)
        self._texts[path] = text
        self._sources[path] = source or SourceError("cannot be read: it is gone")
        if (source is None) == (path in before.files):
            self._packages.clear()
        self._mentions.forget(path)
        return self.store.forget(Change({path}, self._searchable, before, self.index).outdates)

    def _source(self, path: str) -> Source | SourceError:
        if path not in self._sources:
            try:
                self._sources[path] = source = self._load(path)
                check_size(source)
            except SourceError as error:
                self._sources[path] = error
        return self._sources[path]

    def open(self, path: str) -> ModuleScope:
        """Raises SourceError."""
        self.store.note((FILE, path))
        if path not in self._modules:
            if isinstance(source := self._source(path), SourceError):
                raise source
            self._modules[path] = lower_module(self.tree.add(source))
        return self._modules[path]

    def scope_at(self, path: str) -> ModuleScope | None:
        """Return a module, or None for a folder. A file that cannot be read is noted as failed."""
        try:
            return None if path.endswith("/") else self.open(path)
        except SourceError as error:
            self.tree.failures.append((path, error))
            return None

    def module(self, importer: str, dotted: str) -> str:
        self.store.note(("module", importer, dotted))
        return self.index.module(importer, dotted)

    def submodule(self, package: str, name: str) -> str:
        self.store.note(("submodule", package, name))
        return self.index.submodule(package, name)

    def dotted_names(self, path: str) -> list[str]:
        self.store.note(("dotted_names", path))
        return self.index.dotted_names(path)

    def importers(self, path: str, name: str) -> list[ModuleScope]:
        """The modules that could use a top-level name of `path`, and mention it.

        Here and below, tests count as users only of other tests.
        """
        return self.store.query(self._importers, (path, name), [])

    def _importers(self, path: str, name: str) -> list[ModuleScope]:
        self.store.note(("importers", path, name))
        paths = self.index.importers(path, name)
        wanted = paths if is_test(path) else filterfalse(is_test, paths)
        users = self._mentions.holding(wanted, name, or_unread=True)
        return self._opened(sorted(users, key=interest))

    def sharers(self, path: str, name: str) -> list[ModuleScope]:
        """The modules that get a name: by import, re-export, subclass, instance or factory."""
        return self.store.query(self._sharers, (self.open(path), name), [])

    def _sharers(self, home: ModuleScope, name: str) -> list[ModuleScope]:
        modules, exports, seen = {home: None}, [(home, name, 0)], {(home, name)}
        for module, word, hops in exports:
            takers = self.importers(module.path, word)
            modules |= dict.fromkeys(takers)
            if hops < 2 and len(takers) < MAX_SHARERS:
                for one in (module, *takers):
                    fresh = sorted(set(names_built_on(one.file, word)))
                    exports += [(one, new, hops + 1) for new in fresh if (one, new) not in seen]
                    seen.update((one, new) for new in fresh)
        return list(modules)

    def mentioning(
        self, near: str, word: str, most: int, everywhere: bool = False
    ) -> list[ModuleScope]:
        """The first modules that hold a word, in the package of the file `near` or anywhere."""
        return self._search(near, word, most, everywhere, as_member=False)

    def with_member(
        self, near: str, word: str, most: int, everywhere: bool = False
    ) -> list[ModuleScope]:
        """The same, where the word is an attribute or a function's name."""
        return self._search(near, word, most, everywhere, as_member=True)

    def _search(
        self, near: str, word: str, most: int, everywhere: bool, as_member: bool
    ) -> list[ModuleScope]:
        self.store.note(("package_folder", near))
        folder, with_tests = "" if everywhere else self.index.package_folder(near), is_test(near)
        search = Search(word, as_member, folder, with_tests, last="")
        return self.store.query(self._first_holders, (search, most), [])

    def _first_holders(self, search: Search, most: int) -> list[ModuleScope]:
        find = self._mentions.with_member if search.as_member else self._mentions.holding
        paths = self._files_in(search.folder, search.with_tests)
        found = list(islice(find(paths, search.word), most))
        last = found[-1] if found and len(found) == most else ""
        self.store.note((WORD, *search._replace(last=last)))
        return self._opened(found)

    def _files_in(self, folder: str, with_tests: bool) -> list[str]:
        if (folder, with_tests) not in self._packages:
            inside = (path for path in self.index.files if path.startswith(folder))
            paths = (path for path in inside if with_tests or not is_test(path))
            self._packages[folder, with_tests] = sorted(paths, key=interest)
        return self._packages[folder, with_tests]

    def _searchable(self, path: str) -> str:
        if path not in self._texts:
            source = self._source(path)
            self._texts[path] = searchable(source.text) if isinstance(source, Source) else ""
        return self._texts[path]

    def _opened(self, paths: Iterable[str]) -> list[ModuleScope]:
        return [one for one in map(self.scope_at, paths) if one is not None]


def project_of_text(path: str, text: str) -> Project:
    """Return a project of one module that is on no disk, such as a program in a string."""
    return Project(Index({path: imports(text)}), lambda _: Source(path, text))
