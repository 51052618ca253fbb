"""The sentences about findings that several formats share. They are not yet printable."""

from __future__ import annotations

import re
import shlex

from execlint.catalog.rules import rule
from execlint.finding import ROUTE_FAMILIES, Accepted, Finding, Severity
from execlint.report.grouping import Block, is_guard, place_of
from execlint.report.phrases import counted
from execlint.report.routes import sinks_of

LIKELY = "likely, not sure: one step of the route is a guess"

_CODE = r"`[^`]*`|'[^']*'"


def plain_advice(finding: Finding) -> str:
    """What to do, with no command."""
    return finding.remedy.advice if finding.remedy else rule(finding.code).advice


def advice(finding: Finding) -> str:
    """What to do, with the command that does it."""
    if finding.remedy is None:
        return plain_advice(finding)
    return f"{plain_advice(finding).removesuffix('.')} ({shlex.join(command([finding]))})"


def labelled_advice(finding: Finding) -> str:
    return f"{'use instead' if finding.remedy else 'help'}: {advice(finding)}"


def command(findings: list[Finding]) -> list[str]:
    """The words that replace these sinks where that is possible, or else print their remedy."""
    remedies = [(finding, finding.remedy) for finding in findings if finding.remedy]
    places = [f"{sink.path}:{sink.line}" for sink, remedy in remedies if remedy.replaceable]
    if places:
        arguments = (f"./{place}" if place.startswith("-") else place for place in places)
        return ["execlint", "replace", *dict.fromkeys(arguments)]
    return ["execlint", "remedy", remedies[0][1].id] if remedies else []


def obstacle(block: Block) -> str:
    """Why `execlint replace` leaves some of a block's sinks, or nothing."""
    for sink in block.leads:
        if sink.remedy and sink.remedy.obstacle:
            if sink.remedy.id == "trusted" or sink.severity is Severity.NOTE:
                break  # The advice is to keep them.
            which = f" at line {sink.line}" if len(block.leads) > 1 else ""
            return f"It cannot be rewritten for you{which}: {sink.remedy.obstacle}."
    return ""


def headline(block: Block) -> str:
    """A block in a few words."""
    places = f", in {len(block.leads)} places" if len(block.leads) > 1 else ""
    guards = f", behind {counted(len(block.guards), 'guard')}" if block.guards else ""
    return first_clause(block.lead.message) + places + guards


def reopened(block: Block) -> list[str]:
    return list(dict.fromkeys(found.reopened for found in block.findings if found.reopened))


def first_sentence(text: str) -> str:
    return _before(r"\.(?: [A-Z]|$)", text)


def first_clause(message: str) -> str:
    """What a message states, without the reason that follows."""
    text = re.sub(r"^in the script that is built here, (?:a check )?", "(in its script) ", message)
    return _before(r";|, (?:which|but|and|so) ", text).removeprefix("this check ")


def guard_does(guard: Finding) -> str:
    """For a label beside the guard's code, which already shows its name."""
    first = first_sentence(guard.message)
    name, _, rest = first_clause(first).partition(" ")
    does = rest if f"def {name.strip('`')}(" in guard.snippet else first_clause(first)
    # A further sentence is a fact of its own, such as that some text gets round the check.
    return does + guard.message[len(first) :].removesuffix(".")


def narrowed_by_fix(block: Block) -> list[str]:
    fixes = (lead.remedy and lead.remedy.fix for lead in block.leads)
    return list(dict.fromkeys(fix.narrows for fix in fixes if fix))


def _before(boundary: str, text: str) -> str:
    ends = (found for found in re.finditer(f"(?<!\\w)(?:{_CODE})|({boundary})", text) if found[1])
    return next((text[: end.start()] for end in ends), text)


def when_guards_can_go(block: Block) -> str:
    """What a guard's advice adds to its sinks', or nothing."""
    if is_guard(block.lead):
        return ""
    sinks = {place_of(step) for guard in block.guards for step in sinks_of(guard)}
    guards = "guard" if len(block.every_guard) == 1 else "guards"
    if others := len(sinks - set(map(place_of, block.leads))):
        rest = counted(others, "other sink is", "other sinks are")
        return f"The {guards} must stay until {rest} replaced too."
    return f"The {guards} can then go." if block.guards else ""


def open_past_guards(block: Block) -> tuple[str, str]:
    """A label, and the ways out that none of a block's guards closes. Both may be empty."""
    count = len(block.every_guard) + 1 if is_guard(block.lead) else max(len(block.every_guard), 1)
    label = {1: "open past the guard", 2: "open past both guards"}.get(count)
    # A guard that is accepted or not selected may close what the others leave open.
    is_complete = len(block.guards) == count
    judged = [block.lead] if block.lead.leaves_open or not is_complete else block.guards
    ways = []
    for id, family in ROUTE_FAMILIES.items():
        if all(id in finding.leaves_open for finding in judged):
            named = [_examples(family, finding) for finding in judged]
            shared = [name for name in named[0] if all(name in names for names in named)]
            ways.append(f"{family} ({shared[0]})" if shared else family)
    if ways == [ROUTE_FAMILIES["resources"]] and block.lead.severity.rank > Severity.MEDIUM.rank:
        # Only a check that admits nothing but arithmetic is closed, and that makes it medium.
        ways.append("and any way out that nobody listed")
    return (label or f"open past all {count} guards", ", ".join(ways)) if ways else ("", "")


def _examples(family: str, finding: Finding) -> list[str]:
    listed, closed, _ = finding.still_open.partition(f"{family} (")[2].partition(")")
    return listed.split(", ") if closed else []


def dependency(finding: Finding) -> str:
    package = finding.dependency
    if package is None:
        return ""
    guards = (f"{step.path}:{step.line}" for step in package.route if step.role == "guard")
    behind = "".join(f", behind a guard at {guard}" for guard in guards)
    name = f"{package.name} {package.version}".rstrip()
    return f"run inside {name}, at {package.path}:{package.line}{behind}"


def how_accepted(accepted: Accepted) -> str:
    """Return what accepts a risk, with the reason that the team gave or the setting's name."""
    if accepted.by == "settings":
        return f"the setting {accepted.reason}" if accepted.reason else "a change of settings"
    means = "a suppression" if accepted.by == "suppression" else f"the {accepted.by}"
    return f"{means} ({accepted.reason or 'no reason given'})"


def newly_accepted(accepted: Accepted) -> str:
    """Return the text of a newly accepted risk, for hosts that show one text per finding."""
    finding = accepted.finding
    what = _message_with_cell(finding).removesuffix(".")
    return f"Newly accepted {finding.severity} risk: {what}. Accepted by {how_accepted(accepted)}."


def _message_with_cell(finding: Finding) -> str:
    cell = f"cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    return cell + finding.message


def in_full(finding: Finding) -> str:
    """Message, open routes and advice, for hosts that show one text per finding."""
    parts = [_message_with_cell(finding)]
    if finding.dependency:
        parts.append(f"It is {dependency(finding)}")
    if finding.reopened:
        parts.append(f"Reported again: {finding.reopened}")
    if finding.certainty == "likely":
        parts.append(LIKELY.capitalize())
    if finding.still_open:
        parts.append(f"Still open: {finding.still_open}")
    closing = labelled_advice(finding)
    parts.append(closing[0].upper() + closing[1:])
    return " ".join(part if part.endswith((".", "?")) else f"{part}." for part in parts)
