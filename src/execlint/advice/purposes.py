"""Decides what a sink is for. The strongest evidence is asked first."""

from __future__ import annotations

import ast
from enum import IntEnum
from typing import NamedTuple

from execlint import ir
from execlint.advice import vocabulary as known
from execlint.advice.clues import Clues
from execlint.advice.examples import (
    TAKES,
    is_call,
    is_json,
    is_literal,
    is_number,
    parse_expression,
)
from execlint.advice.handlers import handlers_round
from execlint.advice.namespaces import Kind, declared_types, is_dict, kind_of
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import access_in, is_bracketed, remedy_of_shape, split_assignment
from execlint.advice.surroundings import code_in, frame_of, is_keyword, strings_in
from execlint.advice.written import contains
from execlint.finding import Origin, Severity
from execlint.flow.templates import HOLE, template


class Certainty(IntEnum):
    UNCLEAR = 0
    """The advice offers isolation as well."""
    LIKELY = 1
    EVIDENT = 2
    """Enough for `--fix`."""


class Purpose(NamedTuple):
    remedy: str
    certainty: Certainty = Certainty.LIKELY
    is_flag: bool = False
    """For a cast: to true or false, not to a number."""


_PROGRAM = Purpose("container")
_FROM_AGENT = (Origin.MODEL, Origin.TOOL_ARGUMENT)
_SETTINGS = (Origin.ENVIRONMENT, Origin.CLI)
_STORED = (Origin.DATABASE, Origin.FILE, Origin.NETWORK)


def purpose_of(clues: Clues) -> Purpose:
    remedy = clues.sink.model.remedy
    if clues.library == "sympy":
        return Purpose("symbolic")
    if remedy == "arithmetic" and clues.result.uses is Use.TESTED:
        return Purpose("rule")
    if remedy:
        purpose = Purpose(remedy)
    elif clues.partners:
        purpose = _PROGRAM
    elif clues.is_exec:
        purpose = _of_statements(clues)
    else:
        purpose = _widened(clues, _of_expression(clues)) if clues.is_builtin else _PROGRAM
    is_debugger = not purpose.certainty and clues.words.place & known.DEBUGGING
    is_program = purpose == _PROGRAM or is_debugger
    if is_program and (clues.host_application or _runs_in_process(clues)):
        return Purpose("trusted")
    if purpose.remedy == "trusted" and clues.origin in _FROM_AGENT and not clues.host_application:
        return _PROGRAM
    return purpose


def _evident(remedy: str, condition: object = True, is_flag: bool = False) -> Purpose:
    """Only likely, unless the condition holds."""
    return Purpose(remedy, Certainty.EVIDENT if condition else Certainty.LIKELY, is_flag)


def _runs_in_process(clues: Clues) -> bool:
    """A plugin, console or debugger: its code is there to work on this process's objects."""
    said, namespace = clues.words, clues.namespace
    is_console = clues.library in known.CONSOLES
    near = said.everywhere | said.place
    if clues.origin in _FROM_AGENT or near & known.FROM_STRANGERS:
        return False
    if not clues.is_builtin and not is_console:
        return False
    if not clues.is_exec and namespace.given and not namespace.offering:
        return False
    fills_module = any(namespace.is_module_wide(value, own_too=False) for value in namespace.given)
    is_file = clues.sink.model.takes == "path" or clues.text.is_whole_file
    is_named = (said.text | said.function | said.place) & known.IN_PROCESS
    if clues.origin.severity is Severity.CRITICAL:
        return bool(fills_module and (is_file or is_named))
    is_typed = clues.origin is Origin.STDIN and clues.is_repeated
    is_command = "command" in said.text | said.function | said.place
    is_command = is_command and clues.origin in (Origin.CLI, Origin.UNKNOWN)
    return bool(is_console or fills_module or is_file or is_named or is_typed or is_command)


def _of_statements(clues: Clues) -> Purpose:
    shape = clues.text.shape
    target, value = split_assignment(shape)
    if "\n" not in shape and HOLE in shape:
        if value and target.isidentifier():
            return _of_shape(clues, value) or _of_expression(clues)
        printed = shape.removeprefix("print(").removesuffix(")").strip()
        if access_in(shape) or (access_in(printed) and shape.startswith("print(")):
            purpose = _of_shape(clues, shape)
            return purpose if purpose and purpose.remedy == "call" else _evident("lookup")
    return Purpose("parse") if _only_checks_syntax(clues) else _PROGRAM


