"""Reads what a test or rewrite of the text looks for, or the characters that it admits."""

from __future__ import annotations

import string
from dataclasses import dataclass

import libcst as cst

from execlint.checks import patterns
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.sets import set_test
from execlint.checks.guards.verdicts import Verdicts
from execlint.checks.screening import FINDS, KEEP_WORDS, PICK_NAMES, REGEX_USES, removes
from execlint.flow.selectors import EACH
from execlint.flow.templates import HOLE, holes, shape, template
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.tree import find

MAX_NESTING = 4

_LETTERS = frozenset(string.ascii_letters)
_CLASSES = {
    **dict.fromkeys(("isdigit", "isdecimal", "isnumeric"), frozenset(string.digits)),
    "isspace": frozenset(string.whitespace),
    "isalpha": _LETTERS,
    "isalnum": _LETTERS | set(string.digits),
    "isidentifier": _LETTERS | {*string.digits, "_"},
}
_CONSTANTS = {
    f"string.{name}": getattr(string, name)
    for name in ("digits", "ascii_letters", "ascii_lowercase", "ascii_uppercase", "whitespace")
}

Characters = tuple[frozenset[str], bool]
"""A set, and whether a test is true for its members."""


@dataclass(frozen=True)
class TextTest:
    node: cst.CSTNode
    needles: tuple[str, ...] = ()
    admitted: frozenset[str] | None = None
    """The only characters that it lets through."""
    true_refuses: bool = True
    rewrites: bool = False
    lists_words: bool = False
    """The needles are the only words that it lets through."""
    is_partial: bool = False
    """It looks only at the start of the text."""


