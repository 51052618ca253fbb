"""Spells the text that a rewritten call is given: before `compile`, or without its fixed parts."""

from __future__ import annotations

import re
from collections.abc import Iterable

import libcst as cst

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.surroundings import code_in
from execlint.advice.texts import is_bytes, is_compile
from execlint.advice.written import code_of, line_of, operand_of
from execlint.flow.templates import HOLE, holes, template
from execlint.ir import Instruction, is_operator
from execlint.syntax.tree import find

LIKE_EVAL = "like_eval=True"
"""With this a remedy raises what `eval` did, so every handler up the stack still fits."""
REFUSALS = ("SyntaxError", "ValueError", "NameError")
"""The handlers that catch a narrow remedy's refusal."""

STARRED = "the call's arguments are unpacked with a star"
BUILT_EARLIER = "the text is built in an earlier statement; write it in the call"
NO_VALUE = "the text is a statement, and the call stands where a value is needed"

_COMPILED_ELSEWHERE = "the text is compiled elsewhere, and only the code object comes here"
_PLAIN_PERCENT = re.compile(r"[^%]*(?:%s[^%]*)*")
_PLAIN_BRACES = re.compile(r"[^{}]*(?:\{\w*\}[^{}]*)*")
_FITS_A_FIELD = re.compile(r"[\w .,()\[\]+-]+")
_FILLINGS = ir.Load | ir.GetAttribute | ir.GetItem | ir.Call | ir.Phi | ir.Operator


def written_builtin(clues: Clues) -> Instruction:
    """Return the `eval` or `exec` itself. An alias or a parameter may be something else too."""
    callee, call = clues.sink.value, clues.sink.call
    if call and any(argument.star for argument in call.arguments):
        raise Obstacle(STARRED)
    if call:
        callee = call.callee
    elif isinstance(callee, ir.Call):
        shape = (callee.called_name, len(callee.arguments))
        callee = callee.arguments[0].value if shape in (("map", 2), ("apply", 1)) else callee
    is_rebound = isinstance(callee, ir.Load) and clues.variable(callee.name)
    is_builtin = callee.name in ("eval", "exec") and clues.flow.builtin_name(callee) == callee.name
    if is_builtin and not is_rebound:
        return callee
    raise Obstacle(f"{clues.sink.name} is called through another name, which may hold other things")


def text_argument(call: ir.Call) -> Instruction:
    return call.arguments[0].value


def source_text(draft: Draft, value: Instruction, *, takes_trees: bool = False) -> str:
    """Return an expression for the text that a value is, or was compiled from.

    With `takes_trees` it may be a syntax tree too, and the caller sees to the mode.
    """
    clues = draft.clues
    is_parsed = isinstance(value, ir.Call) and clues.flow.is_one_of(value.callee, "ast.parse")
    if isinstance(value, ir.Call) and (is_parsed or is_compile(clues.flow, value)):
        return source_text(draft, _compiled(value, takes_trees), takes_trees=takes_trees)
    made = {end.value for end in clues.flow.ends(value)}
    calls = sorted((call for call in made if isinstance(call, ir.Call)), key=line_of)
    if compiles := [call for call in calls if is_compile(clues.flow, call)]:
        return _kept_source(draft, value, compiles, len(made) == 1, takes_trees)
    passed = (step.value for end in clues.flow.ends(value) for step in end.trail() if not step.path)
    makers = vocabulary.words(" ".join(map(ir.called_name, passed)))
    if makers & vocabulary.CODE_OBJECT or vocabulary.words(value.name) & vocabulary.CODE_OBJECT:
        raise Obstacle(_COMPILED_ELSEWHERE)
    taker = ir.call_given(value)
    if ir.called_name(taker) == "compile" and clues.text.calls("parse") and not takes_trees:
        return f"{draft.imported('ast', 'unparse')}({code_of(value)})"
    if taker is clues.sink.call and clues.text.compiles:
        raise Obstacle(_COMPILED_ELSEWHERE)
    return code_of(value)


