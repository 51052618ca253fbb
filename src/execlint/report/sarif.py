"""SARIF 2.1.0, shaped for GitHub code scanning."""

from __future__ import annotations

import re
from urllib.parse import quote

from execlint.catalog.rules import Rule, rule_codes, rules
from execlint.finding import Finding, Problem, Related, Result
from execlint.report import prose, rule_markdown, rule_text
from execlint.report.blocks import route
from execlint.report.serialise import Object, distinct_fingerprints, dump
from execlint.report.text import counted, printable, problem_line
from execlint.version import VERSION

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "note": "note"}
MOST_RESULTS = 25_000
"""GitHub rejects a file with more."""


def render(result: Result) -> str:
    results = map(_result, result.findings[:MOST_RESULTS], distinct_fingerprints(result))
    driver = {"name": "execlint", "version": VERSION, "rules": [_rule(rule) for rule in rules()]}
    run = {
        "tool": {"driver": driver},
        "invocations": [_invocation(result)],
        "columnKind": "unicodeCodePoints",
        "results": list(results),
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Object:
    properties: Object = {"tags": ["maintainability"]}
    if rule.security_severity is not None:
        properties = {
            "tags": ["security", *(f"external/cwe/cwe-{number:03}" for number in rule.cwe)],
            "security-severity": str(rule.security_severity),
        }
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.paragraphs[0]},
        "help": {"text": rule_text.explanation(rule), "markdown": rule_markdown.explanation(rule)},
        "properties": properties,
    }


def _invocation(result: Result) -> Object:
    notifications = [_notification(problem) for problem in result.problems]
    if (excess := len(result.findings) - MOST_RESULTS) > 0:
        text = f"Left out {counted(excess, 'finding')}, the least severe, over the upload limit."
        notifications.append({"level": "warning", "message": _message(text)})
    return {
        "executionSuccessful": not result.problems,
        "toolExecutionNotifications": notifications,
    }


def _notification(problem: Problem) -> Object:
    physical: Object = {"artifactLocation": _artifact(problem.path)}
    if problem.line:
        physical["region"] = {"startLine": problem.line}
    return {
        "level": "error",
        "message": _message(problem_line(problem)),
        "locations": [{"physicalLocation": physical}],
    }


def _result(finding: Finding, fingerprint: str) -> Object:
    region = finding.line, finding.column, finding.end_line, finding.end_column
    result: Object = {
        "ruleId": finding.code,
        "ruleIndex": rule_codes().index(finding.code),
        "level": _LEVELS[finding.severity],
        "message": _message(prose.in_full(finding)),
        "locations": [_location(finding.path, finding.cell, region)],
        "partialFingerprints": {"execlint/v1": fingerprint},
        "properties": {"severity": finding.severity, "origin": finding.origin},
    }
    if finding.related:
        result["relatedLocations"] = [
            {"id": number, **_step(step)} for number, step in enumerate(finding.related, 1)
        ]
        flow = [{"location": _step(step)} for step in route(finding)]
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    return result


def _step(step: Related) -> Object:
    whole_line = step.line, 1, step.line, len(step.snippet) + 1
    cell = f" (cell {step.cell})" if step.cell else ""
    message = _message((step.label or step.role) + cell)
    return {**_location(step.path, step.cell, whole_line), "message": message}


def _location(path: str, cell: int | None, region: tuple[int, int, int, int]) -> Object:
    numbers = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))
    location: Object = {
        "physicalLocation": {"artifactLocation": _artifact(path), "region": numbers}
    }
    if cell:
        location["logicalLocations"] = [{"name": f"cell {cell}"}]
    return location


def _artifact(path: str) -> Object:
    try:
        uri = quote(path, errors="surrogateescape")
    except UnicodeEncodeError:  # Windows allows any lone surrogate in a name.
        uri = quote(path, errors="surrogatepass")
    return {"uri": uri, "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> Object:
    """Viewers read `[a](b)` as a link and `{0}` as a placeholder, even in plain text."""
    text = printable(text).replace("](", r"\]\(")
    return {"text": re.sub(r"\{\d+\}", r"{\g<0>}", text)}
