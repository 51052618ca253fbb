"""Collects the edits of one rewrite, and spells the names that it needs without a clash."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import chain, count

import libcst as cst

from execlint import ir
from execlint.advice.clues import Clues
from execlint.advice.handlers import Handler, hiding_handler
from execlint.advice.import_places import import_ends, top_of
from execlint.advice.reach import is_set
from execlint.advice.written import enclosing, line_of, start_of
from execlint.catalog.remedies import remedies
from execlint.finding import Edit, Fix, Replacement
from execlint.flow.objects import Alias, External
from execlint.flow.questions import Flow
from execlint.ir import Instruction
from execlint.syntax.mask import comments
from execlint.syntax.module import Module

MAX_LINE = 100


class Obstacle(Exception):
    """The rewrite would lose something, or change what valid input gives. The text says what."""


class Draft:
    def __init__(self, clues: Clues, remedy: str = "", *, is_chosen: bool = False) -> None:
        """With `remedy`, the rewrite may call that one's module. `is_chosen`: the user named it."""
        self.clues, self.remedy_id, self.is_chosen = clues, remedy, is_chosen
        self._flow, self._file = clues.flow, clues.file
        self._edits: list[Edit] = []
        self._imports: list[str] = []
        self._arguments: dict[str, list[str]] = {}
        """Those of each call into the remedy's module, by its code."""
        self.code = ""
        """What stands in the sink's place."""
        self.narrows = ""
        self.packages: set[str] = set()
        """The third-party modules that an isolated program is handed."""

    def as_fix(self) -> Fix:
        return Fix(tuple(dict.fromkeys(self._edits)), self.narrows)

    def as_replacement(self) -> Replacement:
        partners = {line_of(partner.sink.value) for partner in self.clues.partners}
        return Replacement(
            self.as_fix().edits,
            self.narrows,
            tuple(dict.fromkeys(self._imports)),
            self._import_line() if self._imports else 1,
            tuple(sorted(partners)),
            tuple(sorted(self.packages)),
        )

    def replace(self, value: Instruction, code: str, narrows: str) -> Draft:
        """Put `code` in the place of a value's expression."""
        spot = ir.spot(value)
        old, (start, end) = spot.text, spot.span
        lost = [comment for _, comment in comments(old) if comment not in code]
        if lost and not (self._imports and code.endswith(")")):
            raise Obstacle("a comment inside the call would be lost")
        self.code, self.narrows = code, narrows
        line = self._file.source.line_at(start)
        indent = line[: len(line) - len(line.lstrip())]
        if string := enclosing(spot, cst.FormattedString, cst.TemplatedString):
            self.code = code = _in_field(spot, string.quote[0], code)
        elif lost:
            code = f"{code[:-1]}  {'  '.join(lost)}\n{indent})"
        elif not enclosing(spot, cst.Arg):
            code = self._wrapped(code, indent, len(line) - len(old.partition("\n")[0]))
        self._edit(start, end, code)
        if self._imports:
            self._import_line()  # Raises if the import has no place.
        return self

    def _wrapped(self, code: str, indent: str, rest_of_line: int) -> str:
        """Return a call of the remedy with an argument on each line, if one line is too long."""
        arguments = self._arguments.get(code)
        if not arguments or rest_of_line + len(code) <= MAX_LINE or "\n" in code:
            return code
        inner = indent + ("\t" if "\t" in indent else "    ")
        lines = [f"{inner}{argument},\n" for argument in arguments]
        return f"{code.partition('(')[0]}(\n{''.join(lines)}{indent})"

    def insert_after(self, value: Instruction, line: str) -> None:
        """Add a line of code after the statement of a value."""
        statement, text = ir.spot(value).statement, self._file.source.text
        whole = statement.parent.node
        if not isinstance(whole, cst.SimpleStatementLine) or len(whole.body) > 1:
            raise Obstacle("the text is compiled on a line that holds other statements")
        start, end = statement.span[0], text.find("\n", statement.span[1])
        end = len(text) if end < 0 else end
        self._edit(end, end, "\n" + text[text.rfind("\n", 0, start) + 1 : start] + line)

    def raises(self, error: str, instead_of: str) -> None:
        """Code that handles the old error, as by keeping the raw text, must get the new one."""

        def handler_of(name: str) -> Handler | None:
            return next((handler for handler in self.clues.handlers if handler.takes(name)), None)

        if handler_of(instead_of) not in (None, handler_of(error)):
            raise Obstacle(f"a handler takes {instead_of}, and the rewrite would raise {error}")

    def refuses_with(self, *errors: str, at: Instruction | None = None) -> None:
        """The rewrite raises these for a text that worked, so no handler may drop them.

        `at` is the call that raises them, if that is not the sink.
        """
        for error in errors:
            if handler := hiding_handler(self._flow, at or self.clues.sink.value, error):
                line = line_of(handler.spot)
                raise Obstacle(
                    f"the handler at line {line} would hide the remedy's refusals; "
                    "have it log or raise the error"
                )

    def include(self, partner: Draft) -> None:
        """Take in the rewrite of a call that shares the namespace. Do it before `replace`."""
        self._edits += partner._edits
        self._imports += partner._imports
        self.packages |= partner.packages

    def call(self, function: str, *arguments: str) -> str:
        """A call into the remedy's module, without the arguments that are empty."""
        module = remedies()[self.remedy_id].module
        for name in (function, *(f"safe_{function}{'_' * more}" for more in range(9))):
            variable = self.clues.variable(name)
            if variable and all(
                _imports(store, module, function) for store in variable.definitions
            ):
                break
            named = ir.mentions(self.clues.scope.module, name)
            is_read = any(isinstance(mention, ir.Load) for mention in named)
            if not variable and not is_read and not self._starred(name):
                self._imports.append(function if name == function else f"{function} as {name}")
                break
        given = [argument for argument in arguments if argument]
        code = f"{name}({', '.join(given)})"
        self._arguments[code] = given
        return code

    def builtin(self, name: str) -> str:
        is_shadowed = self.clues.variable(name) or self._starred(name)
        return self.imported("builtins", name) if is_shadowed else name

    def imported(self, module: str, member: str, *, is_standard: bool = True) -> str:
        """Return how to spell a member of a module at the sink, adding an import if need be."""
        found = self._flow.variables.module_named(self._file.path, module)
        if is_standard and any(isinstance(kind, Alias) for kind in found):
            raise Obstacle(f"the project has a module of its own called {module}")
        for name in self._imported_names(member):
            if self._is_ready(name, f"{module}.{member}"):
                return name
        for name in self._imported_names(module):
            if self._is_ready(name, module):
                return f"{name}.{member}"
        stem = module.rpartition(".")[2]
        aliases = chain([stem, f"{stem}_"], (f"{stem}_{number}" for number in count(2)))
        name = next(alias for alias in aliases if self._is_free(alias, module))
        offset, gap = self._top()
        statement = f"import {module}" if name == module else f"import {module} as {name}"
        self._edit(offset, offset, f"{statement}\n{gap}")
        return f"{name}.{member}"

    def _import_line(self) -> int:
        """Below the imports that come before the sink, some of which may need `sys.path` set."""
        ends = self._flow.remembered(import_ends, self._file)
        calls = [self.clues.sink, *(partner.sink for partner in self.clues.partners)]
        first = min(line_of(call.value) for call in calls)
        above = bisect_right(ends, self._file.source.line_starts[first - 1])
        return self._file.source.position(ends[above - 1] if above else self._top()[0]).line

    def _top(self) -> tuple[int, str]:
        if top := self._flow.remembered(top_of, self._file):
            return top
        raise Obstacle("other code shares a line with the docstring or a __future__ import")

    def _imported_names(self, word: str) -> list[str]:
        """Return the names that an import of a module or member with this name may bind."""
        return [word, *self._flow.remembered(_renamings, (self._file, word))]

    def _is_import_of(self, definition: Instruction, wanted: str) -> bool:
        if not isinstance(definition, ir.Store) or not isinstance(definition.value, ir.Import):
            return False
        bound = self._flow.types(definition)
        return bound == (External(wanted),) or Alias(wanted) in bound

    def _is_ready(self, name: str, wanted: str) -> bool:
        """Return whether an import that surely runs before the sink gives `name` that meaning."""
        variable, sink = self.clues.variable(name), self.clues.sink.value
        if not variable or isinstance(variable.scope, ir.Class):
            return False
        is_import = all(self._is_import_of(store, wanted) for store in variable.definitions)
        is_above = start_of(variable.definitions[0]) < start_of(sink)
        return is_import and is_above and is_set(self._flow, variable, sink)

    def _is_free(self, name: str, module: str) -> bool:
        """Return whether a new import at the top would bind `name` here, and disturb nothing."""
        variable = self.clues.variable(name)
        if variable and not variable.is_global:
            return False
        stores = [*(variable.definitions if variable else ()), *self._starred(name)]
        return all(self._is_import_of(store, module) for store in stores)

    def _starred(self, name: str) -> list[ir.Store]:
        """Return the stores to a name that `import *` brings in from the project's modules."""
        variables = self._flow.variables
        return variables.exported(variables.starred(self.clues.scope.module), name)

    def _edit(self, start: int, end: int, text: str) -> None:
        first, last = self._file.source.position(start), self._file.source.position(end)
        self._edits.append(Edit(first.line, first.column, last.line, last.column, text))


def _imports(definition: Instruction, module: str, function: str) -> bool:
    """Return whether it binds a function from a copy of a remedy's module."""
    value = definition.value if isinstance(definition, ir.Store) else None
    if not isinstance(value, ir.Import) or value.name != function:
        return False
    return value.module.rpartition(".")[2].startswith(module)


def _in_field(spot: ir.Spot, quote: str, code: str) -> str:
    """Return `code` as it can stand in an f-string, whose quotes it may not hold before 3.12."""
    if quote == '"' and "'" not in code and '"' not in spot.text:
        code = code.replace('"', "'")
    field = enclosing(spot, cst.FormattedStringExpression)
    has_new_mark = any(mark in code and mark not in spot.text for mark in (quote, "\\"))
    if has_new_mark or any(comments(spot.text)) or (field and field.equal):
        raise Obstacle("the call stands in an f-string; move it to a line of its own")
    return code


def _renamings(_: Flow, where: tuple[Module, str]) -> list[str]:
    """Return the names that follow a word and `as` in a file."""
    file, word = where
    return re.findall(rf"\b{re.escape(word)}\s+as\s+(\w+)", file.code)
