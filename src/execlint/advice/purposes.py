"""Decides what a sink is for. The strongest evidence is asked first."""

from __future__ import annotations

import ast

import libcst as cst

from execlint.advice import words
from execlint.advice.clues import Clues
from execlint.advice.namespaces import is_table_name
from execlint.advice.purpose import Certainty, Purpose, evident_if
from execlint.advice.results import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import access_in, purpose_of_shape, split_assignment
from execlint.advice.texts import is_literal
from execlint.finding import Origin
from execlint.flow.templates import HOLE
from execlint.syntax import nodes

_PROGRAM = Purpose("container")
_FROM_AGENT = (Origin.MODEL, Origin.TOOL_ARGUMENT)
_ARITHMETIC_ERRORS = {"ZeroDivisionError", "OverflowError", "ArithmeticError"}


def purpose_of(clues: Clues) -> Purpose:
    model = clues.sink.model
    if model.remedy == "arithmetic" and clues.result.uses is Use.TESTED:
        return Purpose("condition")
    if model.remedy:
        return Purpose(model.remedy)
    if model.rule == "XEC101":
        return _of_expression(clues)
    return _of_statements(clues) if model.rule == "XEC102" else _PROGRAM


def _of_statements(clues: Clues) -> Purpose:
    shape = clues.text.shape
    target, value = split_assignment(shape)
    if "\n" not in shape and HOLE in shape:
        if access_in(shape):
            return Purpose("lookup", Certainty.EVIDENT)
        if value and target.isidentifier():
            return purpose_of_shape(value) or _of_expression(clues)
    return Purpose("parse") if _only_checks_syntax(clues) else _PROGRAM


def _only_checks_syntax(clues: Clues) -> bool:
    """Nothing of the run is kept but whether it raised."""
    said = clues.words
    keeps_names = not all(isinstance(one, cst.Dict) for one in clues.namespace.given)
    if not clues.caught or clues.text.shape or said.function & words.TESTING:
        return False
    if said.function & words.SYNTAX:
        return True
    if keeps_names or clues.beside("redirect_stdout", "stdout", "locals", "globals"):
        return False
    return bool(
        said.function & words.VALIDATING
        or said.around & words.SYNTAX
        or (clues.caught == {"SyntaxError"} and clues.beside("True") and clues.beside("False"))
    )


def _of_expression(clues: Clues) -> Purpose:
    for ask in (
        *(_by_shape, _fills_fields, _runs_programs, _by_namespace, _by_truth, _by_screens),
        *(_by_examples, _by_name_of_text, _by_result, _by_name_of_function, _by_origin),
    ):
        if purpose := ask(clues):
            return purpose
    expects_more = clues.namespace.given or clues.words.everywhere & words.EVALUATING
    is_computed = Use.COMPUTED in clues.result.uses or clues.words.result & words.OUTCOME
    if expects_more or is_computed or clues.origin in _FROM_AGENT:
        return Purpose("arithmetic", Certainty.UNCLEAR)
    return Purpose("literal", Certainty.UNCLEAR)


def _by_shape(clues: Clues) -> Purpose | None:
    is_expression = clues.sink.model.rule == "XEC101"
    purpose = purpose_of_shape(clues.text.shape) if is_expression else None
    if purpose and purpose.remedy == "arithmetic":
        said = clues.words.text | clues.words.function
        if Use.TESTED in clues.result.uses or said & {*words.MATCHING, "compare"}:
            return Purpose("condition")
    access = access_in(clues.text.shape) if purpose else None
    if access and access.kind == "index" and clues.words.text & words.CONDITION:
        return Purpose("dataframe")
    return purpose


def _fills_fields(clues: Clues) -> Purpose | None:
    """It gives the replacement for each match of a pattern."""
    callback = clues.tree.enclosing(clues.sink.node, cst.Lambda)
    is_replacement = callback and nodes.called_name(clues.tree.call_given(callback)) == "sub"
    return Purpose("template") if is_replacement else None