def _only_checks_syntax(clues: Clues) -> bool:
    """Nothing of the run is kept but whether it raised."""
    said = clues.words
    if clues.text.shape or said.function & known.TESTING:
        return False
    rest = clues.file.code[ir.spot(clues.sink.value).span[1] : clues.frame.end]
    is_last = clues.frame.name and not rest.replace(")", "").strip()
    if is_last and said.function & (known.VALIDATING | known.SYNTAX):
        return True
    if not clues.caught:
        return False
    if said.function & known.SYNTAX:
        return True
    keeps_names = not all(map(is_dict, clues.namespace.given))
    if keeps_names or clues.beside("redirect_stdout", "stdout", "locals", "globals"):
        return False
    return bool(
        said.function & known.VALIDATING
        or said.around & known.SYNTAX
        or (clues.caught == {"SyntaxError"} and _answers_yes_or_no(clues))
    )


def _answers_yes_or_no(clues: Clues) -> bool:
    code = code_in(clues.scope)
    return all(any(is_keyword(value, answer) for value in code) for answer in (True, False))


def _of_expression(clues: Clues) -> Purpose:
    for ask in (
        *(_by_shape, _by_json, _by_type_test, _fills_fields, _runs_programs, _by_calls),
        *(_by_namespace, _by_truth, _by_screens, _by_examples, _by_name_of_text, _by_result),
        *(_by_name_of_function, _by_origin),
    ):
        if purpose := ask(clues):
            return purpose
    expects_more = clues.namespace.offering or clues.words.everywhere & known.EVALUATING
    is_computed = Use.COMPUTED in clues.result.uses or clues.words.result & known.OUTCOME
    if Use.OBJECT in clues.result.uses:
        return Purpose("lookup", Certainty.UNCLEAR)
    if expects_more or is_computed or clues.origin in _FROM_AGENT:
        return _some_expression(clues)
    return Purpose("literal", Certainty.UNCLEAR)


def _some_expression(clues: Clues) -> Purpose:
    """Over names that are not seen to be numbers, the wider of the two evaluators."""
    is_wide = clues.namespace.offering and Use.COMPUTED not in clues.result.uses
    return Purpose("rule" if is_wide else "arithmetic", Certainty.UNCLEAR)


def _by_shape(clues: Clues) -> Purpose | None:
    return None if clues.is_exec else _of_shape(clues, clues.text.shape)


def _of_shape(clues: Clues, shape: str) -> Purpose | None:
    remedy, access, said = remedy_of_shape(shape), access_in(shape), clues.words
    if remedy == "arithmetic" and (
        Use.TESTED in clues.result.uses
        or (said.text | said.function) & {*known.MATCHING, "compare"}
    ):
        return Purpose("rule")
    if remedy == "lookup" and access:
        if access.kind == "index" and said.text & known.CONDITION:
            return Purpose("dataframe")
        is_open = access.kind == "attribute" and not access.rest and not access.assigned
        if is_open and Use.CALLED not in clues.result.uses:
            calls = [isinstance(example, ast.Call) for example in clues.text.examples]
            is_order = clues.origin in _FROM_AGENT or said.text & (known.CALL | known.ORDER)
            is_whole_call = any(calls) if calls else is_order and not said.text & known.NAME
            if is_whole_call or clues.is_discarded or _is_tested_for_a_call(clues):
                return Purpose("call")
    is_evident = remedy == "lookup" or is_bracketed(shape)
    return _evident(remedy, is_evident, shape.startswith("bool")) if remedy else None


def _is_tested_for_a_call(clues: Clues) -> bool:
    """Return whether the sink runs only if some text holds a piece such as `say(`."""
    tests = [assumed.test for assumed in ir.conditions(clues.sink.value.block) if assumed.outcome]
    return any(string.endswith("(") for test in tests for string in strings_in(test))


def _by_json(clues: Clues) -> Purpose | None:
    keys = {entry.key for entry in clues.namespace.entries}
    is_seen = clues.text.is_json and {*clues.text.free_names} <= known.JSON_CONSTANTS
    if _is_made_python(clues):
        return None
    if is_seen or (_spells_json(keys) and keys <= known.JSON_CONSTANTS):
        return _evident("json", not clues.words.text & (known.CONDITION | known.EXPRESSION))
    return None


def _spells_json(names: set[str]) -> bool:
    """Whether JSON's constants are defined, so that `eval` can read it."""
    return len(names & known.JSON_CONSTANTS) > 1 or "null" in names


