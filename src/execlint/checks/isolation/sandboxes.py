"""Whether code goes to a sandbox, and whether a test asks if one is there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import libcst as cst

from execlint.catalog.programs import JAIL
from execlint.checks.child_python import is_sandbox
from execlint.checks.isolation.command_line import engine_words, is_engine
from execlint.checks.isolation.grants import spellings, word_spellings
from execlint.flow.calls import Given
from execlint.flow.commands import Command, commands, commands_in, launched
from execlint.flow.questions import Flow
from execlint.flow.values import ProjectClass
from execlint.syntax import nodes
from execlint.syntax.module import Module
from execlint.syntax.tree import find

_REACH = 4
"""How many calls deep to look. A call from a file that names no sandbox counts twice."""
_MAX_FAR_FUNCTIONS = 8
_MAX_CAUSES = 8
_MAX_TESTS = 4
_LIBRARIES = (
    r"(?:llm_sandbox|e2b\w*|wasmtime|wasmer|capsule|eryx|pydantic_monty|microsandbox|daytona\w*"
    r"|epicbox|langchain_sandbox)"
)
_LIBRARY = re.compile(rf"(?:{_LIBRARIES}|docker|podman|aiodocker|python_on_whales)\b.*")
_ENTERS = re.compile(
    rf"{_LIBRARIES}\..*|.*\.(?:containers\.(?:run|create)|exec_run)|modal\.Sandbox\..*"
    r"|python_on_whales\..*\.(?:run|execute)|docker\..*\.create_container"
    r"|(?:autogen\w*|smolagents)\..*\b(?:Docker|E2B|Wasm)\w*Executor"
)
_HINTS = (
    *("docker", "podman", "nerdctl", ".containers.", "exec_run", "e2b", "wasm", "capsule"),
    *("llm_sandbox", "microsandbox", "langchain_sandbox", "sandbox-exec", "modal", "/dev/kvm"),
    *("eryx", "monty", "daytona", "epicbox", "bwrap", "jail", "runsc", "apptainer", "landrun"),
)
_SIGNS = re.compile(r".*(?:docker|podman)\.sock|E2B_API_KEY|DOCKER_HOST|/dev/kvm")
_TELLING = (cst.Call, cst.List, cst.Tuple, cst.ImportAlias, cst.SimpleString)
_LOOKUPS = ("which", "find_executable", "find_spec", "import_module", "__import__")

_Check = Callable[[cst.CSTNode], bool]


class Sandboxes:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree = flow, flow.tree
        self._starters = [one for one in flow.models.sinks if one.takes == "command"]
        self._opened: set[cst.CSTNode] = set()
        self._reached = cache(self._reaches)
        self._telling = cache(lambda node: list(find(node, *_TELLING)))
        self._hinted = cache(self._has_hint)

    def may_be_in(self, node: cst.CSTNode) -> bool:
        """Whether its file could itself use a sandbox."""
        return self._hinted(self.tree.module(node))

    def _has_hint(self, module: Module) -> bool:
        text = module.source.text.lower()
        return bool(self.flow.models.runners) or any(hint in text for hint in _HINTS)

    def is_entered(self, node: cst.CSTNode) -> bool:
        """Whether this code, or what it calls, starts something in a sandbox."""
        return self._reached(node, self._enters, _REACH)

    def is_written_in(self, node: cst.CSTNode) -> bool:
        """Whether this code itself does."""
        return self._reached(node, self._enters, 0)

    def is_touched(self, node: cst.CSTNode) -> bool:
        """Whether this code imports a sandbox, looks for one or uses one."""
        return self._reached(node, self._touches, _REACH)

    def _reaches(self, node: cst.CSTNode, check: _Check, reach: int) -> bool:
        is_near = self.may_be_in(node)
        if is_near and any(map(check, self._telling(node))):
            return True
        reach -= 1 if is_near else 2
        if reach < 0:
            return False
        picked = node.value if isinstance(node, cst.Assign | cst.Return) else node
        called = [call.func for call in self._telling(node) if isinstance(call, cst.Call)]
        called += [picked] if isinstance(picked, cst.Name | cst.Attribute) else []
        callees = (one for callee in called for one in self._callees(callee))
        return any(self._reached(one, check, reach) for one in callees if self._may_open(one))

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
            any(map(_ENTERS.fullmatch, names))
            or any(runner.matches(names) for runner in self.flow.models.runners)
            or any(map(self.confines, self._commands(node)))
        )

    def confines(self, command: Command) -> bool:
        jailed = launched(
            command, lambda word: any(map(JAIL.fullmatch, word_spellings(self.flow, word)))
        )
        return bool(jailed or engine_words(self.flow, command))

    def _commands(self, node: cst.CSTNode) -> list[Command]:
        if isinstance(node, cst.List | cst.Tuple):
            texts = (nodes.string_value(one.value) or "" for one in node.elements)
            is_command = any(
                text == "run" or text.startswith("-") or is_sandbox(text) for text in texts
            )
            return commands_in(self.flow, Given(node)) if is_command else []
        if isinstance(node, cst.Call):
            model = self.flow.model(self._starters, node.func)
            if model:
                return commands(self.flow, node, model.argument, *model.keywords)
        return []

    def _touches(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.ImportAlias):
            statement = self.tree.parent(node)
            is_from = isinstance(statement, cst.ImportFrom)
            imported = getattr(statement, "module", None) if is_from else node.name
            return bool(_LIBRARY.fullmatch(nodes.dotted(imported))) or self._imports_runner(node)
        if isinstance(node, cst.SimpleString):
            return bool(_SIGNS.fullmatch(nodes.string_value(node) or ""))
        if isinstance(node, cst.Call):
            if nodes.called_name(node) in _LOOKUPS and node.args:
                names = spellings(self.flow, Given(node.args[0].value))
                return any(is_sandbox(name) or _LIBRARY.fullmatch(name) for name in names)
            if any(map(_LIBRARY.fullmatch, self.flow.names(node.func))):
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
        work = [test]
        for count, node in enumerate(work):
            if self.is_touched(node):
                return True
            if count < _MAX_CAUSES and isinstance(node, cst.BaseExpression):
                causes = (one for operand in self._operands(node) for one in self._causes(operand))
                work += [one for one in dict.fromkeys(causes) if one not in work][:_MAX_CAUSES]
        return False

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

    def _operands(self, test: cst.CSTNode) -> Iterator[cst.CSTNode]:
        if isinstance(test, cst.UnaryOperation):
            yield from self._operands(test.expression)
        elif isinstance(test, cst.BooleanOperation):
            yield from (*self._operands(test.left), *self._operands(test.right))
        elif isinstance(test, cst.Comparison):
            yield test.left
        elif isinstance(test, cst.Call) and nodes.called_name(test) == "bool":
            yield from nodes.positional(test)
        elif not nodes.is_constant(test):
            yield test
