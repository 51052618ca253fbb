"""Reports: one module per format, each made from a `Result` and the files that it quotes."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from execlint.errors import unknown
from execlint.report.checkout import Checkout
from execlint.report.options import WIDTH, Options

if TYPE_CHECKING:
    from execlint.finding import Result

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "markdown", "html")


def render(
    result: Result,
    format: str,
    *,
    colour: bool = False,
    width: int = WIDTH,
    verbose: bool = False,
    quiet: bool = False,
    folder: str = "",
    contents: Mapping[str, bytes] | None = None,
) -> str:
    """The whole report, empty or ending in a newline. `Options` explains the keywords.

    `contents` is what `execlint.check` was given in place of files.
    """
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    checkout = Checkout(result.root, contents or {}, dict(result.archived))
    options = Options(checkout, colour, width, verbose, quiet, folder)
    report: str = import_module(f"{__name__}.{format}").render(result, options)
    return report
