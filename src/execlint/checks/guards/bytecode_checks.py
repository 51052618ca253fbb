"""XEC206: screening of compiled code."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.checks.guards.comparisons import comparisons_of
from execlint.checks.guards.escape_routes import IMPORT_STATEMENT
from execlint.checks.guards.guard import Check, Guard, reported_at
from execlint.checks.guards.name_checks import blocked_names, name_checks
from execlint.checks.guards.outcomes import Outcomes
from execlint.checks.guards.subjects import Part, Subject

_SCREENED = {Part.COMPILED_NAME: "the names in the compiled code", Part.OPCODE: "opcodes"}


def bytecode_guards(outcomes: Outcomes, subjects: list[Subject]) -> Iterator[Guard]:
    compiled = [subject for subject in subjects if subject.part in _SCREENED]
    judged = set()
    for subject in compiled:
        compared, function = comparisons_of(subject.value), subject.value.scope
        test = compared[0].test if compared else subject.value
        outcome = outcomes.of(test, subject.context)
        # A helper that only lists the opcodes leaves the checking to its caller.
        if not outcome or function in judged or not (compared or outcome.refuses_when is not None):
            continue
        judged.add(function)
        first = next(other for other in compiled if other.value.scope is function)
        place = first.value if outcomes.of(first.value, first.context) else test
        definition, name, call = reported_at(place, subject.context)
        blocks, gap = IMPORT_STATEMENT, "but not those of the functions nested in it"
        if ir.mentions(function, "co_consts"):
            blocks |= blocked_names(name_checks(outcomes, compiled))
            gap = "which says nothing of what the admitted ones can reach"
        message = f"{name} screens {_SCREENED[subject.part]}, {gap}"
        yield Guard("XEC206", definition, message, blocks, [Check(test, subject, outcome)], call)
