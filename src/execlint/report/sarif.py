"""SARIF 2.1.0, shaped for GitHub code scanning."""

from __future__ import annotations

import gzip
from typing import TypeVar
from urllib.parse import quote

from execlint.catalog.rules import RuleDefinition, rules
from execlint.finding import Finding, Fix, Problem, Related, Result
from execlint.report import prose, routes, rule_markdown, rule_text
from execlint.report.checkout import Checkout
from execlint.report.escaping import printable
from execlint.report.grouping import Block
from execlint.report.json_documents import (
    Object,
    distinct_fingerprints,
    dump,
    newly_accepted_with_keys,
)
from execlint.report.options import Options
from execlint.report.phrases import counted, problem_line
from execlint.version import VERSION

_Place = TypeVar("_Place")

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "note": "note"}

# GitHub refuses a whole upload that is past any of these.
MAX_RESULTS = 25_000
MAX_LOCATIONS = 1_000
MAX_FLOW_STEPS = 10_000
MAX_GZIPPED_BYTES = 10_000_000


def render(result: Result, options: Options) -> str:
    """Return the report, without its least severe findings if GitHub would refuse it with them."""
    codes = [rule.code for rule in rules()]
    keyed = zip(result.findings[:MAX_RESULTS], distinct_fingerprints(result), strict=False)
    results = [_result(finding, key, codes, options.checkout) for finding, key in keyed]
    for accepted, key in newly_accepted_with_keys(result):
        # A reviewer should see it, and no check should fail on it.
        as_note = {"level": "note", "message": _message(prose.newly_accepted(accepted))}
        results.append(_result(accepted.finding, key, codes, options.checkout) | as_note)
    del results[MAX_RESULTS:]
    while True:
        text = _document(result, results, options.checkout)
        size = len(gzip.compress(text.encode(errors="backslashreplace"), compresslevel=6))
        if size <= MAX_GZIPPED_BYTES or not results:
            return text
        # Results differ in size, so aim a tenth below the limit.
        results = results[: int(0.9 * len(results) * MAX_GZIPPED_BYTES / size)]


def _document(result: Result, results: list[Object], checkout: Checkout) -> str:
    left_out = len(result.findings) + len(result.newly_accepted) - len(results)
    run = {
        "tool": {
            "driver": {"name": "execlint", "version": VERSION, "rules": [*map(_rule, rules())]}
        },
        "invocations": [_invocation(result, left_out, checkout)],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: RuleDefinition) -> Object:
    """With a `security-severity`, GitHub would rank all of its results alike, and not by level."""
    tags = ["security", *(f"external/cwe/cwe-{number:03}" for number in rule.cwe)]
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.paragraphs[0]},
        "help": {"text": rule_text.explanation(rule), "markdown": rule_markdown.explanation(rule)},
        "defaultConfiguration": {"level": "error" if rule.cwe else "warning"},
        "properties": {"tags": tags if rule.cwe else ["maintainability"]},
    }


def _invocation(result: Result, left_out: int, checkout: Checkout) -> Object:
    notifications = [_notification(problem, checkout) for problem in result.problems]
    if left_out:
        text = f"Left out {counted(left_out, 'finding')}, the least severe, over the upload limit."
        notifications.append({"level": "warning", "message": _message(text)})
    return {
        "executionSuccessful": not result.problems,
        "toolExecutionNotifications": notifications,
    }


def _notification(problem: Problem, checkout: Checkout) -> Object:
    physical: Object = {"artifactLocation": _artifact(problem.path)}
    if line := checkout.line_of(problem):
        physical["region"] = {"startLine": line}
    return {
        "level": "error",
        "message": _message(problem_line(problem)),
        "locations": [{"physicalLocation": physical}],
    }


def _result(finding: Finding, fingerprint: str, codes: list[str], checkout: Checkout) -> Object:
    related = _related(finding)
    listed = _both_ends(related, MAX_LOCATIONS - 1)  # The finding's own place counts too.
    message = prose.in_full(finding)
    if len(listed) < len(related):
        message += f" Only {len(listed):,} of its {len(related):,} related places are listed."
    facts = ("code", "severity", "origin", "context", "certainty")
    result: Object = {
        "ruleId": finding.code,
        "ruleIndex": codes.index(finding.code),
        "level": _LEVELS[finding.severity],
        "message": _message(message),
        "locations": [_location(finding.path, finding.cell, checkout.region(finding))],
        "partialFingerprints": {"execlint/v1": fingerprint},
        "properties": {fact: getattr(finding, fact) for fact in facts},
    }
    if related:
        result["relatedLocations"] = [
            {"id": number, **_step(step, checkout)} for number, step in enumerate(listed, 1)
        ]
    if finding.related or finding.dependency:
        flow = [{"location": _step(step, checkout)} for step in routes.whole_route(finding)]
        flow += [{"location": _in_package(step)} for step in routes.in_package(finding)]
        result["codeFlows"] = [{"threadFlows": [{"locations": _both_ends(flow, MAX_FLOW_STEPS)}]}]
    if finding.remedy and finding.remedy.fix and finding.remedy.edits and not finding.cell:
        result["fixes"] = [_fix(finding.path, finding.remedy.fix)]
    return result


def _related(finding: Finding) -> list[Related]:
    """Return the places on the finding's route, and then its other sources."""
    related = list(finding.related)
    for source in routes.other_sources(Block((finding,))):
        label = routes.source_label(source)
        related.append(
            Related("source", source.path, source.line, label, source.cell, source.snippet)
        )
    return related


def _both_ends(places: list[_Place], limit: int) -> list[_Place]:
    """Return at most `limit` places. The middle goes, since a route's ends are source and sink."""
    if len(places) <= limit:
        return places
    head = limit // 2
    tail = limit - head
    return places[:head] + places[-tail:]


def _fix(path: str, fix: Fix) -> Object:
    replacements = [
        {
            "deletedRegion": _region((edit.line, edit.column, edit.end_line, edit.end_column)),
            "insertedContent": {"text": edit.text},
        }
        for edit in sorted(fix.edits, key=lambda edit: (edit.line, edit.column))
    ]
    return {
        "description": _message(f"Rewrite the call, which narrows it: {fix.narrows}"),
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": replacements}],
    }


def _step(step: Related, checkout: Checkout) -> Object:
    start = checkout.in_file(step.path, step.cell, step.line, 1)
    end = checkout.in_file(step.path, step.cell, step.line, len(step.snippet) + 1)
    cell = f" (cell {step.cell})" if step.cell else ""
    message = _message((step.label or step.role) + cell)
    return {**_location(step.path, step.cell, (*start, *end)), "message": message}


def _in_package(step: Related) -> Object:
    """With no file, since a viewer would look for it in the repository."""
    at = f"{step.path}:{step.line}"
    return {"logicalLocations": [{"name": at}], "message": _message(f"{at}: {step.label}")}


def _region(numbers: tuple[int, int, int, int]) -> Object:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), numbers, strict=True))


def _location(path: str, cell: int | None, region: tuple[int, int, int, int]) -> Object:
    location: Object = {
        "physicalLocation": {"artifactLocation": _artifact(path), "region": _region(region)}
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
    """Viewers read `[a](b)` as a link and braces as a placeholder, even in plain text."""
    text = printable(text).replace("](", r"\]\(")
    return {"text": text.replace("{", "{{").replace("}", "}}")}
