"""Reads the packages that some imports lead to, and passes what is learnt up to their users."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from execlint.catalog.learnt import NamedEntryPoint
from execlint.engine.dependencies.installed import Contents, Installed
from execlint.engine.dependencies.jobs import Survey, learning, surveying
from execlint.engine.dependencies.lessons import Lesson, Task
from execlint.engine.dependencies.package_store import PackageStore
from execlint.engine.running.configured_scan import Progress
from execlint.engine.running.workers import Lost, Pool
from execlint.syntax.words import Imports

MAX_PACKAGES_PASSED = 5
"""How many packages a text can go through, the one that runs it included."""
_FILES_PER_TASK = 16
_LARGE_PACKAGE = 1000


@dataclass
class Reading:
    package: Installed
    contents: Contents
    survey: Survey
    learnt: Lesson = field(default_factory=lambda: Lesson([], [], []))


class Reader:
    def __init__(self, pool: Pool, store: PackageStore, progress: Progress | None) -> None:
        self._pool, self._store, self._progress = pool, store, progress
        self._done = self._total = 0
        self.is_repeatable = True
        """Whether no worker was lost, so that another run would find the same."""

    def read(self, installed: list[Installed], imported: set[str]) -> list[Reading]:
        """Packages import each other in circles, so this goes in rounds and not leaves first."""
        readings = sorted(self._reachable(installed, imported), key=lambda one: one.package)
        fresh = self._learn([(one, one.survey.candidates, []) for one in readings])
        for _ in range(MAX_PACKAGES_PASSED - 1):
            fresh = self._learn([_calls_into(one, fresh) for one in readings])
        return readings

    def _reachable(self, installed: list[Installed], imported: set[str]) -> Iterator[Reading]:
        left = list(installed)
        while reached := [one for one in left if one.top_names & imported]:
            left = [one for one in left if one not in reached]
            contents = {one: one.contents() for one in reached}
            items = [(one, found.sources) for one, found in contents.items()]
            items.sort(key=lambda item: -len(item[1]))
            imported = set()
            self._total += len(items)
            for (package, _), survey in self._pool.answers(partial(surveying, self._store), items):
                if isinstance(survey, Lost):
                    self.is_repeatable = False
                    survey = Survey("", {}, [], [], [survey.reason])
                # The other parts of a namespace package can be imported by relative names.
                shared = (path.partition("/")[0] for path, _ in package.roots if "/" in path)
                imported.update(survey.imported, shared)
                self._advance()
                yield Reading(package, contents[package], survey)

    def _learn(
        self, work: Iterable[tuple[Reading, list[str], list[NamedEntryPoint]]]
    ) -> list[tuple[Installed, list[NamedEntryPoint]]]:
        """Returns each package's new entries."""
        keyed = [(_key(one, entries), one, paths, entries) for one, paths, entries in work if paths]
        lessons: dict[Installed, Lesson] = {}
        tasks: list[Task] = []
        for key, reading, paths, entries in sorted(keyed, key=lambda one: -len(one[2])):
            if known := self._store.get(*key):
                lessons[reading.package] = Lesson(
                    [NamedEntryPoint(*one) for one in known[0]], *known[1:]
                )
                continue
            # Searches take longer in a large package, and a task has a time limit.
            is_large = len(reading.survey.files) > _LARGE_PACKAGE
            size = _FILES_PER_TASK * (8 if entries else 1) // (2 if is_large else 1)
            parts = (paths[first : first + size] for first in range(0, len(paths), size))
            tasks += [Task(reading.package, reading.survey.files, one, entries) for one in parts]
        learnt, troubled = self._answers(tasks)
        lessons |= learnt
        fresh = []
        for key, reading, _, _ in keyed:
            lesson = lessons[reading.package]
            if reading.package in learnt.keys() - troubled:
                self._store.put(lesson, *key)
            fresh.append((reading.package, lesson.entries))
            reading.learnt = _joined([reading.learnt, lesson])
        return fresh

    def _answers(self, tasks: list[Task]) -> tuple[dict[Installed, Lesson], set[Installed]]:
        """Also the packages that met a crash or a timeout, which may not happen again."""
        parts, troubled = defaultdict(list), set()
        self._total += len(tasks)
        if tasks:
            self._pool.expect_analysis()
        for task, lesson in self._pool.answers(learning, tasks) if tasks else ():
            if isinstance(lesson, Lost):
                troubled.add(task.package)
                lesson = Lesson([], [], [f"{path}: {lesson.reason}" for path in task.paths])
            parts[task.package].append(lesson)
            self._advance()
        self.is_repeatable &= not troubled
        return {package: _joined(some) for package, some in parts.items()}, troubled

    def _advance(self) -> None:
        self._done += 1
        if self._progress:
            self._progress(self._done, self._total)


def _key(reading: Reading, entries: list[NamedEntryPoint]) -> tuple[object, ...]:
    return "lesson", reading.package.name, reading.package.version, reading.survey.digest, entries


def _calls_into(
    reading: Reading, fresh: list[tuple[Installed, list[NamedEntryPoint]]]
) -> tuple[Reading, list[str], list[NamedEntryPoint]]:
    """The files that import a package with new entries, and those entries."""
    own, imported = reading.package, set(reading.survey.imported)
    used = [(one, some) for one, some in fresh if some and one != own and one.top_names & imported]
    names = {name for one, _ in used for name in one.top_names}
    files = reading.survey.files.items() if used else ()
    paths = [path for path, taken in files if any(map(Imports(*taken).mentions, names))]
    return reading, paths, [entry for _, some in used for entry in some]


def _joined(lessons: list[Lesson]) -> Lesson:
    """In an order that does not depend on which worker was quicker."""
    return Lesson(
        sorted(one for lesson in lessons for one in lesson.entries),
        sorted({(*one,) for lesson in lessons for one in lesson.sinks}),
        sorted({one for lesson in lessons for one in lesson.unread}),
    )
