"""What import statements bind."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.flow.values import UNKNOWN, Alias, External, ProjectModule, Value
from execlint.project.files import Project
from execlint.syntax.module import Module
from execlint.syntax.nodes import dotted

_BUILTINS = {"builtins", "__builtin__", "six.moves.builtins", "future.builtins"}


def external(name: str) -> External:
    """One name for the builtins, whichever way they are reached."""
    is_builtins = name in _BUILTINS or name.endswith(".__builtins__")
    return External("builtins" if is_builtins else name)


def module_named(project: Project, importer: Module, name: str) -> list[Value]:
    path = project.module(importer.path, name) if name not in _BUILTINS else ""
    if name.startswith("."):
        return [ProjectModule(path)] if path else [External(UNKNOWN)]
    # A folder with no `__init__.py` loses to an installed package of its name.
    if not path or path.endswith("/"):
        return [external(name), *([ProjectModule(path)] if path else [])]
    return [ProjectModule(path), Alias(name)]


def imported_from(project: Project, statement: cst.ImportFrom) -> list[Value]:
    name = "." * len(statement.relative) + dotted(statement.module)
    return module_named(project, project.tree.module(statement), name)


def star_imports(project: Project, module: Module) -> Iterator[list[Value]]:
    """The module of each `from ... import *`."""
    for statement in module.star_imports():
        yield imported_from(project, statement)
