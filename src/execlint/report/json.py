"""The versioned JSON report. Fields may be added; none is removed or changes meaning."""

from __future__ import annotations

from collections.abc import Iterable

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
            "problems": _each(result.problems, "path", "line", "cell", "reason"),
            "accepted": [_accepted(accepted) for accepted in result.accepted],
            "newly_accepted": [_accepted(accepted) for accepted in result.newly_accepted],
            "silenced": [
                {**_fields(entry, "key", "file"), "finding": _finding(entry.finding)}
                for entry in result.silenced
            ],
            "scope": {
                **_fields(result.scope, "paths", "rules_off", "min_severity", "commit"),
                "settings": _each(result.scope.settings, "key", "value", "file"),
            },
            "skipped": _each(result.skipped, "path", "why", "is_folder"),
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
    related = (*finding.related, *routes.in_package(finding))
    return {
        **_fields(finding, "code", "name", "severity", "origin", "path"),
        **_fields(finding, "line", "column", "end_line", "end_column", "cell"),
        **_fields(finding, "message", "fingerprint", "context", "certainty", "reopened"),
        "sources": _each(finding.sources, "origin", "path", "line", "cell"),
        "dependency": finding.dependency
        and _fields(finding.dependency, "name", "version", "path", "line"),
        "related": _each(related, "role", "path", "line", "cell", "label"),
        **_fields(finding, "leaves_open", "still_open"),
        "remedy": _remedy(finding),
    }


def _packages(packages: Packages) -> Object:
    def read(package: Package) -> Object:
        unreached = _each(package.unreached, "path", "line", "label")
        return {**_fields(package, "name", "version"), "unreached": unreached}

    return {
        "environment": packages.environment,
        "read": [*map(read, packages.read)],
        "unread": _each(packages.unread, "name", "version", "why", "detail"),
    }


def _remedy(finding: Finding) -> Object:
    remedy = finding.remedy or Remedy("", prose.advice(finding))
    return {
        "id": remedy.id or None,
        **_fields(remedy, "advice", "fixable", "replaceable"),
        "edits": _each(remedy.edits, "line", "column", "end_line", "end_column", "text"),
    }


def _fields(item: object, *names: str) -> Object:
    return {name: getattr(item, name) for name in names}


def _each(items: Iterable[object], *names: str) -> list[Object]:
    return [_fields(item, *names) for item in items]
