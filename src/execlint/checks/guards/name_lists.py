"""The attribute and variable names that a tree walk refuses, or the only ones that it admits."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import libcst as cst

from execlint.checks.guards.refusals import ascent, refuses
from execlint.checks.guards.sets import TESTS, set_test
from execlint.checks.screening import is_screened
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership
from execlint.syntax.tree import Tree, walk


class NameTest(NamedTuple):
    node: cst.CSTNode
    subject: cst.CSTNode
    words: frozenset[str]
    true_on_match: bool = True
    is_list: bool = False
    is_prefix: bool = False

    @property
    def names_dangers(self) -> bool:
        if self.is_prefix:
            return any(one and not one.strip("_") for one in self.words)
        return any(map(is_screened, self.words))


def name_tests(semantics: Semantics, function: cst.CSTNode) -> Iterator[NameTest]:
    def words(node: cst.CSTNode) -> frozenset[str]:
        return frozenset(filter(None, map(nodes.string_value, semantics.members(node))))

    for node in semantics.tree.inside(function, cst.MatchKeywordElement, *TESTS):
        if compared := membership(node) or equality(node):
            subject, listed, true_on_match = compared
            if part := nodes.string_value(subject):
                yield NameTest(node, listed, frozenset([part]), true_on_match, is_prefix=True)
            elif membership(node) or isinstance(listed, nodes.Text):
                yield NameTest(node, subject, words(listed), true_on_match, bool(membership(node)))
        elif isinstance(node, cst.Call) and nodes.called_name(node) == "startswith":
            holder, prefix = nodes.receiver(node), nodes.argument(node, 0)
            if holder and prefix:
                yield NameTest(node, holder, words(prefix), is_prefix=True)
        elif isinstance(node, cst.MatchKeywordElement):
            if matched := frozenset(filter(None, map(nodes.string_value, walk(node.pattern)))):
                yield NameTest(node, node.key, matched)
        elif (sets := set_test(node)) and (members := words(sets.listed)):
            yield NameTest(node, sets.items, members, sets.true_on_match, is_list=True)


@dataclass
class _Names:
    refused: set[str] = field(default_factory=set)
    prefixes: set[str] = field(default_factory=set)
    admitted: set[str] | None = None

    def add(self, test: NameTest, is_allowlist: bool) -> None:
        if test.is_prefix:
            self.prefixes |= test.words
        elif is_allowlist:
            self.admitted = (self.admitted or set()) | test.words
        else:
            self.refused |= test.words

    def blocks(self, name: str) -> bool:
        is_unlisted = self.admitted is not None and name not in self.admitted
        return is_unlisted or name in self.refused or name.startswith(tuple(self.prefixes))


class NameLists:
    def __init__(self, semantics: Semantics, functions: Iterable[cst.CSTNode]) -> None:
        self.semantics, self.tree = semantics, semantics.tree
        self._attributes, self._variables, self._called = _Names(), _Names(), _Names()
        self.names_dangers = self._has_list = False
        for function in functions:
            for test in name_tests(semantics, function):
                self._add(test)

    @property
    def is_screening(self) -> bool:
        return self.names_dangers or self._has_list

    def blocks_attribute(self, name: str) -> bool:
        # A format string does nothing until its method is called.
        is_uncallable = name.startswith("format") and self._called.blocks(name)
        return is_uncallable or self._attributes.blocks(name)

    def blocks_name(self, name: str) -> bool:
        return self._variables.blocks(name)

    def _add(self, test: NameTest) -> None:
        lists = self._lists(test.subject)
        is_allowlist = _refuses_the_rest(self.tree, test)
        for names in lists:
            names.add(test, is_allowlist)
        if lists:
            self._has_list |= test.is_list and (is_allowlist or not test.words)
            self.names_dangers |= test.names_dangers and not is_allowlist

    def _lists(self, subject: cst.CSTNode) -> list[_Names]:
        """Which names a test is about."""
        spellings = [_words(one) for one in self._spellings(subject)]
        found = []
        if any("attr" in words for words in spellings):
            on_call = all("func" in words for words in spellings)
            found.append(self._called if on_call else self._attributes)
        if any("id" in words for words in spellings):
            found.append(self._variables)
        return found or self._lists_by_binding(subject)

    def _spellings(self, subject: cst.CSTNode) -> list[cst.CSTNode]:
        scopes = self.semantics.scopes
        if isinstance(self.tree.parent(subject), cst.MatchKeywordElement):
            return [subject]
        field_name = captured_field(self.semantics, subject)
        return [field_name] if field_name else [*scopes.values_of(subject)] or [subject]

    def _lists_by_binding(self, subject: cst.CSTNode) -> list[_Names]:
        """A parameter may be either sort of name; a helper's result is a callee's name."""
        scopes = self.semantics.scopes
        bindings = scopes.reaching(subject).bindings if isinstance(subject, cst.Name) else ()
        if any(isinstance(one.owner, cst.Param) for one in bindings):
            return [self._attributes, self._variables]
        is_result = any(isinstance(one, cst.Call) for one in (subject, *scopes.values_of(subject)))
        return [self._variables] if is_result else []


def captured_field(semantics: Semantics, node: cst.CSTNode) -> cst.Name | None:
    """The `attr` of `case ast.Attribute(attr=name)`, for a read of `name`."""
    bindings = semantics.scopes.reaching(node).bindings if isinstance(node, cst.Name) else ()
    elements = (semantics.tree.parent(one.owner) for one in bindings)
    return next((one.key for one in elements if isinstance(one, cst.MatchKeywordElement)), None)


def _words(node: cst.CSTNode) -> set[str]:
    """The names and strings in an expression, so that `getattr(node, "id")` reads as `node.id`."""
    return {nodes.last_name(one) or nodes.string_value(one) or "" for one in walk(node)}


def _refuses_the_rest(tree: Tree, test: NameTest) -> bool:
    for child, parent, holds in ascent(tree, test.node):
        is_true_on_match = holds == test.true_on_match
        if isinstance(parent, cst.Assert):
            return is_true_on_match
        if isinstance(parent, cst.If) and child is parent.test:
            if refuses(parent.body):
                return not is_true_on_match
            return refuses(parent.orelse) and is_true_on_match
    return False
