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
    for finding, mark in marks.items():
        call = replacement_of(finding).edits[-1]
        so_far = probed.get((finding.path, call), call)
        probed[finding.path, call] = replace(call, text=_probed(so_far.text, mark, finding.snippet))
    findings = []
    for finding in marks:
        assert finding.remedy
        old = replacement_of(finding)
        edits = tuple(probed.get((finding.path, edit), edit) for edit in old.edits)
        remedy = replace(finding.remedy, replacement=replace(old, edits=edits))
        findings.append(replace(finding, remedy=remedy))
    return findings


def _probed(code: str, mark: Path, line: str) -> str:
    """Return `code` with the probe in front of it. `line` is the source that it stands in."""

    def text(value: bytes) -> str:
        # An f-string's field cannot hold every quote, so there the text is spelt in numbers.
        return f"bytes({list(value)}).decode()" if "{" in line else repr(value.decode())

    # Tests often mock `open`, and seldom FileIO.
    probe = f"__import__({text(b'io')}).FileIO({text(os.fsencode(mark))}, {text(b'w')}).close()"
    try:
        tree = ast.parse(f"({code})", mode="eval").body
    except SyntaxError:
        is_assignment = " = " in code.partition("(")[0]
        return f"{probe}; {code}" if is_assignment else f"({probe} or {code})"
    if isinstance(tree, ast.Name | ast.Lambda):
        return f"(lambda value: {probe} or ({code})(value))"
    return f"({probe} or {code})"
