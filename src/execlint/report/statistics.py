"""`--statistics`: how many findings each rule has."""

from __future__ import annotations

from collections import defaultdict

from execlint.finding import Finding, Result
from execlint.report import summary
from execlint.report.fitting import wrap
from execlint.report.options import WIDTH

FORMATS = ("full", "concise", "json")


def render(result: Result, format: str, quiet: bool) -> str:
    by_rule: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in result.findings:
        by_rule[finding.code, finding.name].append(finding)
    rules = sorted(by_rule.items(), key=lambda item: (-len(item[1]), item[0]))
    if format == "json":
        from execlint.report.json_documents import dump

        return dump(
            [
                {"code": code, "name": name, "count": len(found), **summary.counts(found)}
                for (code, name), found in rules
            ]
        )
    digits = max((len(str(len(found))) for found in by_rule.values()), default=0)
    letters = max((len(name) for _, name in by_rule), default=0)
    rows = "".join(
        f"{len(found):>{digits}}  {code}  {name:{letters}}  {summary.by_severity(found)}\n"
        for (code, name), found in rules
    )
    if quiet:
        return rows
    sentences = [
        summary.totals(result),
        *summary.qualifications(result),
        summary.incomplete(result),
    ]
    closing = (line for text in sentences if text for line in wrap(text, WIDTH, split=True))
    return (f"{rows}\n" if rows else "") + "".join(f"{line}\n" for line in closing)
