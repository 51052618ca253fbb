"""Tells a Python file that is loaded as code from a data file."""

from __future__ import annotations

import re

from execlint.flow.files import file_names
from execlint.flow.selectors import EACH
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.syntax import nodes

_PYTHON_FILE = re.compile(r"\.py[iw]?$")
_DATA_FILE = re.compile(r"\.(?:txt|jsonl?|csv|tsv|ya?ml|toml|ini|xml|dat|log|md)$")
_FINDS_VERSION = re.compile(r"""["'^]__version(?:_info)?__""")


def is_code_file(semantics: Semantics, content: Step, path: Step, runs_programs: bool) -> bool:
    """By its name, or else by its use: it is run whole, or searched for a package's version."""
    names = file_names(semantics, path)
    is_python, is_data = (any(map(kind.search, names)) for kind in (_PYTHON_FILE, _DATA_FILE))
    if is_data or is_python:
        return not is_data
    tree = semantics.tree
    if (
        _FINDS_VERSION.search(tree.text(tree.frame(content.node)))
        and Mode.PARSED not in content.mode
    ):
        return True
    return runs_programs and _is_whole(content)


def _is_whole(content: Step) -> bool:
    calls = {nodes.called_name(one.node) for one in content.trail()}
    is_line = (content.path[:1] == (EACH,) or "readline" in calls) and "join" not in calls
    return not is_line and not content.mode & (Mode.PARSED | Mode.FRAGMENT)
