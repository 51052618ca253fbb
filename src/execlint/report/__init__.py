"""Reports: one module per format, each made from a `Result` alone."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from execlint.errors import unknown

if TYPE_CHECKING:
    from execlint.finding import Result

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab", "markdown", "html")


def render(result: Result, format: str, *, colour: bool = False, width: int = 100) -> str:
    """The whole report, empty or ending in a newline. Only `full` has a colour or a width."""
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    options = {"colour": colour, "width": width} if format == "full" else {}
    report: str = import_module(f"{__name__}.{format}").render(result, **options)
    return report
