"""A GitLab code quality report."""

from __future__ import annotations

from hashlib import sha256

from execlint.finding import Finding, Problem, Result
from execlint.report import prose
from execlint.report.checkout import Checkout
from execlint.report.escaping import printable
from execlint.report.json_documents import (
    Object,
    distinct_fingerprints,
    dump,
    newly_accepted_with_keys,
)
from execlint.report.options import Options
from execlint.report.phrases import problem_line

_SEVERITIES = {"critical": "critical", "high": "major", "medium": "minor", "note": "info"}


def render(result: Result, options: Options) -> str:
    keyed = zip(result.findings, distinct_fingerprints(result), strict=False)
    findings = (_finding(finding, key, options.checkout) for finding, key in keyed)
    accepted = (
        _finding(entry.finding, key, options.checkout)
        | {"description": printable(prose.newly_accepted(entry)), "severity": "info"}
        for entry, key in newly_accepted_with_keys(result)
    )
    problems = (_problem(problem, options.checkout) for problem in result.problems)
    # The format has no place for errors, and an empty array would read as clean.
    return dump([*findings, *accepted, *problems])


def _finding(finding: Finding, fingerprint: str, checkout: Checkout) -> Object:
    return {
        "description": printable(prose.in_full(finding)),
        "check_name": finding.code,
        "fingerprint": fingerprint,
        "severity": _SEVERITIES[finding.severity],
        "location": _location(finding.path, checkout.region(finding)[0]),
    }


def _problem(problem: Problem, checkout: Checkout) -> Object:
    return {
        "description": problem_line(problem),
        "check_name": "XEC900",
        "fingerprint": sha256(ascii((problem.path, problem.reason)).encode()).hexdigest(),
        "severity": "major",
        "location": _location(problem.path, checkout.line_of(problem) or 1),
    }


def _location(path: str, line: int) -> Object:
    # A name that is not valid Unicode would make strict parsers drop the whole report.
    return {"path": path.encode(errors="backslashreplace").decode(), "lines": {"begin": line}}