def _kept_source(
    draft: Draft, value: Instruction, compiles: list[ir.Call], is_only: bool, takes_trees: bool
) -> str:
    """Return the same for a variable that an earlier `compile` has set, perhaps not always."""
    clues, call, variable = draft.clues, compiles[0], ir.dotted(value)
    compiled = f"the text is compiled at line {line_of(call)}"
    stores = [user for user in call.users if isinstance(user, ir.Store | ir.SetAttribute)]
    is_kept = call.path == value.path and any(ir.spot(store).text == variable for store in stores)
    is_beside = call.body is value.body
    is_local = isinstance(value, ir.Load) and is_beside
    is_local = is_local and not any(isinstance(use, ir.Load) for use in clues.beside(value.name))
    if len(compiles) > 1 or not is_kept or not (is_only or is_local):
        raise Obstacle(f"{compiled}, and only the code object comes here")
    source = _compiled(call, takes_trees)
    text = source_text(draft, source, takes_trees=takes_trees)
    if is_only and is_beside and not _changes_between(source, value):
        return text
    has_call = any(isinstance(part, ir.Call) for part in ir.parts_of(source))
    in_reach = is_beside or isinstance(value, ir.GetAttribute)
    is_repeatable = not has_call and ir.dotted(source) != variable
    if not in_reach or not is_repeatable or clues.file.mentions("__slots__"):
        raise Obstacle(f"{compiled}; keep the text beside the code object")
    if is_only:
        draft.insert_after(call, f"{variable}_source = {text}")
        return f"{variable}_source"
    draft.insert_after(call, f"{variable} = {text}  # Checked above; the remedy compiles it.")
    return variable


def _compiled(call: ir.Call, takes_any_mode: bool) -> Instruction:
    source = call.argument(0, "source")
    if source is None or any(argument.star for argument in call.arguments):
        raise Obstacle("the arguments of compile are unpacked with a star")
    if not takes_any_mode and ir.text_of(call.argument(2, "mode")) != "eval":
        raise Obstacle("the text is compiled as a program, and this remedy takes one expression")
    return source


def _changes_between(source: Instruction, use: Instruction) -> bool:
    """Return whether working `source` out again at `use` could give something else."""
    parts = ir.parts_of(source)
    if any(isinstance(p, ir.Call) and p.called_name not in ("strip", "parse") for p in parts):
        return True
    names = {part.name for part in parts} - {""}
    stores = (
        store for store in code_in(use.scope) if isinstance(store, ir.Store | ir.SetAttribute)
    )
    later = (store for store in stores if store.name in names and store.index > source.index)
    return any(store.may_precede(use) for store in later)


def fillings(clues: Clues, text: Instruction) -> list[Instruction] | None:
    """Return what fills the holes of a text that is built in place; None if it is not."""
    parts = template(clues.flow, text)
    if parts is None:
        return None
    if isinstance(text, ir.Call):
        is_plain = bool(_PLAIN_BRACES.fullmatch(ir.text_of(text.receiver) or "{"))
    elif isinstance(text, ir.Operator) and text.symbol == "%":
        is_plain = bool(_PLAIN_PERCENT.fullmatch(ir.text_of(text.inputs[0]) or "%"))
    else:
        fields = find(text.node, cst.FormattedStringExpression)
        is_plain = not any(field.conversion or field.format_spec or field.equal for field in fields)
        is_plain = is_plain and not any(map(is_bytes, ir.parts_of(text)))
    found = []
    for value, path, *_ in holes(parts):
        position = path[0].key if path else None
        if isinstance(value, ir.Build) and isinstance(position, int):
            entries = value.entries[position : position + 1]
            found += [entry.value for entry in entries if not entry.is_spread]
        elif not path:
            found.append(value)
    is_spelt = all(isinstance(value, _FILLINGS) for value in found)
    if not is_plain or not is_spelt or len(found) != len(holes(parts)):
        raise Obstacle("the text's parts are formatted or converted as they are put in")
    return found


def filled(clues: Clues, pattern: str, filling: list[Instruction]) -> str:
    """Return an expression for `pattern` with its holes filled."""
    spelt = [code_of(value) for value in filling]
    used = re.search("[\"']", ir.spot(clues.sink.value).text)
    quote = used[0] if used else '"'
    if any(is_operator(user, "%") for user in filling[0].users):
        made = [end.value for end in clues.flow.ends(filling[0])] or filling
        if not all(_is_string(clues, value) for value in made):  # It may be a tuple.
            return f"{quote}{pattern.replace(HOLE, '%s')}{quote} % {operand_of(filling[0])}"
    if pattern == HOLE:
        return spelt[0]
    if all(map(_FITS_A_FIELD.fullmatch, spelt)):
        return f"f{quote}{pattern.replace(HOLE, '{{{}}}').format(*spelt)}{quote}"
    return f"{quote}{pattern.replace(HOLE, '{}')}{quote}.format({', '.join(spelt)})"


def _is_string(clues: Clues, value: Instruction) -> bool:
    is_written = ir.text_of(value) is not None or isinstance(value, ir.Format)
    return is_written or "builtins.str()" in clues.flow.names(value)


def quoted_list(names: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, dict.fromkeys(names)))}]"


def quoted(key: str) -> str:
    return f'"{key}"' if key.isidentifier() else repr(key)
