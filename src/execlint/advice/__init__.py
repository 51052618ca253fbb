"""What to use in place of a sink: clues give a purpose, and the purpose gives the rewrites.

The advice quotes those rewrites, so it never shows a call that they would not write.
"""

from __future__ import annotations

from contextlib import suppress

from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.purposes import Certainty, Purpose, purpose_of
from execlint.advice.replacements import rewrite_with_evaluator, rewrite_with_remedy
from execlint.advice.sharing import Sharing
from execlint.advice.stdlib_rewrites import rewrite_with_builtins
from execlint.advice.wording import advice_for, own_evaluator, way_with
from execlint.catalog.remedies import remedies
from execlint.checks.exposure import Exposure
from execlint.checks.guards import Guard
from execlint.finding import Origin, Remedy
from execlint.flow.questions import Flow


def advise(
    flow: Flow,
    exposure: Exposure,
    guards: list[Guard],
    sharing: Sharing,
    evaluator: str,
    remedy: str = "",
) -> Remedy:
    """With `remedy`, the user has said what the sink is for."""
    clues = Clues(flow, exposure, guards, sharing.partners(exposure))
    purpose = purpose_of(clues)
    if remedy and (remedy != purpose.remedy or not purpose.certainty):
        purpose = Purpose(remedy)
    is_expression = purpose.remedy in ("arithmetic", "rule") or not purpose.certainty
    evaluator = evaluator if is_expression and not remedy else ""

    fix = replacement = None
    obstacle = ""
    if purpose.certainty is Certainty.EVIDENT and clues.origin is not Origin.OWN:
        with suppress(Obstacle):
            fix = rewrite_with_builtins(Draft(clues), purpose)
    try:
        if evaluator:
            replacement = rewrite_with_evaluator(Draft(clues), evaluator)
        else:
            replacement = rewrite_with_remedy(
                Draft(clues, purpose.remedy, is_chosen=bool(remedy)), purpose
            )
    except Obstacle as error:
        obstacle = str(error)
    advice = advice_for(clues, purpose, evaluator, fix, replacement)
    if clues.file.source.written:
        return Remedy(purpose.remedy, advice, obstacle="notebooks are not rewritten")
    return Remedy(
        purpose.remedy,
        advice,
        fix.as_fix() if fix else None,
        replacement.as_replacement() if replacement else None,
        obstacle,
    )


def suggest(evaluator: str, id: str, text: str) -> Remedy:
    """For a finding with no sink to read a purpose from."""
    if evaluator and id in ("arithmetic", "rule", "condition"):
        return Remedy(id, own_evaluator(evaluator, text))
    return Remedy(id, way_with(id, f"`{remedies()[id].call.format(text=text, names='names')}`"))
