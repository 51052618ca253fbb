"""XEC205: screening of the code as text."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import libcst as cst

from execlint.checks import patterns
from execlint.checks.guards import routes
from execlint.checks.guards.carriers import Context
from execlint.checks.guards.coverage import NOT_TOTAL, is_total
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.refusals import spares_some
from execlint.checks.guards.text_tests import TextTest, TextTests
from execlint.checks.guards.verdicts import Verdicts
from execlint.checks.prose import listed
from execlint.checks.screening import MIN_CODE_WORDS, count_code_words, is_screened


def text_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    reader, tree = TextTests(verdicts), verdicts.tree
    by_function: dict[cst.CSTNode, dict[TextTest, Context]] = defaultdict(dict)
    for look in looks:
        test = reader.of(look) if look.root is None else None
        if test and _is_about_danger(test) and _filters(verdicts, test, look.context):
            context = replace(look.context, sees_all=False) if test.is_partial else look.context
            by_function[tree.frame(test.node)].setdefault(test, context)
    for tests in by_function.values():
        yield _guard(verdicts, tests)


def _is_about_danger(test: TextTest) -> bool:
    if not test.needles or test.lists_words:
        return True
    calls = count_code_words(test.needles)
    is_denylist = calls >= max(MIN_CODE_WORDS, len(test.needles) / 2) and not test.rewrites
    return is_denylist or any(map(is_screened, test.needles))


def _filters(verdicts: Verdicts, test: TextTest, context: Context) -> bool:
    if test.rewrites:
        return test.node in verdicts.on_route
    refusal = verdicts.refusals.of(test.node, context)
    if refusal is None and test.lists_words:
        return False
    if refusal and refusal.when != test.true_refuses:
        return False
    is_each = not spares_some(verdicts.tree, test.node, test.true_refuses)
    return is_each and verdicts.decides(test.node, context)


def _guard(verdicts: Verdicts, tests: dict[TextTest, Context]) -> Guard:
    first = min(tests, key=lambda one: verdicts.tree.start(one.node))
    node, name, call = checker(verdicts.tree, first.node, tests[first])
    sets = {one: one.admitted for one in tests if one.admitted is not None}
    if tight := [one for one, admitted in sets.items() if admitted <= patterns.ARITHMETIC]:
        message = (
            f"{name} admits only digits and operators; huge numbers can still exhaust time and"
            " memory, and a few more characters would open it"
        )
        if any(is_total(verdicts, one.node, tests[one]) for one in tight):
            return Guard("XEC205", node, message, routes.ONLY_RESOURCES, True, call=call)
        return Guard("XEC205", node, message + NOT_TOTAL, routes.open_routes(), call=call)
    needles = [needle for one in tests if not one.lists_words for needle in one.needles]
    if sets:
        message = f"{name} limits the characters of the code, but admits enough to spell names"
    elif not needles and any(one.lists_words for one in tests):
        message = f"{name} admits a list of words, and a word does not say what it can reach"
    else:
        words = [repr(one[:20]) for one in dict.fromkeys(needles) if is_screened(one)]
        what = listed(words, most=4) or "a list of words"
        message = f"{name} searches the text for {what}, and code can say the same in other words"
    return Guard("XEC205", node, message, _open_routes(needles, [*sets.values()]), call=call)


def _open_routes(needles: list[str], sets: list[frozenset[str]]) -> dict[str, tuple[str, ...]]:
    def blocks(*spellings: str) -> bool:
        is_spelt = all(set(spellings[0]) <= admitted for admitted in sets)
        return not is_spelt or any(one.lower() in text for one in needles for text in spellings)

    return routes.open_routes(
        lambda one: blocks(f".{one}", f".{one}("),
        lambda one: blocks(f"{one}(", f"{one} "),
        import_statements=blocks("import "),
    )
