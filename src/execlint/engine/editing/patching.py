"""Applies edits to a file's bytes, and changes nothing else in them."""

from __future__ import annotations

import os
from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from execlint.engine.atomic import is_hard_linked, write_whole
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import is_outside, relative
from execlint.engine.editing.diffs import unified_diff
from execlint.engine.interruptions import uninterrupted
from execlint.errors import UsageError
from execlint.finding import Edit, Finding
from execlint.source.decoding import LINE_END, encoding_of
from execlint.source.loading import load_source
from execlint.source.text import SourceError
from execlint.syntax.validity import check_syntax

CHANGED = "the file changed while it was being checked"


@dataclass
class Change:
    """What rewrites do to one file."""

    file: Path
    before: bytes | None
    """None for a new file."""
    after: bytes
    applied: list[Finding] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    """Those of the last `apply`, in order."""

    def lines(self, findings: Iterable[Finding]) -> list[str]:
        """Raises `SourceError` unless the findings were made from this very text."""
        lines = load_source(self.file.name, self.after).text.split("\n")
        if not all(
            finding.snippet in "".join(lines[finding.line - 1 : finding.line])
            for finding in findings
        ):
            raise SourceError(CHANGED)
        return lines

    def apply(self, edits: Iterable[Edit]) -> None:
        """Raises `SourceError` where the result would not be faithful, or would not parse."""
        ordered = in_order(edits)
        patched = _edit_bytes(self.after, ordered)
        try:
            check_syntax(load_source(self.file.name, patched))
        except SourceError as error:
            raise SourceError(f"the result {error.reason}", error.line) from error
        self.after, self.edits = patched, ordered

    def write(self) -> None:
        if self.before is None:
            _create(self.file, self.after)
            return
        try:
            unchanged = self.file.read_bytes() == self.before
        except OSError:
            unchanged = False
        if not unchanged:
            raise UsageError(f"{self.file.name} changed while it was being checked")
        write_whole(self.file, self.after)

    def undo(self) -> None:
        if self.before is None:
            self.file.unlink(missing_ok=True)
        else:
            write_whole(self.file, self.before)


def write_all(changes: Iterable[Change]) -> None:
    """Write all of the files or none. New ones come first, so that no import is ever broken."""
    with uninterrupted(), ExitStack() as written:
        for change in sorted(changes, key=lambda change: change.before is not None):
            change.write()
            written.callback(change.undo)
        written.pop_all()


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(set(edits), key=_order)


def links_out(root: Path, path: str) -> bool:
    file = root / path
    return file.is_symlink() and is_outside(relative(root, os.path.realpath(file)))


def open_change(files: Files, path: str, named: Collection[str]) -> Change:
    """Return a change with no edits yet. Raises `SourceError` for a file that must not change."""
    root = Path(files.root)
    file = root / path
    if links_out(root, path) and path not in named:
        raise SourceError("the file links out of the project; name it to have it changed")
    if path not in files.overlay and is_hard_linked(file):
        raise SourceError("the file has another hard link, which would change too; copy it first")
    data = files.read(path)
    return Change(file, data, data)


def diff_of(root: Path, changes: Mapping[str, Change]) -> bytes:
    """A link is changed through its target, and git has to be told the same."""
    parts = []
    for path, change in changes.items():
        target = relative(root, os.path.realpath(change.file))
        parts.append(
            unified_diff(path if is_outside(target) else target, change.before, change.after)
        )
    return b"".join(parts)


def compatible(
    findings: Iterable[Finding], edits_of: Callable[[Finding], Iterable[Edit]]
) -> tuple[list[Finding], list[Finding]]:
    """Those whose edits can all be made, first come first served; and those that overlap them."""
    taken: list[Edit] = []
    known: set[Edit] = set()
    fitting, overlapping = [], []
    for finding in findings:
        added = sorted(set(edits_of(finding)) - known, key=_order)
        places = (bisect_left(taken, _order(edit), key=_order) for edit in added)
        near = {edit for at in places for edit in taken[max(at - 1, 0) : at + 1]}
        ordered = map(_order, sorted([*near, *added], key=_order))
        if any(second[0] < first[1] for first, second in pairwise(ordered)):
            overlapping.append(finding)
            continue
        fitting.append(finding)
        known.update(added)
        for edit in added:
            insort(taken, edit, key=_order)
    return fitting, overlapping


def _order(edit: Edit) -> tuple[tuple[int, int], tuple[int, int], str]:
    return (edit.line, edit.column), (edit.end_line, edit.end_column), edit.text


def _create(file: Path, data: bytes) -> None:
    try:
        file.touch(exist_ok=False)  # Claims the name, so that nothing of the user's is replaced.
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from error
    try:
        write_whole(file, data)
    except BaseException:
        file.unlink()
        raise


def _edit_bytes(data: bytes, edits: Sequence[Edit]) -> bytes:
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
        if text.encode(encoding) == data:
            return _edit_text(text, edits).encode(encoding)
    except UnicodeError as error:
        raise SourceError(f"the result cannot be written in {encoding}") from error
    raise SourceError(f"writing {encoding} would change other bytes too")


def _edit_text(text: str, edits: Sequence[Edit]) -> str:
    ends = list(LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends), len(text)]
    pieces, position = [], 0
    for edit in edits:
        if edit.end_line > len(starts):
            raise SourceError(CHANGED)
        line_end = ends[min(edit.line, len(ends)) - 1][0] if ends else "\n"
        pieces.append(text[position : starts[edit.line - 1] + edit.column - 1])
        pieces.append(edit.text.replace("\n", line_end))
        position = starts[edit.end_line - 1] + edit.end_column - 1
    return "".join(pieces) + text[position:]
