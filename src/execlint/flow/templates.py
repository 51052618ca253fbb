"""Text built from literals and holes, however it is spelt: f-string, `+`, `%` or `format`."""

from __future__ import annotations

import re
from itertools import count
from string import Formatter
from typing import NamedTuple

from execlint import ir
from execlint.flow.calls import Given, direct
from execlint.flow.paths import Field, Item, Path, Selector
from execlint.flow.questions import Flow
from execlint.ir import Instruction

HOLE = "\0"
_FIELD_PART = re.compile(r"\.[^.\[]+|\[[^]]*\]")
_PERCENT_FIELD = re.compile(r"%(?:\((\w+)\))?[-#0 +]*\d*(?:\.\d+)?([a-zA-Z%])")


class Hole(NamedTuple):
    """A value that is put into a text, or the part of one that `path` picks."""

    value: Instruction
    path: Path = ()
    is_repr: bool = False
    is_character: bool = False
    """It is a `%c`, which makes text of a number."""

    @property
    def given(self) -> Given:
        return Given(self.value, self.path)


Template = list[str | Hole]


def template(flow: Flow, value: Instruction) -> Template | None:
    """Return None if it builds no text, or does so from a pattern that is not one known literal."""
    if (text := ir.text_of(value)) is not None:
        return [text]
    if isinstance(value, ir.Format):
        return [_of_format(part) for part in value.parts]
    if isinstance(value, ir.Operator) and len(value.inputs) == 2:
        if value.symbol == "+":
            return _sum(value)
        pattern = _only_string(flow, value.inputs[0]) if value.symbol == "%" else None
        return None if pattern is None else _percent(pattern, value.inputs[1])
    if isinstance(value, ir.Call) and value.called_name == "format":
        pattern = _only_string(flow, value.receiver)
        return None if pattern is None else _braces(pattern, value)
    return None


def shape(parts: Template) -> str:
    """Return the text, with `HOLE` for each hole."""
    return "".join(part.replace(HOLE, " ") if isinstance(part, str) else HOLE for part in parts)


def holes(parts: Template) -> list[Hole]:
    return [part for part in parts if isinstance(part, Hole)]


def _of_format(part: str | ir.Hole) -> str | Hole:
    return part if isinstance(part, str) else Hole(part.value, (), part.conversion in ("r", "a"))


def _sum(total: ir.Operator) -> Template:
    parts: Template = []
    work: list[Instruction | str | Hole] = [total]
    while work:
        part = work.pop()
        if isinstance(part, ir.Operator) and part.symbol == "+" and len(part.inputs) == 2:
            work += reversed(part.inputs)
        elif isinstance(part, ir.Format):
            work += [_of_format(inner) for inner in reversed(part.parts)]
        elif isinstance(part, Instruction):
            text = ir.text_of(part)
            work.append(Hole(part) if text is None else text)
        elif isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        else:
            parts.append(part)
    return parts


def _only_string(flow: Flow, value: Instruction | None) -> str | None:
    return ir.text_of(flow.constant(value)) if value else None


def _percent(pattern: str, values: Instruction) -> Template | None:
    if "%" in _PERCENT_FIELD.sub("", pattern):
        return None  # It has a field that is not understood.
    fields = [field for field in _PERCENT_FIELD.finditer(pattern) if field[2] != "%"]
    is_tuple = len(fields) > 1 or getattr(values, "kind", "") == "tuple"
    parts: Template = []
    done = 0
    for position, field in enumerate(fields):
        parts.append(pattern[done : field.start()].replace("%%", "%"))
        done = field.end()
        path = (Item(field[1] or position),) if field[1] or is_tuple else ()
        hole = Hole(values, path, is_repr=field[2] in "ra", is_character=field[2] == "c")
        parts.append("0" if field[2] in "difeEgGxXo" else hole)
    return [*parts, pattern[done:].replace("%%", "%")]


def _braces(pattern: str, call: ir.Call) -> Template | None:
    site, positions = direct(call), count()
    parts: Template = []
    try:
        fields = list(Formatter().parse(pattern))
    except ValueError:
        return None
    for literal, name, spec, conversion in fields:
        parts.append(literal)
        if spec and "{" in spec:
            return None
        if name is not None:
            key = re.split(r"[.\[]", name)[0] or str(next(positions))
            given = site.argument(int(key)) if key.isdecimal() else site.argument(None, key)
            path = tuple(map(_part_of_field, _FIELD_PART.findall(name)))
            is_repr, is_character = conversion in ("r", "a"), (spec or "").endswith("c")
            parts += [Hole(*whole.part(*path), is_repr, is_character) for whole in given]
    return parts


def _part_of_field(written: str) -> Selector:
    """Return what `.name` or `[key]` picks in a field of `format`."""
    name = written.strip(".[]")
    if written.startswith("."):
        return Field(name)
    return Item(int(name) if name.isdecimal() else name)
