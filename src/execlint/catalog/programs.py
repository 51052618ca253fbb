"""The programs that matter in a command line."""

import re

PYTHON = re.compile(r"(?:.*[/\\])?(?:i?python|pypy|py)[\d.\0]*w?(?:\.exe)?")
SHELL = re.compile(r"(?:.*/)?(?:ba|da|z|a)?sh")
ENGINE = re.compile(r"(?:.*[/\\])?(?:docker|podman|nerdctl)(?:\.exe)?")
JAIL = re.compile(
    r"(?:.*/)?(?:bwrap|nsjail|firejail|minijail0|isolate|sandbox-exec|runsc|wasmtime|wasmer"
    r"|apptainer|singularity|systemd-nspawn|landrun)"
)
"""Programs other than container engines that confine the one that they start."""
LAUNCHERS = {
    *("env", "timeout", "nice", "ionice", "nohup", "sudo", "exec", "time", "stdbuf", "setsid"),
    *("prlimit", "taskset", "xvfb-run"),
}
"""They start a program and confine nothing."""
MANAGERS = {"uv", "poetry", "conda", "mamba", "micromamba", "pipenv", "pdm", "hatch", "pixi"}
"""They do the same after `run`."""
_STARTING_VERBS = ("run", "create", "exec", "container", "cp")


def may_run_code(program: str, following: str) -> bool:
    """Whether a command that starts with these words could hand code to Python or a container.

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
