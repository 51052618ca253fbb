"""Applies a file's suppression comments, and reports the faulty ones."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from execlint.catalog.rules import rule
from execlint.engine.suppressions.comments import SuppressionComment, suppression_comments
from execlint.engine.suppressions.reach import Reach
from execlint.finding import Accepted, Finding, Origin, Severity
from execlint.source.text import Source

CommentFilter = Callable[[SuppressionComment, int, Finding], bool]
"""Says whether a comment on a given line counts for a finding. A host may apply some itself."""


def suppress(
    source: Source,
    findings: Sequence[Finding],
    *,
    require_reason: bool,
    incomplete: tuple[str, ...] = (),
    comment_filter: CommentFilter | None = None,
) -> tuple[list[Finding], list[Accepted]]:
    """Split a file's findings into the open ones, with XEC9xx added, and the suppressed.

    `incomplete` holds the prefixes of rules that may have unseen findings, so no unused comment.
    """
    found = list(suppression_comments(source))
    by_line = defaultdict(list)
    reach = Reach(source)
    for comment in (one for one in found if not one.fault):
        for line, _, cell in reach.of(comment.offset):
            for code in comment.codes:
                by_line[cell, line, code].append(comment)

    remaining, accepted = [], []
    used: set[tuple[SuppressionComment, str]] = set()
    for finding in findings:
        last = finding.line if rule(finding.code).role == "guard" else finding.end_line
        lines = range(finding.line, last + 1)
        near = [one for at in lines for one in by_line[finding.cell, at, finding.code]]
        used.update((one, finding.code) for one in near)
        naming = [
            comment
            for comment in near
            if comment_filter is None
            or comment_filter(comment, source.position(comment.offset).line, finding)
        ]
        holding = [comment for comment in naming if _holds(comment, finding)]
        reason = next((one.reason for one in holding if one.reason), "")
        if holding and (reason or not require_reason):
            accepted.append(Accepted(finding, "suppression", reason))
        elif naming and not holding:
            why = f"its suppression holds only up to {dict(naming[0].caps)[finding.code]}"
            remaining.append(replace(finding, reopened=why))
        else:
            remaining.append(finding)

    for comment in found:
        idle = [code for code in comment.codes if (comment, code) not in used]
        unused = [code for code in idle if not code.startswith(("XEC9", *incomplete))]
        for code, message in _faults(comment, unused, require_reason):
            remaining.append(_finding(source, comment, code, message))
    return remaining, accepted


def _holds(comment: SuppressionComment, finding: Finding) -> bool:
    return finding.severity.rank <= dict(comment.caps)[finding.code].rank


def _faults(
    comment: SuppressionComment, unused: list[str], require_reason: bool
) -> Iterator[tuple[str, str]]:
    if comment.fault:
        yield "XEC901", f"this suppression is malformed and silences nothing: {comment.fault}"
        return
    if unused and "XEC902" not in comment.codes:
        yield "XEC902", f"this suppression is unused: there is no {' or '.join(unused)} here"
    if require_reason and not comment.reason:
        yield "XEC903", "this suppression silences nothing until a reason follows its codes"


def _finding(source: Source, comment: SuppressionComment, code: str, message: str) -> Finding:
    line, column, cell = source.position(comment.offset)
    identity = ascii((code, source.path, "".join(comment.text.split())))
    return Finding(
        code=code,
        name=rule(code).name,
        severity=Severity.MEDIUM,
        origin=Origin.UNKNOWN,
        path=source.path,
        line=line,
        column=column,
        end_line=line,
        end_column=column + len(comment.text),
        message=message,
        fingerprint=hashlib.sha256(identity.encode()).hexdigest()[:32],
        cell=cell,
        snippet=source.line_at(comment.offset),
    )
