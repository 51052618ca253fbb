"""Prints a body as text, for tests and for people who work on execlint."""

from __future__ import annotations

from typing import assert_never

from execlint.ir.bodies import Block, Body, Instruction
from execlint.ir.instructions import (
    UNBOUND,
    Argument,
    Assume,
    Build,
    Call,
    Constant,
    Entry,
    Exit,
    Format,
    GetAttribute,
    GetItem,
    Import,
    Iterate,
    Load,
    Opaque,
    Operator,
    Parameter,
    Phi,
    SetAttribute,
    SetItem,
    Store,
)
from execlint.ir.kinds import kind_of
from execlint.ir.scopes import Define


def printed(body: Body) -> str:
    """Return the blocks that control can come to, each with its instructions and its edges."""
    return _Printer(body).text()


class _Printer:
    def __init__(self, body: Body) -> None:
        self._blocks = [block for block in body.blocks if block.is_reachable]
        values = [one for block in self._blocks for one in block.instructions]
        self._values = {value: f"v{number}" for number, value in enumerate(values)}
        self._labels = {block: f"b{number}" for number, block in enumerate(self._blocks)}

    def text(self) -> str:
        lines = []
        for block in self._blocks:
            lines.append(self._heading(block))
            lines += [f"    {self._values[one]} = {self._line(one)}" for one in block.instructions]
        return "\n".join(lines)

    def _heading(self, block: Block) -> str:
        heading = f"{self._labels[block]}:"
        if block.successors:
            heading += f" -> {', '.join(self._labels[one] for one in block.successors)}"
        if block.handler:
            heading += f" (raises to {self._labels[block.handler]})"
        return heading

    def _name(self, value: Instruction | None) -> str:
        """A value of another body is a definition that its module or class declares."""
        return "" if value is None else self._values.get(value, f"<{value.name}>")

    def _names(self, *values: Instruction | None) -> str:
        return ", ".join(map(self._name, values))

    def _entry(self, entry: Entry) -> str:
        key = f"{self._name(entry.key)}: " if entry.key else "*" if entry.is_spread else ""
        return key + self._name(entry.value)

    def _argument(self, argument: Argument) -> str:
        keyword = f"{argument.keyword}=" if argument.keyword else argument.star
        return keyword + self._name(argument.value)

    def _line(self, instruction: Instruction) -> str:
        name = self._name
        match kind_of(instruction):
            case Constant(value=value):
                return "unbound" if value is UNBOUND else f"constant {value!r}"
            case Parameter(name=word, star=star):
                return f"parameter {star}{word}"
            case Phi(incoming=incoming):
                pairs = (f"{self._labels[block]}: {name(value)}" for block, value in incoming)
                return f"phi {', '.join(pairs)}"
            case Load(name=word, definition=definition):
                return f"load {word} from {name(definition)}" if definition else f"load {word}"
            case Store(name=word, value=stored):
                return f"store {word}, {name(stored)}"
            case GetAttribute(holder=holder, name=word):
                return f"{name(holder)}.{word}"
            case SetAttribute(holder=holder, name=word, value=stored):
                return f"set {name(holder)}.{word}, {name(stored)}"
            case GetItem(holder=holder, key=key):
                return f"{name(holder)}[{name(key)}]"
            case SetItem(holder=holder, key=key, value=stored):
                return f"set {name(holder)}[{name(key)}], {name(stored)}"
            case Iterate(source=source, position=position):
                return f"item {'' if position is None else f'{position} '}of {name(source)}"
            case Build(kind=kind, entries=entries):
                return f"{kind}({', '.join(map(self._entry, entries))})"
            case Format(parts=parts):
                shown = (repr(one) if isinstance(one, str) else name(one.value) for one in parts)
                return f"format {', '.join(shown)}"
            case Operator(symbol=symbol, inputs=inputs):
                return f"{symbol} {self._names(*inputs)}".rstrip()
            case Call(callee=callee, arguments=arguments):
                return f"call {name(callee)}({', '.join(map(self._argument, arguments))})"
            case Define(defined=defined):
                return f"define {defined.name or 'lambda'}"
            case Import(module=module, name=word):
                return f"import {word} from {module}" if word else f"import {module}"
            case Assume(test=test, outcome=outcome):
                return f"assume {name(test)} is {outcome}"
            case Exit(kind=way, value=result):
                return f"{way} {name(result)}".rstrip()
            case Opaque(inputs=inputs):
                return f"opaque {self._names(*inputs)}"
            case other:
                assert_never(other)
