"""Reads and writes a baseline file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from execlint.engine.atomic import write_whole
from execlint.errors import UsageError
from execlint.finding import Severity

VERSION = 1
"""A new field is optional, so that every release reads every file of this version."""
_REASON = re.compile(r'(?<!\\)"reason"\s*+:\s*+(?!""|null)')


@dataclass(frozen=True, order=True)
class Entry:
    path: str
    code: str
    fingerprint: str
    severity: Severity
    count: int
    reason: str = ""
    sources: tuple[str, ...] = ()
    """The keys of `Finding.routes`."""


class DamagedBaselineError(UsageError):
    pass


def read_baseline(file: Path) -> list[Entry]:
    if not os.path.isfile(file):
        raise UsageError(f"there is no baseline file {file}; create it with --write-baseline")
    try:
        return _parse(file, json.loads(file.read_bytes()))
    except OSError as error:
        raise UsageError(f"cannot read the baseline {file}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        cure = "restore it, or run --write-baseline on the whole project"
        raise DamagedBaselineError(f"the baseline {file} is damaged ({error}); {cure}") from error


def salvaged(file: Path) -> list[Entry]:
    """The entries that are still whole in a damaged file, such as both sides of a merge conflict.

    Raises `UsageError` if one with a reason is not, since rewriting the file would lose that.
    """
    data = file.read_bytes()
    text = data.decode(json.detect_encoding(data), errors="replace")
    entries = list(_whole_entries(text))
    if sum(bool(one.reason) for one in entries) < len(_REASON.findall(text)):
        raise UsageError(
            f"the baseline {file} is damaged in an entry that has a reason, which rewriting it "
            "would lose; mend that entry first"
        )
    return entries


def _whole_entries(text: str) -> Iterator[Entry]:
    for opening in re.finditer(r'\{(?=\s*")', text):
        with suppress(ValueError, RecursionError):
            yield _parse_entry(0, json.JSONDecoder().raw_decode(text, opening.start())[0])


def _parse(file: Path, document: object) -> list[Entry]:
    match document:
        case {"version": int(version)} if version > VERSION:
            raise UsageError(
                f"the baseline {file} has format version {version}, and this execlint reads "
                f"version {VERSION}; upgrade execlint"
            )
        case {"version": version, "entries": list(entries)} if version == VERSION:
            return [_parse_entry(number, written) for number, written in enumerate(entries, 1)]
    raise ValueError(f'it needs "version": {VERSION} and a list of "entries"')


def _parse_entry(number: int, written: object) -> Entry:
    match written:
        case {
            "path": str(path),
            "code": str(code),
            "fingerprint": str(fingerprint),
            "severity": str(severity),
            "count": int(count),
            **rest,
        } if count > 0 and severity in list(Severity):
            reason, sources = rest.get("reason") or "", rest.get("sources") or []
            if not isinstance(reason, str):
                raise ValueError(f"the reason of entry {number} is not text")
            if not isinstance(sources, list) or not all(isinstance(one, str) for one in sources):
                raise ValueError(f"the sources of entry {number} are not a list of strings")
            return Entry(path, code, fingerprint, Severity(severity), count, reason, tuple(sources))
    raise ValueError(f"entry {number} lacks a valid path, code, fingerprint, severity or count")


def write_entries(file: Path, entries: Iterable[Entry]) -> None:
    """One entry to a line, so that a diff shows whole entries."""
    fields = (
        {key: value for key, value in asdict(one).items() if value} for one in sorted(entries)
    )
    lines = ",".join(
        f"\n    {json.dumps(one, ensure_ascii=not one.get('reason'))}" for one in fields
    )
    text = f'{{\n  "version": {VERSION},\n  "entries": [{lines}\n  ]\n}}\n'
    write_whole(file, text.encode(errors="backslashreplace"))
