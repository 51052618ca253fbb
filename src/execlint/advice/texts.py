"""The text that a sink runs: how it is built, and examples of it that the code gives."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.examples import MAX_EXAMPLE, free_names, parse_expression
from execlint.advice.shapes import split_assignment
from execlint.advice.surroundings import frame_of, strings_in
from execlint.advice.written import start_of
from execlint.checks.exposure import Exposure
from execlint.finding import Origin
from execlint.flow.calls import Given
from execlint.flow.conversions import declares_option
from execlint.flow.questions import Flow
from execlint.flow.steps import Mark, Step
from execlint.flow.strings import literals
from execlint.flow.templates import HOLE, Hole, Template, holes, shape, template
from execlint.ir import Instruction

MAX_SAMPLE = 2000
MAX_SAMPLES = 50
_FILLER = "_hole_"
_BINARY_MODE = re.compile(r"[rwa+]*b[r+]*")


class Text:
    def __init__(self, flow: Flow, exposure: Exposure) -> None:
        self._flow, self._exposure = flow, exposure
        self.given = self._source(exposure.texts[0]) if exposure.texts else None
        """As the sink's function spells it, before any `compile`."""

    def _source(self, given: Given) -> Given:
        frame = frame_of(given.value)
        for _ in vocabulary.COMPILERS:  # At most `compile(parse(text))`.
            call = self._only_value(given)
            if not isinstance(call, ir.Call) or call.called_name not in vocabulary.COMPILERS:
                break
            source = call.argument(0, "source")
            if source is None or frame_of(source) is not frame:
                break
            given = Given(source)
        return given

    @cached_property
    def steps(self) -> list[Step]:
        """Its way, without doubtful steps or the paths of the files that it is read from."""
        aside = Mark.LOCATOR | Mark.DOUBT
        return [step for step in self._exposure.trace.steps if not step.marks & aside]

    @cached_property
    def nearby(self) -> list[Instruction]:
        """The part of its way that lies in the sink's function."""
        frame = frame_of(self._exposure.sink.value)
        return [step.value for step in self.steps if frame_of(step.value) is frame]

    @cached_property
    def compiles(self) -> list[ir.Call]:
        """The calls that make a code object of it, which those of `re.compile` do not."""
        return [call for call in self.calls("compile") if is_compile(self._flow, call)]

    def is_code_object(self, value: Instruction) -> bool:
        """Return whether a value on its way comes after `compile`, and so is called `code`."""
        if not self.given or not self.compiles:
            return False
        source = ir.spot(self.given.value)
        return start_of(value) > source.span[1] or any(
            value in call.users for call in self.compiles
        )

    def calls(self, *names: str) -> list[ir.Call]:
        """Return the calls of these names that it passes through."""
        calls = (step.value for step in self.steps if isinstance(step.value, ir.Call))
        return [call for call in calls if call.called_name in names]

    @cached_property
    def parts(self) -> Template:
        """The one template that builds it, if there is one."""
        made = self._only_value(self.given) if self.given else None
        return (template(self._flow, made) if made else None) or []

    def _only_value(self, given: Given) -> Instruction | None:
        ends = self._flow.ends(*given, callers=False)
        is_only = len({end.value for end in ends}) == 1
        return next((end.value for end in ends if is_only and end.is_whole), None)

    @cached_property
    def shape(self) -> str:
        """The template's text with `HOLE` for each value, or nothing if it has no fixed part."""
        parts: Template = []
        for part in self.parts:
            parts += ["'", part, "'"] if isinstance(part, Hole) and part.is_repr else [part]
        text = shape(parts).strip()
        return "" if text == HOLE or len(text) > MAX_EXAMPLE else text

    @property
    def is_assembled(self) -> bool:
        """Whether other code is put round it anywhere on its way."""
        return any(step.marks & Mark.FRAGMENT for step in self.steps)

    @cached_property
    def is_whole_file(self) -> bool:
        """Whether it is a file's content as that was read, and no part or field of it."""
        changed = Mark.PARSED | Mark.FRAGMENT | Mark.OPAQUE
        whole = (step for step in self.steps if not step.path and not step.marks & changed)
        return any(ir.called_name(step.value) in vocabulary.FILE_READERS for step in whole)

    @cached_property
    def option(self) -> ir.Call | None:
        """The `add_argument` call that declares it."""
        sink = self._exposure.sink.value
        if self.given is None:
            call = ir.call_given(sink)
            return call if ir.called_name(call) == "add_argument" else None
        if not isinstance(self.given.value, ir.GetAttribute):
            return None
        leaves = self._exposure.trace.leaves
        places = [sink, *(leaf.step.value for leaf in leaves if leaf.origin is Origin.CLI)]
        for module in dict.fromkeys(place.scope.module for place in places):
            for call in ir.calls_named(module, "add_argument"):
                if declares_option(call, self.given.value.name):
                    return call
        return None

    @cached_property
    def examples(self) -> list[ast.expr]:
        """The defaults and constant arguments that it is seen to be, parsed."""
        texts = self.samples
        if split_assignment(self.shape)[1]:
            texts = [split_assignment(text)[1] for text in texts]
        elif self.shape:
            texts = [split_assignment(text)[0] for text in texts]
        return [example for example in map(parse_expression, texts) if example is not None]

    @cached_property
    def samples(self) -> list[str]:
        """The same as they are written, with the fixed parts of a built text round them."""
        return [text for text in self._example_texts() if len(text) <= MAX_SAMPLE][:MAX_SAMPLES]

    @cached_property
    def free_names(self) -> list[str]:
        """The variables that its fixed parts and its samples read and do not set."""
        texts = [self.shape.replace(HOLE, _FILLER), *self.samples]
        names = (name for text in texts for name in free_names(text))
        return [name for name in dict.fromkeys(names) if _FILLER not in name]

    @cached_property
    def is_json(self) -> bool:
        """Whether it is seen to be written by `json`, or to hold what only JSON spells."""
        makers = (name for call in self.calls("dumps") for name in self._flow.names(call.callee))
        is_dumped = any(name.endswith("json.dumps") for name in makers)
        return is_dumped or bool(vocabulary.JSON_CONSTANTS & {*self.free_names})

    def _example_texts(self) -> Iterator[str]:
        if self.given and not self.shape:
            yield from self._strings(self.given)
        elif len(inner := holes(self.parts)) == 1 and self.shape:
            yield from (self.shape.replace(HOLE, text) for text in self._strings(inner[0].given))
        defaults = [self.option.keyword("default")] if self.option else []
        defaults += [
            call.argument(1, "default", "fallback") for call in self.calls("getenv", "get")
        ]
        for default in filter(None, defaults):
            if (text := ir.text_of(default)) is not None:
                yield text
            elif self.given is None:
                yield ir.spot(default).text

    def _strings(self, given: Given) -> Iterator[str]:
        """JSON's constants stay, though the code respells them for `eval`: they are a clue."""
        return literals(self._flow, given, unreplaced=vocabulary.JSON_CONSTANTS)

    def choices(self, part: Instruction) -> list[str]:
        """Return the constants that a part of it is, unless it is also read or worked out."""
        made = (end.value for end in self._flow.ends(part))
        is_fixed = all(isinstance(value, ir.Constant | ir.Parameter) for value in made)
        return [text.strip() for text in self._strings(Given(part))] if is_fixed else []

    @cached_property
    def may_be_bytes(self) -> bool:
        """`eval` takes bytes, and `ast.literal_eval` does not."""
        for step in self.steps:
            if not step.marks & Mark.PARSED and self._gives_bytes(step.value):
                later = {ir.called_name(after.value) for after in step.trail()}
                if not later & {"decode", "str"}:
                    return True
        return False

    def _gives_bytes(self, value: Instruction) -> bool:
        if isinstance(value, ir.Parameter):
            hint = value.hint
            return hint is not None and any(map(hint.mentions, ("bytes", "bytearray", "AnyStr")))
        if isinstance(value, ir.Constant):
            return is_bytes(value)
        if not isinstance(value, ir.Call | ir.GetAttribute):
            return False
        if ir.called_name(value) == "open" and any(map(_BINARY_MODE.fullmatch, strings_in(value))):
            return True
        if self._exposure.trace.origin is Origin.MODEL:
            return False
        is_source = any(map(vocabulary.BYTES_SOURCES.search, self._flow.names(value)))
        word = ir.called_name(value) or value.name
        return is_source or bool(vocabulary.GIVES_BYTES.fullmatch(word))


def is_bytes(value: Instruction) -> bool:
    return isinstance(value, ir.Constant) and bool(re.match("(?i)r?b", ir.spot(value).text))


def is_compile(flow: Flow, value: Instruction) -> bool:
    return isinstance(value, ir.Call) and flow.is_one_of(value.callee, "builtins.compile")
