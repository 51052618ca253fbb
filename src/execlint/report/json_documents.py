"""What the JSON-based formats share."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator

from execlint.finding import Accepted, Result
from execlint.report.escaping import escape_log_commands
from execlint.report.grouping import with_accepted

Object = dict[str, object]


def dump(document: object) -> str:
    """ASCII JSON that is safe in a CI log and decodes to exactly the same values."""
    return escape_log_commands(json.dumps(document, indent=2), r"\u005b") + "\n"


def newly_accepted_with_keys(result: Result) -> Iterator[tuple[Accepted, str]]:
    """Yield each newly accepted risk with a key that no open finding has."""
    seen: Counter[str] = Counter()
    for accepted in result.newly_accepted:
        fingerprint = accepted.finding.fingerprint
        seen[fingerprint] += 1
        yield accepted, f"{fingerprint}-accepted-{seen[fingerprint]}"


def distinct_fingerprints(result: Result) -> list[str]:
    """A key for each finding and then each accepted one, for hosts that merge equal ones.

    Copies of a call are numbered in file order. Accepted copies count too, so suppressing one
    does not rename the others.
    """
    every = with_accepted(result)
    places = [(found.cell or 0, found.line, found.column) for found in every]
    seen: Counter[str] = Counter()
    keys = [found.fingerprint for found in every]
    for index in sorted(range(len(every)), key=places.__getitem__):
        seen[keys[index]] += 1
        if (occurrence := seen[keys[index]]) > 1:
            keys[index] += f"-{occurrence}"
    return keys
