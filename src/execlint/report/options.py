"""What a report is given besides the result."""

from __future__ import annotations

from typing import NamedTuple

from execlint.report.checkout import Checkout

WIDTH = 80


class Options(NamedTuple):
    """All but `checkout` concern only the terminal."""

    checkout: Checkout
    colour: bool
    width: int
    verbose: bool
    """Every step and source, and messages and advice in full."""
    quiet: bool
    """The findings, and no summary."""
    folder: str
    """Where the reader is. The report names its root if that is somewhere else."""
