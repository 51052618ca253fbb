"""A project's copies of remedies: which release each is from, and how it is renewed."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from execlint.catalog.location import RULES
from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedies import parts_for, remedy_module
from execlint.catalog.remedy_stamps import ModuleText, Stamp, find_stamp
from execlint.errors import UsageError
from execlint.version import VERSION

HEAD_BYTES = 4_096
"""How much of a file `may_be_copy` needs."""


class EditedCopy(UsageError):
    """Renewing a copy would lose something that its owner wrote."""


@dataclass(frozen=True)
class Copy:
    stamp: Stamp
    is_edited: bool
    """Whether anything but its settings differs from what was printed."""

    @property
    def id(self) -> str:
        return self.stamp.id

    @property
    def release(self) -> str:
        return self.stamp.release

    @property
    def is_behind(self) -> bool:
        return _is_behind(self.stamp)

    def offers(self, names: Collection[str]) -> bool:
        """Return whether it is up to date, and has the parts that these names need."""
        needed = set(parts_for(self.id, [*self.stamp.parts, *names]))
        return not self.is_behind and needed <= set(self.stamp.parts)


def may_be_copy(head: bytes) -> bool:
    return b" remedy of execlint " in head or _old_titles().search(head) is not None


def read_copy(text: str) -> Copy | None:
    """Return what is known of a module's text, or None if no release printed it."""
    text = _normalised(text)
    stamps = _stamps(text)
    if not stamps:
        return None
    try:
        checksum = ModuleText(text).code_checksum
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        checksum = ""
    for stamp in stamps:
        if stamp.checksums[0] == checksum:
            return Copy(stamp, is_edited=False)
    return Copy(stamps[-1], is_edited=True)


def outdated(text: str) -> Stamp | None:
    """Return the stamp of a copy that is behind this release. Quick for one of this release."""
    stamps = _stamps(_normalised(text))
    return stamps[-1] if stamps and _is_behind(stamps[-1]) else None


def renewed(text: str, names: Collection[str] = ()) -> str:
    """Return the copy as this release prints it, with its tuned settings and its line endings.

    It keeps its parts, and gains those that `names` need. Raises EditedCopy.
    """
    copy = read_copy(text)
    if copy is None:
        raise EditedCopy("it is not a copy of a remedy")
    if _number(copy.release) > _number(VERSION):
        raise EditedCopy(f"it is from execlint {copy.release}, which is newer than this one")
    if copy.is_edited:
        raise EditedCopy("it has edits other than to the values of its constants")
    parts = [*copy.stamp.parts, *names] if copy.stamp.parts else None
    old, new = ModuleText(_normalised(text)), ModuleText(remedy_module(copy.id, parts))
    printed = copy.stamp.checksums
    tuned = [name for name, setting in old.settings.items() if setting.checksum not in printed]
    if lost := [name for name in tuned if name not in new.settings]:
        raise EditedCopy(f"it sets {', '.join(lost)}, which this release does not have")
    lines = list(new.lines)
    for name, setting in reversed(new.settings.items()):
        if name in tuned:
            lines[setting.lines.start : setting.lines.stop] = old.source(name)
    return "".join(lines).replace("\n", "\r\n" if "\r\n" in text else "\n")


def _normalised(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _stamps(text: str) -> list[Stamp]:
    """Return the text's stamp, or one for each printing from before stamps that has its title."""
    head = text[:HEAD_BYTES]
    if stamp := find_stamp(head):
        return [stamp] if stamp.id in REMEDY_IDS else []
    if "\n_REMEDY = " in text:  # a later printing without its stamp
        return []
    return [
        Stamp(entry["id"], entry["release"], (), tuple(entry["checksums"].split()))
        for entry in _old_printings()
        if f'\n"""{entry["title"]}' in f"\n{head}" and f"\ndef {entry['function']}(" in text
    ]


def _is_behind(stamp: Stamp) -> bool:
    """A copy from an earlier release is not behind if this one prints the same."""
    if _number(stamp.release) >= _number(VERSION):
        return False
    current = find_stamp(remedy_module(stamp.id, stamp.parts or None))
    return current is None or current.checksums != stamp.checksums


def _number(release: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,9}", release)[:3]]


@cache
def _old_printings() -> list[dict[str, Any]]:
    text = (RULES / "remedies" / "unstamped.toml").read_text(encoding="utf-8")
    printings: list[dict[str, Any]] = tomllib.loads(text)["printings"]
    return printings


@cache
def _old_titles() -> re.Pattern[bytes]:
    titles = {re.escape(entry["title"]) for entry in _old_printings()}
    return re.compile(f'"""(?:{"|".join(sorted(titles))})'.encode())
