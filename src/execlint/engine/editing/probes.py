"""Makes rewritten calls leave a mark when they run, for one trial of `replace --verify`."""

from __future__ import annotations

import ast
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from execlint.engine.editing.replacement_plan import replacement_of
from execlint.finding import Edit, Finding


def with_probe(marks: Mapping[Finding, Path]) -> list[Finding]:
    """Return the findings, with replacements whose calls first create the file of their mark."""
    probed: dict[tuple[str, Edit], Edit] = {}
    added: dict[Finding, tuple[Edit, ...]] = {}
    for finding, mark in marks.items():
        edit, probe = replacement_of(finding).edits[-1], _probe(mark, finding.snippet)
        start, end = (finding.line, finding.column), (finding.end_line, finding.end_column)
        if (edit.line, edit.column) < end and start < (edit.end_line, edit.end_column):
            probed[finding.path, edit] = replace(edit, text=_probed(edit.text, probe))
        else:
            # The call stays as it is, and its object is made otherwise.
            added[finding] = Edit(*start, *start, f"({probe} or "), Edit(*end, *end, ")")
    findings = []
    for finding in marks:
        assert finding.remedy
        old = replacement_of(finding)
        edits = [probed.get((finding.path, edit), edit) for edit in old.edits]
        new = replace(old, edits=(*edits, *added.get(finding, ())))
        findings.append(replace(finding, remedy=replace(finding.remedy, replacement=new)))
    return findings


def _probe(mark: Path, line: str) -> str:
    """Return an expression that creates a file and gives None. `line` is where it will stand."""

    def text(value: bytes) -> str:
        # An f-string's field cannot hold every quote, so there the text is spelt in numbers.
        return f"bytes({list(value)}).decode()" if "{" in line else repr(value.decode())

    # Tests often mock `open`, and seldom FileIO.
    return f"__import__({text(b'io')}).FileIO({text(os.fsencode(mark))}, {text(b'w')}).close()"


def _probed(code: str, probe: str) -> str:
    """Return a call, an assignment or a function that is handed on, with the probe in front."""
    try:
        tree = ast.parse(f"({code})", mode="eval").body
    except SyntaxError:
        is_assignment = " = " in code.partition("(")[0]
        return f"{probe}; {code}" if is_assignment else f"({probe} or {code})"
    if isinstance(tree, ast.Name | ast.Lambda):
        return f"(lambda value: {probe} or ({code})(value))"
    return f"({probe} or {code})"
