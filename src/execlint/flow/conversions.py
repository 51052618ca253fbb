"""Outside input that a framework has made a number, or one of some listed values."""

from __future__ import annotations

import re

from execlint import ir
from execlint.catalog.models import Model, SourceModel
from execlint.flow.calls import direct
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.ir import Function, Instruction

_NUMBERS = ("int", "float", "bool")
_NUMBER_TYPES = Model(tuple(f"builtins.{name}" for name in _NUMBERS))
_CLICK_NUMBERS = ("IntRange", "FloatRange", "INT", "FLOAT", "BOOL")


def is_converted(flow: Flow, parameter: ir.Parameter, source: SourceModel) -> bool:
    """Return whether a source gives a parameter only numbers or listed values."""
    function, hint = parameter.scope, parameter.hint
    assert isinstance(function, Function)
    if source.converts and hint and _admits_no_text(hint):
        return True
    decorators = [one.callee for one in function.decorations if isinstance(one.callee, ir.Call)]
    converter = re.compile(rf"<(?:int|float|uuid):{re.escape(parameter.name)}>")
    routers = {call.called_name for call in decorators if _rule_of(call).startswith("/")}
    routes = [call for call in decorators if call.called_name in routers]
    if routes and all(converter.search(_rule_of(call)) for call in routes):
        return True
    return _are_closed(flow, [call for call in decorators if declares_option(call, parameter.name)])


def _rule_of(route: ir.Call) -> str:
    return ir.text_of(route.argument(0)) or ""


def _admits_no_text(hint: ir.Hint) -> bool:
    if hint.last_name in ("Annotated", "Optional", "Union"):
        return all(one.name == "None" or _admits_no_text(one) for one in hint.arguments)
    return hint.name in _NUMBERS or hint.last_name == "Literal"


def is_converted_to_number(flow: Flow, call: ir.Call) -> bool:
    """Return whether it is as `request.args.get("n", type=int)`, with no default that is text."""
    if call.called_name not in ("get", "getlist") or not _is_number(flow, call.keyword("type")):
        return False
    default = call.argument(1, "default")
    is_plain = default is None or isinstance(default, ir.Constant)
    return is_plain and not flow.functions(call.callee)


def is_closed_option(flow: Flow, parsed: Instruction, name: str) -> bool:
    """Return whether an attribute of parsed arguments is declared as a number or a choice."""
    own = ir.calls_named(parsed.scope, "add_argument")
    if not _are_closed(flow, [call for call in own if declares_option(call, name)]):
        return False
    # A helper in the same file, or a subcommand's module, may declare it too.
    home = parsed.scope.module
    modules = [home]
    if home.file.mentions("add_subparsers"):
        others = flow.project.mentioning(home.path, "add_argument", LIMITS.users + 1)
        if len(others) > LIMITS.users:
            return False
        modules += others
    calls = [call for module in modules for call in ir.calls_named(module, "add_argument")]
    for defaults in ir.calls_named(home, "set_defaults"):
        given = direct(defaults).argument(None, name)
        if not all(isinstance(default.value, ir.Constant) for default in given):
            return False
    return _are_closed(flow, [call for call in calls if declares_option(call, name)])


def declares_option(declaration: ir.Call, name: str) -> bool:
    """Return whether this declares the argparse or click option whose value is called `name`."""
    flags = (
        ir.text_of(one) or "" for one in (*declaration.positional, declaration.keyword("dest"))
    )
    return name in (flag.lstrip("-").replace("-", "_") for flag in flags)


def _are_closed(flow: Flow, declarations: list[ir.Call]) -> bool:
    return bool(declarations) and all(_is_closed(flow, call) for call in declarations)


def _is_closed(flow: Flow, declaration: ir.Call) -> bool:
    kind, choices = declaration.keyword("type"), declaration.keyword("choices")
    if declaration.keyword("callback"):
        return False
    if _is_number(flow, kind) or (kind and (ir.called_name(kind) or kind.name) in _CLICK_NUMBERS):
        return True
    if isinstance(kind, ir.Call) and kind.called_name == "Choice":
        return _are_constants(flow, kind.argument(0, "choices"), kind)
    unchecked = filter(None, map(declaration.keyword, ("default", "const", "flag_value")))
    if not all(isinstance(flow.constant(value), ir.Constant) for value in unchecked):
        return False
    flag = declaration.keyword("is_flag")
    if isinstance(flag, ir.Constant) and flag.value:
        return True
    if ir.text_of(declaration.keyword("action")) in ("store_true", "store_false", "count"):
        return True
    return _are_constants(flow, choices, declaration)


def _are_constants(flow: Flow, choices: Instruction | None, declaration: ir.Call) -> bool:
    # A note rests on this, so what any file adds to the choices counts.
    tables = flow.far_ends(choices) if choices else []
    ends = flow.far_ends(choices, (EACH,)) if choices else []
    # The parser keeps the list, and adds nothing to it.
    items = [end for end in ends if end.value is not declaration]
    has_table = tables and not any(ir.is_none(table.value) for table in tables)
    return bool(has_table and items) and all(isinstance(item.value, ir.Constant) for item in items)


def _is_number(flow: Flow, kind: Instruction | None) -> bool:
    if kind is None or flow.builtin_name(kind) not in _NUMBERS:
        return False
    return flow.typing.is_only(kind, _NUMBER_TYPES)
