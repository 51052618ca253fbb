"""The texts that a value can be, however they are put together."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from itertools import islice, product
from textwrap import dedent

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.flow.calls import Given
from execlint.flow.limits import LIMITS
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.flow.templates import HOLE, Hole, Template, template
from execlint.ir import Instruction

_LONGEST_EDITED = 20_000
"""Characters. A chain of `replace` calls could make a text huge."""
_CALLS = Knowledge("flow/strings")
_STRIPS = {"strip": str.strip, "lstrip": str.lstrip, "rstrip": str.rstrip}


def texts(flow: Flow, given: Given, depth: int = 0) -> list[str]:
    """Return them with `HOLE` for what is not known, and `~` for the home folder.

    A constant stands as it prints. There are none where a key is seen not to be in its mapping.
    """
    return flow.remembered(_texts, (given, depth)) or [] if depth < LIMITS.nesting else [HOLE]


def _texts(flow: Flow, question: tuple[Given, int]) -> list[str]:
    given, depth = question
    found = [text for end in flow.ends(*given) for text in _made_at(flow, end, depth + 1)]
    return list(dict.fromkeys(found))[: LIMITS.variants]


def filled(flow: Flow, parts: Template, depth: int = 0) -> list[str]:
    """Return the texts that a template gives, with what is known of its holes."""
    choices = [
        [part] if isinstance(part, str) else texts(flow, part.given, depth) or [HOLE]
        for part in parts
    ]
    return ["".join(chosen) for chosen in islice(product(*choices), LIMITS.variants)]


def literals(
    flow: Flow, given: Given, unreplaced: Container[str] = (), depth: int = 0
) -> Iterator[str]:
    """Yield the literals that it is seen to be without a guess, after `strip` and `replace`."""
    ends = flow.ends(*given)
    for value in dict.fromkeys(end.value for end in ends if end.is_whole and not end.marks):
        if (text := ir.text_of(value)) is not None:
            yield text
        elif depth < LIMITS.nesting and (edited := _edited(value, unreplaced)):
            raw, edit = edited
            found = map(edit, literals(flow, Given(raw), unreplaced, depth + 1))
            yield from (text for text in found if text != HOLE)


def _edited(
    call: Instruction, unreplaced: Container[str] = ()
) -> tuple[Instruction, Callable[[str], str]] | None:
    """Return the text that a method is called on, and what the call makes of it."""
    if not isinstance(call, ir.Call) or not (raw := call.receiver):
        return None
    match call.called_name, [ir.text_of(argument.value) for argument in call.arguments]:
        case method, ([] | [str()]) as characters if method in _STRIPS:
            return raw, lambda text: _STRIPS[method](text, *characters)
        case "replace", [str(old), _] if old in unreplaced:
            return raw, str
        case "replace", [str(old), str(new)]:
            return raw, lambda text: _replaced(text, old, new)
    return None


def _replaced(text: str, old: str, new: str) -> str:
    is_short = len(text) + text.count(old) * len(new) <= _LONGEST_EDITED
    return text.replace(old, new) if is_short else HOLE


def _made_at(flow: Flow, end: Step, depth: int) -> list[str]:
    value = end.value
    if any(_is_home(flow, step.value) for step in end.trail()):
        return ["~"]
    if not end.is_whole:
        return [] if end.path and ir.is_none(value) else [HOLE]
    if isinstance(value, ir.Constant):
        return [str(value.value)]
    if isinstance(value, ir.Call) and _CALLS.lists("variable", flow.names(value.callee)):
        default = value.argument(1, "default")
        return [HOLE, *(texts(flow, Given(default), depth) if default else ())]
    if isinstance(value, ir.Call) and _CALLS.lists("dedents", flow.names(value.callee)):
        return [
            dedent(text) for part in value.positional for text in texts(flow, Given(part), depth)
        ]
    if edited := _edited(value):
        raw, edit = edited
        return [*map(edit, filled(flow, [Hole(raw)], depth))]
    return filled(flow, template(flow, value) or _joined(flow, value) or _path(flow, value), depth)


def _is_home(flow: Flow, value: Instruction) -> bool:
    key: Instruction | None
    if isinstance(value, ir.GetItem):
        key, is_variable = value.key, flow.is_one_of(value.holder, "os.environ")
    elif isinstance(value, ir.Call):
        names = flow.names(value.callee)
        if _CALLS.lists("home", names):
            return True
        key, is_variable = value.argument(0, "key"), _CALLS.lists("variable", names)
    else:
        return False
    return is_variable and flow.key(key) in _CALLS["home-variables"]


def _joined(flow: Flow, call: Instruction) -> Template:
    """Return the parts of `"sep".join([...])`."""
    if not isinstance(call, ir.Call) or call.called_name != "join" or not call.positional:
        return []
    separator, items = ir.text_of(call.receiver), call.positional[0]
    if separator is None or not isinstance(items, ir.Build) or items.is_comprehension:
        return []
    parts: Template = []
    for entry in items.entries:
        parts += [separator, Hole(entry.value)]
    return parts[1:]


def _path(flow: Flow, value: Instruction) -> Template:
    """Return a path, or the name of a program, as the parts that it is made of."""
    parts: list[Instruction | None] = []
    if isinstance(value, ir.Operator) and value.symbol == "/":
        parts = [*value.inputs]
    elif isinstance(value, ir.Call) and _CALLS.lists("unchanged", flow.names(value.callee)):
        parts = [value.argument(0) or value.receiver]
    elif isinstance(value, ir.Call) and _CALLS.lists("joined", flow.names(value.callee)):
        parts = [*value.positional]
    joined: Template = [piece for part in parts if part for piece in ("/", Hole(part))]
    return joined[1:] or [HOLE]
