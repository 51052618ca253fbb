"""What the JSON-based formats share."""

from __future__ import annotations

import json
from collections import Counter

from execlint.finding import Result
from execlint.report.escaping import escape_log_commands
from execlint.report.grouping import with_accepted

Object = dict[str, object]


def dump(document: object) -> str:
    """ASCII JSON that is safe in a CI log and decodes to exactly the same values."""
    return escape_log_commands(json.dumps(document, indent=2), r"\u005b") + "\n"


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
