"""XEC207: a home-made interpreter of syntax trees that hands the code the host's own objects."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from execlint import ir
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.guards import escape_routes as routes
from execlint.checks.guards.guard import Check, Guard
from execlint.checks.guards.guard_findings import guard_finding
from execlint.checks.guards.name_checks import blocked_names, parameter_checks
from execlint.checks.guards.node_kinds import kind_tests
from execlint.checks.guards.openings import Power, openings
from execlint.checks.guards.shapes import VISITS, class_round, methods_of
from execlint.checks.guards.subjects import Part
from execlint.checks.guards.vetting import vetting_functions
from execlint.checks.route import route
from execlint.checks.sentences import listed
from execlint.finding import Finding, Origin, Severity
from execlint.flow.calls import Given
from execlint.flow.origins import trace
from execlint.flow.questions import Flow

Interpreter = ir.Function | ir.Class

_KIND_TESTS = ("isinstance", "issubclass", "type", "__class__")
_ATTRIBUTE_NAMES = (Part.ATTRIBUTE, Part.METHOD, Part.COMPILED_NAME)
_LITERALS = {"constant", "num", "str"}
_OPERATIONS = {"binop", "compare", "boolop", "unaryop"}
_STATEMENTS = {"assign", "import", "for", "functiondef"}
_KINDS = {*_LITERALS, *_OPERATIONS, *_STATEMENTS, "name", "call", "attribute", "subscript"}


def open_interpreters(file: CheckedFile) -> Iterator[Finding]:
    flow = file.flow
    by_interpreter: dict[Interpreter, dict[ir.Call, Power]] = {}
    for call, power, function in openings(flow, file.module):
        if isinstance(whole := class_round(function) or function, Interpreter) and whole.name:
            by_interpreter.setdefault(whole, {})[call] = power
    for interpreter, calls in by_interpreter.items():
        kinds = _kinds_handled(flow, interpreter)
        if _make_a_language(kinds):
            yield from _findings(file, interpreter, calls, kinds)


def _make_a_language(kinds: set[str]) -> bool:
    """A function that resolves dotted names knows fewer."""
    return bool(kinds & _LITERALS and kinds & {*_OPERATIONS, "call"}) and len(kinds) > 2


def _tested_kinds(flow: Flow, function: ir.Scope) -> set[str]:
    tests = kind_tests(flow, function.body) if isinstance(function, ir.Function) else ()
    return {kind.lower() for test in tests for kind in test.kinds} & _KINDS


def _place(flow: Flow, interpreter: Interpreter, calls: Iterable[ir.Call]) -> Interpreter:
    """The method, where one method of a class does all of the interpreting."""
    first, *others = dict.fromkeys(call.scope for call in calls)
    if isinstance(interpreter, ir.Class) and isinstance(first, ir.Function) and not others:
        return first if _make_a_language(_tested_kinds(flow, first)) else interpreter
    return interpreter


def _kinds_handled(flow: Flow, interpreter: Interpreter) -> set[str]:
    """Return them in lower case. They are tested for, named by methods, or a table's keys."""
    if isinstance(interpreter, ir.Function):
        found = _tested_kinds(flow, interpreter)
    else:
        found = {name.rpartition("_")[2].lower() for name in interpreter.defined_names}
        testing = {test.scope for word in _KIND_TESTS for test in ir.mentions(interpreter, word)}
        if len(found & _KINDS) < 3:
            testing.update(methods_of(interpreter))
        found.update(*(_tested_kinds(flow, function) for function in testing))
    for kind in ir.mentions(interpreter.module, "Attribute"):
        for table in (user for user in kind.users if isinstance(user, ir.Build)):
            found.update(entry.key.name.lower() for entry in table.entries if entry.key)
    return found & _KINDS


def _texts(flow: Flow, interpreter: Interpreter) -> list[Given]:
    """Return what is parsed for it: in it, or in a function of its module that uses it."""
    found = []
    for call in ir.calls_named(interpreter.module, "parse"):
        text = call.argument(0, "source")
        if text and flow.is_one_of(call.callee, "ast.parse"):
            round_it = [*call.scope.outwards()]
            user = next((scope for scope in round_it if isinstance(scope, ir.Class)), call.scope)
            if interpreter in round_it or ir.mentions(user, interpreter.name):
                found.append(Given(text))
    return found


def _findings(
    file: CheckedFile, interpreter: Interpreter, calls: dict[ir.Call, Power], kinds: set[str]
) -> Iterator[Finding]:
    flow = file.flow
    texts = _texts(flow, interpreter)
    traced = trace(flow, texts)
    if traced.origin is Origin.OWN:
        return
    guard = _guard(flow, _place(flow, interpreter, calls), calls, kinds)
    severity = max(traced.origin.severity, Severity.HIGH, key=lambda level: level.rank)
    text = places.quoted(texts[0].value, "text") if texts else "text"
    for_expressions = "condition" if "compare" in kinds else "arithmetic"
    remedy = file.suggest("monty" if kinds & _STATEMENTS else for_expressions, text)
    steps = route(traced.leaves[0], interpreter) if traced.leaves else []
    powers = (places.related("step", call, power.value) for call, power in calls.items())
    yield guard_finding(guard, severity, traced.origin, remedy, (*steps, *powers))
    runner = places.related("step", interpreter, "the interpreter")
    for function in vetting_functions(interpreter):
        message = (
            f"{function.name} refuses some of the host's modules or functions for"
            f" {interpreter.name}, and lets through the objects that lead to them"
        )
        vetting = replace(guard, place=function, message=message)
        yield guard_finding(vetting, severity, traced.origin, remedy, (runner,))


def _is_of_operand(check: Check, interpreter: Interpreter) -> bool:
    """Return whether a check is only reached by interpreting another node."""
    calls = check.context.calls
    entered = [*(call.scope for call in calls[1:]), check.test.scope] if calls else []
    return interpreter in entered or any(call.called_name in VISITS for call in calls)


def _guard(
    flow: Flow, interpreter: Interpreter, calls: dict[ir.Call, Power], kinds: set[str]
) -> Guard:
    powers = list(dict.fromkeys(calls.values()))
    blocks = routes.ATTRIBUTES
    for call, power in calls.items():
        if power is Power.ATTRIBUTES and isinstance(function := call.scope, ir.Function):
            checks = parameter_checks(flow, function, Part.NODE, call, _ATTRIBUTE_NAMES)
            own = (check for check in checks if not _is_of_operand(check, interpreter))
            blocks &= blocked_names(own)
    if "call" not in kinds:
        blocks |= routes.FORMATTERS
    if "import" not in kinds:
        blocks |= routes.IMPORT_STATEMENT
    if Power.BUILTINS not in powers and Power.GLOBALS not in powers:
        blocks |= routes.BUILTINS
    does = listed([power.value for power in powers])
    message = f"{interpreter.name} interprets code itself and {does}, in this process"
    return Guard("XEC207", interpreter, message, blocks)
