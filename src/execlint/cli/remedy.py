"""The `remedy` command."""

from __future__ import annotations

import click

from execlint.cli import streams


@click.command()
@click.argument("id", required=False)
def remedy(id: str | None) -> None:
    """List the remedies, or print one as a module to import."""
    from execlint.catalog.remedies import remedy_module
    from execlint.report.rule_text import remedy_list

    if id is None:
        streams.show(remedy_list(streams.width()))
    else:
        streams.emit(streams.utf8(remedy_module(id.lower())))