def _by_type_test(clues: Clues) -> Purpose | None:
    is_checked = Use.CHECKED in clues.result.uses and not clues.result.uses & Use.OBJECT
    is_data = all(map(is_literal, clues.text.examples)) and not clues.screens & Screen.JSON
    if is_data and not is_checked and _is_fallback(clues):
        return _data(clues, is_evident=False)
    return _data(clues) if is_checked and is_data else None


def _is_fallback(clues: Clues) -> bool:
    """Return whether it gets what a data parser has refused."""
    parsers = clues.beside(*known.PARSERS)
    handlers = (
        handler
        for parser in parsers
        for level in handlers_round(clues.flow, parser)
        for handler in level
    )
    return any(contains(handler.spot, clues.sink.value) for handler in handlers)


def _fills_fields(clues: Clues) -> Purpose | None:
    """It gives the replacement for each match of a pattern."""
    callback = clues.scope.define if isinstance(clues.scope, ir.Function) else None
    is_replacement = callback and ir.called_name(ir.call_given(callback)) == "sub"
    return Purpose("template") if is_replacement else None


def _runs_programs(clues: Clues) -> Purpose | None:
    """`eval` of compiled statements, or the half of a code runner that gets the last value."""
    nearby = (call for call in clues.text.compiles if call.path == clues.file.path)
    modes = {ir.text_of(call.argument(2, "mode")) for call in nearby}
    texts = [call.argument(0) for call in map(ir.call_of, clues.beside("exec")) if call]
    runs_whole_text = any(text and template(clues.flow, text) is None for text in texts)
    falls_back = runs_whole_text and (clues.frame.name or "SyntaxError" in clues.caught)
    in_frame = any(value.name in known.FRAME_SCOPES for value in clues.namespace.given)
    return _PROGRAM if modes & {"exec", "single"} or falls_back or in_frame else None


def _by_calls(clues: Clues) -> Purpose | None:
    """One call at a time, of the program's own functions or of an object's methods."""
    said, uses, examples = clues.words, clues.result.uses, clues.text.examples
    here = (place for place in clues.result.places if frame_of(place) is clues.frame)
    # A model's layer is callable too, so only a call on the spot says that the text is a name.
    is_component = said.text & known.COMPONENT and not said.text & known.NAME
    if is_component and not examples and not any(map(ir.call_of, here)):
        return None if uses & ~(Use.CALLED | Use.OBJECT) else Purpose("call")
    if uses & (Use.NUMBER | Use.COMPUTED | Use.CALLED) or said.everywhere & known.CALCULATOR:
        return None
    if examples:
        roots = {*clues.text.free_names} - known.MATHS
        is_offered = any(clues.variable(root) or root in clues.namespace.names for root in roots)
        return Purpose("call") if is_offered and all(map(is_call, examples)) else None
    kinds = {kind_of(clues.flow, entry.value) for entry in clues.namespace.entries}
    if said.text & known.CALL or (kinds and clues.is_discarded):
        return Purpose("call")
    is_tools = kinds == {Kind.FUNCTION} and not clues.namespace.names & known.MATHS
    is_own = all(clues.variable(entry.key) for entry in clues.namespace.entries)
    return Purpose("call") if is_tools and is_own and not said.text & known.EXPRESSION else None


def _by_namespace(clues: Clues) -> Purpose | None:
    namespace, uses = clues.namespace, clues.result.uses
    if namespace.has_table or Use.TABLE in uses:
        return Purpose("dataframe")
    if Use.SYMBOLIC in uses or namespace.names & known.SYMBOLS:
        return Purpose("symbolic")
    if Use.TESTED in uses and Use.UNPACKED not in uses:
        return None
    if clues.words.text & known.CONDITION and namespace.offering:
        return Purpose("rule")
    if namespace.names & known.MATHS or clues.caught & known.ARITHMETIC_ERRORS:
        return Purpose("arithmetic")
    # Text that is resolved among another module's names refers to a class or a type.
    is_reference = Use.OBJECT in uses or clues.words.everywhere & known.TYPE
    if is_reference and any(map(namespace.is_module_wide, namespace.given)):
        return Purpose("lookup")
    return Purpose("lookup") if clues.words.value & known.TYPE else None


