"""Gates the files, has the candidates analysed, and gathers the findings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from execlint.engine.cache.facts import Facts, candidates, index_of, lent_members
from execlint.engine.discovery.reader import Files
from execlint.engine.outcome import Outcome, ScanOptions
from execlint.finding import Finding, Problem

if TYPE_CHECKING:
    from execlint.engine.cache.stored import Cache
    from execlint.engine.running.workers import Pool

__all__ = ["Scan", "ScanOptions", "merged", "scan"]

FEW_FILES = 40
"""Up to this many are gated afresh, which is quicker than opening the cache."""
_BATCH = 120
"""Files to a message: enough to save time, and few enough that the workers end together."""
_FEWEST_BATCHES = 12
MANY_FILES = 800
"""More than this many repay starting an interpreter to survey them. A fork needs only a few."""


@dataclass
class Scan:
    findings: list[Finding] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    marked: list[str] = field(default_factory=list)
    """The files that may hold a suppression."""
    remedies: list[str] = field(default_factory=list)
    """The files that may be copies of remedies."""


def scan(
    root: Path,
    reported: Sequence[str],
    project: Sequence[str],
    options: ScanOptions,
    overlay: Mapping[str, bytes] = {},
    progress: Callable[[int, int], None] | None = None,
) -> Scan:
    """Every finding in the `reported` files. `project` lists all files."""
    with ExitStack() as stack:
        run = _Run(root, options, overlay, stack)
        if reported:
            # A finding is reached from its sink, which may stand in any file.
            run.survey(list(dict.fromkeys([*reported, *project])))
        wanted = {path for path in reported if path in run.facts}
        result = Scan(
            problems=[run.unread[path] for path in reported if path in run.unread],
            marked=sorted(path for path in wanted if run.facts[path].is_marked),
            remedies=sorted(path for path in wanted if run.facts[path].is_remedy),
        )
        outcomes = run.analyse(
            sorted(run.facts) if options.exhaustive else candidates(run.facts, run.lent), progress
        )
    result.findings = merged(
        one for outcome in outcomes for one in outcome.findings if one.path in wanted
    )
    result.problems += [
        one for outcome in outcomes for one in outcome.problems if one.path in wanted
    ]
    return result


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """A guard is found once for each of its sinks; it is reported once, as its worst."""
    by_place: dict[tuple[object, ...], Finding] = {}
    for found in sorted(findings, key=lambda one: -one.severity.rank):
        place = (found.code, found.path, found.cell, found.line, found.column, found.end_column)
        if first := by_place.get(place):
            found = replace(first, related=tuple(dict.fromkeys(first.related + found.related)))
        by_place[place] = found
    return list(by_place.values())


def _batches(paths: list[str]) -> Iterator[list[str]]:
    size = min(_BATCH, 1 + len(paths) // _FEWEST_BATCHES)
    return (paths[first : first + size] for first in range(0, len(paths), size))


class _Run:
    def __init__(
        self, root: Path, options: ScanOptions, overlay: Mapping[str, bytes], stack: ExitStack
    ) -> None:
        self.root, self.options, self.stack = root, options, stack
        self.files = Files(str(root), overlay)
        self.facts: dict[str, Facts] = {}
        self.unread: dict[str, Problem] = {}
        self.cache: Cache | None = None

    @cached_property
    def pool(self) -> Pool:
        from execlint.engine.running.workers import Pool

        return self.stack.enter_context(Pool(self.options.jobs))

    @cached_property
    def lent(self) -> frozenset[str]:
        return lent_members(self.facts)

    def _open_cache(self) -> None:
        if self.cache is None and self.options.cache and not self.options.exhaustive:
            from execlint.engine.cache.stored import Cache

            self.cache = Cache(self.root, self.options)

    def survey(self, paths: Sequence[str]) -> None:
        if len(paths) > FEW_FILES:
            self._open_cache()
        if self.cache:
            self.facts = self.cache.unchanged(self.files, paths)
        stale = [path for path in paths if path not in self.facts]
        for batch, found in self._surveyed(stale) if stale else ():
            self._note(batch, found)
            is_needed = any(isinstance(one, Facts) and one.is_candidate for one in found)
            if is_needed and len(stale) > FEW_FILES:
                self.pool.expect_analysis()

    def _surveyed(self, paths: list[str]) -> Iterator[tuple[list[str], list[Facts | Problem]]]:
        from execlint.engine.running.survey import surveyor

        here, batches = surveyor(self.files, self.options), list(_batches(paths))
        is_shared = len(paths) > FEW_FILES and (self.pool.forks or len(paths) > MANY_FILES)
        if is_shared and self.pool.jobs > 1:
            job = partial(surveyor, self.files, self.options)
            for batch, found in self.pool.answers(job, batches):
                yield batch, found if isinstance(found, list) else here(batch)
        else:
            yield from ((batch, here(batch)) for batch in batches)

    def _note(self, paths: list[str], surveyed: list[Facts | Problem]) -> None:
        for path, found in zip(paths, surveyed, strict=True):
            if isinstance(found, Problem):
                self.unread[path] = found
            else:
                self.facts[path] = found

    def analyse(
        self, paths: list[str], progress: Callable[[int, int], None] | None
    ) -> list[Outcome]:
        """In the order of `paths`."""
        if paths:
            self._open_cache()
        if self.cache:
            self.cache.update(self.facts, self.files.searchable)
        outcomes = {path: self.cache and self.cache.outcome(path) for path in paths}
        missing = [path for path in paths if not outcomes[path]]
        if missing:
            for done, (path, outcome) in enumerate(self._outcomes(missing), 1):
                outcomes[path] = outcome
                if self.cache:
                    self.cache.keep(path, outcome)
                if progress:
                    progress(done, len(missing))
        if self.cache:
            self.cache.save()
        return [outcome for outcome in outcomes.values() if outcome]

    def _outcomes(self, paths: list[str]) -> Iterator[tuple[str, Outcome]]:
        from execlint.engine.running.worker import analysis

        self.pool.expect_analysis()
        options = replace(self.options, lent=self.lent)
        job = partial(analysis, index_of(self.facts, self.root), self.files, options)
        for path, answer in self.pool.answers(job, paths):
            if isinstance(answer, Outcome):
                yield path, answer
            else:
                yield path, Outcome(problems=[Problem(path, None, answer.reason)])