def _runs_programs(clues: Clues) -> Purpose | None:
    """`eval` of compiled statements, or the half of a code runner that gets the last value."""
    modes = {
        nodes.string_value(nodes.argument(one, 2, "mode")) for one in clues.text.calls("compile")
    }
    in_function = isinstance(clues.tree.frame(clues.sink.node), cst.FunctionDef)
    falls_back = (in_function or "SyntaxError" in clues.caught) and any(
        clues.tree.call_of(name) for name in clues.beside("exec")
    )
    return _PROGRAM if modes & {"exec", "single"} or falls_back else None


def _by_namespace(clues: Clues) -> Purpose | None:
    namespace, uses = clues.namespace, clues.result.uses
    if namespace.table or Use.TABLE in uses:
        return Purpose("dataframe")
    if Use.TESTED in uses and Use.UNPACKED not in uses:
        return None
    if clues.words.text & words.CONDITION and namespace.offering:
        return Purpose("condition")
    if namespace.has_maths or clues.caught & _ARITHMETIC_ERRORS:
        return Purpose("arithmetic")
    return Purpose("json") if namespace.spells_json else None


def _by_truth(clues: Clues) -> Purpose | None:
    """A result that is only tested is a rule, unless the text is just `True` or `False`."""
    said, examples = clues.words, clues.text.examples
    is_tested = clues.result.uses is Use.TESTED and Screen.LITERAL not in clues.screens
    if not clues.namespace.offering and not said.text & (words.CONDITION | words.EXPRESSION):
        is_spelt = examples and all(type(getattr(one, "value", None)) is bool for one in examples)
        if is_spelt or Screen.FLAG in clues.screens:
            return Purpose("cast", Certainty.EVIDENT, is_flag=True)
        is_setting = clues.origin in (Origin.ENVIRONMENT, Origin.CLI)
        is_named = said.value & words.FLAG
        if (is_named and (is_tested or not clues.result.uses)) or said.function & {"bool", "flag"}:
            return Purpose("cast", evident_if(is_setting and is_tested), is_flag=True)
        if is_tested and clues.origin is Origin.ENVIRONMENT:
            return Purpose("cast", is_flag=True)
    return Purpose("condition") if is_tested and not said.everywhere & words.CALCULATOR else None


def _by_screens(clues: Clues) -> Purpose | None:
    screens = clues.screens
    if Screen.COMPARISON in screens:
        return Purpose("condition")
    if Screen.ARITHMETIC in screens:
        said = clues.words.text | clues.words.function
        return Purpose("condition" if said & words.CONDITION else "arithmetic")
    if Screen.JSON in screens:
        return Purpose("json", evident_if(Use.UNPACKED in clues.result.uses))
    if Screen.LITERAL in screens:
        return _data(clues, Certainty.EVIDENT)
    if Screen.NUMBER in screens:
        return Purpose("cast", Certainty.EVIDENT)
    return Purpose("lookup", Certainty.EVIDENT) if Screen.NAME in screens else None


def _by_examples(clues: Clues) -> Purpose | None:
    examples = clues.text.examples
    beyond = [one for one in examples if not is_literal(one)]
    if any(isinstance(one, ast.Compare | ast.BoolOp) for one in beyond):
        return Purpose("condition")
    if any(isinstance(one, ast.BinOp) for one in beyond):
        return Purpose("arithmetic")
    if beyond and all(isinstance(one, ast.Name | ast.Attribute) for one in beyond):
        return Purpose("lookup", evident_if(Use.CALLED in clues.result.uses))
    if (
        beyond
        or clues.namespace.offering
        or clues.words.text & (words.ARITHMETIC | words.EXPRESSION)
    ):
        return None
    if any(isinstance(one, ast.List | ast.Dict | ast.Tuple | ast.Set) for one in examples):
        return _data(clues, Certainty.EVIDENT)
    if clues.words.everywhere & words.CALCULATING:
        return None
    numbers = [type(ast.literal_eval(one)) in (int, float) for one in examples]
    if numbers and all(numbers):
        is_setting = clues.origin in (Origin.ENVIRONMENT, Origin.CLI)
        return Purpose("cast", evident_if(is_setting or Use.NUMBER in clues.result.uses))
    return None


