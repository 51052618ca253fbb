"""Whether code goes to a sandbox, and whether a test asks if one is there."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.catalog.programs import JAIL
from execlint.checks.child_python import is_sandbox
from execlint.checks.isolation.engine_command import engine_words, is_engine
from execlint.flow.calls import Given, direct
from execlint.flow.commands import Command, commands, commands_in, launched
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.search import MAX_SIDE_STEPS, Edges, search
from execlint.flow.strings import filled, texts
from execlint.flow.values import ProjectClass
from execlint.syntax import nodes
from execlint.syntax.tree import find

_REACH = 4
"""How many calls deep to look. A call from a file that names no sandbox counts twice."""
_MAX_FAR_FUNCTIONS = 8
_MAX_CAUSES = 24
_MAX_TESTS = 4
SANDBOXES = Knowledge("isolation/sandboxes")
_TELLING = (cst.Call, cst.List, cst.Tuple, cst.ImportAlias, cst.SimpleString)

_Check = Callable[[cst.CSTNode], bool]


class Sandboxes:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree = flow, flow.tree
        self._starters = [one for one in flow.models.sinks if one.takes == "command"]
        self._opened: set[cst.CSTNode] = set()
        self._telling = cache(lambda node: list(find(node, *_TELLING)))
        self._holds = cache(self._has_own)
        self._called_by = cache(self._called)

    def may_be_in(self, node: cst.CSTNode) -> bool:
        """Whether its file could itself use a sandbox."""
        return bool(self.flow.models.runners) or self.tree.module(node).spells(*SANDBOXES["hints"])

    def is_entered(self, node: cst.CSTNode) -> bool:
        """Whether this code, or what it calls, starts something in a sandbox."""
        return self._reaches(node, self._enters)

    def is_written_in(self, node: cst.CSTNode) -> bool:
        """Whether this code itself does."""
        return self._holds(node, self._enters)

    def is_touched(self, node: cst.CSTNode) -> bool:
        """Whether this code imports a sandbox, looks for one or uses one."""
        return self._reaches(node, self._touches)

    def _has_own(self, node: cst.CSTNode, check: _Check) -> bool:
        return self.may_be_in(node) and any(map(check, self._telling(node)))

    def _reaches(self, node: cst.CSTNode, check: _Check) -> bool:
        def edges(ref: Ref) -> list[Ref] | None:
            if self._holds(ref.node, check):
                return None
            depth = sum(2 - self.may_be_in(one.node) for one in ref.trail())
            return [*map(ref.to, self._called_by(ref.node))] if depth <= _REACH else []

        return _finds(node, edges, MAX_SIDE_STEPS)

    def _called(self, node: cst.CSTNode) -> list[cst.CSTNode]:
        picked = node.value if isinstance(node, cst.Assign | cst.Return) else node
        called = [call.func for call in self._telling(node) if isinstance(call, cst.Call)]
        called += [picked] if isinstance(picked, cst.Name | cst.Attribute) else []
        return [one for callee in called for one in self._callees(callee) if self._may_open(one)]

    def _may_open(self, function: cst.CSTNode) -> bool:
        """Far from any sandbox, only so many functions are read for one sink."""
        if self.may_be_in(function):
            return True
        if len(self._opened) < _MAX_FAR_FUNCTIONS:
            self._opened.add(function)
        return function in self._opened

    def _callees(self, callee: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """Making an object stands for using it."""
        yield from (one.node for one in self.flow.functions(callee))
        for value in self.flow.types(callee):
            if isinstance(value, ProjectClass) and self.may_be_in(value.node):
                yield from self.tree.methods(value.node)

    def _enters(self, node: cst.CSTNode) -> bool:
        names = self.flow.names(node.func) if isinstance(node, cst.Call) else []
        return (
            any(SANDBOXES.lists(kind, names) for kind in ("libraries", "entries"))
            or any(runner.matches(names) for runner in self.flow.models.runners)
            or any(map(self.confines, self._commands(node)))
        )

    def confines(self, command: Command) -> bool:
        flow = self.flow.in_file
        jailed = launched(
            command, lambda word: any(map(JAIL.fullmatch, filled(flow, word.template)))
        )
        return bool(jailed or engine_words(flow, command))

    def _commands(self, node: cst.CSTNode) -> list[Command]:
        if isinstance(node, cst.List | cst.Tuple):
            words = (nodes.string_value(one.value) or "" for one in node.elements)
            is_command = any(
                text == "run" or text.startswith("-") or is_sandbox(text) for text in words
            )
            return commands_in(self.flow, Given(node)) if is_command else []
        if isinstance(node, cst.Call):
            model = self.flow.model(self._starters, node.func)
            if model:
                return commands(self.flow, direct(node), model.argument, *model.keywords)
        return []

    def _touches(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.ImportAlias):
            statement = self.tree.parent(node)
            is_from = isinstance(statement, cst.ImportFrom)
            imported = getattr(statement, "module", None) if is_from else node.name
            return _is_library([nodes.dotted(imported)]) or self._imports_runner(node)
        if isinstance(node, cst.SimpleString):
            return SANDBOXES.fits("sign", nodes.string_value(node) or "")
        if isinstance(node, cst.Call):
            called = self.flow.names(node.func)
            if SANDBOXES.lists("lookups", called) and node.args:
                wanted = texts(self.flow, Given(node.args[0].value))
                return any(map(is_sandbox, wanted)) or _is_library(wanted)
            if _is_library(called):
                return True
        return self._enters(node) or any(
            launched(command, lambda word: is_engine(self.flow, word))
            for command in self._commands(node)
        )

    def _imports_runner(self, alias: cst.ImportAlias) -> bool:
        """Whether it takes a trusted runner, or a part of the project that enters a sandbox."""
        name = alias.asname.name if alias.asname else alias.name
        is_trusted = self.flow.model(self.flow.models.runners, name) is not None
        return is_trusted or any(map(self.is_entered, self._callees(name)))

    def is_probe(self, test: cst.CSTNode) -> bool:
        """Whether its value depends on a sandbox being there."""

        def edges(ref: Ref) -> list[Ref] | None:
            if self.is_touched(ref.node):
                return None
            operands = _operands(ref.node) if isinstance(ref.node, cst.BaseExpression) else ()
            return [ref.to(one) for operand in operands for one in self._causes(operand)]

        return _finds(test, edges, _MAX_CAUSES)

    def _causes(self, operand: cst.CSTNode) -> Iterator[cst.CSTNode]:
        """What computes a value; for a constant, the `try` or the tests that choose it."""
        tree = self.tree
        for value in (end.node for end in self.flow.ends(operand)):
            if not nodes.is_constant(value) and not isinstance(value, cst.SimpleString):
                yield from [value] if isinstance(value, cst.BaseExpression) else ()
            elif not tree.call_given(value) and not isinstance(tree.parent(value), cst.Param):
                if attempt := tree.enclosing(value, cst.Try):
                    yield attempt.body
                if self.may_be_in(value):
                    yield from (
                        test for test, _ in islice(self.flow.control.conditions(value), _MAX_TESTS)
                    )


def _finds(start: cst.CSTNode, edges: Edges, budget: int) -> bool:
    """Whether a search comes to a place where it ends."""
    return any(Mode.CUT not in one.mode for one in search([Ref(start)], edges, budget).ends)


def _operands(test: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(test, cst.UnaryOperation):
        return _operands(test.expression)
    if isinstance(test, cst.BooleanOperation):
        return _operands(test.left) + _operands(test.right)
    if isinstance(test, cst.Call) and nodes.called_name(test) == "bool":
        return [*nodes.positional(test)]
    return (
        [test.left] if isinstance(test, cst.Comparison) else [test] * (not nodes.is_constant(test))
    )


def _is_library(names: list[str]) -> bool:
    return SANDBOXES.lists("libraries", names) or SANDBOXES.lists("engine-clients", names)
