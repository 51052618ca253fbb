"""Tests of the attribute, variable and module names in the code."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from execlint import ir
from execlint.checks.guards import regexes
from execlint.checks.guards.comparisons import Comparison, Match, comparisons_of
from execlint.checks.guards.contexts import Context, Contexts
from execlint.checks.guards.escape_routes import ATTRIBUTES, BUILTINS, FORMATTERS
from execlint.checks.guards.guard import Check
from execlint.checks.guards.outcomes import Outcomes
from execlint.checks.guards.subjects import NAMES, Part, Subject, subjects_from
from execlint.checks.guards.verdicts import Effect
from execlint.checks.guards.word_lists import is_dangerous, words_in
from execlint.flow.questions import Flow
from execlint.ir import Instruction

_REACHES = {
    Part.ATTRIBUTE: ATTRIBUTES,
    # A format string does nothing until its method is called.
    Part.METHOD: FORMATTERS,
    Part.VARIABLE: BUILTINS,
    Part.COMPILED_NAME: ATTRIBUTES | BUILTINS,
}


def name_checks(outcomes: Outcomes, subjects: list[Subject]) -> Iterator[Check]:
    seen = {subject.value for subject in subjects}
    names = (subject for subject in subjects if subject.part in NAMES)
    tests = ((name, compared) for name in names for compared in comparisons_of(name.value))
    for subject, compared in tests:
        if not (outcome := outcomes.of(compared.test, subject.context)):
            continue
        words = _words(outcomes.flow, compared)
        if not words and compared.listed in seen:
            continue  # A list of names that the code itself gives is no policy.
        if not words and "dir" in map(ir.called_name, ir.parts_of(compared.listed)):
            continue  # Nor is one of all that a module has.
        if outcome.refuses_when in (None, compared.true_on_match):
            yield Check(compared.test, subject, outcome, None, tuple(words), compared.match)
        elif compared.match in (Match.MEMBER, Match.EQUAL):
            yield Check(compared.test, subject, outcome, frozenset(words), (), compared.match)


def _words(flow: Flow, compared: Comparison) -> list[str]:
    words = words_in(flow, compared.listed)
    if compared.match is Match.PATTERN:
        return [needle for word in words for needle in regexes.needles(word)]
    return words


def parameter_checks(
    flow: Flow,
    function: ir.Function,
    part: Part,
    run: Instruction | None = None,
    about: Collection[Part] = NAMES,
) -> list[Check]:
    """Return what a function that is given a node or a name tests it for."""
    context = Context(function.define, run, in_helper=True)
    start = partial(Subject, context=context, part=part, root=function.define)
    outcomes = Outcomes(Contexts(flow), set())
    subjects = subjects_from(outcomes.contexts, map(start, function.parameters))
    return list(name_checks(outcomes, [subject for subject in subjects if subject.part in about]))


def denies_dangers(check: Check) -> bool:
    return any(map(is_dangerous, check.denies))


def is_screening(check: Check) -> bool:
    """It refuses dangerous names, or goes by a list: one of permitted names, or a caller's."""
    is_list = check.match is Match.MEMBER and not check.denies
    return denies_dangers(check) or (is_list and check.outcome.effect > Effect.REWRITES)


def blocked_names(checks: Iterable[Check]) -> frozenset[str]:
    """A list that cannot be read blocks nothing."""
    blocked: set[str] = set()
    lists: dict[Part, list[frozenset[str]]] = {}
    for check in checks:
        part = check.subject.part
        if check.admits is None:
            blocked.update(name for name in _REACHES.get(part, ()) if _denies(check, name))
        elif not check.is_by_doubtful_default:
            lists.setdefault(part, []).append(check.admits)
    for part, admitted in lists.items():
        if all(admitted):
            blocked |= _REACHES.get(part, frozenset()).difference(*admitted)
    return frozenset(blocked)


def _denies(check: Check, name: str) -> bool:
    if check.match is Match.PREFIX:
        return name.startswith(check.denies)
    is_search = check.match in (Match.INSIDE, Match.PATTERN)
    return any(regexes.finds(word, name) if is_search else word == name for word in check.denies)
