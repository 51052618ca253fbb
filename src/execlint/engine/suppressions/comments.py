"""Reads suppression comments."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from execlint.catalog.rules import find_rule, rule_codes
from execlint.errors import UsageError, unknown
from execlint.finding import Severity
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
    r"#\s*noqa\s*(:?)\s*((?:(?:XEC[\w-]*(?:@\w*)?|[A-Z]+\d{3,4}\b|(?-i:[A-Z]+\d+\b))[,\s]*)+)(.*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SuppressionComment:
    offset: int
    text: str
    caps: tuple[tuple[str, Severity], ...] = ()
    """Each rule's code, with the highest severity at which the comment holds."""
    reason: str = ""
    fault: str = ""
    """Why it is malformed, if it is."""

    @property
    def codes(self) -> tuple[str, ...]:
        return tuple(code for code, _ in self.caps)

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
        words, reason = _words(found[1]), found[2]
        fault = "" if words else f"it names no rule; {_FORM}"
    elif found := _NOQA.match(text):
        words = [word for word in _words(found[2]) if word.upper().startswith("XEC")]
        if not words:
            return None
        reason = found[3]
        fault = "" if found[1] else "`noqa` needs a colon before its codes"
    else:
        return SuppressionComment(offset, text, fault=_FORM) if _OURS.match(text) else None
    if reason.lstrip().startswith("@") and reason.split()[0][1:].lower() in list(Severity):
        fault = "a severity goes straight after its rule, as in `ignore[XEC101@medium]`"
    try:
        # Of two caps on one rule, the lower holds.
        caps = dict(sorted(map(_capped_rule, words), key=lambda one: -one[1].rank))
    except UsageError as error:
        caps, fault = {}, str(error)
    reason = _reason(reason) or _reason_after(rest)
    return SuppressionComment(offset, text, tuple(caps.items()), reason, fault)


def _capped_rule(word: str) -> tuple[str, Severity]:
    name, at, cap = word.lower().partition("@")
    if at and cap not in list(Severity):
        raise unknown("severity", cap, map(str, Severity))
    if name.startswith("xec") and name.upper() not in rule_codes():
        raise unknown("rule code", name.upper(), rule_codes())
    return find_rule(name).code, Severity(cap) if at else Severity.CRITICAL


def _words(text: str) -> list[str]:
    joined = "@".join(part.strip() for part in text.split("@"))
    return [word.rstrip("-") for word in re.findall(r"[^,\s]+", joined)]


def _reason(text: str) -> str:
    reason = text.strip().lstrip("#-:,;\u2013\u2014 \t")
    return reason if any(map(str.isalnum, reason.replace(REASON_TO_FILL_IN, ""))) else ""


def _reason_after(rest: str) -> str:
    """A reason may follow a `#` of its own, unless that starts another tool's directive."""
    return "" if re.match(r"#\s*(?:noqa|nosec|nosemgrep|\w+:)", rest, re.I) else _reason(rest)
