"""XEC205: screening of the code as text."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from execlint.checks.guards import patterns, routes
from execlint.checks.guards.carriers import Context
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.verdicts import Verdicts, refuses_when
from execlint.checks.prose import listed
from execlint.checks.screening import SCREENED_WORD
from execlint.flow.selectors import EACH
from execlint.flow.templates import HOLE, shape, template
from execlint.syntax import nodes
from execlint.syntax.conditions import membership

_SCREENED = re.compile(rf"{SCREENED_WORD}|^_$", re.IGNORECASE)
_FINDS = ("startswith", "find", "count", "index")
_REGEX_USES = ("search", "match", "fullmatch", "findall", "finditer", "sub")
_LETTERS = set(string.ascii_letters + string.digits)
_CLASSES = {
    **dict.fromkeys(("isdigit", "isdecimal", "isnumeric"), frozenset(string.digits)),
    **dict.fromkeys(("isalpha", "isalnum"), frozenset(_LETTERS)),
    "isidentifier": frozenset({*_LETTERS, "_"}),
}


@dataclass(frozen=True)
class _Filter:
    test: cst.CSTNode
    needles: tuple[str, ...] = ()
    admitted: frozenset[str] | None = None
    """The only characters that it lets through."""
    true_refuses: bool = True
    rewrites: bool = False


def text_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    reader, tree = _Reader(verdicts), verdicts.tree
    by_function: dict[cst.CSTNode, dict[_Filter, Context]] = defaultdict(dict)
    for look in looks:
        found = reader.filter(look) if look.root is None else None
        if found and _counts(verdicts, found, look.context):
            by_function[tree.frame(found.test)].setdefault(found, look.context)
    for filters in by_function.values():
        yield _guard(verdicts, filters)


def _counts(verdicts: Verdicts, found: _Filter, context: Context) -> bool:
    if found.admitted is None and found.needles and not any(map(_SCREENED.search, found.needles)):
        return False
    if found.rewrites:
        return found.test in verdicts.on_route
    if verdicts.changes(found.test):
        return isinstance(verdicts.tree.parent(found.test), cst.CompIf) != found.true_refuses
    when = refuses_when(verdicts.tree, found.test, context)
    return when in (None, found.true_refuses) and verdicts.decides(found.test, context)


def _guard(verdicts: Verdicts, filters: dict[_Filter, Context]) -> Guard:
    first = min(filters, key=lambda one: verdicts.tree.start(one.test))
    node, name, call = checker(verdicts.tree, first.test, filters[first])
    sets = {one: one.admitted for one in filters if one.admitted is not None}
    if tight := [one for one, admitted in sets.items() if admitted <= patterns.ARITHMETIC]:
        message = (
            f"{name} admits only digits and operators; huge numbers can still exhaust time and"
            " memory, and a few more characters would open it"
        )
        is_closed = any(verdicts.is_total(one.test, filters[one]) for one in tight)
        message += "" if is_closed else ". Not all of the text is sure to pass it"
        return Guard("XEC205", node, message, routes.ONLY_RESOURCES, is_closed, call=call)
    needles = [needle for one in filters for needle in one.needles]

    def blocks(*spellings: str) -> bool:
        is_spelt = all(set(spellings[0]) <= admitted for admitted in sets.values())
        return not is_spelt or any(one.lower() in text for one in needles for text in spellings)

    open_routes = routes.open_routes(
        lambda one: blocks(f".{one}", f".{one}("),
        lambda one: blocks(f"{one}(", f"{one} "),
        import_statements=blocks("import "),
    )
    if sets:
        message = f"{name} limits the characters of the code, but admits enough to spell names"
    else:
        words = [repr(one[:20]) for one in dict.fromkeys(needles) if _SCREENED.search(one)]
        what = listed(words, most=4) or "a list of words"
        message = f"{name} searches the text for {what}, and code can say the same in other words"
    return Guard("XEC205", node, message, open_routes, call=call)


class _Reader:
    def __init__(self, verdicts: Verdicts) -> None:
        self.verdicts, self.semantics, self.tree = verdicts, verdicts.semantics, verdicts.tree

    def filter(self, look: Look) -> _Filter | None:
        """The test or rewrite that an expression is the subject of."""
        node = look.node
        parent = self.tree.parent(node)
        if isinstance(parent, cst.ComparisonTarget):
            parent = self.tree.parent(parent)
        if compared := membership(parent):
            left, right, true_on_match = compared
            if right is node:
                return self._search(parent, left, true_on_match)
            return self._listed(parent, right, true_on_match) if look.is_piece else None
        if nodes.called_name(node) in ("set", "frozenset"):
            return self._as_set(node, parent)
        if isinstance(parent, cst.Attribute) and (call := self.tree.call_of(parent)):
            return self._method(call)
        call = self.tree.call_given(node)
        if call and nodes.called_name(call) == "issuperset":
            return self._listed(call, nodes.receiver(call), True)
        return self._regex(call, node) if call and nodes.called_name(call) in _REGEX_USES else None

    def _strings(self, node: cst.CSTNode | None) -> list[str]:
        found = []
        for member in self.semantics.members(node) if node else ():
            if isinstance(member, cst.Call) and nodes.called_name(member) in (
                "lower",
                "set",
                "frozenset",
            ):
                found += self._strings(nodes.argument(member, 0) or nodes.receiver(member))
            elif (parts := template(self.semantics, member)) is not None:
                inner = [
                    text
                    for part in parts
                    if not isinstance(part, str)
                    for text in self._strings(part.node)
                ]
                found += [shape(parts).replace(HOLE, text) for text in inner or [""]]
            elif self.semantics.resolver.is_one_of(member, "string.digits"):
                found.append(string.digits)
            elif self.semantics.resolver.is_one_of(member, "string.ascii_letters"):
                found.append(string.ascii_letters)
            elif nodes.called_name(member) in ("escape", "compile"):
                found += self._strings(nodes.argument(cst.ensure_type(member, cst.Call), 0))
            elif nodes.called_name(member) == "join" and isinstance(member, cst.Call):
                found.append("|".join(self._strings(nodes.argument(member, 0))))
        return [one for one in found if one]

    def _is_unseen_list(self, node: cst.CSTNode) -> bool:
        """Whether it goes through a list that some caller supplies."""
        trails = [list(end.trail()) for end in self.semantics.ends(node, callers=False)]
        return bool(trails) and all(trail[0].path[-1:] == (EACH,) for trail in trails)

    def _search(
        self, test: cst.CSTNode, needle: cst.CSTNode, true_on_match: bool
    ) -> _Filter | None:
        needles = tuple(self._strings(needle))
        known = needles or self._is_unseen_list(needle)
        return _Filter(test, needles, true_refuses=true_on_match) if known else None

    def _listed(
        self, test: cst.CSTNode, listed: cst.CSTNode | None, true_on_match: bool
    ) -> _Filter | None:
        """A test of each character, or each word, against a list."""
        words = self._strings(listed)
        if set(string.digits) <= set("".join(words)):
            return _Filter(test, admitted=frozenset("".join(words)), true_refuses=not true_on_match)
        return _Filter(test, tuple(words), true_refuses=true_on_match) if words else None

    def _as_set(self, node: cst.CSTNode, parent: cst.CSTNode) -> _Filter | None:
        if isinstance(parent, cst.Comparison) and parent.left is node:
            return self._listed(parent, parent.comparisons[0].comparator, True)
        if isinstance(parent, cst.BinaryOperation):
            other = parent.right if parent.left is node else parent.left
            return self._listed(parent, other, not isinstance(parent.operator, cst.Subtract))
        call = self.tree.call_of(parent)
        if call and nodes.called_name(call) in ("issubset", "intersection", "difference"):
            return self._listed(
                call, nodes.argument(call, 0), nodes.called_name(call) != "difference"
            )
        return None

    def _method(self, call: cst.Call) -> _Filter | None:
        name, first = nodes.called_name(call), nodes.argument(call, 0)
        if name in _CLASSES:
            return _Filter(call, admitted=_CLASSES[name], true_refuses=False)
        if first and name in _FINDS:
            return self._search(call, first, True)
        if first and name == "replace" and self._removes(nodes.argument(call, 1)):
            needles = tuple(self._strings(first))
            return _Filter(call, needles, rewrites=True) if needles else None
        return None

    def _removes(self, replacement: cst.CSTNode | None) -> bool:
        text = nodes.string_value(replacement)
        return text is not None and (not text.strip() or text.startswith(("#", "pass")))

    def _regex(self, call: cst.Call, subject: cst.CSTNode) -> _Filter | None:
        method, given = nodes.called_name(call), nodes.positional(call)
        is_function = self.semantics.resolver.is_one_of(nodes.receiver(call), "re", "regex")
        pattern = given[0] if is_function and given else nodes.receiver(call)
        if pattern is None or pattern is subject:
            return None
        texts = self._strings(pattern)
        if len(texts) == 1 and (found := self._character_set(call, texts[0])):
            return found
        needles = tuple(needle for text in texts for needle in patterns.needles(text))
        if method == "sub":
            removes = self._removes(nodes.argument(call, int(is_function)))
            return _Filter(call, needles, rewrites=True) if needles and removes else None
        is_known = needles or (not texts and self._is_unseen_list(pattern))
        return _Filter(call, needles) if is_known and call not in self.verdicts.on_route else None

    def _character_set(self, call: cst.Call, pattern: str) -> _Filter | None:
        method = nodes.called_name(call)
        left = patterns.characters_left(pattern)
        if left is not None and method in ("search", "findall", "sub"):
            return _Filter(call, admitted=frozenset(left), rewrites=method == "sub")
        admitted = frozenset(patterns.characters(pattern))
        if call in self.verdicts.on_route:
            # Only what matches goes on.
            is_tight = method != "sub" and admitted <= patterns.ARITHMETIC
            return _Filter(call, admitted=admitted, rewrites=True) if is_tight else None
        is_limit = not admitted >= set(string.punctuation) - set("'\"\\")
        if (
            is_limit
            and patterns.spans_everything(pattern, method)
            and "MULTILINE" not in self.tree.text(call)
        ):
            return _Filter(call, admitted=admitted, true_refuses=False)
        return None
