"""What a name in masked code could be, where it stands. These tests only save parsing."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from keyword import iskeyword

from execlint.syntax.words import neighbours

_REACH = 300
_BRACKET = re.compile(r"[][(){}]")
_CALLEE_BACKWARDS = re.compile(r"(\w++)[\s\\]*+(?!fed\b)(?=[!-~]..)", re.DOTALL)
_ASSIGNED = re.compile(r"[\s\\)]*+(?:(?:[-+*/%&|^@]|//|\*\*|<<|>>)?=(?!=)|:(?! *\n)|in\b)")
_UNPACKED = re.compile(r"[\s\\]*+[,)\]][^\n]*?(?:[^=!<>]=(?!=)|\bin\b|[,(\[\\]\s*\n)")
_HOLDER_BACKWARDS = re.compile(r"\s*\.\s*(\w+)(?![.\w])")
_HEADER = re.compile(r"class(?<!\wclass)\b")
_NO_READ = re.compile(r"\s*(?:(?:async )?def |class |from [\w.]+ import [\w, ]*|import [\w, .]*)")
_BEFORE_PARAMETER_TYPE = re.compile(r"""[ \t]*+(?:async )?def \w++\([^(){}#"']*:[\w .\[\]|,]*+""")
_BEFORE_RESULT_TYPE = re.compile(r"\) -> [\w .\[\]|,]*+\Z")
_AFTER_TYPE = re.compile(r" *+[],|=:)]")
_AS = re.compile(r"[\s\\]+(?:as\b|#)")
_CHANGE = re.compile(
    r"(?:\[[^\[\]\n]*+\]|\.\w++)*?(?:\[[^\[\]\n]*+\] *+=(?!=)| *+[+|]=|\.\w++ *+=(?!=)"
    r"|\.(?:append|extend|insert|add|update|setdefault|put|push|write)\w*+\()"
)
_ARGUMENTS = re.compile(r"[\s\\)]*+\([\s\\]*+[^)]")
_NO_ONE_STRING = re.compile(r"""[\s\\)]*+\((?!\s*"\?*'\s*[,)])""")
_PATTERN_KEYWORD = re.compile(r" *+=(?!=)")
_KEYWORD = re.compile(r"=(?!=)")
_BINDS = re.compile(r"\b(?:del|as)\b")
_THEN_COMMENT = re.compile(r"\w+[ \t)]*#")


def is_attribute(code: str, start: int, end: int) -> bool:
    return neighbours(code, start, end)[0] == "." or _may_be_in_pattern(code, start, end)


def _may_be_in_pattern(code: str, start: int, end: int) -> bool:
    """Return whether it could be the `x` of `case Point(x=0)`, which reads an attribute."""
    return (
        bool(_PATTERN_KEYWORD.match(code, end)) and "case " in code[max(start - _REACH, 0) : start]
    )


def is_stored_attribute(code: str, start: int, end: int) -> bool:
    before, after = neighbours(code, start, end)
    if before != "." or after in (".", "(", "["):
        return False
    if _ASSIGNED.match(code, end) or _BINDS.search(code, code.rfind("\n", 0, start) + 1, start):
        return True
    return bool(_UNPACKED.match(code, end)) and not _is_item(
        code[max(start - _REACH, 0) : start][::-1]
    )


def is_foreign_store(code: str, start: int, end: int) -> bool:
    return not code.endswith(" self.", 0, start) and is_stored_attribute(code, start, end)


def is_bare(code: str, start: int, end: int) -> bool:
    """Return whether an object is used as a whole, and not only for one of its attributes."""
    return neighbours(code, start, end)[1] != "." or "__" in code[end : end + 4]


def is_changed(code: str, _: int, end: int) -> bool:
    """Return whether an object is seen to be filled where it is named, as in `rows.append(`."""
    return bool(_CHANGE.match(code, end))


def is_called(code: str, start: int, end: int) -> bool:
    return neighbours(code, start, end)[1] == "("


def is_given_arguments(code: str, _: int, end: int) -> bool:
    """Return whether it is called, and with at least one argument."""
    return bool(_ARGUMENTS.match(code, end))


def is_assigned(code: str, _: int, end: int) -> bool:
    """Return whether it may be the target of an assignment."""
    return bool(_ASSIGNED.match(code, end))


def first_given(*starts: str) -> Callable[[str, int, int], bool]:
    """Return a test for a call whose first argument holds one of some texts."""
    return lambda code, _, end: any(one in code[end : end + 80].partition(",")[0] for one in starts)


def is_given_no_literal(code: str, _: int, end: int) -> bool:
    """Return whether it is called, and not with just one string."""
    return bool(_NO_ONE_STRING.match(code, end))


def is_renamed(code: str, _: int, end: int) -> bool:
    return bool(_AS.match(code, end))


def followed_by(name: str) -> Callable[[str, int, int], bool]:
    """Return a test for a word that has `.name` after it."""
    return lambda code, _, end: code.startswith(f".{name}", end)


def is_definition(code: str, start: int, _: int) -> bool:
    return code[max(start - _REACH, 0) : start].rstrip(" \t\f\\\n").endswith("def")


def may_be_read(code: str, start: int, end: int) -> bool:
    line = code[code.rfind("\n", 0, start) + 1 : start]
    if _NO_READ.fullmatch(line):
        return False
    if _KEYWORD.match(code, end):
        return _may_be_in_pattern(code, start, end)
    return not _is_in_signature(code, start, end)


def _is_in_signature(code: str, start: int, end: int) -> bool:
    """Whether it is plainly the type of a parameter or of a result."""
    if not _AFTER_TYPE.match(code, end):
        return False
    header = code.rfind("\n", 0, max(code.rfind("def ", max(start - 4 * _REACH, 0), start), 0)) + 1
    is_parameter = _BEFORE_PARAMETER_TYPE.fullmatch(code, header, start)
    is_result = _BEFORE_RESULT_TYPE.search(code, code.rfind("\n", 0, start) + 1, start)
    return bool(is_result or (is_parameter and "lambda" not in is_parameter[0]))


def may_be_base(code: str, start: int, _: int) -> bool:
    since = max(start - 2 * _REACH, code.rfind(":", 0, start) + 1)
    return bool(_HEADER.search(code, since, start))


def _is_item(backwards: str) -> bool:
    """Whether it is in a call, a subscript or braces, and in no loop or lambda there."""
    depth = 0
    for bracket in _BRACKET.finditer(backwards):
        depth += 1 if bracket[0] in ")]}" else -1
        if depth < 0:
            inside = backwards[: bracket.start()][::-1]
            callee = _CALLEE_BACKWARDS.match(backwards, bracket.end())
            is_operand = bracket[0] == "{" or (callee and not iskeyword(callee[1][::-1]))
            return bool(is_operand) and "for" not in inside and "lambda" not in inside
    return False


def is_near_comment(text: str, offset: int) -> bool:
    """Whether a comment in brackets could stand between a word and its neighbours."""
    start, end = text.rfind("\n", 0, offset), text.find("\n", offset)
    previous = text[text.rfind("\n", 0, max(start, 0)) + 1 : max(start, 0)]
    is_first = not text[start + 1 : offset].strip(" \t.")
    return (is_first and "#" in previous) or bool(_THEN_COMMENT.match(text, offset, end))


def ends_string(source: str, start: int, end: int) -> bool:
    """Return whether a name in a string is all of that, or its last part after a dot or colon."""
    return source[start - 1] in ".:'\"" and source[end : end + 1] in ("'", '"')


def is_on_self(code: str, start: int, end: int) -> bool:
    """Return whether it is an attribute of a plain name that is no class's, as in `self.name`."""
    holder = _HOLDER_BACKWARDS.match(code[max(start - _REACH, 0) : start][::-1])
    return holder is not None and holder[1].islower()


@cache
def bare_or_followed_by(name: str) -> Callable[[str, int, int], bool]:
    """Return a test for an object that is used as a whole, or for one attribute."""
    taken = re.compile(rf"[\s\\]*+\.[\s\\]*+(?:#|[^\0-\x7f]|{re.escape(name)})")
    return lambda code, start, end: is_bare(code, start, end) or bool(taken.match(code, end))
