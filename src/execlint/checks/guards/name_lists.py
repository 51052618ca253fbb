"""The attribute and variable names that a tree walk refuses, or the only ones that it admits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import libcst as cst

from execlint.checks.guards.verdicts import refuses_when
from execlint.checks.screening import SCREENED_WORD
from execlint.flow.semantics import Semantics
from execlint.syntax import nodes
from execlint.syntax.conditions import equality, membership


@dataclass
class _Names:
    refused: set[str] = field(default_factory=set)
    prefixes: set[str] = field(default_factory=set)
    admitted: set[str] | None = None

    def blocks(self, name: str) -> bool:
        is_unlisted = self.admitted is not None and name not in self.admitted
        return is_unlisted or name in self.refused or name.startswith(tuple(self.prefixes))


class NameLists:
    def __init__(self, semantics: Semantics, functions: Iterable[cst.CSTNode]) -> None:
        self.semantics, self.tree = semantics, semantics.tree
        self._attributes, self._variables, self._called = _Names(), _Names(), _Names()
        self.blocks_attribute, self.blocks_name = self._attributes.blocks, self._variables.blocks
        self.names_dangers = self._has_list = False
        for function in functions:
            for node in self.tree.inside(function):
                self._read(node)
        # A format string does nothing until its method is called.
        self._attributes.refused |= {
            one for one in ("format", "format_map") if self._called.blocks(one)
        }

    @property
    def is_screening(self) -> bool:
        return self.names_dangers or self._has_list

    def _read(self, node: cst.CSTNode) -> None:
        if compared := membership(node) or equality(node):
            subject, listed, true_on_match = compared
            if (part := nodes.string_value(subject)) is not None:
                self._add_prefixes(listed, {part})
            elif lists := self._lists(subject):
                when = refuses_when(self.tree, node)
                self._add(lists, self._strings(listed), when is not None and when != true_on_match)
        elif isinstance(node, cst.Call) and nodes.called_name(node) == "startswith":
            holder, prefix = nodes.receiver(node), nodes.argument(node, 0)
            if holder and prefix:
                self._add_prefixes(holder, self._strings(prefix))

    def _add(self, lists: list[_Names], words: set[str], is_allowlist: bool) -> None:
        self._has_list |= is_allowlist or not words
        self.names_dangers |= not is_allowlist and _are_screened(words)
        for names in lists:
            if is_allowlist:
                names.admitted = (names.admitted or set()) | words
            else:
                names.refused |= words

    def _add_prefixes(self, subject: cst.BaseExpression, prefixes: set[str]) -> None:
        for names in self._lists(subject):
            names.prefixes |= prefixes - {""}
            self.names_dangers |= any(one.startswith("_") for one in prefixes)

    def _strings(self, node: cst.BaseExpression) -> set[str]:
        found = map(nodes.string_value, self.semantics.members(node))
        return {one for one in found if one is not None}

    def _lists(self, subject: cst.BaseExpression) -> list[_Names]:
        """Which names a test is about."""
        scopes = self.semantics.scopes
        texts = [self.tree.text(one) for one in scopes.values_of(subject) or [subject]]
        found = []
        if any(re.search(r"\battr\b", text) for text in texts):
            on_call = all("func" in text for text in texts)
            found.append(self._called if on_call else self._attributes)
        if any(re.search(r"\bid\b", text) for text in texts):
            found.append(self._variables)
        bindings = scopes.reaching(subject).bindings if isinstance(subject, cst.Name) else ()
        if not found and any(isinstance(one.owner, cst.Param) for one in bindings):
            return [self._attributes, self._variables]
        return found or [self._variables] * any(
            nodes.called_name(one) != "" for one in scopes.values_of(subject)
        )


def _are_screened(words: set[str]) -> bool:
    return any(re.search(SCREENED_WORD + "|^system$|^popen$", word) for word in words)
