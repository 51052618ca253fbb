"""Which files are Python: by their names, or else by their first lines."""

from __future__ import annotations

import os
import re

SUFFIXES = (".py", ".pyi", ".pyw", ".pyt", ".tac", ".wsgi", ".ipynb")
HEAD_BYTES = 512
# No extension, one that any language's scripts have, or a version, as in `tool-1.2`.
_ANY_SCRIPT = re.compile(r"\.?[^.]*|.*\.(?:f?cgi|\d+)")
_INTERPRETER = re.compile(r"\b(?:python|pypy)[^/]*$")
_UV_OPTION_WITH_VALUE = re.compile(
    r"-[wpfiC]|--(?:with(?:-editable|-requirements)?|python|project|directory|package|extra|group"
    r"|env-file|index|index-url|default-index|find-links|exclude-newer|prerelease|config-file)"
)


def may_be_python(name: str) -> bool:
    """Return whether a file of this name is Python, or is so if its shebang says it."""
    return _has_python_name(name) or bool(_ANY_SCRIPT.fullmatch(name.lower()))


def is_python_file(path: str) -> bool:
    name = os.path.basename(path)
    if _has_python_name(name):
        return True
    if not may_be_python(name) or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb", buffering=0) as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    return is_python(name, head)


def is_python(name: str, head: bytes) -> bool:
    """Return whether a file of this name that starts with these bytes is Python."""
    if _has_python_name(name):
        return True
    shebang = re.match(r"#!([^\r\n]*)", head[:HEAD_BYTES].decode("utf-8-sig", errors="replace"))
    return shebang is not None and _runs_python(re.findall(r"""[^\s"']+""", shebang[1]))


def _has_python_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES) or name == "wscript"


def _runs_python(words: list[str]) -> bool:
    programs = [os.path.basename(word) for word in words]
    if "uv" in programs and "run" in words:
        return _uv_runs_python(words[words.index("run") + 1 :])
    return any(_INTERPRETER.search(word) for word in words)


def _uv_runs_python(arguments: list[str]) -> bool:
    """`uv run` takes the file for Python, unless a command follows its options."""
    if "--script" in arguments or "--gui-script" in arguments:
        return True
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "-s":
            return True
        if _UV_OPTION_WITH_VALUE.fullmatch(argument):
            next(remaining, None)
        elif not argument.startswith("-"):
            # Not only the first word, which may be the value of an option that is not listed.
            return any(_INTERPRETER.search(word) for word in (argument, *remaining))
    return True
