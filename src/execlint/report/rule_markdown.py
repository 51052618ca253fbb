"""A rule in Markdown, for SARIF's help and the rule reference."""

from __future__ import annotations

from execlint.catalog.remedies import remedies
from execlint.catalog.rules import RuleDefinition


def explanation(rule: RuleDefinition) -> str:
    usual = [f"- `execlint remedy {id}`: {remedies()[id].title}" for id in rule.remedies]
    sections = [
        rule.summary,
        *rule.paragraphs,
        f"Reported:\n\n```python\n{rule.example('reported')}\n```",
        f"Not reported:\n\n```python\n{rule.example('quiet')}\n```",
        "\n".join(["Use instead:\n", *usual]) if usual else "",
        ", ".join(f"CWE-{number}" for number in rule.cwe),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"
