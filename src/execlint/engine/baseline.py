"""The baseline file: the findings that a team has chosen to live with."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from execlint.engine.atomic import write_whole
from execlint.engine.new_findings import KnownFinding, split_new
from execlint.errors import UsageError
from execlint.finding import Finding, Severity

VERSION = 1


class Entry(NamedTuple):
    path: str
    code: str
    fingerprint: str
    severity: Severity


Baseline = Counter[Entry]
Covered = Callable[[Entry], bool]
"""Whether this run would have seen an entry's finding."""


class _DamagedError(UsageError):
    pass


def read_baseline(file: Path) -> Baseline:
    if not os.path.isfile(file):
        raise UsageError(f"there is no baseline file {file}; create it with --write-baseline")
    try:
        return _parse(file, json.loads(file.read_bytes()))
    except OSError as error:
        raise UsageError(f"cannot read the baseline {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        cure = "restore it, or run --write-baseline on the whole project"
        raise _DamagedError(f"the baseline {file} is damaged ({error}); {cure}") from error


def _parse(file: Path, document: object) -> Baseline:
    match document:
        case {"version": int(version)} if version > VERSION:
            raise UsageError(
                f"the baseline {file} has format version {version}, and this execlint reads "
                f"version {VERSION}; upgrade execlint"
            )
        case {"version": version, "entries": list(entries)} if version == VERSION:
            baseline = Baseline()
            for number, written in enumerate(entries, 1):
                entry, count = _parse_entry(number, written)
                baseline[entry] += count
            return baseline
    raise ValueError(f'it needs "version": {VERSION} and a list of "entries"')


def _parse_entry(number: int, written: object) -> tuple[Entry, int]:
    match written:
        case {
            "path": str(path),
            "code": str(code),
            "fingerprint": str(fingerprint),
            "severity": str(severity),
            "count": int(count),
        } if count > 0 and severity in list(Severity):
            return Entry(path, code, fingerprint, Severity(severity)), count
    raise ValueError(f"entry {number} lacks a valid path, code, fingerprint, severity or count")


def write_baseline(file: Path, findings: Iterable[Finding], covered: Covered, whole: bool) -> None:
    """Record the findings, and keep the entries that this run could not have seen."""
    try:
        old = read_baseline(file) if os.path.isfile(file) and file.stat().st_size else Baseline()
    except _DamagedError:
        if not whole:
            raise
        old = Baseline()
    kept = Baseline({entry: count for entry, count in old.items() if not covered(entry)})
    seen = Baseline(Entry(one.path, one.code, one.fingerprint, one.severity) for one in findings)
    write_whole(file, _text(kept | seen).encode())


def _text(baseline: Baseline) -> str:
    """One entry to a line, so that a diff shows whole entries."""
    entries = ({**entry._asdict(), "count": count} for entry, count in sorted(baseline.items()))
    lines = ",".join(f"\n    {json.dumps(entry)}" for entry in entries)
    return f'{{\n  "version": {VERSION},\n  "entries": [{lines}\n  ]\n}}\n'


def split_by_baseline(
    findings: Sequence[Finding], baseline: Baseline, at_least: Severity = Severity.NOTE
) -> tuple[list[Finding], list[Finding]]:
    """The new findings and the known. No entry counts as milder than `at_least`."""
    copies = Counter(finding.fingerprint for finding in findings)
    known = (
        KnownFinding(entry.fingerprint, max(entry.severity, at_least, key=lambda one: one.rank))
        for entry, count in baseline.items()
        for _ in range(min(count, copies[entry.fingerprint]))
    )
    return split_new(findings, known)


def count_stale(findings: Iterable[Finding], baseline: Baseline, covered: Covered) -> int:
    """How many recorded findings are gone."""
    recorded: Counter[str] = Counter()
    for entry in filter(covered, baseline):
        recorded[entry.fingerprint] += baseline[entry]
    return (recorded - Counter(finding.fingerprint for finding in findings)).total()
