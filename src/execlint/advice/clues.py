"""Everything that hints at a sink's purpose, each part worked out only when it is asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.examples import MAX_EXAMPLE
from execlint.advice.handlers import Handler, handlers_round
from execlint.advice.namespaces import Namespace, is_builtin
from execlint.advice.result_uses import Result, result_of
from execlint.advice.screens import Screen, screens_of
from execlint.advice.texts import Text
from execlint.advice.vocabulary import words
from execlint.checks.exposure import Exposure
from execlint.checks.guards import Guard
from execlint.finding import Origin
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.tree import find

_IMPORTED = re.compile(r"^[ \t]*(?:import|from) +(\w+)", re.MULTILINE)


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
        self.project_flow, self.exposure = flow, exposure
        self.partners = partners
        """The other calls that share its namespace."""
        self.flow, self.tree = flow.in_file, flow.tree
        """A guess at intent is not worth a search of other files, beyond the trace that is made."""
        self.sink, self.trace = exposure.sink, exposure.trace
        self.module = self.tree.module(self.sink.node)
        self._guards = guards
        self.origin = exposure.trace.origin
        self.text = Text(self.flow, exposure)
        self.namespace = Namespace(self.flow if self.origin is Origin.OWN else flow, self.sink)
        self.is_exec = self.sink.model.kind == "statements"
        self.is_builtin = is_builtin(self.sink)
        self.library = self.sink.model.names[0].partition(".")[0] * ("." in self.sink.name)
        self.callee = self.sink.name.rpartition(".")[2]

    @property
    def is_discarded(self) -> bool:
        """Whether the sink is a statement by itself."""
        return isinstance(self.tree.parent(self.sink.node), cst.Expr)

    @cached_property
    def result(self) -> Result:
        return result_of(self.flow, self.sink.node)

    @cached_property
    def screens(self) -> Screen:
        return screens_of(self.flow, self.text, self._guards)

    @cached_property
    def words(self) -> Words:
        tree, text = self.tree, self.text
        function = tree.enclosing(self.sink.node, cst.FunctionDef)
        owner = tree.enclosing(self.sink.node, cst.ClassDef)
        file = words(PurePosixPath(self.module.path).stem)
        class_name = words(owner.name.value if owner else "")
        labels = [_label(node) for node in text.nearby if not text.is_code_object(node)]
        if text.option:
            labels += _strings(arg.value for arg in text.option.args)
        return Words(
            words(" ".join(labels)),
            words(" ".join(nodes.string_value(one) or _label(one) for one in self.result.holders)),
            words(function.name.value if function else ""),
            class_name | words(_summary(function)) | (file & vocabulary.CALCULATOR),
            class_name | file,
        )

    @cached_property
    def handlers(self) -> list[Handler]:
        """Each `except` and `suppress` round the sink in its function, nearest first."""
        levels = handlers_round(self.flow, self.sink.node)
        return [handler for clauses in levels for handler in clauses]

    @cached_property
    def caught(self) -> set[str]:
        return {name for handler in self.handlers for name in handler.names if name[:1].isupper()}

    @cached_property
    def scopes(self) -> list[cst.CSTNode]:
        """The sink's scope and those round it, innermost first."""
        found = [self.flow.scopes.scope(self.sink.node)]
        while not isinstance(found[-1], cst.Module):
            found.append(self.flow.scopes.scope(found[-1]))
        return found

    @cached_property
    def host_application(self) -> str:
        """The program that the module is an add-in of, such as Blender, or nothing."""
        for package in _IMPORTED.findall(self.module.code) if self.is_builtin else ():
            if package in vocabulary.HOST_APPLICATIONS:
                return vocabulary.HOST_APPLICATIONS[package]
        return ""

    def code_of(self, node: cst.CSTNode) -> str:
        """Return an expression's source, with the brackets that it needs as an argument."""
        is_loose = isinstance(node, cst.Tuple | cst.NamedExpr | cst.GeneratorExp | cst.Yield)
        return f"({self.tree.text(node)})" if is_loose else self.tree.text(node)

    def line_of(self, node: cst.CSTNode) -> int:
        return self.tree.module(node).source.position(self.tree.start(node)).line

    def home(self, name: str) -> cst.CSTNode | None:
        """The nearest of those scopes that binds a name."""
        scopes = self.scopes if name.isidentifier() else ()
        return next((one for one in scopes if self.flow.scopes.bindings(one, name)), None)

    def beside(self, *names: str) -> list[cst.Name]:
        """Where the sink's function mentions any of these, outside the sink itself."""
        frame, node = self.tree.frame(self.sink.node), self.sink.node
        return [
            name
            for word in names
            for name in self.tree.names(word, frame)
            if self.tree.frame(name) is frame
            and not self.tree.contains(node, name)
            and self.tree.parent(name) is not frame
        ]


def _label(node: cst.CSTNode) -> str:
    if isinstance(node, cst.Subscript):
        return nodes.string_value(nodes.index(node)) or ""
    if isinstance(node, cst.Call) and nodes.called_name(node).endswith(("input", "get", "getenv")):
        return " ".join(_strings(nodes.positional(node)[:2]))
    return nodes.last_name(node)


def _strings(values: Iterable[cst.CSTNode]) -> list[str]:
    return [one.raw_value for value in values for one in find(value, cst.SimpleString)]


def _summary(function: cst.FunctionDef | None) -> str:
    first = nodes.first_statement(function.body) if function else None
    docstring = nodes.string_value(first.value) if isinstance(first, cst.Expr) else None
    return (docstring or "").strip().partition("\n")[0][:MAX_EXAMPLE]
