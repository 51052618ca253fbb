"""The words in a check's list, and whether they are ones that people screen code for."""

from __future__ import annotations

import re
import string
from collections.abc import Collection
from functools import cache

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE, holes, shape, template
from execlint.ir import Instruction

MIN_CALLS = 3
_LONGEST_WORD = 10_000
INERT = ("#", "pass")
"""How a line starts that does nothing."""
_STRING = re.compile(r"""(["'])[\w ]+\1""")
_CALL = re.compile(r"\w*\.\w+\(?|\w+\(")
_IMPORT, _WORD = re.compile(r"\b(?:from|import)\b", re.IGNORECASE), re.compile("[A-Za-z]{2}")
_CONSTANTS = {
    f"string.{name}": getattr(string, name)
    for name in ("digits", "ascii_letters", "ascii_lowercase", "ascii_uppercase", "whitespace")
}


def words_in(flow: Flow, listed: Instruction | None, depth: int = 0) -> list[str]:
    """Return the texts that a value is, or is a collection of."""
    if isinstance(listed, ir.Constant):
        return list(filter(None, [ir.text_of(listed)]))
    return (
        flow.remembered(_words, (listed, depth)) or [] if listed and depth < LIMITS.nesting else []
    )


def _words(flow: Flow, question: tuple[Instruction, int]) -> list[str]:
    members, depth = items_of(flow, question[0]), question[1] + 1
    texts = (text for member in members for text in _texts(flow, member, depth))
    # A text that is built from itself has ever more, and longer, forms.
    distinct = dict.fromkeys(text for text in texts if 0 < len(text) <= _LONGEST_WORD)
    return list(distinct)[: LIMITS.words]


def items_of(flow: Flow, listed: Instruction) -> list[Instruction]:
    made = flow.constant(listed)
    if made and (isinstance(made, ir.Constant | ir.Format) or ir.called_name(made) == "compile"):
        return [made]
    return flow.items(listed)


def _texts(flow: Flow, member: Instruction, depth: int) -> list[str]:
    if isinstance(member, ir.Call):
        name, given = ir.called_name(member), member.positional
        if name == "split":
            separator = ir.text_of(member.argument(0)) or None
            texts = words_in(flow, member.receiver, depth)
            return [word.strip() for text in texts for word in text.split(separator)]
        if name in guard_list("keep-words"):
            return words_in(flow, given[0] if given else member.receiver, depth)
        if name == "map" and given:
            return words_in(flow, given[-1], depth)
        if name == "join" and given:
            return ["|".join(words_in(flow, given[0], depth))]
    if isinstance(member, ir.GetAttribute) and member.name == "pattern":
        return words_in(flow, member.holder, depth)
    if (parts := template(flow, member)) is not None:
        fillings = [text for hole in holes(parts) for text in words_in(flow, hole.value, depth)]
        return [shape(parts).replace(HOLE, text) for text in fillings or [""]]
    return [_CONSTANTS.get(name, "") for name in flow.names(member)]


def is_supplied(flow: Flow, listed: Instruction) -> bool:
    """Return whether it is a list that some caller gives."""
    return any(end.is_lost for end in flow.ends(listed, (EACH,), callers=False))


def has_given_items(flow: Flow, listed: Instruction) -> bool:
    """Return whether callers that are not seen can add to it."""
    lost = (end for end in flow.far_ends(listed, (EACH,)) if end.is_lost and end.path == (EACH,))
    given = (end.value for end in lost if isinstance(end.value, ir.Parameter))
    return any(not flow.classes.self_class(value) for value in given)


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
    """Return whether to put this in place of some code takes that code out."""
    if replacement is None:
        return False
    is_string = _STRING.fullmatch(replacement) is not None
    return is_string or not replacement.strip() or replacement.startswith(INERT)