def _by_truth(clues: Clues) -> Purpose | None:
    """A result that is only tested is a rule, unless the text is just `True` or `False`."""
    said, examples = clues.words, clues.text.examples
    is_tested = clues.result.uses is Use.TESTED and Screen.LITERAL not in clues.screens
    if not clues.namespace.offering and not said.text & (known.CONDITION | known.EXPRESSION):
        is_spelt = examples and all(
            type(getattr(example, "value", None)) is bool for example in examples
        )
        if is_spelt or Screen.FLAG in clues.screens:
            return _evident("cast", is_flag=True)
        if clues.result.uses & (Use.NUMBER | Use.COMPUTED) or any(map(is_number, examples)):
            return None
        is_named = said.value & known.FLAG
        if is_named and not clues.result.uses:
            return Purpose("literal")  # It may be a level as well as a switch.
        if (is_named and is_tested) or said.function & known.CASTING_TO_FLAG:
            return _evident("cast", clues.origin in _SETTINGS and is_tested, is_flag=True)
        if is_tested and clues.origin is Origin.ENVIRONMENT:
            return Purpose("cast", is_flag=True)
        if said.result & known.FLAG_PREFIXES and clues.origin in _SETTINGS:
            return Purpose("literal")
    return Purpose("rule") if is_tested and not said.everywhere & known.CALCULATOR else None


def _by_screens(clues: Clues) -> Purpose | None:
    screens = clues.screens
    if Screen.COMPARISON in screens:
        return Purpose("arithmetic" if clues.words.everywhere & known.CALCULATOR else "rule")
    if Screen.ARITHMETIC in screens:
        said = clues.words.text | clues.words.function
        return Purpose("rule" if said & known.CONDITION else "arithmetic")
    if Screen.JSON in screens:
        return Purpose("literal" if _is_made_python(clues) else "json")
    if Screen.LITERAL in screens:
        return _data(clues)
    if Screen.NUMBER in screens:
        return _evident("cast")
    return _evident("lookup") if Screen.NAME in screens else None


def _is_made_python(clues: Clues) -> bool:
    """Return whether the text's way turns JSON's constants into Python's."""
    calls = clues.text.calls("replace", "sub")
    written = [ir.text_of(value) or "" for call in calls for value in call.positional[:2]]
    return any(word in text for text in written for word in known.JSON_TO_PYTHON.values())


def _by_examples(clues: Clues) -> Purpose | None:
    examples, said = clues.text.examples, clues.words
    beyond = [example for example in examples if not is_literal(example)]
    if any(isinstance(example, ast.Compare | ast.BoolOp) for example in beyond):
        return Purpose("rule")
    if any(isinstance(example, ast.BinOp) for example in beyond):
        return Purpose("arithmetic")
    if beyond and all(isinstance(example, ast.Name | ast.Attribute) for example in beyond):
        return _evident("lookup", Use.CALLED in clues.result.uses)
    if beyond or clues.namespace.offering or said.text & (known.ARITHMETIC | known.EXPRESSION):
        return None
    if any(isinstance(example, ast.List | ast.Dict | ast.Tuple | ast.Set) for example in examples):
        return _data(clues)
    if examples and all(map(is_number, examples)) and not said.everywhere & known.CALCULATING:
        return _evident("cast", clues.origin in _SETTINGS or Use.NUMBER in clues.result.uses)
    return None


def _by_name_of_text(clues: Clues) -> Purpose | None:
    said = clues.words.text
    if Use.UNPACKED in clues.result.uses:
        return None
    if said & known.ARITHMETIC or said >= {"frame", "rate"}:
        return Purpose("arithmetic")
    if said & known.CONDITION:
        parameters = clues.frame.parameters if isinstance(clues.frame, ir.Function) else []
        has_table = any(known.TABLE.search(parameter.name) for parameter in parameters)
        return Purpose("dataframe" if has_table else "rule")
    return Purpose("template") if said & known.TEMPLATE else None


