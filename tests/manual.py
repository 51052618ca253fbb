"""Follow a page of the manual as its reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w./-]+\.(?:py|toml|yaml))\n")


def run(command):
    """Return what a shell command prints, on both streams."""
    environment = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONUNBUFFERED": "1",
    }
    done = subprocess.run(
        ["sh", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=environment,
        timeout=300,
    )
    return done.stdout


def matches(shown, printed):
    """Return whether the output is as shown, where a line `...` stands for any lines."""
    parts = re.split(r"(?m)^\.\.\.\n", shown)
    return re.fullmatch(r"(?:.*\n)*".join(map(re.escape, parts)), printed) is not None


def follow(text, workspace):
    """Save each block that starts with a file's name, and check each `$` command's output.

    Return the commands that were run.
    """
    commands = []
    for language, block in BLOCK.findall(text):
        if name := FILE_NAME.match(block):
            workspace.write({name[1]: block})
        elif language == "console":
            for step in re.split(r"(?m)^\$ ", block)[1:]:
                command, _, shown = step.partition("\n")
                printed = run(command)
                assert matches(shown, printed), f"$ {command}\n{printed}"
                commands.append(command)
    return commands
