"""Whether a file is Python at all, in any version up to the newest that libcst reads."""

from __future__ import annotations

import re
import symtable
import warnings
from itertools import groupby
from typing import TYPE_CHECKING

from execlint.source.text import Source, SourceError
from execlint.syntax.limits import check_nesting, check_size, is_oversized, with_deep_stack
from execlint.syntax.mask import mask
from execlint.syntax.outline import Piece, pieces
from execlint.syntax.repairs import repaired, with_plain_imports

if TYPE_CHECKING:
    import libcst as cst

_UNREADABLE = "libcst does not read this statement"
_BATCH = 200_000
"""The host's parser needs up to 400 bytes for a character, so it gets this many at a time."""
_PYTHON_2 = re.compile(
    r"""\b(?:print|exec)\b\s*+(?:>>|[\w"'])|\braise\s++[\w.]++\s*+,|`|<>|\bur["']|\b\d++L\b"""
    r"|(?<![\w.])0++[1-9]\d*+(?![\w.])"
)
_NEWER_THAN_3_11 = re.compile(
    r"""(?i:\b(?:[ft]r?|r[ft]))"|\b(?:def|class) ++\w++ *+\[|\btype ++\w|^\s*+except\b.*,"""
    r"|\blazy ++(?:import|from)\b"
)


def check_syntax(source: Source, code: str | None = None) -> None:
    """Raise SourceError at the first statement that neither the host's parser nor libcst takes."""
    check_size(source)
    if len(source.text) <= _BATCH and host_error(source.text) is None:
        return
    code = mask(source.text).code if code is None else code
    # An oversized statement is refused if the analysis comes to need it, and not before.
    statements = (
        one for one in pieces(code, 0, len(code)) if not is_oversized(code, one.start, one.end)
    )
    for _, group in groupby(statements, key=lambda one: one.end // _BATCH):
        batch = list(group)
        if host_error("".join(source.text[one.start : one.end] for one in batch)):
            for piece in batch:
                _check_statement(source, code, piece)


def is_python(source: Source) -> bool:
    try:
        check_syntax(source)
    except SourceError:
        return False
    return True


def _check_statement(source: Source, code: str, piece: Piece) -> None:
    text = source.text[piece.start : piece.end]
    if (error := host_error(text)) is None:
        return
    check_nesting(source, code[piece.start : piece.end], piece.start)
    try:
        with_deep_stack(lambda: _parse(text))
    except _Unreadable as unreadable:
        line, cause = _fault(code[piece.start : piece.end], error, unreadable.line)
        raise _refusal(source, piece.start, line, cause) from None


def _fault(code: str, error: Exception, libcst_line: int) -> tuple[int, str]:
    """The host describes an error best, unless it stopped earlier, at syntax too new for it."""
    if not isinstance(error, SyntaxError):
        return libcst_line, _UNREADABLE
    line = error.lineno or 1
    stopped_at = "".join(code.split("\n", line)[line - 1 : line])
    went_on = libcst_line > line + 1 and "never closed" not in error.msg
    if went_on and _NEWER_THAN_3_11.search(stopped_at):
        return libcst_line, "invalid syntax"
    return line, error.msg


def parse(source: Source, start: int, text: str, added_lines: int = 0) -> cst.Module:
    """Parse `text`, which stands for the source from `start` on."""
    try:
        return _parse(text)
    except _Unreadable as unreadable:
        raise _refusal(source, start, unreadable.line - added_lines, _UNREADABLE) from None


class _Unreadable(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _parse(text: str) -> cst.Module:
    text = with_plain_imports(text if text.endswith("\n") else text + "\n")
    try:
        return _parse_as_written(text)
    except _Unreadable:
        if (respelt := repaired(text)) == text:
            raise
        return _parse_as_written(respelt)


def _parse_as_written(text: str) -> cst.Module:
    import libcst as cst

    try:
        return cst.parse_module(text)
    except (KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:
        # libcst has several errors and some stray ones, and a panic in Rust is no `Exception`.
        raise _Unreadable(min(getattr(error, "raw_line", 1), text.count("\n"))) from None


def host_error(text: str) -> Exception | None:
    """Why the parser of this interpreter refuses a text, if it does."""
    with warnings.catch_warnings(action="ignore"):
        try:
            # Runs the parser without building the tree as Python objects, at half the cost.
            symtable.symtable(text, "<source>", "exec")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return error
    return None


def _refusal(source: Source, start: int, line: int, cause: str) -> SourceError:
    index = source.text.count("\n", 0, start) + max(line, 1) - 1
    offset = source.line_starts[min(index, len(source.line_starts) - 2)]
    if _PYTHON_2.search(mask(source.line_at(offset)).code):
        cause = f"it looks like Python 2 ({cause})"
    position = source.position(offset)
    return SourceError(f"cannot be parsed: {cause}", position.line, position.cell)
