"""When the `repr` of outside text is harmless: Python then reads it as the value that it shows."""

from __future__ import annotations

import re

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.objects import Instance
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.flow.strings import texts
from execlint.flow.templates import Template, holes
from execlint.flow.variables import merged
from execlint.ir import Instruction

_OPEN_QUOTE = re.compile(r"""(?:[^'"]|'[^']*'|"[^"]*")*+['"]""")
_LONG_QUOTES = ('"""', "'''")


def gives_literal(flow: Flow, call: ir.Call) -> bool:
    """Return whether a call is a `repr` of plain data, or the `str` of a container of it."""
    name = flow.builtin_name(call.callee)
    if name not in ("str", "repr") or len(call.arguments) != 1:
        return False
    shown = call.arguments[0].value
    if has_own_repr(flow, shown):
        return False
    return name == "repr" or all(_is_container(flow, made) for made in merged(ir.source_of(shown)))


def _is_container(flow: Flow, value: Instruction) -> bool:
    made = ir.source_of(value)
    if isinstance(made, ir.Call) and not flow.functions(made.callee):
        is_split = made.called_name in ("split", "splitlines")
        return is_split or flow.is_one_of(made.callee, "builtins.list", "builtins.dict")
    return isinstance(made, ir.Build)


def has_own_repr(flow: Flow, value: Instruction) -> bool:
    """Return whether a value, or an item of it, is of a class that may print itself as anything."""
    shown = value.operands[-1] if ir.called_name(value) == "repr" else value
    kinds = (*flow.types(shown), *flow.types(shown, (EACH,)))
    classes = (kind.of for kind in kinds if isinstance(kind, Instance))
    if any(flow.classes.method(cls, "__repr__") for cls in classes):
        return True
    return any(map(spelling("library-object").search, flow.names(shown)))


def is_in_string(code: str, offset: int) -> bool:
    """Return whether a place in generated code stands between quotes."""
    if any(code.count(quotes, 0, offset) % 2 for quotes in _LONG_QUOTES):
        return True
    return bool(_OPEN_QUOTE.match(code, code.rfind("\n", 0, offset) + 1, offset))


def starts_in_string(flow: Flow, parts: Template) -> bool:
    """Return whether a `repr` is added to code that has left a quote open, as by `code += ...`."""
    first = parts[0] if parts else ""
    later = holes(parts)[1:]
    has_repr = any(hole.is_repr or ir.called_name(hole.value) == "repr" for hole in later)
    if isinstance(first, str) or not has_repr:
        return False
    return any(is_in_string(start, len(start)) for start in texts(flow, first.given))
