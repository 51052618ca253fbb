"""Everything that hints at a sink's purpose, each part worked out only when it is asked for."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import libcst as cst

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.handlers import Handler, handlers_round
from execlint.advice.namespaces import Namespace
from execlint.advice.reach import Variable, variable_at
from execlint.advice.result_uses import Result, result_of
from execlint.advice.screens import Screen, screens_of
from execlint.advice.surroundings import frame_of, strings_in
from execlint.advice.texts import Text
from execlint.advice.vocabulary import words
from execlint.advice.written import contains
from execlint.checks.exposure import Exposure
from execlint.checks.guards import Guard
from execlint.flow.questions import Flow
from execlint.ir import Instruction

_IMPORTED = re.compile(r"^[ \t]*(?:import|from) +(\w+)", re.MULTILINE)
_SUMMARY = re.compile(r"""(?:\s|#.*)*+[rRuU]?["']+\s*(.{0,300})""")


class Words(NamedTuple):
    """The weakest evidence of a purpose."""

    text: frozenset[str]
    """In the variables, keys, prompts and help that the text passes in the sink's function."""
    result: frozenset[str]
    function: frozenset[str]
    around: frozenset[str]
    """In the class's name and the start of the function's docstring."""
    place: frozenset[str]
    """In the names of the class and the file."""

    @property
    def value(self) -> frozenset[str]:
        return self.text | self.result

    @property
    def everywhere(self) -> frozenset[str]:
        return self.text | self.result | self.function | self.around


class Clues:
    def __init__(
        self, flow: Flow, exposure: Exposure, guards: list[Guard], partners: Sequence[Exposure] = ()
    ) -> None:
        self.flow, self.exposure, self._guards = flow, exposure, guards
        self.partners = partners
        """The other calls that share its namespace."""
        self.sink, self.trace, self.origin = exposure.sink, exposure.trace, exposure.trace.origin
        self.scope = self.sink.value.scope
        self.frame = frame_of(self.sink.value)
        """The `def` that the sink stands in, or else its module."""
        self.file = self.scope.file
        self.text = Text(flow, exposure)
        self.namespace = Namespace(flow, self.sink)
        self.is_exec = self.sink.model.kind == "statements"
        self.is_builtin = self.sink.model.is_builtin
        is_dotted = "." in self.sink.name
        self.library = self.sink.model.names[0].partition(".")[0] if is_dotted else ""
        self.callee = self.sink.name.rpartition(".")[2]
        self._variables: dict[str, Variable | None] = {}

    @property
    def is_discarded(self) -> bool:
        """Whether the sink is a statement by itself."""
        return isinstance(ir.spot(self.sink.value).parent.node, cst.Expr)

    @property
    def is_statement(self) -> bool:
        """Whether any statement can take its place: it is one, and stands in no brackets."""
        return self.is_discarded and not getattr(self.sink.value.node, "lpar", ())

    @property
    def is_repeated(self) -> bool:
        """Whether the sink stands in a loop."""
        return self.sink.value.block.reaches(self.sink.value.block)

    @cached_property
    def result(self) -> Result:
        return result_of(self.flow, self.sink.value)

    @cached_property
    def screens(self) -> Screen:
        return screens_of(self.flow, self.text, self._guards)

    @cached_property
    def words(self) -> Words:
        text = self.text
        classes = (scope for scope in self.scope.outwards() if isinstance(scope, ir.Class))
        class_name = words(next((owner.name for owner in classes), ""))
        file = words(PurePosixPath(self.file.path).stem)
        labels = [_label(value) for value in text.nearby if not text.is_code_object(value)]
        if text.option:
            labels += strings_in(text.option)
        return Words(
            words(" ".join(labels)),
            words(" ".join(self.result.holders)),
            words(self.frame.name),
            class_name | words(_summary(self.frame)) | (file & vocabulary.CALCULATOR),
            class_name | file,
        )

    @cached_property
    def handlers(self) -> list[Handler]:
        """Each `except` and `suppress` round the sink in its function, nearest first."""
        levels = handlers_round(self.flow, self.sink.value)
        return [handler for clauses in levels for handler in clauses]

    @cached_property
    def caught(self) -> set[str]:
        return {name for handler in self.handlers for name in handler.names if name[:1].isupper()}

    @cached_property
    def host_application(self) -> str:
        """The program that the module is an add-in of, such as Blender, or nothing."""
        for package in _IMPORTED.findall(self.file.code) if self.is_builtin else ():
            if package in vocabulary.HOST_APPLICATIONS:
                return vocabulary.HOST_APPLICATIONS[package]
        return ""

    def variable(self, name: str) -> Variable | None:
        """Return the variable that a name would mean in the sink's place."""
        if name not in self._variables:
            self._variables[name] = variable_at(self.sink.value, name)
        return self._variables[name]

    def beside(self, *names: str) -> list[Instruction]:
        """Return where the sink's function names any of these, outside the sink itself."""
        named = (mention for name in names for mention in self.sink.value.body.named(name))
        return [mention for mention in named if not contains(self.sink.value, mention)]


def _label(value: Instruction) -> str:
    if isinstance(value, ir.GetItem):
        return ir.text_of(value.key) or ""
    if isinstance(value, ir.Call) and value.called_name.endswith(("input", "get", "getenv")):
        return " ".join(text for argument in value.positional[:2] for text in strings_in(argument))
    return value.name


def _summary(function: ir.Scope) -> str:
    """Return the first line of a function's docstring."""
    text = function.file.source.text
    found = _SUMMARY.match(text, function.code_start) if function.parent else None
    return found[1] if found else ""
