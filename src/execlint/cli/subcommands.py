"""The commands and their flags."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Callable
from typing import Any

import click

from execlint.cli import streams
from execlint.cli.remedy import remedy
from execlint.finding import Severity
from execlint.report import FORMATS
from execlint.version import VERSION

_Command = Callable[..., int]
_SEVERITY = click.Choice([str(severity) for severity in Severity], case_sensitive=False)


def _joined(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> str | None:
    return ",".join(values) if values else None


def _globbed(_: click.Context, __: click.Parameter, paths: tuple[str, ...]) -> list[str]:
    """Expand wildcards, as no Windows shell does. click would expand those of --exclude too."""
    expanded = []
    for path in paths:
        is_pattern = sys.platform == "win32" and not os.path.lexists(path)
        matches = sorted(glob.glob(path, recursive=True)) if is_pattern else []
        expanded += matches or [path]
    return expanded


def _codes(flag: str, help: str) -> Callable[[_Command], _Command]:
    return click.option(flag, metavar="CODES", multiple=True, callback=_joined, help=help)


def _patterns(flag: str, help: str) -> Callable[[_Command], _Command]:
    def split(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
        return [one.strip() for one in ",".join(values).split(",") if one] if values else None

    return click.option(flag, metavar="PATTERN", multiple=True, callback=split, help=help)


def _switch(flag: str, help: str) -> Callable[[_Command], _Command]:
    """None when absent, which leaves the choice to the settings."""
    return click.option(flag, is_flag=True, default=None, help=help)


_root = click.option(
    "--root", metavar="DIR", help="The project's top folder. [default: git's top level]"
)
_config = click.option(
    "--config", metavar="FILE", help="Read the settings from this TOML file only."
)
_isolated = click.option("--isolated", is_flag=True, help="Read no settings.")
_no_cache = _switch("--no-cache", "Neither read nor write the cache.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, message="execlint %(version)s")
def execlint() -> None:
    """Find exec, eval and home-made Python sandboxes, and learn what to use instead."""


@execlint.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", callback=_globbed)
@click.option("--format", type=click.Choice(FORMATS), help="The report's form. [default: full]")
@click.option("--output", metavar="FILE", help="Write the report to a file.")
@click.option("-v", "--verbose", is_flag=True, help="Show every step, source and test.")
@click.option("-q", "--quiet", is_flag=True, help="Print findings and errors, and nothing else.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule instead.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 even on findings. Errors still exit 2.")
@_codes("--select", "Report only these rules: codes, prefixes or names, with commas between.")
@_codes("--ignore", "Do not report these rules.")
@_patterns("--exclude", "Skip these files and folders, in place of the setting's.")
@_patterns("--extend-exclude", "Skip these as well as the setting's.")
@click.option("--min-severity", type=_SEVERITY, help="The least to show. [default: medium]")
@click.option("--fail-on", type=_SEVERITY, help="The least that exits 1. [default: medium]")
@_root
@_config
@_isolated
@click.option("--baseline", metavar="FILE", help="Report only what this baseline lacks.")
@click.option("--write-baseline", metavar="FILE", help="Accept today's findings into a baseline.")
@click.option("--since", metavar="GIT_REF", help="Report only what is new against a revision.")
@click.option(
    "--as-hook", is_flag=True, help="Also report what the paths' changes since HEAD add elsewhere."
)
@_switch("--no-suppressions", "Disregard comments, per-path ignores and the settings' baseline.")
@click.option(
    "--dependencies/--no-dependencies",
    default=None,
    help="Also report calls whose text an installed package runs.",
)
@click.option(
    "--environment",
    metavar="DIR",
    help="Its virtual environment or site-packages. [default: the active one, or .venv]",
)
@click.option("--fix", is_flag=True, help="Rewrite the sinks whose purpose is evident.")
@click.option("--diff", is_flag=True, help="Print what --fix would change, and change nothing.")
@click.option("--stdin-filename", metavar="PATH", help="The file that standard input stands for.")
@click.option(
    "--python-only", is_flag=True, help="Skip named files that are not Python by name or shebang."
)
@click.option("--jobs", type=int, metavar="N", help="The most processes to use.")
@_no_cache
@_switch("--exhaustive", "Parse every file in full. Slow; the findings are the same.")
def check(**flags: Any) -> int:
    """Check files, folders, and archives such as wheels and sdists.

    The default PATH is the current folder, and "-" reads standard input.

    Exits 0 when clean, 1 on findings, and 2 on wrong usage or a file that was not analysed.
    """
    from execlint.cli.check import run_check

    return run_check(**flags)


@execlint.command()
@click.argument("places", nargs=-1, required=True, metavar="PATH[:LINE]...", callback=_globbed)
@click.option("--remedy", metavar="ID", help="Use this remedy, not the advised one.")
@click.option("--diff", is_flag=True, help="Print the change as a patch, and change nothing.")
@click.option(
    "--verify",
    metavar="COMMAND",
    help="Run this shell command, and keep only the replacements under which it still passes.",
)
@_root
@_config
@_isolated
@_no_cache
def replace(**flags: Any) -> int:
    """Rewrite calls to use their remedies.

    Writes each remedy's module into the project. A PATH stands for every call that a check of it
    reports.

    Exits 0 when all were replaced, 1 when some were left, and 2 on wrong usage or a file that was
    not analysed.
    """
    from execlint.cli.replace import run_replace

    return run_replace(**flags)


@execlint.command()
def rules() -> None:
    """List the rules."""
    from execlint.report.rule_text import rule_list

    streams.show(rule_list())


@execlint.command()
@click.argument("rule", metavar="CODE|NAME")
def explain(rule: str) -> None:
    """Describe a rule, with examples."""
    from execlint.catalog.rules import find_rule
    from execlint.report.rule_text import explanation

    streams.show(explanation(find_rule(rule), streams.width()))


execlint.add_command(remedy)


@execlint.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some editors add it.
@click.option("--clientProcessId", "editor", type=int, metavar="PID", help="End with this process.")
def server(editor: int | None) -> None:
    """Run as a language server, on standard input and output."""
    from importlib.util import find_spec

    from execlint.errors import UsageError

    if find_spec("pygls") is None:
        raise UsageError('the server needs pygls; install it with: pip install "pygls>=3"')
    from execlint.server.app import serve

    serve(editor)
