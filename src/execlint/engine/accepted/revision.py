"""Compares today's findings with those of an earlier version of the project."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain
from pathlib import Path

from execlint.engine.accepted.new_findings import KnownFinding, SourceKey, source_key, split_new
from execlint.engine.discovery.reader import Files
from execlint.engine.focus import paths_of
from execlint.finding import Finding, OutsideSource
from execlint.source.text import SourceError

_SIMILAR = 0.5  # git's own threshold for a rename


class Revision:
    """A commit's findings, to compare today's with."""

    def __init__(self, findings: Sequence[Finding], renames: Mapping[str, str]) -> None:
        self._renames, self._moved = renames, set(renames.values())
        self._known: dict[str, list[KnownFinding]] = defaultdict(list)
        self._sources: dict[str, Counter[SourceKey]] = defaultdict(Counter)
        for one in findings:
            key = self._key(one)
            sources = tuple(
                source_key(replace(source, path=renames.get(source.path, source.path)))
                for source in one.sources
            )
            renamed = sources if paths_of(one) & renames.keys() else None
            self._known[key].append(KnownFinding(key, one.severity, frozenset(one.routes), renamed))
            self._sources[key] |= Counter(sources)

    def new_among(self, findings: Sequence[Finding]) -> list[Finding]:
        return split_new(findings, chain.from_iterable(self._known.values()), self._key)[0]

    def reopened(
        self, in_baseline: Iterable[Finding], recorded: Callable[[Finding], set[str]]
    ) -> dict[Finding, Finding]:
        """Map each finding with a source that is neither here nor `recorded` to a reopened one."""
        return {
            finding: replace(
                finding,
                reopened=f"it is in the baseline, but has {self.new_sources_in_words(finding)}",
            )
            for finding in in_baseline
            if self.lacks_a_source_of(finding, recorded(finding))
        }

    def lacks_a_source_of(self, finding: Finding, accepted: Set[str] = frozenset()) -> bool:
        """Whether a source reaches the finding that neither this revision nor `accepted` has.

        With neither to go by, no source is known to be new.
        """
        known = self._known[self._key(finding)]
        if any(one.has_sources_of(finding) for one in known):
            return False
        before = [one.routes or frozenset() for one in known] or [frozenset()] * bool(accepted)
        return bool(before) and not any(set(finding.routes) <= one | accepted for one in before)

    def new_sources_in_words(self, finding: Finding) -> str:
        before = self._sources[self._key(finding)]
        added = Counter(map(source_key, finding.sources)) - before
        places = dict.fromkeys(
            # Of lines that read alike, there is no telling which is the new one.
            f"in {one.path}" if before[source_key(one)] else f"at {_place(one)}"
            for one in finding.sources
            if source_key(one) in added
        )
        if added.total() > 1:
            return f"{added.total()} new sources, one of them {next(iter(places))}"
        return " ".join(["a new source", *places])

    def explained(self, new: Finding) -> Finding:
        if new.reopened or not self.lacks_a_source_of(new):
            return new
        why = f"the revision has it too, but it now has {self.new_sources_in_words(new)}"
        return replace(new, reopened=why)

    def _key(self, finding: Finding) -> str:
        path = self._renames.get(finding.path, finding.path)
        if path not in self._moved:
            return finding.fingerprint
        # A fingerprint includes the path, so a renamed file's findings go by their line's text.
        return f"{finding.code} {path} {''.join(finding.snippet.split())}"


def _place(source: OutsideSource) -> str:
    return f"{source.path}:{f'cell {source.cell}:' if source.cell else ''}{source.line}"


def renamed_files(
    past: Files, files: Sequence[str], now: Files, added: Collection[str]
) -> dict[str, str]:
    """Pair files that are gone with the added files most like them, by old name.

    `git diff` would run the repository's filters, and cannot see a move that is not staged.
    """
    if not added:
        return {}
    new = {path: _lines(now, path) for path in added}
    pairs = []
    for gone in (path for path in files if not os.path.lexists(os.path.join(now.root, path))):
        old = _lines(past, gone)
        for path, lines in new.items():
            likeness = len(old & lines) / max(len(old), len(lines), 1)
            if likeness >= _SIMILAR:
                pairs.append((-likeness, Path(gone).name != Path(path).name, gone, path))
    renames: dict[str, str] = {}
    for *_, gone, path in sorted(pairs):
        if gone not in renames and path in new:
            renames[gone] = path
            del new[path]
    return renames


def _lines(tree: Files, path: str) -> set[bytes]:
    try:
        return {line.strip() for line in tree.read(path).splitlines()} - {b""}
    except SourceError:
        return set()
