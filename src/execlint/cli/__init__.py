"""The command line."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from execlint.ownership import claim_process

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Every way out is a message and a status. Status 1 only ever means findings."""
    if arguments is None:
        claim_process()
    try:
        sys.exit(_run(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _run(arguments: Sequence[str]) -> int:
    # Imported here, so that Ctrl-C is handled from the start.
    import click

    from execlint.cli.streams import say
    from execlint.cli.subcommands import execlint
    from execlint.errors import UsageError, internal_failure

    try:
        return execlint(list(map(_guard_file, arguments)), "execlint", standalone_mode=False) or 0
    except click.Abort:
        return _INTERRUPTED
    except click.ClickException as error:
        error.show()
    except UsageError as error:
        say(f"error: {error}")
    except MemoryError:
        say("error: out of memory; raise its limit, such as ulimit -v, or lower --jobs")
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        say(f"error: {internal_failure(error)}")
        say("`python -P -X dev -m execlint` with the same arguments shows where")
    return 2


def _guard_file(argument: str) -> str:
    """pre-commit passes names with no `--` before them, and one may look like a flag."""
    if not argument.startswith("-") or not os.path.isfile(argument):
        return argument
    from execlint.source.scripts import SUFFIXES

    return os.path.join(os.curdir, argument) if argument.endswith(SUFFIXES) else argument
