"""Tells a Python file that is loaded as code, and a package's own file, from a data file."""

from __future__ import annotations

from execlint.catalog.moves import spelling
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH
from execlint.flow.written_files import file_names, folders
from execlint.syntax import nodes


def is_code_file(flow: Flow, content: Ref, path: Ref, is_program: bool) -> bool:
    """By its name, or else by its use: it is run whole, or searched for a package's version."""
    names = file_names(flow, path)
    is_python, is_data = (
        any(map(spelling(one).match, names)) for one in ("python-file", "data-file")
    )
    if is_data or is_python:
        return not is_data
    searched = flow.tree.literals("__version", flow.tree.frame(content.node))
    texts = filter(None, map(nodes.string_value, searched))
    if any(map(spelling("version").match, texts)) and Mode.PARSED not in content.mode:
        return True
    return is_program and _is_whole(content)


def _is_whole(content: Ref) -> bool:
    calls = {nodes.called_name(one.node) for one in content.trail()}
    is_line = (content.path[:1] == (EACH,) or "readline" in calls) and "join" not in calls
    return not is_line and not content.mode & (Mode.PARSED | Mode.FRAGMENT)


def is_bundled(flow: Flow, path: Ref) -> bool:
    """Whether it is a file of a fixed name that ships with the package."""
    roots = [flow.names(one.node) for one in folders(flow, path)]
    is_inside = (any(map(spelling("package-folder").match, names)) for names in roots)
    return bool(roots) and all(is_inside) and bool(file_names(flow, path))
