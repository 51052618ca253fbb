"""Finds a project's copies of remedies, and says which are behind this release."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from execlint.catalog.remedy_copies import HEAD_BYTES, may_be_copy, outdated

_LONGEST = 1_000_000


def possible_copies(root: Path, files: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each file that starts as a remedy does, whatever its name."""
    for path in files:
        # The scan reports a file that cannot be read. To open a FIFO would wait for a writer.
        if not os.path.isfile(root / path):
            continue
        with suppress(OSError, UnicodeError), open(root / path, "rb", buffering=0) as file:
            head = file.read(HEAD_BYTES)
            if may_be_copy(head) and len(data := head + file.read(_LONGEST)) < _LONGEST:
                yield path, data.decode()


def outdated_warnings(root: Path, files: Iterable[str]) -> list[str]:
    warnings = []
    for path, text in possible_copies(root, files):
        if stamp := outdated(text):
            warnings.append(
                f"{path} is the {stamp.id} remedy of execlint {stamp.release}, which has changed "
                "since; `execlint remedy --update` renews it"
            )
    return warnings
