"""What `execlint rules`, `execlint explain` and `execlint remedy` print."""

from __future__ import annotations

from textwrap import indent

from execlint.catalog.remedies import remedies
from execlint.catalog.rules import RuleDefinition, rules
from execlint.report.fitting import wrap


def rule_list() -> str:
    """One line per rule."""
    rows = _columns([(f"{rule.code}  {rule.name}", rule.summary) for rule in rules()])
    return _sections(rows, "`execlint explain CODE` describes one rule, with examples.")


def explanation(rule: RuleDefinition, width: int = 100) -> str:
    return _sections(
        f"{rule.code} {rule.name}\n{rule.summary}",
        *("\n".join(wrap(paragraph, width)) for paragraph in rule.paragraphs),
        "Reported:\n\n" + indent(rule.example("reported"), "    "),
        "Not reported:\n\n" + indent(rule.example("quiet"), "    "),
        _usual_remedies(rule),
        ", ".join(f"CWE-{number}" for number in rule.cwe),
    )


def remedy_list(width: int = 100) -> str:
    """Each remedy with what it does and what it costs."""
    margin = max(map(len, remedies())) + 2
    rows = []
    for remedy in remedies().values():
        lines = wrap(remedy.summary, width - margin) + wrap(f"Cost: {remedy.cost}.", width - margin)
        rows += [(remedy.id, lines[0]), *(("", line) for line in lines[1:])]
    return _sections(
        _columns(rows), "`execlint remedy ID > module.py` writes one as a module to import."
    )


def _usual_remedies(rule: RuleDefinition) -> str:
    rows = [(f"execlint remedy {id}", remedies()[id].title) for id in rule.remedies]
    return "Use instead:\n\n" + indent(_columns(rows), "    ") if rows else ""


def _columns(rows: list[tuple[str, str]]) -> str:
    margin = max(len(left) for left, _ in rows)
    return "\n".join(f"{left:{margin}}  {right}" for left, right in rows)


def _sections(*sections: str) -> str:
    return "\n\n".join(filter(None, sections)) + "\n"
