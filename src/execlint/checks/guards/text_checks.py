"""Tests and rewrites of the code as text: of its characters, its words or its form."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import replace

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import regexes
from execlint.checks.guards.comparisons import Comparison, Match, comparison_of, user_of
from execlint.checks.guards.effects import Effect
from execlint.checks.guards.escape_routes import union
from execlint.checks.guards.guard import Check
from execlint.checks.guards.outcomes import Outcome
from execlint.checks.guards.subjects import Part, Subject
from execlint.checks.guards.totality import Totality
from execlint.checks.guards.word_lists import is_dangerous, lists_harmful_calls, removes, words_in
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.tree import find, walk

_DIGITS, _LETTERS = frozenset(string.digits), frozenset(string.ascii_letters)
_MARKS = frozenset(string.punctuation + string.whitespace)
_CLASSES = {
    **dict.fromkeys(("isdigit", "isdecimal", "isnumeric"), _DIGITS),
    "isspace": frozenset(string.whitespace),
    "isalpha": _LETTERS,
    "isalnum": _LETTERS | _DIGITS,
    "isidentifier": _LETTERS | _DIGITS | {"_"},
}
CUT_OUT = Outcome(True, Effect.DROPS)
"""That of a rewrite, which takes what it finds out of the text."""


def text_checks(totality: Totality, subjects: list[Subject]) -> list[Check]:
    reader = _TextChecks(totality)
    found = [reader.of(one) for one in subjects if one.part in (Part.TEXT, Part.PIECE)]
    return [one for one in found if one and not (one.denies and one.denies in reader.kept)]


class _TextChecks:
    def __init__(self, totality: Totality) -> None:
        self.outcomes, self.seen = totality.outcomes, totality.seen
        self.flow, self.tree = totality.flow, totality.tree
        self.kept: set[tuple[str, ...]] = set()
        """The words of the lines that one filter picks out. To drop them in another is to sort."""

    def of(self, subject: Subject) -> Check | None:
        """The test or rewrite that an expression is the subject of."""
        user = user_of(self.tree, subject.node)
        if subject.part is Part.PIECE and (found := self._each_character(user)):
            return self._characters(subject, *found)
        if compared := comparison_of(self.tree, subject.node):
            if not self._may_matter(subject, compared):
                return None
            if compared.match is Match.PATTERN:
                return self._pattern(subject, compared)
            if compared.match in (Match.INSIDE, Match.PREFIX):
                # One word that a caller in another file gives is no denylist.
                is_given = self._is_each_of_a_given_list(compared.listed)
                flow = self.flow if is_given else self.flow.in_file
                return self._search(subject, compared, words_in(flow, compared.listed))
            is_set = subject.part is Part.PIECE or not membership(compared.test)
            is_list = compared.match is Match.MEMBER and is_set
            return self._listed(subject, compared) if is_list else None
        return self._call(subject, user) if isinstance(user, cst.Call) else None

    def _may_matter(self, subject: Subject, compared: Comparison) -> bool:
        """Asks the cheap questions first."""
        if compared.match is Match.EQUAL or compared.listed in self.seen:
            return False
        is_written = isinstance(compared.listed, cst.SimpleString | cst.Tuple)
        if is_written and compared.match in (Match.INSIDE, Match.PREFIX):
            words = words_in(self.flow.near, compared.listed)
            if words and not _are_dangerous(words):
                return False
        is_rewrite = compared.test in self.outcomes.on_route
        return is_rewrite or self.outcomes.of(compared.test, subject.context) is not None

    def _call(self, subject: Subject, call: cst.Call) -> Check | None:
        name, first = nodes.called_name(call), nodes.argument(call, 0)
        if name == "filter" and nodes.last_name(first) in _CLASSES:
            return self._rewrite(subject, call, _CLASSES[nodes.last_name(first)])
        if nodes.receiver(call) is not subject.node:
            return None
        if name in _CLASSES and name != "isspace":
            return self._characters(subject, call, _CLASSES[name] | _removed(subject.node), True)
        is_kept = call in self.outcomes.on_route
        table = self.flow.constant(first) if name == "translate" and first and is_kept else None
        if isinstance(table, cst.Call) and nodes.called_name(table) == "maketrans":
            deleted = list("".join(words_in(self.flow, nodes.argument(table, 2))))
            return self._rewrite(subject, call, None, deleted)
        if name == "replace" and is_kept and removes(nodes.string_value(nodes.argument(call, 1))):
            return self._rewrite(subject, call, None, words_in(self.flow, first))
        return None

    def _rewrite(
        self,
        subject: Subject,
        call: cst.CSTNode,
        admits: frozenset[str] | None,
        denies: Sequence[str] = (),
    ) -> Check | None:
        """What is taken out of the text, whatever else happens."""
        if call not in self.outcomes.on_route or not (admits or any(map(is_dangerous, denies))):
            return None
        match = None if admits else Match.INSIDE
        return Check(call, replace(subject, is_whole=True), CUT_OUT, admits, tuple(denies), match)

    def _outcome(self, subject: Subject, test: cst.CSTNode, refusing: bool) -> Outcome | None:
        found = self.outcomes.of(test, subject.context)
        return found if found and found.refuses_when in (None, refusing) else None

    def _characters(
        self, subject: Subject, test: cst.CSTNode, admits: frozenset[str], true_admits: bool
    ) -> Check | None:
        found = self._outcome(subject, test, not true_admits)
        if found is None or (found.refuses_when is None and not subject.context.calls):
            return None
        # With other ways for the text to pass, it only tells one format from another.
        if any(map(self._is_another_format, found.excuses)):
            return None
        is_part = not subject.is_whole or (
            found.effect is Effect.DROPS and isinstance(test, cst.Call)
        )
        if is_part and not admits <= regexes.ARITHMETIC:
            return None
        return Check(test, subject, found, admits)

    def _is_another_format(self, excuse: cst.CSTNode) -> bool:
        return any(one in self.seen for one in walk(excuse))

    def _search(self, subject: Subject, compared: Comparison, words: list[str]) -> Check | None:
        if words and not _are_dangerous(words):
            return None
        keeps_matches = Outcome(not compared.true_on_match, Effect.DROPS)
        if self.outcomes.of(compared.test, subject.context) == keeps_matches:
            self.kept.add(tuple(words))
        found = self._outcome(subject, compared.test, compared.true_on_match)
        if not found or not (words or self._is_each_of_a_given_list(compared.listed)):
            return None
        # An object that makes up attributes must not make up Python's special ones.
        if nodes.last_name(getattr(self.tree.frame(compared.test), "name", None)) == "__getattr__":
            return None
        # To send text of one form another way is to choose a branch.
        is_one_form = compared.match is Match.PREFIX or sum(map(is_dangerous, words)) < 2
        if found.effect is Effect.DIVERTS and is_one_form:
            return None
        return Check(compared.test, subject, found, None, tuple(words), compared.match)

    def _is_each_of_a_given_list(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.Call) and nodes.called_name(node) == "lower":
            node = nodes.receiver(node) or node
        bindings = self.flow.scopes.reaching(node).bindings if type(node) is cst.Name else ()
        loops = [one.owner for one in bindings if isinstance(one.owner, cst.For | cst.CompFor)]
        lists = (one.iter for one in loops if isinstance(one.iter, cst.Name | cst.Attribute))
        return any(one not in self.seen for one in lists)

    def _listed(self, subject: Subject, compared: Comparison) -> Check | None:
        """A test of each character, or each word, against a list."""
        test, words = compared.test, words_in(self.flow, compared.listed)
        if (characters := frozenset("".join(words))) >= _DIGITS:
            return self._characters(subject, test, characters, compared.true_on_match)
        # To drop only `_`, `-` and blanks is to normalise a name.
        is_of_code = "_" in characters and characters <= _MARKS and characters & set("[({.'\"")
        if is_of_code and subject.part is Part.PIECE:
            marks = compared._replace(match=Match.INSIDE)
            return self._search(subject, marks, sorted(characters))
        found = self.outcomes.of(test, subject.context)
        if found and found.refuses_when is (not compared.true_on_match) and len(words) > 1:
            frame = self.tree.frame(test)
            is_each_name = any(self.tree.names(word, frame) for word in guard_list("pick-names"))
            if is_each_name:
                return Check(test, subject, found, frozenset(words), (), Match.MEMBER)
        # A table of functions may hold a dangerous word without being a list of them.
        is_denylist = (
            words and sum(map(is_dangerous, {*words} - {"__builtins__"})) >= len(words) / 4
        )
        return self._search(subject, compared, words) if is_denylist else None

    def _each_character(self, test: cst.CSTNode) -> tuple[cst.CSTNode, frozenset[str], bool] | None:
        """As in `one.isdigit() or one in "+-"`, which is read as a whole."""
        widest = None
        while found := self._character_set(test):
            widest, test = (test, *found), self.tree.parent(test)
        return widest if widest and widest[1] >= _DIGITS else None

    def _character_set(self, test: cst.CSTNode) -> tuple[frozenset[str], bool] | None:
        """A set, and whether the test is true for its members."""
        if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
            inner = self._character_set(test.expression)
            return (inner[0], not inner[1]) if inner else None
        if isinstance(test, cst.BooleanOperation):
            left, right = self._character_set(test.left), self._character_set(test.right)
            is_union = left and right and left[1] == right[1] == isinstance(test.operator, cst.Or)
            return (left[0] | right[0], left[1]) if left and right and is_union else None
        if (compared := membership(test)) and compared[0] in self.seen:
            members = "".join(words_in(self.flow.near, compared[1]))
            return (frozenset(members), compared[2]) if members else None
        is_of_it = isinstance(test, cst.Call) and nodes.receiver(test) in self.seen
        members_of = _CLASSES.get(nodes.called_name(test)) if is_of_it else None
        return (members_of, True) if members_of else None

    def _pattern(self, subject: Subject, compared: Comparison) -> Check | None:
        call = cst.ensure_type(compared.test, cst.Call)
        texts = words_in(self.flow, compared.listed)
        method, given = nodes.called_name(call), nodes.positional(call)
        words = [needle for text in texts for needle in regexes.needles(text)]
        left = regexes.characters_left(texts[0]) if len(texts) == 1 else None
        # Such a set keeps numbers, and not all that a name, an attribute or a call is spelt with.
        left = left if left and left >= _DIGITS and not left >= {*_LETTERS, *"_.()[]"} else None
        if method == "sub":
            replacement = nodes.string_value(nodes.argument(call, int(compared.listed in given)))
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
        is_multiline = any(
            one.attr.value in ("M", "MULTILINE") for one in find(call, cst.Attribute)
        )
        is_whole = (
            len(texts) == 1 and regexes.spans_everything(texts[0], method) and not is_multiline
        )
        is_limit = not matched >= set(string.punctuation) - set("'\"\\")
        if is_limit and (is_whole or (is_tight and method == "match")):
            seen = replace(subject, is_whole=subject.is_whole and is_whole)
            return self._characters(seen, call, matched, True)
        return self._search(subject, compared, words) if words or not texts else None


def _are_dangerous(words: list[str]) -> bool:
    return any(map(is_dangerous, words)) or lists_harmful_calls(words)


def _removed(node: cst.CSTNode | None) -> set[str]:
    """The `.` of `text.replace(".", "").isdigit()`."""
    found: set[str] = set()
    while isinstance(node, cst.Call) and nodes.called_name(node) == "replace":
        found |= set(nodes.string_value(nodes.argument(node, 0)) or "")
        node = nodes.receiver(node)
    return found
