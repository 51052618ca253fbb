"""What a module's imports say about the names that a text without a namespace uses."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Collection

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.import_places import TOP_IMPORT
from execlint.advice.reach import Variable
from execlint.advice.screens import Screen
from execlint.finding import Origin
from execlint.flow.questions import Flow
from execlint.flow.variables import defined
from execlint.ir import Instruction
from execlint.syntax.module import Module
from execlint.syntax.words import word_set

MAX_IDLE_VALUES = 20
"""A module with more is a collection of constants for other modules."""
_STORES_REPR = re.compile(
    r"^(?![ \t]*(?:raise|assert)\b|.*\b(?:log\w*|warn\w*)[.(]).*"
    r"(?:\brepr\(|!r\}|%r\b|\bpformat\(|\.write\w*\(\s*str\()",
    re.MULTILINE,
)
_IMPORT = re.compile(r"(?:^|;)[ \t]*(?:import|from) +(\w+)", re.MULTILINE)
_OWN_REPR = re.compile(r"\b(?:dataclass|namedtuple|NamedTuple)\b|\bdef __repr__\b")


def imported_names(_: Flow, module: Module) -> dict[str, str]:
    """Return the top-level package behind each name that a top-level import binds."""
    packages = {}
    for found in TOP_IMPORT.finditer(module.code):
        try:
            statement = ast.parse(found[0]).body[0]
        except (SyntaxError, ValueError):
            continue
        for alias in statement.names if isinstance(statement, ast.Import | ast.ImportFrom) else ():
            source = alias.name if isinstance(statement, ast.Import) else ""
            if isinstance(statement, ast.ImportFrom) and not statement.level:
                source = statement.module or ""
            packages[alias.asname or alias.name.partition(".")[0]] = source.partition(".")[0]
    packages.pop("*", None)
    return packages


def imports_from(clues: Clues, packages: Collection[str]) -> list[Variable]:
    """Return the variables in the sink's reach that the module imports from any of `packages`."""
    imported = clues.flow.remembered(imported_names, clues.file)
    found = (clues.variable(name) for name, package in imported.items() if package in packages)
    return [variable for variable in found if variable and variable.is_global]


def imported_packages(clues: Clues) -> set[str]:
    """Return the third-party modules that the text's fixed parts and examples import."""
    fixed = [part for part in clues.text.parts if isinstance(part, str)]
    found = {name for text in (*fixed, *clues.text.samples) for name in _IMPORT.findall(text)}
    return found - sys.stdlib_module_names


def star_imports(clues: Clues) -> list[str]:
    """Return the modules of the file's `from ... import *` statements."""
    module = clues.scope.module
    assert isinstance(module, ir.Namespace)
    return [statement.module for statement in ir.star_imports(module)]


def check_star_imports(clues: Clues, allowed: Collection[str] = ()) -> None:
    for source in star_imports(clues):
        if source not in allowed:
            raise Obstacle(f"the text may use any name from `from {source} import *`")


def check_value_classes(clues: Clues) -> None:
    """Raise if the module keeps names in reach for texts such as `Decimal('9.90')`."""
    names = [variable.name for variable in imports_from(clues, vocabulary.VALUE_PACKAGES)]
    for name in names:
        if len(clues.file.all_offsets(name)) == 1:
            raise Obstacle(f"only the text can be using `{name}`, which the remedy does not have")
    if clues.origin not in (Origin.FILE, Origin.DATABASE, Origin.NETWORK, Origin.UNKNOWN):
        return
    line, has_own = clues.flow.remembered(_stored_repr, clues.file)
    if line and (names or has_own):
        call = f"a call of `{names[0]}`" if names else "a call of one of its classes"
        raise Obstacle(f"the text may be the repr made at line {line}, which can hold {call}")


def _stored_repr(_: Flow, file: Module) -> tuple[int, bool]:
    """Return the line at which a file may store a repr, or 0, and whether it defines one."""
    stored = _STORES_REPR.search(file.source.text)
    line = file.source.position(stored.end()).line if stored else 0
    return line, bool(_OWN_REPR.search(file.code))


def idle_values(clues: Clues) -> list[Variable]:
    """Return the module's numbers and containers that only the text can be using."""
    names = clues.flow.remembered(_idle_value_names, clues.scope.module)
    return [variable for variable in map(clues.variable, names) if variable and variable.is_global]


def _is_plain_value(value: Instruction) -> bool:
    """Return whether it is written as a number or a container, and so is no key or password."""
    is_number = isinstance(value, ir.Constant) and isinstance(value.value, int | float)
    return is_number or isinstance(value, ir.Build)


def check_idle_functions(draft: Draft) -> None:
    """Raise if the module has a function that only a text nobody has seen can be calling."""
    clues = draft.clues
    if draft.is_chosen or clues.text.samples or Screen.ARITHMETIC in clues.screens:
        return
    own = set(clues.scope.qualified_name.split("."))
    for name, words in clues.flow.remembered(_idle_functions, clues.scope.module):
        if own.isdisjoint(words):
            raise Obstacle(f"only the text can be calling `{name}`; offer it in a dict")


def _idle_stores(module: ir.Scope) -> list[ir.Store]:
    """Return the stores to the names that a module binds and does not mention again."""
    assert isinstance(module, ir.Namespace)
    names = [name for name in module.names() if not name.startswith(("__", "test"))]
    once = [name for name in names if len(module.file.all_offsets(name)) == 1]
    return [store for name in once for store in module.stores(name)]


def _idle_value_names(_: Flow, module: ir.Scope) -> list[str]:
    names = [store.name for store in _idle_stores(module) if _is_plain_value(store.value)]
    return names if len(names) <= MAX_IDLE_VALUES else []


def _idle_functions(flow: Flow, module: ir.Scope) -> list[tuple[str, set[str]]]:
    """Return the functions that nothing uses and that run no text, each with its words."""
    found = []
    for function in map(defined, _idle_stores(module)):
        if isinstance(function, ir.Function) and not function.decorations:
            words = word_set(module.file.code[function.start : function.end])
            runs_text = "eval" in words or "exec" in words
            if not runs_text and not flow.project.importers(module.path, function.name):
                found.append((function.name, words))
    return found
