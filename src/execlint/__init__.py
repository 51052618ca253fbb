"""Finds exec, eval and home-made Python sandboxes, and says what to use instead."""

from typing import TYPE_CHECKING

from execlint.errors import UsageError
from execlint.version import VERSION as __version__

if TYPE_CHECKING:
    from execlint.api import check
    from execlint.finding import (
        Accepted,
        Dependency,
        Finding,
        Origin,
        Package,
        Packages,
        Problem,
        Related,
        Remedy,
        Result,
        Scope,
        Setting,
        Severity,
        Silenced,
        Skipped,
        UnreadPackage,
    )
else:

    def __getattr__(name):
        """Load the rest on first use: the command cannot handle Ctrl-C until this file has run."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from execlint import api, finding

        return getattr(api if name == "check" else finding, name)

    def __dir__():
        return __all__


__all__ = [
    "Accepted",
    "Dependency",
    "Finding",
    "Origin",
    "Package",
    "Packages",
    "Problem",
    "Related",
    "Remedy",
    "Result",
    "Scope",
    "Setting",
    "Severity",
    "Silenced",
    "Skipped",
    "UnreadPackage",
    "UsageError",
    "__version__",
    "check",
]