class TextTests:
    def __init__(self, verdicts: Verdicts) -> None:
        self.verdicts, self.semantics, self.tree = verdicts, verdicts.semantics, verdicts.tree

    def of(self, look: Look) -> TextTest | None:
        """The test or rewrite that an expression is the subject of."""
        node = look.node
        user = self._user(node)
        if look.is_piece and (found := self._of_each_character(user)):
            return found
        if compared := membership(user):
            left, right, true_on_match = compared
            if right is node:
                return self._search(user, left, true_on_match)
            return self._listed(user, right, true_on_match) if look.is_piece else None
        if sets := set_test(user):
            other = sets.listed if sets.items is node else sets.items
            return self._listed(user, other, sets.true_on_match)
        if not isinstance(user, cst.Call):
            return None
        if nodes.receiver(user) is node:
            return self._method(user)
        return self._regex(user, node) if nodes.called_name(user) in REGEX_USES else None

    def _user(self, node: cst.CSTNode) -> cst.CSTNode:
        """The comparison, operation or call that an expression is an operand of."""
        parent = self.tree.parent(node)
        if isinstance(parent, cst.ComparisonTarget | cst.Arg):
            return self.tree.parent(parent)
        return self.tree.call_of(parent) or parent

    def _strings(self, node: cst.CSTNode | None, depth: int = 0) -> list[str]:
        members = self.semantics.members(node) if node and depth < MAX_NESTING else []
        return [text for member in members for text in self._texts(member, depth + 1) if text]

    def _texts(self, member: cst.CSTNode, depth: int) -> list[str]:
        if isinstance(member, cst.Call):
            name, given = nodes.called_name(member), nodes.positional(member)
            if name in KEEP_WORDS:
                on_holder = name == "split" or not given
                return self._strings(nodes.receiver(member) if on_holder else given[0], depth)
            if name == "map" and given:
                return self._strings(given[-1], depth)
            if name == "join" and given:
                return ["|".join(self._strings(given[0], depth))]
        if (parts := template(self.semantics, member)) is not None:
            fillings = [text for one in holes(parts) for text in self._strings(one.node, depth)]
            return [shape(parts).replace(HOLE, text) for text in fillings or [""]]
        return [_CONSTANTS.get(name, "") for name in self.semantics.resolver.names(member)]

    def _is_unseen_list(self, node: cst.CSTNode) -> bool:
        """Whether it is each item in turn of a list that some caller supplies."""
        if isinstance(node, cst.Call) and nodes.called_name(node) == "lower":
            node = nodes.receiver(node) or node
        bindings = self.semantics.scopes.reaching(node).bindings if type(node) is cst.Name else ()
        loops = [one.owner for one in bindings if isinstance(one.owner, cst.For | cst.CompFor)]
        return any(
            loop.iter not in self.verdicts.looked_at
            and all(end.path for end in self.semantics.ends(loop.iter, (EACH,), callers=False))
            and isinstance(loop.iter, cst.Name | cst.Attribute)
            for loop in loops
        )

    def _search(
        self, test: cst.CSTNode, needle: cst.CSTNode, true_on_match: bool
    ) -> TextTest | None:
        needles = tuple(self._strings(needle))
        is_known = needles or self._is_unseen_list(needle)
        return TextTest(test, needles, true_refuses=true_on_match) if is_known else None

    def _listed(
        self, test: cst.CSTNode, listed: cst.CSTNode, true_on_match: bool
    ) -> TextTest | None:
        """A test of each character, or each word, against a list."""
        words = self._strings(listed)
        if set(string.digits) <= set("".join(words)):
            return TextTest(
                test, admitted=frozenset("".join(words)), true_refuses=not true_on_match
            )
        if not true_on_match and len(words) > 1 and self._is_each_name(test):
            return TextTest(test, tuple(words), lists_words=True)
        return TextTest(test, tuple(words), true_refuses=true_on_match) if words else None

    def _is_each_name(self, test: cst.CSTNode) -> bool:
        """Whether it stands in a function that picks the names out of the text."""
        frame = self.tree.frame(test)
        return any(self.tree.names(word, frame) for word in PICK_NAMES)

    def _of_each_character(self, test: cst.CSTNode) -> TextTest | None:
        """As in `one.isdigit() or one in "+-"`, which is read as a whole."""
        widest = None
        while found := self._characters(test):
            widest = TextTest(test, admitted=found[0], true_refuses=not found[1])
            test = self.tree.parent(test)
        return widest if widest and set(string.digits) <= (widest.admitted or set()) else None

    def _characters(self, test: cst.CSTNode) -> Characters | None:
        if isinstance(test, cst.UnaryOperation) and isinstance(test.operator, cst.Not):
            inner = self._characters(test.expression)
            return (inner[0], not inner[1]) if inner else None
        if isinstance(test, cst.BooleanOperation):
            left, right = self._characters(test.left), self._characters(test.right)
            is_union = left and right and left[1] == right[1] == isinstance(test.operator, cst.Or)
            return (left[0] | right[0], left[1]) if left and right and is_union else None
        if compared := membership(test):
            members = "".join(self._strings(compared[1]))
            return (frozenset(members), compared[2]) if members else None
        name = nodes.called_name(test)
        return (_CLASSES[name], True) if name in _CLASSES else None

    def _method(self, call: cst.Call) -> TextTest | None:
        name, first = nodes.called_name(call), nodes.argument(call, 0)
        if name in _CLASSES and name != "isspace":
            return TextTest(call, admitted=_CLASSES[name], true_refuses=False)
        if first and name in FINDS:
            return self._search(call, first, True)
        if first and name == "replace" and removes(nodes.string_value(nodes.argument(call, 1))):
            needles = tuple(self._strings(first))
            return TextTest(call, needles, rewrites=True) if needles else None
        return None

    def _regex(self, call: cst.Call, subject: cst.CSTNode) -> TextTest | None:
        is_function = self.semantics.resolver.is_one_of(nodes.receiver(call), "re", "regex")
        pattern = nodes.argument(call, 0) if is_function else nodes.receiver(call)
        if pattern is None or pattern is subject:
            return None
        texts = self._strings(pattern)
        if len(texts) == 1 and (found := self._character_set(call, texts[0])):
            return found
        needles = tuple(needle for text in texts for needle in patterns.needles(text))
        if nodes.called_name(call) == "sub":
            is_removal = removes(nodes.string_value(nodes.argument(call, int(is_function))))
            return TextTest(call, needles, rewrites=True) if needles and is_removal else None
        is_known = needles or (not texts and self._is_unseen_list(pattern))
        return TextTest(call, needles) if is_known and call not in self.verdicts.on_route else None

    def _character_set(self, call: cst.Call, pattern: str) -> TextTest | None:
        method = nodes.called_name(call)
        matched, left = frozenset(patterns.characters(pattern)), patterns.characters_left(pattern)
        if method == "sub":
            # Putting `_` in place of other characters makes a name, and screens no code.
            makes_name = "_" in map(nodes.string_value, nodes.positional(call)[:2])
            is_filter = _limits_code(left) and not makes_name
            return (
                TextTest(call, admitted=frozenset(left or ()), rewrites=True) if is_filter else None
            )
        is_tight = matched <= patterns.ARITHMETIC and set(string.digits) <= matched
        if call in self.verdicts.on_route:
            # Only what matches goes on.
            return TextTest(call, admitted=matched, rewrites=True) if is_tight else None
        if left is not None and _limits_code(left) and method in ("search", "findall"):
            return TextTest(call, admitted=frozenset(left))
        is_limit = not matched >= set(string.punctuation) - set("'\"\\")
        is_whole = patterns.spans_everything(pattern, method) and not _is_multiline(call)
        if is_limit and (is_whole or (is_tight and method == "match")):
            return TextTest(call, admitted=matched, true_refuses=False, is_partial=not is_whole)
        return None


def _limits_code(admitted: set[str] | None) -> bool:
    """Whether it keeps numbers, and not all that a name, an attribute or a call is spelt with."""
    if admitted is None:
        return False
    return set(string.digits) <= admitted and not admitted >= {*_LETTERS, *"_.()[]"}


def _is_multiline(call: cst.Call) -> bool:
    return any(one.attr.value in ("M", "MULTILINE") for one in find(call, cst.Attribute))
