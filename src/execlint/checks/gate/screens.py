"""A closer look, with the host's parser, at a file that reads as if it held a filter or a patch."""

from __future__ import annotations

import ast
import string
from collections.abc import Iterator
from typing import NamedTuple

from execlint.checks import patterns, screening
from execlint.checks.gate.literals import Literals, spelling

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.For, ast.AsyncFor, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ACTS = {ast.Assign, ast.Delete, ast.Call, ast.Compare}
_CLASS_TESTS = ("isdigit", "isdecimal", "isnumeric", "isalpha", "isalnum", "isidentifier")
_BY_KEY = ("get", "pop", "setdefault", "add", "append", "insert", "remove", "discard")
_NO_TEXT = ("environ", "modules", "__path__")
_DIGITS = set(string.digits)


class _Place(NamedTuple):
    function: ast.AST
    loops: frozenset[str] = frozenset()
    """The variables of the loops round it."""


def possible_guards(tree: ast.Module) -> Iterator[ast.AST]:
    places = dict(_walk(tree))
    reader = _Reader(Literals(places))
    for node, place in places.items():
        if type(node) in _ACTS and (reader.may_patch(node) or reader.may_filter(node, place)):
            yield node


def _walk(tree: ast.Module) -> Iterator[tuple[ast.AST, _Place]]:
    work: list[tuple[ast.AST, _Place]] = [(tree, _Place(tree))]
    while work:
        node, place = work.pop()
        if isinstance(node, _FUNCTIONS):
            place = _Place(node, place.loops)
        elif isinstance(node, _LOOPS):
            targets = (loop.target for loop in getattr(node, "generators", [node]))
            names = (spelling(one) for target in targets for one in ast.walk(target))
            place = _Place(place.function, place.loops.union(filter(None, names)))
        yield node, place
        inner = ast.iter_child_nodes(node)
        work += [
            (one, place) for one in inner if type(one) not in (ast.Name, ast.Constant, ast.Load)
        ]


class _Reader:
    def __init__(self, literals: Literals) -> None:
        self._literals = literals

    def may_patch(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Assign | ast.Delete):
            targets = (one for target in node.targets for one in getattr(target, "elts", [target]))
            parts = (one for one in targets if isinstance(one, ast.Attribute | ast.Subscript))
            return any(self._is_runtime(one.value, node) for one in parts)
        if not isinstance(node, ast.Call):
            return False
        if isinstance(node.func, ast.Attribute) and node.func.attr in ("pop", "clear"):
            return self._is_runtime(node.func.value, node)
        is_by_name = spelling(node.func) in ("setattr", "delattr")
        return is_by_name and any(self._is_runtime(one, node) for one in node.args[:1])

    def _is_runtime(self, holder: ast.expr, act: ast.AST) -> bool:
        if spelling(holder) == "__dict__":
            holder = getattr(holder, "value", holder)
        if spelling(holder) != "modules":
            return spelling(holder) in screening.PATCHED_MODULES
        if isinstance(act, ast.Assign):
            return isinstance(act.value, ast.Constant | ast.Tuple)
        keys = act.args if isinstance(act, ast.Call) else [act]
        named = {one for key in keys for one in self._literals.made(key).strings}
        return not named.isdisjoint(screening.PATCHED_MODULES)

    def may_filter(self, node: ast.AST, place: _Place) -> bool:
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
            item, holder = node.left, node.comparators[0]
            is_text = not self._literals.is_collection(holder) and spelling(holder) not in _NO_TEXT
            is_search = is_text and self._is_needle(item, place)
            return (is_search and not _is_table(node, place)) or self._is_listed(node, place)
        if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Attribute):
            return False
        method, given = node.func.attr, node.args
        if method in screening.REGEX_USES and given:
            is_function = spelling(node.func.value) in ("re", "regex")
            pattern = given[0] if is_function else node.func.value
            is_other = (
                method == "search"
                and not is_function
                and (given[1:] or node.keywords or isinstance(given[0], ast.Constant))
            )
            return not is_other and self._is_pattern(pattern, method)
        replacement = getattr(given[1], "value", None) if given[1:] else None
        is_removal = method == "replace" and isinstance(replacement, str)
        if method in screening.FINDS or (is_removal and screening.removes(replacement)):
            return bool(given) and self._is_needle(given[0], place)
        return method in _CLASS_TESTS

    def _is_needle(self, node: ast.expr, place: _Place) -> bool:
        strings, is_open = self._literals.made(node)
        return _are_dangers(strings) or (is_open and _is_from_a_list(node, place))

    def _is_listed(self, test: ast.Compare, place: _Place) -> bool:
        """As a character or a word of the text is, when it is looked up in a list."""
        if isinstance(test.left, ast.Constant):
            return False
        strings = self._literals.made(test.comparators[0]).strings
        if _are_dangers(strings) or set("".join(strings)) >= _DIGITS:
            return True
        is_allowlist = isinstance(test.ops[0], ast.NotIn) and len(strings) > 1
        words = map(spelling, ast.walk(place.function)) if is_allowlist else ()
        return any(word in screening.PICK_NAMES for word in words)

    def _is_pattern(self, node: ast.expr, method: str) -> bool:
        strings, is_open = self._literals.made(node)
        needles = {needle for one in strings for needle in patterns.needles(one)}
        return (
            is_open
            or _are_dangers(needles)
            or any(_may_limit(one, method) for one in strings if one)
        )


def _is_table(test: ast.Compare, place: _Place) -> bool:
    """Whether the function does to the right side of an `in` what it could not do to a text."""
    item, holder = spelling(test.left), spelling(test.comparators[0])
    for node in ast.walk(place.function) if item and holder else ():
        if isinstance(node, ast.Subscript):
            if (spelling(node.value), spelling(node.slice)) == (holder, item):
                return True
        elif isinstance(node, ast.Call) and spelling(getattr(node.func, "value", None)) == holder:
            is_keyed = item in map(spelling, node.args[:1]) and spelling(node.func) in _BY_KEY
            if is_keyed or spelling(node.func) in ("items", "keys", "values"):
                return True
    return False


def _is_from_a_list(node: ast.expr, place: _Place) -> bool:
    """Whether it is a loop's variable or a constant, either of which another file may fill."""
    if isinstance(node, ast.Call) and spelling(node.func) == "lower":
        node = getattr(node.func, "value", node)
    return (isinstance(node, ast.Name) and node.id in place.loops) or spelling(node).isupper()


def _are_dangers(words: set[str]) -> bool:
    is_code = screening.count_code_words(words) >= screening.MIN_CODE_WORDS
    return is_code or any(map(screening.is_screened, words))


def _may_limit(pattern: str, method: str) -> bool:
    """Whether it could hold a text to a set of characters."""
    return (
        (patterns.characters_left(pattern) or set()) >= _DIGITS
        or patterns.spans_everything(pattern, method)
        or _DIGITS <= patterns.characters(pattern) <= patterns.ARITHMETIC
    )
