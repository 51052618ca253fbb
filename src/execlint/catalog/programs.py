"""The programs that matter in a command line."""

import re

from execlint.catalog.knowledge import Knowledge

PROGRAMS = Knowledge("isolation/programs")
PYTHON, SHELL, ENGINE, JAIL = (
    re.compile(PROGRAMS[one]) for one in ("python", "shell", "engine", "jail")
)
LAUNCHERS, MANAGERS = set(PROGRAMS["launchers"]), set(PROGRAMS["managers"])
_STARTING_VERBS = ("run", "create", "exec", "container", "cp")


def may_run_code(program: str, following: str) -> bool:
    """Return whether a command that starts with these words is one that often runs code.

    `following` is empty where it is not known.
    """
    name = program.rpartition("/")[2]
    if PYTHON.fullmatch(program):
        return following not in ("-m", "--version")
    if ENGINE.fullmatch(program) or name in MANAGERS:
        is_verb = following.isalpha() or following == "--version"
        return not is_verb or following in _STARTING_VERBS
    is_word = re.fullmatch(r"[\w./-]+", program) and not program.startswith("-")
    return not is_word or name in LAUNCHERS or bool(SHELL.fullmatch(program))


def may_wrap(program: str) -> bool:
    """Return whether a program may start the rest of its command line, unconfined on this host."""
    is_other = ENGINE.fullmatch(program) or JAIL.fullmatch(program) or PYTHON.fullmatch(program)
    return not is_other and not PROGRAMS.fits("no-wrapper", program)
