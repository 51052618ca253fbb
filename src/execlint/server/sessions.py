"""The worker process's part: it gives each open document to the session of its project."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from execlint.engine.discovery.buffers import Buffer
from execlint.engine.discovery.roots import find_root, real_path, relative
from execlint.engine.running.worker import load_analyser
from execlint.engine.session import Checked, Session
from execlint.errors import UsageError, internal_failure
from execlint.finding import Problem
from execlint.source.loading import is_notebook

MAX_IDLE_PROJECTS = 2
"""Many editors close one file before they open the next, and a project is slow to read again."""
_NOWHERE = Path(os.devnull)
"""The root of a buffer that is no file."""


class Place(NamedTuple):
    """Where a file stands."""

    root: Path
    path: str
    alone: str = ""
    """The URI of a document that is checked on its own."""

    @property
    def project(self) -> tuple[Path, str]:
        return self.root, self.alone

    @property
    def is_on_disk(self) -> bool:
        return self.root != _NOWHERE


class Report(NamedTuple):
    place: Place
    checked: Checked


class Work(NamedTuple):
    urgent: list[Place]
    others: list[Place]
    cost: int


class _Open(NamedTuple):
    file: str | None
    buffer: Buffer
    place: Place


class Sessions:
    """A fault in one project, such as in its settings, is reported in that project's open files."""

    def __init__(self) -> None:
        self._open: dict[str, _Open] = {}
        self._sessions: dict[tuple[Path, str], Session] = {}
        """The one that was last edited comes last."""
        self._faults: dict[tuple[Path, str], str] = {}
        self._folders: Sequence[str] = ()

    def set_text(self, uri: str, file: str | None, buffer: Buffer) -> None:
        known = self._open.get(uri)
        place = known.place if known else self._place(uri, file, buffer)
        session = self._sessions.pop(place.project, None) or Session(place.root, bool(place.alone))
        self._sessions[place.project] = session
        self._open[uri] = _Open(file, buffer, place)
        session.set_text(place.path, buffer)

    def close(self, uri: str) -> None:
        place = self._open.pop(uri).place
        self._sessions[place.project].set_text(place.path, None)
        if place.alone:
            del self._sessions[place.project]
        used = self._in_use()
        for project in [one for one in self._sessions if one not in used][:-MAX_IDLE_PROJECTS]:
            del self._sessions[project]

    def expect_changes_on_disk(self, folders: Sequence[str]) -> None:
        """`folders` are the editor's workspace. A file may now belong to another project."""
        self._folders = folders
        for uri, (file, buffer, place) in list(self._open.items()):
            if self._place(uri, file, buffer) != place:
                self.close(uri)
                self.set_text(uri, file, buffer)
        for session in self._sessions.values():
            session.expect_changes_on_disk()

    def refresh(self, given_up: Mapping[Place, str]) -> Work:
        self._faults.clear()
        work = Work([], [], 0)
        for (root, alone), session in self._in_use().items():
            with self._noting_faults((root, alone)):
                session.refresh()
                for place, reason in given_up.items():
                    if place.project == (root, alone):
                        session.give_up(place.path, reason)
                urgent, others, cost = session.backlog()
                work = Work(
                    work.urgent + [Place(root, path, alone) for path in urgent],
                    work.others + [Place(root, path, alone) for path in others],
                    work.cost + cost,
                )
        return work

    def analyse(self, place: Place) -> None:
        self._sessions[place.project].analyse(place.path)

    def reports(self) -> dict[str, Report]:
        results = {}
        for project, session in self._in_use().items():
            if project not in self._faults:
                with self._noting_faults(project):
                    results[project] = session.results()
        return {
            uri: Report(place, results[place.project][place.path])
            if place.project in results
            else not_analysed(place, self._faults[place.project])
            for uri, (_, _, place) in self._open.items()
        }

    def _in_use(self) -> dict[tuple[Path, str], Session]:
        return {one.place.project: self._sessions[one.place.project] for one in self._open.values()}

    @contextmanager
    def _noting_faults(self, project: tuple[Path, str]) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self._faults[project] = str(error)
        except Exception as error:
            self._faults[project] = internal_failure(error)

    def _place(self, uri: str, file: str | None, buffer: Buffer) -> Place:
        has_cells = not isinstance(buffer, str)
        if file is None or is_notebook(file) != has_cells or "\0" in file or os.path.isdir(file):
            return Place(_NOWHERE, "untitled.ipynb" if has_cells else "untitled.py", uri)
        real = real_path(file)
        if root := self._root_of(real.parent):
            place = Place(root, relative(root, real))
            # One file can be open twice, through a link, with two texts.
            if all(one.place != place for other, one in self._open.items() if other != uri):
                return place
        return Place(real.parent, real.name, uri)

    def _root_of(self, folder: Path) -> Path | None:
        """None where reading the folder could mean reading a home folder or a whole disk."""
        if "site-packages" in folder.parts:
            return None
        root = find_root(folder)
        if any(os.path.exists(root / mark) for mark in (".git", "pyproject.toml")):
            return root
        home = real_path(os.path.expanduser("~"))
        opened = [one for one in map(real_path, self._folders) if not home.is_relative_to(one)]
        return max(filter(folder.is_relative_to, opened), default=None)


def not_analysed(place: Place, reason: str) -> Report:
    return Report(place, Checked(problems=[Problem(place.path, None, reason)]))


@cache
def serve() -> Callable[[Callable[[Sessions], object]], object]:
    """The worker's job: to make each call that it is sent on the same `Sessions`."""
    load_analyser()
    # A command collects its garbage hardly ever. Here each edit leaves some behind. A full
    # collection can take seconds, so it waits until about as much was made as an analyser keeps.
    gc.set_threshold(100_000, 2, 8)
    sessions = Sessions()
    return lambda call: call(sessions)
