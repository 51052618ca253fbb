"""Which severities are shown, and which fail."""

from __future__ import annotations

from operator import attrgetter

from execlint.config import Settings
from execlint.finding import Severity

_rank = attrgetter("rank")


def thresholds(settings: Settings) -> tuple[Severity, Severity]:
    """The least severity shown and the least that fails. Nothing hidden ever fails."""
    shown = settings.min_severity or Severity.MEDIUM
    if settings.fail_on:
        return min(shown, settings.fail_on, key=_rank), settings.fail_on
    return shown, max(shown, Severity.MEDIUM, key=_rank)
