"""The versioned JSON report. Fields may be added; none is removed or changes meaning."""

from __future__ import annotations

from execlint.finding import Finding, Result
from execlint.report import prose, summary
from execlint.report.serialise import Object, dump


def render(result: Result) -> str:
    return dump(
        {
            "version": 1,
            "root": result.root,
            "files": result.files,
            "findings": [_finding(finding) for finding in result.findings],
            "problems": [_fields(one, "path", "line", "cell", "reason") for one in result.problems],
            "accepted": [
                {"by": one.by, "reason": one.reason, "finding": _finding(one.finding)}
                for one in result.accepted
            ],
            "summary": {
                **summary.severity_counts(result),
                "hidden": result.hidden,
                "fixable": summary.fixable_count(result),
                "stale_baseline_entries": result.stale_baseline_entries,
            },
        }
    )


def _finding(finding: Finding) -> Object:
    return {
        **_fields(finding, "code", "name", "severity", "origin", "path"),
        **_fields(finding, "line", "column", "end_line", "end_column", "cell"),
        **_fields(finding, "message", "fingerprint"),
        "related": [
            _fields(step, "role", "path", "line", "cell", "label") for step in finding.related
        ],
        **_fields(finding, "leaves_open", "still_open"),
        "remedy": _remedy(finding),
    }


def _remedy(finding: Finding) -> Object:
    if finding.remedy is None:
        return {"id": None, "advice": prose.advice(finding), "fixable": False}
    return _fields(finding.remedy, "id", "advice", "fixable")


def _fields(item: object, *names: str) -> Object:
    return {name: getattr(item, name) for name in names}