def _by_name_of_text(clues: Clues) -> Purpose | None:
    said = clues.words.text
    if Use.UNPACKED in clues.result.uses:
        return None
    if said & words.ARITHMETIC or said >= {"frame", "rate"}:
        return Purpose("arithmetic")
    if said & words.CONDITION:
        frame = clues.tree.frame(clues.sink.node)
        parameters = nodes.parameters(frame) if isinstance(frame, cst.FunctionDef) else []
        has_table = any(is_table_name(one.name.value) for one in parameters)
        return Purpose("dataframe" if has_table else "condition")
    return Purpose("template") if said & words.TEMPLATE else None


def _by_result(clues: Clues) -> Purpose | None:
    uses, said = clues.result.uses, clues.words
    if Use.CALLED in uses:
        if said.text & words.EXPRESSION:
            return Purpose("arithmetic", Certainty.UNCLEAR)
        return Purpose("lookup", evident_if(said.text & words.CALLABLE))
    if Use.UNPACKED in uses and not (clues.namespace.offering and said.text & words.EXPRESSION):
        return _data(clues, Certainty.EVIDENT)
    if clues.namespace.offering or said.text & (words.EXPRESSION | words.PROGRAM):
        return Purpose("arithmetic") if uses & (Use.NUMBER | Use.COMPUTED) else None
    if said.value & words.CONTAINER:
        return _data(
            clues, evident_if(said.text & words.CONTAINER or said.function & words.PARSING)
        )
    is_named_number = said.value & words.NUMBER and not said.text & words.NAME
    if Use.NUMBER in uses and not is_named_number:
        is_sum = clues.origin in _FROM_AGENT or said.everywhere & words.CALCULATING
        return Purpose("arithmetic") if is_sum else Purpose("cast", Certainty.EVIDENT)
    if is_named_number and Use.OBJECT not in uses:
        return Purpose("cast", evident_if(uses & Use.NUMBER or said.text & {"number", "integer"}))
    return None


def _by_name_of_function(clues: Clues) -> Purpose | None:
    said = clues.words
    for near in (said.function | said.result, said.around):
        if near & words.CALCULATING:
            return Purpose("arithmetic")
        if near & words.MATCHING:
            return Purpose("condition")
        if near & words.TEMPLATE:
            return Purpose("template")
    if said.text & words.EXPRESSION:
        return Purpose("arithmetic", Certainty.UNCLEAR)
    if (said.text | said.function) & words.PROGRAM or said.function >= {"run", "python"}:
        return _PROGRAM
    if said.text & words.NAME:
        return Purpose("lookup")
    if clues.namespace.offering or not said.function & words.PARSING:
        return None
    if said.function & words.NUMBER:
        return Purpose("cast", Certainty.EVIDENT)
    return _data(clues, evident_if(said.function & words.CONTAINER or _is_record(clues)))


def _by_origin(clues: Clues) -> Purpose | None:
    if clues.namespace.offering:
        return None
    if any(
        nodes.string_value(nodes.argument(one, 0)) in (",", "\t")
        for one in clues.text.calls("split")
    ):
        return _data(clues, Certainty.EVIDENT)
    is_stored = clues.origin in (Origin.DATABASE, Origin.FILE, Origin.NETWORK, Origin.ENVIRONMENT)
    if is_stored or clues.text.option or clues.words.value & words.DATA:
        return _data(clues, evident_if(clues.words.result & words.DATA and _is_record(clues)))
    return None


def _is_record(clues: Clues) -> bool:
    """Stored or sent data. People write settings, and may put expressions in them."""
    is_stored = clues.origin in (Origin.DATABASE, Origin.FILE, Origin.NETWORK)
    return is_stored and not clues.words.everywhere & words.SETTINGS


def _data(clues: Clues, certainty: Certainty) -> Purpose:
    """Other programs send JSON; what Python wrote itself, or a person typed, is a literal."""
    said = clues.words
    is_sent = clues.origin in (Origin.MODEL, Origin.NETWORK) or said.value & {"body", "payload"}
    is_json = is_sent or "json" in said.value | said.function or _stores_json(clues)
    return Purpose("json" if is_json else "literal", certainty)


def _stores_json(clues: Clues) -> bool:
    """Whether the module that reads the text back also writes JSON."""
    is_stored = clues.origin in (Origin.DATABASE, Origin.FILE)
    return is_stored and "json.dump" in clues.tree.module(clues.sink.node).code
