"""The baseline: the findings that a team has chosen to live with."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from execlint.engine.accepted.baseline_file import (
    DamagedBaselineError,
    Entry,
    read_baseline,
    salvaged,
    write_entries,
)
from execlint.engine.accepted.new_findings import KnownFinding, split_new
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.roots import is_within, relative
from execlint.engine.ordering import place_order
from execlint.errors import UsageError
from execlint.finding import Accepted, Finding, Severity

Covered = Callable[[Entry], bool]
"""Whether this run would have seen an entry's finding."""


class Baseline:
    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries = list(entries)
        self._by_fingerprint: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            self._by_fingerprint[entry.fingerprint].append(entry)

    def following(self, findings: Sequence[Finding]) -> Baseline:
        """Return this baseline, with the entries of findings that are now reported at another node
        moved to their present fingerprints."""
        present = Counter(finding.fingerprint for finding in findings)
        entries = Counter[Entry]()
        for entry in self.entries:
            entries[replace(entry, count=1)] += entry.count
        for finding in sorted(findings, key=place_order):
            if self._by_fingerprint[finding.fingerprint]:
                continue
            for alias in finding.aliases:
                copies = (replace(entry, count=1) for entry in self._by_fingerprint[alias])
                spare = [entry for entry in copies if entries[entry]]
                if sum(entries[entry] for entry in spare) > present[alias]:
                    entries[spare[0]] -= 1
                    entries[replace(spare[0], fingerprint=finding.fingerprint)] += 1
                    break
        return Baseline(replace(entry, count=count) for entry, count in entries.items() if count)

    def split(self, findings: Sequence[Finding]) -> tuple[list[Finding], list[Accepted]]:
        """Return the new findings and the known ones."""
        copies = Counter(finding.fingerprint for finding in findings)
        known = (
            KnownFinding(entry.fingerprint, entry.severity)
            for entry in self.entries
            for _ in range(min(entry.count, copies[entry.fingerprint]))
        )
        new, old = split_new(findings, known)
        accepted = [Accepted(one, "baseline", self.reason_for(one)) for one in old]
        return [*map(self._explained, new)], accepted

    def reason_for(self, finding: Finding) -> str:
        """It follows a finding whose severity has changed."""
        given = [one for one in self._by_fingerprint[finding.fingerprint] if one.reason]
        exact = [one for one in given if one.severity is finding.severity]
        return _joined(one.reason for one in exact or given)

    def sources_of(self, finding: Finding) -> set[str]:
        return {key for one in self._by_fingerprint[finding.fingerprint] for key in one.sources}

    def count_stale(self, findings: Iterable[Finding], covered: Covered) -> int:
        """How many recorded findings are gone."""
        recorded: Counter[str] = Counter()
        for entry in filter(covered, self.entries):
            recorded[entry.fingerprint] += entry.count
        return (recorded - Counter(finding.fingerprint for finding in findings)).total()

    def _explained(self, finding: Finding) -> Finding:
        recorded = [one.severity for one in self._by_fingerprint[finding.fingerprint]]
        worst = max(recorded, key=lambda one: one.rank, default=finding.severity)
        if finding.severity.rank <= worst.rank:
            return finding
        return replace(finding, reopened=f"the baseline accepts it only up to {worst}")


def baseline_for(
    project: ProjectSettings,
    main: Path | None,
    folders: Collection[str],
    read: Callable[[Path], list[Entry]] = read_baseline,
) -> tuple[Baseline, list[str]]:
    """The run's own baseline, those named at or above the folders, and warnings about the latter.

    Each of those covers only the folder of its settings, however the files were named.
    """
    others: dict[Path, set[str]] = defaultdict(set)
    for folder in folders:
        for file, owner in project.baselines_in(folder).items():
            others[file].add(owner)
    entries = _merged(read(main) if main else [])
    warnings = []
    for file in sorted(others.keys() - {main}):
        try:
            written = read(file)
        except UsageError as error:
            warnings.append(str(error))
            continue
        own = [one for one in written if any(is_within(one.path, at) for at in others[file])]
        entries = _merged(own) | entries
        if written and not own and os.path.dirname(file) != str(project.root):
            warnings.append(
                f"the baseline {relative(project.root, file)} was not used, since its paths do "
                f"not start at this run's root; check {min(others[file])} from its own folder"
            )
    return Baseline(entries.values()), warnings


def write_baseline(
    file: Path, findings: Sequence[Finding], covered: Covered, whole: bool
) -> tuple[Baseline, list[str]]:
    """Record the findings. Keep the reasons, and the entries that this run could not have seen.

    Also returns a warning for each reason whose finding is gone.
    """
    try:
        old = Baseline(read_baseline(file) if os.path.isfile(file) and file.stat().st_size else [])
        old = old.following(findings)
        kept = _merged(entry for entry in old.entries if not covered(entry))
    except DamagedBaselineError:
        if not whole:
            raise
        old, kept = Baseline(salvaged(file)).following(findings), {}
    entries = _merged(
        Entry(one.path, one.code, one.fingerprint, one.severity, 1, old.reason_for(one), one.routes)
        for one in findings
    )
    for key, entry in kept.items():
        if key not in entries or entries[key].count < entry.count:
            entries[key] = entry
    write_entries(file, entries.values())
    remaining = {(one.fingerprint, one.reason) for one in entries.values()}
    warnings = [
        f"dropped {one.code} in {one.path}, now gone or changed, with its reason: {one.reason}"
        for one in old.entries
        if one.reason
        and not any(at == one.fingerprint and one.reason in reason for at, reason in remaining)
    ]
    return Baseline(entries.values()), warnings


def _merged(entries: Iterable[Entry]) -> dict[tuple[str, Severity], Entry]:
    merged: dict[tuple[str, Severity], Entry] = {}
    for entry in entries:
        if first := merged.get(key := (entry.fingerprint, entry.severity)):
            entry = replace(
                first,
                count=first.count + entry.count,
                reason=_joined([first.reason, entry.reason]),
                sources=first.sources + entry.sources,
            )
        merged[key] = replace(entry, sources=tuple(sorted(set(entry.sources))))
    return merged


def _joined(reasons: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(filter(None, reasons)))
