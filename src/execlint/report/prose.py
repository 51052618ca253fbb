"""The sentences about a finding that several formats share. They are not yet printable."""

from __future__ import annotations

from execlint.finding import ROUTE_FAMILIES, Finding


def advice(finding: Finding) -> str:
    """What to do, with the command that prints the remedy."""
    remedy = finding.remedy
    if remedy is None:
        from execlint.catalog.rules import rule

        return rule(finding.code).advice
    command = f"execlint remedy {remedy.id}"
    return remedy.advice if command in remedy.advice else f"{remedy.advice} ({command})"


def advice_label(finding: Finding) -> str:
    return "use instead" if finding.remedy else "help"


def guards_can_go(count: int) -> str:
    """What a guard's advice adds to its sink's, where the two are shown together."""
    return f"The {'guard' if count == 1 else 'guards'} can then go."


def still_open(finding: Finding) -> str:
    return finding.still_open or ", ".join(ROUTE_FAMILIES[id] for id in finding.leaves_open)


def in_full(finding: Finding) -> str:
    """Message, open routes and advice, for hosts that show one text per finding."""
    parts = [finding.message]
    if finding.cell:
        # Hosts know only lines of the file, and a notebook's are those of its JSON.
        parts[0] = f"cell {finding.cell}, line {finding.line}: {finding.message}"
    if still_open(finding):
        parts.append(f"Still open: {still_open(finding)}")
    parts.append(f"{advice_label(finding).capitalize()}: {advice(finding)}")
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts)
