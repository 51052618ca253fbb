"""Whether a file is Python at all, in any version up to the newest that libcst reads."""

from __future__ import annotations

import re
import symtable
import warnings
from typing import TYPE_CHECKING

from execlint.source.text import Source, SourceError
from execlint.syntax.limits import check_nesting, check_size, with_deep_stack
from execlint.syntax.mask import mask
from execlint.syntax.outline import pieces

if TYPE_CHECKING:
    import libcst as cst

_PYTHON_2 = re.compile(
    r"""\b(?:print|exec)\b\s*(?:>>|[\w"'])|\braise\s+[\w.]+\s*,|`|<>|\bur["']|\b\d+L\b|\b0\d+\b"""
)


def check_syntax(source: Source, code: str | None = None) -> None:
    """Raise SourceError at the first statement that neither the host's parser nor libcst takes."""
    check_size(source)
    if _host_error(source.text) is None:
        return
    code = mask(source.text).code if code is None else code
    for piece in pieces(code, 0, len(code)):
        text = source.text[piece.start : piece.end]
        if (error := _host_error(text)) is None:
            continue
        check_nesting(source, code, piece.start, piece.end)
        try:
            with_deep_stack(lambda: parse(source, piece.start, text))  # noqa: B023
        except SourceError:
            if not isinstance(error, SyntaxError):
                raise
            raise _refusal(source, piece.start, error.lineno or 1, error.msg) from None


def parse(source: Source, start: int, text: str, added_lines: int = 0) -> cst.Module:
    """Parse `text`, which stands for the source from `start` on."""
    import libcst as cst

    try:
        return cst.parse_module(text if text.endswith("\n") else text + "\n")
    except (cst.ParserSyntaxError, cst.CSTLogicError, cst.CSTValidationError) as error:
        line = min(getattr(error, "raw_line", 1), text.count("\n") + 1) - added_lines
        raise _refusal(source, start, line, "libcst does not read this statement") from None


def _host_error(text: str) -> Exception | None:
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
