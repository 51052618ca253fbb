"""XEC207: a home-made interpreter of syntax trees that hands the code the host's own objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import libcst as cst

from execlint.catalog.rules import rule
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.guards import escape_routes as routes
from execlint.checks.guards.guard import Guard
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.name_checks import blocked_names, parameter_checks
from execlint.checks.guards.node_kinds import kind_tests
from execlint.checks.guards.subjects import Part
from execlint.checks.guards.vetting import vetting_functions
from execlint.checks.route import route
from execlint.checks.sentences import listed
from execlint.finding import Finding, Origin, Severity
from execlint.flow.calls import Given
from execlint.flow.narrowing import narrowed
from execlint.flow.origins import trace
from execlint.flow.questions import Flow
from execlint.flow.ref import Ref
from execlint.syntax import nodes
from execlint.syntax.outline import Piece

Interpreter = cst.FunctionDef | cst.ClassDef

_NODE_FIELD = re.compile(r"\.[\s\\]*(?:attr|id|names)\b|\b(?:attr|id)\s*=")
_KIND_TESTS = ("isinstance", "issubclass", "type", "__class__")
_LITERALS = {"constant", "num", "str"}
_OPERATIONS = {"binop", "compare", "boolop", "unaryop"}
_STATEMENTS = {"assign", "import", "for", "functiondef"}
_KINDS = {*_LITERALS, *_OPERATIONS, *_STATEMENTS, "name", "call", "attribute", "subscript"}


def open_interpreters(file: CheckedFile) -> Iterator[Finding]:
    flow, module = file.flow, file.module
    (trigger,) = rule("XEC207").triggers

    def worth(piece: Piece, _: int) -> bool:
        return bool(_NODE_FIELD.search(module.code, piece.start, piece.end))

    openings: dict[Interpreter, dict[cst.Call, str]] = {}
    for word in trigger.words:
        for name in module.names(word, worth=worth):
            call = flow.tree.call_of(flow.tree.reference(name))
            if call and (found := _opening(flow, call)):
                power, function = found
                if isinstance(whole := flow.tree.class_of(function) or function, Interpreter):
                    openings.setdefault(whole, {})[call] = power
    for interpreter, calls in openings.items():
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


def _opening(flow: Flow, call: cst.Call) -> tuple[str, cst.CSTNode] | None:
    """What a call lets the code do, and the function that evaluates its operands."""
    tree, name, given = flow.tree, nodes.called_name(call), nodes.positional(call)
    here = tree.frame(call)
    if name in ("import_module", "__import__"):
        is_import = given and _is_field(flow, given[0], "name", "module")
        return ("imports any module", _dispatcher(flow, here)) if is_import else None
    if name == "globals":
        lookup = tree.parent(call)
        key = nodes.index(lookup) if isinstance(lookup, cst.Subscript) else None
        is_any = key and _is_field(flow, key, "id")
        return ("reaches any global", _dispatcher(flow, here)) if is_any else None
    if name != "getattr" or len(given) < 2:
        return None
    if flow.is_one_of(given[0], "builtins") and _is_field(flow, given[1], "id"):
        return "reaches any builtin", _dispatcher(flow, here)
    if not _is_field(flow, given[1], "attr"):
        return None
    for made in (given[0], *flow.scopes.values_of(given[0])):
        for choice in nodes.alternatives(made) or [made]:
            operands = nodes.positional(choice) if isinstance(choice, cst.Call) else []
            if isinstance(choice, cst.Call) and any(_reads(flow, one, "value") for one in operands):
                callees = flow.functions(choice.func)
                return "reads any attribute of host objects", callees[0].node if callees else here
    return None


def _is_field(flow: Flow, node: cst.BaseExpression, *fields: str) -> bool:
    """Whether it is a name taken from a syntax node, and not checked against a list."""
    return _reads(flow, node, *fields) and narrowed(flow, Ref(node)) is None


def _reads(flow: Flow, node: cst.BaseExpression, *fields: str) -> bool:
    spellings = (node, *flow.scopes.values_of(node))
    written = [one for one in spellings if isinstance(one, cst.Attribute)]
    # A pattern reads a field too: `case ast.Attribute(attr=name)`.
    bindings = flow.scopes.reaching(node).bindings if isinstance(node, cst.Name) else ()
    captured = (getattr(flow.tree.parent(one.owner), "key", None) for one in bindings)
    return any(nodes.last_name(one) in fields for one in (*written, *captured))


def _dispatcher(flow: Flow, handler: cst.CSTNode) -> cst.CSTNode:
    if isinstance(handler, cst.FunctionDef) and not flow.tree.class_of(handler):
        module = flow.tree.module(handler).root
        users = map(flow.tree.frame, flow.tree.names(handler.name.value, module))
        functions = [one for one in users if isinstance(one, cst.FunctionDef)]
        return max(functions, key=lambda one: len(list(kind_tests(flow, one))), default=handler)
    return handler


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
    for name in tree.names("parse", tree.module(interpreter).root):
        call = tree.call_of(tree.reference(name))
        text = nodes.argument(call, 0, "source") if call else None
        if text and flow.is_one_of(tree.reference(name), "ast.parse"):
            user = tree.enclosing(name, cst.ClassDef) or tree.frame(name)
            if tree.names(interpreter.name.value, user):
                found.append(Given(text))
    return found


def _findings(
    file: CheckedFile, interpreter: Interpreter, calls: dict[cst.Call, str], kinds: set[str]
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
    powers = (places.related(tree, "step", call, power) for call, power in calls.items())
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
    flow: Flow, interpreter: Interpreter, calls: dict[cst.Call, str], kinds: set[str]
) -> Guard:
    tree = flow.tree
    powers = list(dict.fromkeys(calls.values()))
    blocks = routes.ATTRIBUTES
    for call, power in calls.items():
        if "attribute" in power and isinstance(function := tree.frame(call), cst.FunctionDef):
            blocks &= blocked_names(parameter_checks(flow, function, Part.NODE, call))
    if "call" not in kinds:
        blocks |= routes.FORMATTERS
    if "import" not in kinds:
        blocks |= routes.IMPORT_STATEMENT
    if not any("builtin" in one or "global" in one for one in powers):
        blocks |= routes.BUILTINS
    message = (
        f"{interpreter.name.value} interprets code itself and {listed(powers)}, in this process"
    )
    return Guard("XEC207", interpreter, message, blocks)
