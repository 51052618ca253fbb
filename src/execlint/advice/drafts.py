"""Collects the edits of one rewrite, and spells the names that it needs without a clash."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from itertools import count

import libcst as cst

from execlint.advice.clues import Clues
from execlint.advice.handlers import Handler, hiding_handler
from execlint.advice.import_places import import_ends, top_of
from execlint.catalog.remedies import remedies
from execlint.finding import Edit, Fix, Replacement
from execlint.flow.values import Alias, External
from execlint.syntax import nodes
from execlint.syntax.mask import comments
from execlint.syntax.reaching import Binding

MAX_LINE = 100


class Obstacle(Exception):
    """The rewrite would lose something, or change what valid input gives. The text says what."""


class Draft:
    def __init__(self, clues: Clues, remedy: str = "", *, is_chosen: bool = False) -> None:
        """With `remedy`, the rewrite may call that one's module. `is_chosen`: the user named it."""
        self.clues, self.remedy_id, self.is_chosen = clues, remedy, is_chosen
        self._flow, self._tree, self._module = clues.flow, clues.tree, clues.module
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
        partners = {self.clues.line_of(partner.sink.node) for partner in self.clues.partners}
        return Replacement(
            self.as_fix().edits,
            self.narrows,
            tuple(dict.fromkeys(self._imports)),
            self._import_line() if self._imports else 1,
            tuple(sorted(partners)),
            tuple(sorted(self.packages)),
        )

    def replace(self, node: cst.CSTNode, code: str, narrows: str) -> Draft:
        old = self._tree.text(node)
        lost = [one for _, one in comments(old) if one not in code]
        if lost and not (self._imports and code.endswith(")")):
            raise Obstacle("a comment inside the call would be lost")
        self.code, self.narrows = code, narrows
        line = self._module.source.line_at(self._tree.start(node))
        indent = line[: len(line) - len(line.lstrip())]
        if lost:
            code = f"{code[:-1]}  {'  '.join(lost)}\n{indent})"
        elif not self._tree.enclosing(node, cst.FormattedString, cst.TemplatedString, cst.Arg):
            code = self._wrapped(code, indent, len(line) - len(old.partition("\n")[0]))
        # Before Python 3.12, a field cannot hold its string's quotes; the old ones do fit.
        if string := self._tree.enclosing(node, cst.FormattedString, cst.TemplatedString):
            if string.quote[0] == '"' and "'" not in code and '"' not in old:
                self.code = code = code.replace('"', "'")
            field = self._tree.enclosing(node, cst.FormattedStringExpression)
            is_new = (mark in code and mark not in old for mark in (string.quote[0], "\\"))
            if any(is_new) or (field and field.equal):
                raise Obstacle("the call stands in an f-string; move it to a line of its own")
        self._edit(self._tree.start(node), self._tree.end(node), code)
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

    def insert_after(self, statement: cst.CSTNode, line: str) -> None:
        whole, text = self._tree.parent(statement), self._module.source.text
        if not isinstance(whole, cst.SimpleStatementLine) or len(whole.body) > 1:
            raise Obstacle("the text is compiled on a line that holds other statements")
        start, end = self._tree.start(statement), text.find("\n", self._tree.end(statement))
        end = len(text) if end < 0 else end
        self._edit(end, end, "\n" + text[text.rfind("\n", 0, start) + 1 : start] + line)

    def raises(self, error: str, instead_of: str) -> None:
        """Code that handles the old error, as by keeping the raw text, must get the new one."""

        def handler_of(name: str) -> Handler | None:
            return next((handler for handler in self.clues.handlers if handler.takes(name)), None)

        if handler_of(instead_of) not in (None, handler_of(error)):
            raise Obstacle(f"a handler takes {instead_of}, and the rewrite would raise {error}")

    def refuses_with(self, *errors: str) -> None:
        """The rewrite raises these for a text that worked, so no handler may drop them."""
        for error in errors:
            if handler := hiding_handler(self._flow, self.clues.sink.node, error):
                line = self.clues.line_of(handler.node)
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
            bindings = self._visible(name)
            statements = [self._tree.parent(one.owner) for one in bindings]
            sources = [nodes.last_name(getattr(one, "module", None)) for one in statements]
            if bindings and all(one.startswith(module) for one in sources):
                break
            is_read = any(map(self._flow.scopes.is_read, self._module.names(name)))
            if not bindings and not is_read and not self._is_starred(name):
                self._imports.append(function if name == function else f"{function} as {name}")
                break
        given = [argument for argument in arguments if argument]
        code = f"{name}({', '.join(given)})"
        self._arguments[code] = given
        return code

    def builtin(self, name: str) -> str:
        is_shadowed = self._visible(name) or self._is_starred(name)
        return self.imported("builtins", name) if is_shadowed else name

    def imported(self, module: str, member: str, *, is_standard: bool = True) -> str:
        """How to spell a member of a module at the sink, adding an import if need be."""
        found = self._flow.imports.module_named(self._module, module)
        if is_standard and any(isinstance(one, Alias) for one in found):
            raise Obstacle(f"the project has a module of its own called {module}")
        for word, wanted, suffix in (
            (member, f"{module}.{member}", ""),
            (module, module, f".{member}"),
        ):
            for name in self._imported_names(word):
                if self._is_ready(name, wanted):
                    return name + suffix
        stem = module.rpartition(".")[2]
        aliases = (stem + ("", "_", f"_{number}")[min(number, 2)] for number in count())
        name = next(alias for alias in aliases if self._is_free(alias, module))
        offset, gap = self._top()
        statement = f"import {module}" if name == module else f"import {module} as {name}"
        self._edit(offset, offset, f"{statement}\n{gap}")
        return f"{name}.{member}"

    def _import_line(self) -> int:
        """Below the imports that come before the sink, some of which may need `sys.path` set."""
        ends = self._flow.remembered(import_ends, self._module)
        calls = [self.clues.sink, *(partner.sink for partner in self.clues.partners)]
        first = min(self.clues.line_of(call.node) for call in calls)
        above = bisect_right(ends, self._module.source.line_starts[first - 1])
        return self._module.source.position(ends[above - 1] if above else self._top()[0]).line

    def _top(self) -> tuple[int, str]:
        if top := self._flow.remembered(top_of, self._module):
            return top
        raise Obstacle("other code shares a line with the docstring or a __future__ import")

    def _visible(self, word: str) -> list[Binding]:
        bindings = self._flow.scopes.bindings
        return [one for scope in self.clues.scopes for one in bindings(scope, word)]

    def _imported_names(self, word: str) -> Iterator[str]:
        for name in self._module.names(word):
            if alias := self._tree.enclosing(name, cst.ImportAlias):
                yield nodes.last_name(alias.asname.name) if alias.asname else word

    def _is_import_of(self, binding: Binding, wanted: str) -> bool:
        if not isinstance(binding.owner, cst.ImportAlias):
            return False
        bound = [*self._flow.types(binding.target)]
        return bound == [External(wanted)] or Alias(wanted) in bound

    def _is_ready(self, name: str, wanted: str) -> bool:
        """Whether an import that has surely run before the sink gives `name` that meaning."""
        bindings, tree, sink = self._visible(name), self._tree, self.clues.sink.node
        if not bindings or not all(self._is_import_of(one, wanted) for one in bindings):
            return False
        nearest = self.clues.home(name)
        lines = (
            tree.parent(tree.parent(one.owner))
            for one in bindings
            if self._flow.scopes.scope(one.owner) is nearest
        )
        return not isinstance(nearest, cst.ClassDef) and any(
            isinstance(line, cst.SimpleStatementLine)
            and tree.end(line) <= tree.start(sink)
            and tree.contains(tree.parent(line), sink)
            for line in lines
        )

    def _is_free(self, name: str, module: str) -> bool:
        """Whether a new import at the top would bind `name` at the sink, and disturb nothing."""
        scope_of = self._flow.scopes.scope
        return not self._is_starred(name, module) and all(
            self._is_import_of(one, module) and scope_of(one.owner) is self._module.root
            for one in self._visible(name)
        )

    def _is_starred(self, name: str, unless: str = "") -> bool:
        """Whether `import *` brings in the name from one of the project's modules."""
        return any(
            not self._is_import_of(binding, unless)
            for binding in self._flow.imports.star_bindings(self._module, name, ())
        )

    def _edit(self, start: int, end: int, text: str) -> None:
        first, last = self._module.source.position(start), self._module.source.position(end)
        self._edits.append(Edit(first.line, first.column, last.line, last.column, text))
