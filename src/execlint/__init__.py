"""Finds exec, eval and home-made Python sandboxes, and says what to use instead."""

from execlint.api import check
from execlint.errors import UsageError
from execlint.finding import Accepted, Finding, Origin, Problem, Related, Remedy, Result, Severity
from execlint.version import VERSION as __version__

__all__ = [
    "Accepted",
    "Finding",
    "Origin",
    "Problem",
    "Related",
    "Remedy",
    "Result",
    "Severity",
    "UsageError",
    "__version__",
    "check",
]
