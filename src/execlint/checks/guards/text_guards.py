"""XEC205: the checks of the text that one function makes, and what they block."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from execlint import ir
from execlint.checks.guards import regexes
from execlint.checks.guards.comparisons import Match
from execlint.checks.guards.escape_routes import ATTRIBUTES, BUILTINS, EVERY_ROUTE
from execlint.checks.guards.guard import Check, Guard, reported_at
from execlint.checks.guards.subjects import Subject
from execlint.checks.guards.text_checks import CUT_OUT, text_checks
from execlint.checks.guards.totality import Totality
from execlint.checks.guards.word_lists import is_dangerous
from execlint.checks.sentences import listed


def text_guards(totality: Totality, subjects: list[Subject]) -> Iterator[Guard]:
    by_function: dict[ir.Scope, list[Check]] = defaultdict(list)
    for check in text_checks(totality, subjects):
        by_function[check.test.scope].append(check)
    for checks in by_function.values():
        yield _guard(totality, checks)


def _guard(totality: Totality, checks: list[Check]) -> Guard:
    first = min(checks, key=lambda check: ir.spot(check.test).span)
    place, name, call = reported_at(first.test, first.context)
    sets = [check for check in checks if check.match is None and check.admits]
    narrow = (check for check in sets if regexes.ARITHMETIC.issuperset(check.admits or ()))
    tight = list(map(totality.judged, narrow))
    if tight:
        message = (
            f"{name} admits only digits and operators; huge numbers can still exhaust time and"
            " memory, and a few more characters would let code through"
        )
        return Guard(
            "XEC205", place, message, EVERY_ROUTE, tight, call, admits_only_arithmetic=True
        )
    denied = dict.fromkeys(word for check in checks for word in check.denies)
    if sets:
        message = f"{name} limits the characters of the code, but admits enough to spell names"
    elif not denied and any(check.admits for check in checks):
        message = f"{name} admits a list of words, and a word does not say what it can reach"
    else:
        words = [
            repr(" ".join(dict.fromkeys(word.split(regexes.GAP)))[:20])
            for word in denied
            if is_dangerous(word)
        ]
        what = listed(words, most=4) or "a list of words"
        message = f"{name} searches the text for {what}, and code can say the same in other words"
    blocks = frozenset(name for name in EVERY_ROUTE for check in checks if _blocks(check, name))
    return Guard("XEC205", place, message, blocks, checks, call)


def _blocks(check: Check, name: str) -> bool:
    before = "." if name in ATTRIBUTES else ""
    written = f"{before}{name}{'(' if name in BUILTINS | ATTRIBUTES else ' '}"
    if check.match is None:
        return not set(written[:-1] if before else written) <= (check.admits or set())
    if check.admits is not None:
        return name not in check.admits
    if check.match is Match.MEMBER:
        return name in check.denies
    # A search of the start is passed with a `;`, and a word that is cut out can close up again.
    is_sure = check.match is not Match.PREFIX and check.outcome is not CUT_OUT
    return is_sure and any(regexes.finds(word.lower(), written) for word in check.denies)
