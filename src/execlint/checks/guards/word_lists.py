"""The words in a check's list, and whether they are ones that people screen code for."""

from __future__ import annotations

import re
import string
from collections.abc import Collection
from functools import cache

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode
from execlint.flow.selectors import EACH
from execlint.flow.templates import HOLE, holes, shape, template
from execlint.syntax import nodes

MAX_NESTING = 4
MIN_CALLS = 3
INERT = ("#", "pass")
"""How a line starts that does nothing."""
_CALL = re.compile(r"\w*\.\w+\(?|\w+\(")
_IMPORT, _WORD = re.compile(r"\b(?:from|import)\b", re.IGNORECASE), re.compile("[A-Za-z]{2}")
_CONSTANTS = {
    f"string.{name}": getattr(string, name)
    for name in ("digits", "ascii_letters", "ascii_lowercase", "ascii_uppercase", "whitespace")
}


def words_in(flow: Flow, listed: cst.CSTNode | None, depth: int = 0) -> list[str]:
    """The texts that an expression is, or is a collection of."""
    if isinstance(listed, cst.SimpleString):
        return list(filter(None, [nodes.string_value(listed)]))
    return flow.remembered(_words, (listed, depth)) if listed and depth < MAX_NESTING else []


def _words(flow: Flow, question: tuple[cst.CSTNode, int]) -> list[str]:
    members, depth = items_of(flow, question[0]), question[1] + 1
    return [text for member in members for text in _texts(flow.near, member, depth) if text]


def items_of(flow: Flow, listed: cst.CSTNode) -> list[cst.CSTNode]:
    """Callers in other files are looked for only where the list's own file does not fill it."""
    made = flow.constant(listed)
    if made and (isinstance(made, nodes.Text) or nodes.called_name(made) == "compile"):
        return [made]
    if not flow.crosses_files:
        return flow.items(listed)
    return (flow if has_given_items(flow.in_file, listed) else flow.in_file).items(listed)


def _texts(flow: Flow, member: cst.CSTNode, depth: int) -> list[str]:
    if isinstance(member, cst.Call):
        name, given = nodes.called_name(member), nodes.positional(member)
        if name == "split":
            separator = nodes.string_value(nodes.argument(member, 0)) or None
            texts = words_in(flow, nodes.receiver(member), depth)
            return [word.strip() for text in texts for word in text.split(separator)]
        if name in guard_list("keep-words"):
            return words_in(flow, given[0] if given else nodes.receiver(member), depth)
        if name == "map" and given:
            return words_in(flow, given[-1], depth)
        if name == "join" and given:
            return ["|".join(words_in(flow, given[0], depth))]
    if (parts := template(flow, member)) is not None:
        fillings = [text for one in holes(parts) for text in words_in(flow, one.node, depth)]
        return [shape(parts).replace(HOLE, text) for text in fillings or [""]]
    return [_CONSTANTS.get(name, "") for name in flow.names(member)]


def is_supplied(flow: Flow, listed: cst.CSTNode) -> bool:
    """Whether it is a list that some caller gives."""
    return any(Mode.LOST in end.mode for end in flow.ends(listed, (EACH,), callers=False))


def has_given_items(flow: Flow, listed: cst.CSTNode) -> bool:
    """Whether callers that are not seen can add to it."""
    lost = (end for end in flow.ends(listed, (EACH,)) if Mode.LOST in end.mode)
    given = (end.node for end in lost if end.path == (EACH,) and isinstance(end.node, cst.Param))
    return any(not flow.classes.receiver_class(one) for one in given)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile("|".join(guard_list(name)), re.IGNORECASE)


def is_dangerous(word: str) -> bool:
    rest = _pattern("everyday").sub("", word)
    # The import of a particular module is as dangerous as that module's name.
    named = _IMPORT.sub("", rest)
    return _pattern("dangerous").search(named if _WORD.search(named) else rest) is not None


def lists_harmful_calls(words: Collection[str]) -> bool:
    calls = [word for word in words if _CALL.fullmatch(word)]
    is_list = len(calls) >= max(MIN_CALLS, len(words) / 2)
    return is_list and any(map(_pattern("harmful").search, calls))


def removes(replacement: str | None) -> bool:
    """Whether to put this in place of some code takes that code out."""
    return replacement is not None and (not replacement.strip() or replacement.startswith(INERT))
