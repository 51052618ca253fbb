"""XEC207: a home-made interpreter of syntax trees that hands the code the host's own objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import libcst as cst

from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.guards import escape_routes as routes
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.name_checks import blocked_names, parameter_checks
from execlint.checks.guards.node_kinds import kind_tests
from execlint.checks.guards.openings import Power, openings
from execlint.checks.guards.subjects import Part
from execlint.checks.guards.vetting import vetting_functions
from execlint.checks.route import route
from execlint.checks.sentences import listed
from execlint.finding import Finding, Origin, Severity
from execlint.flow.calls import Given
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.syntax import nodes

Interpreter = cst.FunctionDef | cst.ClassDef

_KIND_TESTS = ("isinstance", "issubclass", "type", "__class__")
_ATTRIBUTE_NAMES = (Part.ATTRIBUTE, Part.METHOD, Part.COMPILED_NAME)
_LITERALS = {"constant", "num", "str"}
_OPERATIONS = {"binop", "compare", "boolop", "unaryop"}
_STATEMENTS = {"assign", "import", "for", "functiondef"}
_KINDS = {*_LITERALS, *_OPERATIONS, *_STATEMENTS, "name", "call", "attribute", "subscript"}


def open_interpreters(file: CheckedFile) -> Iterator[Finding]:
    flow = file.flow
    by_interpreter: dict[Interpreter, dict[cst.Call, Power]] = {}
    for call, power, function in openings(flow, file.module):
        if isinstance(whole := flow.tree.class_of(function) or function, Interpreter):
            by_interpreter.setdefault(whole, {})[call] = power
    for interpreter, calls in by_interpreter.items():
        kinds = _kinds_handled(flow, interpreter)
        if _make_a_language(kinds):
            yield from _findings(file, interpreter, calls, kinds)


def _make_a_language(kinds: set[str]) -> bool:
    """A function that resolves dotted names knows fewer."""
    return bool(kinds & _LITERALS and kinds & {*_OPERATIONS, "call"}) and len(kinds) > 2


def _tested_kinds(flow: Flow, function: cst.CSTNode) -> set[str]:
    return {kind.lower() for test in kind_tests(flow, function) for kind in test.kinds} & _KINDS


def _place(flow: Flow, interpreter: Interpreter, calls: Iterable[cst.Call]) -> Interpreter:
    """The method, where one method of a class does all of the interpreting."""
    first, *others = dict.fromkeys(map(flow.tree.frame, calls))
    if isinstance(interpreter, cst.ClassDef) and isinstance(first, cst.FunctionDef) and not others:
        return first if _make_a_language(_tested_kinds(flow, first)) else interpreter
    return interpreter


def _kinds_handled(flow: Flow, interpreter: Interpreter) -> set[str]:
    """In lower case. They are tested for, named by methods, or the keys of a table."""
    tree = flow.tree
    if isinstance(interpreter, cst.FunctionDef):
        found = _tested_kinds(flow, interpreter)
    else:
        methods = tree.methods(interpreter)
        found = {one.name.value.rpartition("_")[2].lower() for one in methods}
        names = (name for word in _KIND_TESTS for name in tree.names(word, interpreter))
        testing = {*map(tree.frame, names), *(one for one in methods if len(found & _KINDS) < 3)}
        found.update(*(_tested_kinds(flow, one) for one in testing))
    for name in tree.names("Attribute", tree.module(interpreter).root):
        table = tree.parent(tree.parent(tree.reference(name)))
        for entry in table.elements if isinstance(table, cst.Dict) else ():
            found.add(nodes.last_name(getattr(entry, "key", None)).lower())
    return found & _KINDS


def _texts(flow: Flow, interpreter: Interpreter) -> list[Given]:
    """What is parsed for it: in it, or in a function of its module that uses it."""
    tree, found = flow.tree, []
    for call in tree.calls_spelt("parse", tree.module(interpreter).root):
        text = nodes.argument(call, 0, "source")
        if text and flow.is_one_of(call.func, "ast.parse"):
            user = tree.enclosing(call, cst.ClassDef) or tree.frame(call)
            if tree.names(interpreter.name.value, user):
                found.append(Given(text))
    return found


def _findings(
    file: CheckedFile, interpreter: Interpreter, calls: dict[cst.Call, Power], kinds: set[str]
) -> Iterator[Finding]:
    flow, tree = file.flow, file.flow.tree
    texts = _texts(flow, interpreter)
    traced = trace(flow, texts)
    if traced.origin is Origin.OWN:
        return
    guard = _guard(flow, _place(flow, interpreter, calls), calls, kinds)
    severity = max(traced.origin.severity, Severity.HIGH, key=lambda one: one.rank)
    text = places.quoted(tree, texts[0].node, "text") if texts else "text"
    for_expressions = "condition" if "compare" in kinds else "arithmetic"
    remedy = file.suggest("monty" if kinds & _STATEMENTS else for_expressions, text)
    steps = route(tree, traced.leaves[0], interpreter) if traced.leaves else []
    powers = (places.related(tree, "step", call, power.value) for call, power in calls.items())
    yield guard_finding(tree, guard, severity, traced.origin, remedy, (*steps, *powers))
    runner = places.related(tree, "step", interpreter, "the interpreter")
    for function in vetting_functions(flow, interpreter):
        message = (
            f"{function.name.value} refuses some of the host's modules or functions for"
            f" {interpreter.name.value}, and lets through the objects that lead to them"
        )
        vetting = replace(guard, node=function, message=message)
        yield guard_finding(tree, vetting, severity, traced.origin, remedy, (runner,))


def _guard(
    flow: Flow, interpreter: Interpreter, calls: dict[cst.Call, Power], kinds: set[str]
) -> Guard:
    tree = flow.tree
    powers = list(dict.fromkeys(calls.values()))
    blocks = routes.ATTRIBUTES
    for call, power in calls.items():
        if power is Power.ATTRIBUTES and isinstance(function := tree.frame(call), cst.FunctionDef):
            checks = parameter_checks(flow, function, Part.NODE, call, _ATTRIBUTE_NAMES)
            blocks &= blocked_names(checks)
    if "call" not in kinds:
        blocks |= routes.FORMATTERS
    if "import" not in kinds:
        blocks |= routes.IMPORT_STATEMENT
    if Power.BUILTINS not in powers and Power.GLOBALS not in powers:
        blocks |= routes.BUILTINS
    does = listed([one.value for one in powers])
    message = f"{interpreter.name.value} interprets code itself and {does}, in this process"
    return Guard("XEC207", interpreter, message, blocks)
