"""The `remedy` command."""

from __future__ import annotations

import click

from execlint.cli import streams
from execlint.errors import UsageError


@click.command()
@click.argument("words", nargs=-1, metavar="[ID [PACKAGE]... | PATH...]")
@click.option(
    "--parts",
    metavar="NAMES",
    help="Print only these parts of a sandbox, with commas between. With --update, add them.",
)
@click.option("--containerfile", is_flag=True, help="Print the recipe of an image with PACKAGEs.")
@click.option("--update", is_flag=True, help="Renew the copies of remedies in PATHs. [default: .]")
def remedy(words: tuple[str, ...], parts: str | None, containerfile: bool, update: bool) -> int:
    """List the remedies, print one as a module to import, or renew your copies.

    --update keeps the constants that you have tuned. It exits 1 if it leaves a copy, which it does
    rather than overwrite any other edit.
    """
    from execlint.catalog.remedies import named_parts, remedy_module
    from execlint.report.rule_text import remedy_list

    if containerfile and (update or parts is not None):
        raise UsageError("--containerfile cannot be used with --update or --parts")
    if update:
        from execlint.cli.remedy_update import run_update

        return run_update(words or ["."], [] if parts is None else named_parts(parts))
    if not words and (containerfile or parts is not None):
        raise UsageError("name the remedy first, as in `execlint remedy container`")
    if not words:
        streams.show(remedy_list(streams.width()))
        return 0
    id, *packages = words
    if containerfile:
        from execlint.catalog import containerfile as recipes

        text = recipes.containerfile(id.lower(), packages)
    elif packages:
        raise UsageError(f"unexpected {packages[0]!r}: name one remedy, or add --containerfile")
    else:
        text = remedy_module(id.lower(), None if parts is None else named_parts(parts, id.lower()))
    streams.emit(streams.utf8(text))
    return 0