def _by_result(clues: Clues) -> Purpose | None:
    uses, said, offering = clues.result.uses, clues.words, clues.namespace.offering
    if Use.CALLED in uses:
        if said.text & known.EXPRESSION:
            return Purpose("arithmetic", Certainty.UNCLEAR)
        return _evident("lookup", said.text & known.CALLABLE)
    if Use.OBJECT in uses and not said.text & (known.EXPRESSION | known.PROGRAM):
        return Purpose("lookup")
    if Use.UNPACKED in uses and not (offering and said.text & known.EXPRESSION):
        return _data(clues)
    if offering or said.text & (known.EXPRESSION | known.PROGRAM):
        return Purpose("arithmetic") if uses & (Use.NUMBER | Use.COMPUTED) else None
    if clues.caught == {"NameError"}:
        return Purpose("lookup")
    if said.value & known.CONTAINER:
        return _data(clues, said.text & known.CONTAINER or said.function & known.PARSING)
    is_named_number = said.value & known.NUMBER and not said.text & known.NAME
    if Use.NUMBER in uses and not is_named_number:
        is_sum = clues.origin in _FROM_AGENT or said.everywhere & known.CALCULATING
        return Purpose("arithmetic") if is_sum else _evident("cast")
    if is_named_number:
        return _evident("cast", uses & Use.NUMBER or said.text & known.ASKING_FOR_NUMBER)
    return None


def _by_name_of_function(clues: Clues) -> Purpose | None:
    said = clues.words
    if said.function & known.TEMPLATE and not said.text & known.DATA:
        return Purpose("template")
    for near in (said.function | said.result, said.around):
        if near & known.CALCULATING:
            return Purpose("arithmetic")
        if near & known.MATCHING:
            return Purpose("rule")
    if said.text & known.EXPRESSION:
        return _some_expression(clues)
    if (said.text | said.function) & known.PROGRAM or said.function >= {"run", "python"}:
        return _PROGRAM
    # A field of a record that is called `name` holds a quoted name, and chooses nothing.
    if said.text & (known.NAME | known.BUILTIN) and not clues.text.calls("split"):
        return Purpose("lookup")
    if clues.beside(*known.PARSERS):
        return _data(clues, is_evident=False)
    if clues.namespace.offering or not said.function & known.PARSING:
        return None
    if said.function & known.NUMBER:
        return _evident("cast")
    return _data(clues, said.function & known.CONTAINER or _is_record(clues))


def _by_origin(clues: Clues) -> Purpose | None:
    if clues.text.is_whole_file:
        return _data(clues, clues.words.result & known.DATA and _is_record(clues))
    if clues.namespace.offering:
        return None
    separators = {ir.text_of(call.argument(0)) for call in clues.text.calls("split")}
    if separators & {",", "\t"}:
        return _data(clues)
    is_stored = clues.origin in (*_STORED, Origin.ENVIRONMENT)
    if is_stored or clues.text.option or clues.words.value & known.DATA:
        return _data(clues, clues.words.result & known.DATA and _is_record(clues))
    return None


def _is_record(clues: Clues) -> bool:
    """Stored or sent data. People write settings, and may put expressions in them."""
    return clues.origin in _STORED and not clues.words.everywhere & known.SETTINGS


def _data(clues: Clues, is_evident: object = True) -> Purpose:
    """What `eval` reads today is a literal. Only a name says that it is meant to be JSON."""
    if "json" in clues.words.value | clues.words.function and not _is_made_python(clues):
        return Purpose("json")
    return _evident("literal", is_evident)


def _offers_decimals(clues: Clues) -> bool:
    for entry in clues.namespace.entries:
        if "Decimal" in declared_types(entry.value) or ir.called_name(entry.made) == "Decimal":
            return True
    return False


def _widened(clues: Clues, purpose: Purpose) -> Purpose:
    """The narrowest remedy, from this one up, that takes every text which the code shows."""
    examples, is_implicit = clues.text.examples, not clues.namespace.given
    is_parsed = purpose.remedy == "literal" and is_implicit
    if is_parsed and _spells_json({*filter(clues.variable, known.JSON_CONSTANTS)}):
        purpose = _evident("json", purpose.certainty is Certainty.EVIDENT)
    if purpose.remedy == "arithmetic" and _offers_decimals(clues):
        purpose = Purpose("rule", purpose.certainty)
    is_sorted_out = clues.screens & (Screen.NUMBER | Screen.FLAG | Screen.LITERAL)
    if purpose.remedy not in TAKES or clues.text.shape or is_sorted_out or _is_made_python(clues):
        return purpose
    is_data = purpose.remedy in ("cast", "json", "literal")
    wider = ("literal", "arithmetic", "rule") if is_data else ("arithmetic", "rule")
    if purpose.remedy == "json":
        if all(is_json(sample) for sample in clues.text.samples if parse_expression(sample)):
            return purpose
    elif all(map(TAKES[purpose.remedy], examples)):
        return purpose
    return next((Purpose(remedy) for remedy in wider if all(map(TAKES[remedy], examples))), purpose)
