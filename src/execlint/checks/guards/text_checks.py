"""Tests and rewrites of the code as text: of its characters, its words or its form."""

from __future__ import annotations

import string
from collections.abc import Collection, Sequence
from dataclasses import replace

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import regexes, shapes
from execlint.checks.guards.comparisons import Comparison, Match, comparison, operations_on
from execlint.checks.guards.escape_routes import union
from execlint.checks.guards.guard import Check
from execlint.checks.guards.subjects import Part, Subject
from execlint.checks.guards.totality import Totality
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.checks.guards.word_lists import is_dangerous, lists_harmful_calls, removes, words_in
from execlint.flow.exceptions import sides
from execlint.flow.overwrites import identity
from execlint.flow.steps import Mark
from execlint.ir import Instruction, is_operator

_DIGITS, _LETTERS = frozenset(string.digits), frozenset(string.ascii_letters)
_MARKS = frozenset(string.punctuation + string.whitespace)
_CLASSES = {
    **dict.fromkeys(("isdigit", "isdecimal", "isnumeric"), _DIGITS),
    "isspace": frozenset(string.whitespace),
    "isalpha": _LETTERS,
    "isalnum": _LETTERS | _DIGITS,
    "isidentifier": _LETTERS | _DIGITS | {"_"},
}
_Set = tuple[frozenset[str], bool]
"""Some characters, and whether a test is true for them."""
CUT_OUT = Outcome(True, Effect.DROPS)
"""That of a rewrite, which takes what it finds out of the text."""


def text_checks(totality: Totality, subjects: list[Subject]) -> list[Check]:
    reader = _TextChecks(totality)
    texts = (subject for subject in subjects if subject.part in (Part.TEXT, Part.PIECE))
    found = [reader.of(text, user) for text in texts for user in operations_on(text.value)]
    checks = filter(None, found)
    return [check for check in checks if not (check.denies and check.denies in reader.kept)]


