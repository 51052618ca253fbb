"""Reads suppression comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from execlint.catalog.rules import rule_codes
from execlint.errors import unknown
from execlint.source.text import Source
from execlint.syntax.mask import comments

REASON_TO_FILL_IN = "<reason>"
"""What an editor's quick fix leaves for the user to replace."""
_FORM = "write `# execlint: ignore[CODE] reason`"
# Several tools' directives can share one comment. A `#12` in a reason starts none.
_PART = re.compile(r"(?<![`'\"])#(?=\s|noqa|execlint)", re.IGNORECASE)
_OURS = re.compile(r"#\s*execlint(?:\s*[:=]|[\s-]+(?:ignore|disable)\b)", re.IGNORECASE)
_IGNORE = re.compile(r"#\s*execlint\s*:\s*ignore\s*\[([^\[\]]*)\](.*)", re.IGNORECASE)
_NOQA = re.compile(
    r"#\s*noqa\s*(:?)\s*((?:(?:XEC[\w-]*|[A-Z]+\d{3,4}\b|(?-i:[A-Z]+\d+\b))[,\s]*)+)(.*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SuppressionComment:
    offset: int
    text: str
    codes: tuple[str, ...] = ()
    reason: str = ""
    fault: str = ""
    """Why it is malformed, if it is."""

    @property
    def is_noqa(self) -> bool:
        return bool(_NOQA.match(self.text))


def suppression_comments(source: Source) -> Iterator[SuppressionComment]:
    for offset, comment in comments(source.text):
        starts = [found.start() for found in _PART.finditer(comment)]
        for start, end in zip(starts, [*starts[1:], len(comment)], strict=False):
            if directive := _parse(offset + start, comment[start:end].rstrip(), comment[end:]):
                yield directive


def _parse(offset: int, text: str, rest: str) -> SuppressionComment | None:
    if found := _IGNORE.match(text):
        codes, reason = _words(found[1]), found[2]
        fault = "" if codes else f"it names no rule; {_FORM}"
    elif found := _NOQA.match(text):
        codes = tuple(code for code in _words(found[2]) if code.startswith("XEC"))
        if not codes:
            return None
        reason = found[3]
        fault = "" if found[1] else "`noqa` needs a colon before its codes"
    else:
        return SuppressionComment(offset, text, fault=_FORM) if _OURS.match(text) else None
    for code in codes:
        if code not in rule_codes():
            fault = str(unknown("rule code", code, rule_codes()))
    return SuppressionComment(offset, text, codes, _reason(reason) or _reason_after(rest), fault)


def _words(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.rstrip("-") for word in re.findall(r"[^,\s]+", text.upper())))


def _reason(text: str) -> str:
    reason = text.strip().lstrip("#-:,;\u2013\u2014 \t")
    return reason if any(map(str.isalnum, reason.replace(REASON_TO_FILL_IN, ""))) else ""


def _reason_after(rest: str) -> str:
    """A reason may follow a `#` of its own, unless that starts another tool's directive."""
    return "" if re.match(r"#\s*(?:noqa|nosec|nosemgrep|\w+:)", rest, re.I) else _reason(rest)
