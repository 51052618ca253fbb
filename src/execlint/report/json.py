"""The versioned JSON report. Fields may be added; none is removed or changes meaning."""

from __future__ import annotations

from execlint.finding import Accepted, Finding, Package, Packages, Remedy, Result
from execlint.report import prose, routes, summary
from execlint.report.json_documents import Object, dump
from execlint.report.options import Options


def render(result: Result, options: Options) -> str:
    return dump(
        {
            "version": 1,
            "root": result.root,
            "files": result.files,
            "findings": [_finding(finding) for finding in result.findings],
            "problems": [_fields(one, "path", "line", "cell", "reason") for one in result.problems],
            "accepted": [_accepted(accepted) for accepted in result.accepted],
            "newly_accepted": [_accepted(accepted) for accepted in result.newly_accepted],
            "silenced": [
                {**_fields(entry, "key", "file"), "finding": _finding(entry.finding)}
                for entry in result.silenced
            ],
            "scope": {
                **_fields(result.scope, "paths", "rules_off", "min_severity", "commit"),
                "settings": [_fields(one, "key", "value", "file") for one in result.scope.settings],
            },
            "skipped": [_fields(one, "path", "why", "is_folder") for one in result.skipped],
            "packages": result.packages and _packages(result.packages),
            "warnings": result.warnings,
            "summary": {
                **summary.counts(result.findings),
                "hidden": result.hidden,
                "deselected": result.deselected,
                "silenced": len(result.silenced),
                "stale_baseline_entries": result.stale_baseline_entries,
            },
        }
    )


def _accepted(accepted: Accepted) -> Object:
    return {**_fields(accepted, "by", "reason"), "finding": _finding(accepted.finding)}


def _finding(finding: Finding) -> Object:
    return {
        **_fields(finding, "code", "name", "severity", "origin", "path"),
        **_fields(finding, "line", "column", "end_line", "end_column", "cell"),
        **_fields(finding, "message", "fingerprint", "context", "certainty", "reopened"),
        "sources": [_fields(one, "origin", "path", "line", "cell") for one in finding.sources],
        "dependency": finding.dependency
        and _fields(finding.dependency, "name", "version", "path", "line"),
        "related": [
            _fields(step, "role", "path", "line", "cell", "label")
            for step in (*finding.related, *routes.in_package(finding))
        ],
        **_fields(finding, "leaves_open", "still_open"),
        "remedy": _remedy(finding),
    }


def _packages(packages: Packages) -> Object:
    def read(package: Package) -> Object:
        unreached = [_fields(one, "path", "line", "label") for one in package.unreached]
        return {**_fields(package, "name", "version"), "unreached": unreached}

    return {
        "environment": packages.environment,
        "read": [*map(read, packages.read)],
        "unread": [_fields(one, "name", "version", "why", "detail") for one in packages.unread],
    }


def _remedy(finding: Finding) -> Object:
    remedy = finding.remedy or Remedy("", prose.advice(finding))
    edits = (
        _fields(one, "line", "column", "end_line", "end_column", "text") for one in remedy.edits
    )
    return {
        "id": remedy.id or None,
        **_fields(remedy, "advice", "fixable", "replaceable"),
        "edits": list(edits),
    }


def _fields(item: object, *names: str) -> Object:
    return {name: getattr(item, name) for name in names}