class _TextChecks:
    def __init__(self, totality: Totality) -> None:
        self.outcomes, self.seen = totality.outcomes, totality.seen
        self.flow, self.steps = totality.flow, totality.exposure.trace.steps
        self.kept: set[tuple[str, ...]] = set()
        """The words of the lines that one filter picks out. To drop them in another is to sort."""

    def of(self, subject: Subject, user: Instruction) -> Check | None:
        """Return the test or rewrite that one use of a subject is."""
        compared = comparison(subject.value, user)
        if compared and not self._may_matter(subject, compared):
            return None
        if subject.part is Part.PIECE and (tests := self._character_tests(subject, user)):
            return self._each_character(subject, tests) if user is max(tests, key=_order) else None
        if compared:
            if compared.match is Match.PATTERN:
                return self._pattern(subject, compared)
            if compared.match in (Match.INSIDE, Match.PREFIX):
                return self._search(subject, compared, self._searched_for(subject, compared.listed))
            return self._listed(subject, compared)
        return self._call(subject, user) if isinstance(user, ir.Call) else None

    def _searched_for(self, subject: Subject, listed: Instruction) -> list[str]:
        """A helper that is given its word looks for that of the call which leads here."""
        parameter = ir.source_of(listed)
        if not isinstance(parameter, ir.Parameter):
            return words_in(self.flow, listed)
        for call in subject.context.calls[-1:]:
            for given in (argument.value for argument in call.arguments):
                if any(other is parameter for other, _ in self.flow.parameters_given(call, given)):
                    return words_in(self.flow, given)
        # One word that a caller in another file gives is no denylist.
        is_near = all(value.path == listed.path for value in self.flow.values(listed))
        return words_in(self.flow, listed) if is_near else []

    def _may_matter(self, subject: Subject, compared: Comparison) -> bool:
        """Return whether a comparison may be a check. The cheap questions come first."""
        # A pattern that edits the text is on its route too.
        is_from_the_text = compared.listed in self.seen and compared.match is not Match.PATTERN
        if compared.match is Match.EQUAL or is_from_the_text:
            return False
        # To look all of the text up in a list is to choose, and screens nothing.
        is_looked_up = compared.match is Match.MEMBER and is_operator(compared.test, "in", "not in")
        if is_looked_up and subject.part is not Part.PIECE:
            return False
        # Unless a caller gives them, the words are quicker to judge than what the verdict does.
        ends = self.flow.ends(compared.listed, callers=False)
        if not any(end.is_lost and isinstance(end.value, ir.Parameter) for end in ends):
            return True
        is_rewrite = compared.test in self.outcomes.on_route
        return is_rewrite or self.outcomes.of(compared.test, subject.context) is not None

    def _call(self, subject: Subject, call: ir.Call) -> Check | None:
        name, first = ir.called_name(call), call.argument(0)
        if name == "filter" and first and first.name in _CLASSES:
            return self._rewrite(subject, call, _CLASSES[first.name])
        if call.receiver is not subject.value:
            return None
        if name == "isidentifier" and self._is_pasted_in(subject.context.read):
            return None  # To make sure of a name in a template is not to screen code.
        if name in _CLASSES and name != "isspace":
            return self._characters(subject, call, _CLASSES[name] | _removed(subject.value), True)
        is_kept = call in self.outcomes.on_route
        table = self.flow.constant(first) if name == "translate" and first and is_kept else None
        if isinstance(table, ir.Call) and ir.called_name(table) == "maketrans":
            deleted = list("".join(words_in(self.flow, table.argument(2))))
            return self._rewrite(subject, call, None, deleted)
        if name == "replace" and is_kept and removes(ir.text_of(call.argument(1))):
            words = words_in(self.flow, first)
            is_for_display = words == ["_"] and ir.text_of(call.argument(1)) == " "
            return None if is_for_display else self._rewrite(subject, call, None, words)
        return None

    def _is_pasted_in(self, read: Instruction) -> bool:
        steps = (step for step in self.steps if identity(step.value) == identity(read))
        return {bool(step.marks & Mark.FRAGMENT) for step in steps} == {True}

    def _rewrite(
        self,
        subject: Subject,
        call: Instruction,
        admits: frozenset[str] | None,
        denies: Sequence[str] = (),
    ) -> Check | None:
        """Return the check for a call that takes something out of the text."""
        if call not in self.outcomes.on_route or not (admits or any(map(is_dangerous, denies))):
            return None
        # One such word among many phrases to strip is chance.
        words = [word for word in denies if len(word) > 1]
        if any(map(is_dangerous, words)) and sum(map(is_dangerous, words)) < len(words) / 4:
            return None
        match = None if admits else Match.INSIDE
        return Check(call, replace(subject, is_whole=True), CUT_OUT, admits, tuple(denies), match)

    def _outcome(self, subject: Subject, test: Instruction, refusing: bool) -> Outcome | None:
        found = self.outcomes.of(test, subject.context)
        return found if found and found.refuses_when in (None, refusing) else None

    def _characters(
        self,
        subject: Subject,
        test: Instruction,
        admits: frozenset[str],
        true_admits: bool,
        same_list: Collection[Instruction] = (),
    ) -> Check | None:
        found = self._outcome(subject, test, not true_admits)
        if found is None:
            return None
        is_in_a_checker = subject.context.calls and not shapes.calls_eval(test.scope)
        is_plain = (
            found.unexcused > Effect.CONDITIONAL or found.excuses or admits <= regexes.ARITHMETIC
        )
        if not is_in_a_checker and (found.refuses_when is None or not is_plain):
            return None
        # `a or b or c`, as a value, is a choice between `c` and another choice.
        others = (other for other in found.excuses if not {*shapes.sources(other)} <= {*same_list})
        found = found._replace(excuses=tuple(others))
        # With other ways for the text to pass, it only tells one format from another.
        if any(map(self._is_another_format, found.excuses)):
            return None
        is_part = not subject.is_whole or (
            found.effect is Effect.DROPS and isinstance(test, ir.Call) and len(same_list) < 2
        )
        if is_part and not admits <= regexes.ARITHMETIC:
            return None
        return Check(test, subject, found, admits)

    def _is_another_format(self, excuse: Instruction) -> bool:
        return any(part in self.seen for part in ir.parts_of(excuse))

    def _search(self, subject: Subject, compared: Comparison, words: list[str]) -> Check | None:
        if words and not _are_dangerous(words):
            return None
        keeps_matches = Outcome(not compared.true_on_match, Effect.DROPS)
        outcome = self.outcomes.of(compared.test, subject.context)
        if outcome and outcome._replace(is_by_default=False) == keeps_matches:
            self.kept.add(tuple(words))
        found = self._outcome(subject, compared.test, compared.true_on_match)
        if not found or not (words or self._is_each_of_a_given_list(compared.listed)):
            return None
        # An object that makes up attributes must not make up Python's special ones.
        if compared.test.scope.name == "__getattr__":
            return None
        # To send text of one form another way is to choose a branch.
        is_one_form = compared.match is Match.PREFIX or sum(map(is_dangerous, words)) < 2
        if found.effect is Effect.DIVERTS and is_one_form:
            return None
        return Check(compared.test, subject, found, None, tuple(words), compared.match)

    def _is_each_of_a_given_list(self, word: Instruction) -> bool:
        if isinstance(word, ir.Call) and word.called_name == "lower":
            word = word.receiver or word
        items = (item for item in shapes.sources(word) if isinstance(item, ir.Iterate))
        lists = (
            item.source.source if isinstance(item.source, ir.Iterate) else item.source
            for item in items
        )
        return any(listed.name and listed not in self.seen for listed in lists)

    def _listed(self, subject: Subject, compared: Comparison) -> Check | None:
        """Return the check for a test of each character, or each word, against a list."""
        test, words = compared.test, words_in(self.flow, compared.listed)
        if (characters := frozenset("".join(words))) >= _DIGITS:
            return self._characters(subject, test, characters, compared.true_on_match)
        # To drop only `_`, `-` and blanks is to normalise a name.
        is_of_code = "_" in characters and characters <= _MARKS and characters & set("[({.'\"")
        if is_of_code and subject.part is Part.PIECE:
            marks = compared._replace(match=Match.INSIDE)
            return self._search(subject, marks, sorted(characters))
        is_each_name = any(ir.mentions(test.scope, word) for word in guard_list("pick-names"))
        if is_each_name and len(words) > 1:
            found = self.outcomes.of(test, subject.context)
            if found and found.refuses_when is (not compared.true_on_match):
                return Check(test, subject, found, frozenset(words), (), Match.MEMBER)
        # A table of functions may hold a dangerous word without being a list of them.
        is_denylist = (
            words and sum(map(is_dangerous, {*words} - {"__builtins__"})) >= len(words) / 4
        )
        return self._search(subject, compared, words) if is_denylist else None

    def _character_tests(self, piece: Subject, test: Instruction) -> dict[Instruction, _Set]:
        """Return the tests of a character in one condition, as `c.isdigit() or c in "+-"`."""
        if not self._character_set(piece.value, test):
            return {}
        statement = ir.spot(test).statement
        found: dict[Instruction, _Set] = {}
        for read in test.body.named(piece.value.name) or [piece.value]:
            if identity(read) == identity(piece.value) and ir.spot(read).statement == statement:
                sets = ((use, self._character_set(read, use)) for use in operations_on(read))
                found |= {use: members for use, members in sets if members}
        return found if union(members for members, _ in found.values()) >= _DIGITS else {}

    def _character_set(self, piece: Instruction, test: Instruction) -> _Set | None:
        if is_operator(test, "in", "not in") and test.operands[0] is piece:
            members = "".join(words_in(self.flow, test.operands[1]))
            return (frozenset(members), is_operator(test, "in")) if members else None
        is_of_it = isinstance(test, ir.Call) and test.receiver is piece
        of_class = _CLASSES.get(ir.called_name(test)) if is_of_it else None
        return (of_class, True) if of_class else None

    def _each_character(self, piece: Subject, tests: dict[Instruction, _Set]) -> Check | None:
        """The last test refuses what none of the others has admitted."""
        last = max(tests, key=_order)
        admits = union(members for members, _ in tests.values())
        found = self._characters(piece, last, admits, tests[last][1], tests)
        admitting = (
            sides(test)[0 if true_admits else 1]
            for test, (_, true_admits) in tests.items()
            if sides(test)
        )
        return replace(found, admitting=frozenset(admitting)) if found else None

    def _pattern(self, subject: Subject, compared: Comparison) -> Check | None:
        call = compared.test
        assert isinstance(call, ir.Call)
        texts = words_in(self.flow, compared.listed)
        method, given = ir.called_name(call), call.positional
        words = [needle for text in texts for needle in regexes.needles(text)]
        left = regexes.characters_left(texts[0]) if len(texts) == 1 else None
        # Such a set keeps numbers, and not all that a name, an attribute or a call is spelt with.
        left = left if left and left >= _DIGITS and not left >= {*_LETTERS, *"_.()[]"} else None
        if method in ("sub", "subn"):
            replacement = ir.text_of(call.argument(1 if compared.listed in given else 0))
            if left:
                # Putting `_` in place of other characters makes a name, and screens no code.
                is_filter = replacement is not None and set(replacement) <= regexes.ARITHMETIC
                return self._rewrite(subject, call, left) if is_filter else None
            return self._rewrite(subject, call, None, words) if removes(replacement) else None
        if compared.listed not in given and len(given) > 1:
            return None  # A parser reads the token at some position.
        matched = union(map(regexes.characters, texts))
        is_tight = _DIGITS <= matched <= regexes.ARITHMETIC
        if call in self.outcomes.on_route:
            # Only what matches goes on.
            return self._rewrite(subject, call, matched) if is_tight else None
        if left and method in ("search", "findall"):
            return self._characters(subject, call, left, False)
        is_multiline = any(part.name in ("M", "MULTILINE") for part in ir.parts_of(call))
        is_whole = (
            len(texts) == 1 and regexes.spans_everything(texts[0], method) and not is_multiline
        )
        is_limit = not matched >= set(string.punctuation) - set("'\"\\")
        if is_limit and (is_whole or (is_tight and method == "match")):
            seen = replace(subject, is_whole=subject.is_whole and is_whole)
            return self._characters(seen, call, matched, True)
        is_unread = not texts and compared.listed not in self.seen
        return self._search(subject, compared, words) if words or is_unread else None


def _order(test: Instruction) -> int:
    return test.index


def _are_dangerous(words: list[str]) -> bool:
    return any(map(is_dangerous, words)) or lists_harmful_calls(words)


def _removed(node: Instruction | None) -> set[str]:
    """Return the `.` of `text.replace(".", "").isdigit()`."""
    found: set[str] = set()
    while isinstance(node, ir.Call) and ir.called_name(node) == "replace":
        found |= set(ir.text_of(node.argument(0)) or "")
        node = node.receiver
    return found
