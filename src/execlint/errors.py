"""The error that users can act on, and the words for one that they cannot."""

from __future__ import annotations

from collections.abc import Iterable


class UsageError(Exception):
    """A wrong flag, setting, model, baseline or revision. The message names the cause."""


def unknown(what: str, given: str, valid: Iterable[str]) -> UsageError:
    """Name a misspelt word and the nearest valid one."""
    import difflib

    nearest = difflib.get_close_matches(given, list(valid), n=1, cutoff=0)
    hint = f"; did you mean {nearest[0]!r}?" if nearest else ""
    return UsageError(f"unknown {what} {given!r}{hint}")


def internal_failure(error: Exception) -> str:
    return f"execlint failed with {type(error).__name__}: {error}"
