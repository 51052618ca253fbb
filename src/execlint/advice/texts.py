"""The text that a sink runs: how it is built, and examples of it that the code gives."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import cached_property

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.examples import MAX_EXAMPLE, free_names, parse_expression
from execlint.advice.shapes import split_assignment
from execlint.checks.exposure import Exposure
from execlint.finding import Origin
from execlint.flow.calls import Given
from execlint.flow.entries import declares_option
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.strings import literals
from execlint.flow.templates import HOLE, Template, holes, shape, template
from execlint.syntax import nodes
from execlint.syntax.tree import find

MAX_SAMPLE = 2000
MAX_SAMPLES = 50
_FILLER = "_hole_"


class Text:
    def __init__(self, flow: Flow, exposure: Exposure) -> None:
        self._flow, self._exposure, self._tree = flow, exposure, flow.tree
        self.given = self._source(exposure.texts[0]) if exposure.texts else None
        """As the sink's function spells it, before any `compile`."""

    def _source(self, given: Given) -> Given:
        frame = self._tree.frame(given.node)
        for _ in vocabulary.COMPILERS:  # At most `compile(parse(text))`.
            call = self._only_value(given)
            is_compiled = nodes.called_name(call) in vocabulary.COMPILERS
            if not is_compiled or not isinstance(call, cst.Call):
                break
            source = nodes.argument(call, 0, "source")
            if source is None or self._tree.frame(source) is not frame:
                break
            given = Given(source)
        return given

    @cached_property
    def steps(self) -> list[Ref]:
        """Its way, without doubtful steps or the paths of the files that it is read from."""
        aside = Mode.LOCATOR | Mode.DOUBT
        return [step for step in self._exposure.trace.steps if not step.mode & aside]

    @cached_property
    def nearby(self) -> list[cst.CSTNode]:
        """The part of its way that lies in the sink's function."""
        frame = self._tree.frame(self._exposure.sink.node)
        return [step.node for step in self.steps if self._tree.frame(step.node) is frame]

    @cached_property
    def compiles(self) -> list[cst.Call]:
        """The calls that make a code object of it, which those of `re.compile` do not."""
        return [one for one in self.calls("compile") if is_compile(self._flow, one)]

    def is_code_object(self, node: cst.CSTNode) -> bool:
        """Whether a node of its way comes after `compile`: that is called `code` whatever it is."""
        is_later = self.given and self._tree.start(node) > self._tree.end(self.given.node)
        return bool(is_later and self.compiles)

    def calls(self, *names: str) -> list[cst.Call]:
        """The calls of these names that it passes through."""
        calls = (step.node for step in self.steps if isinstance(step.node, cst.Call))
        return [call for call in calls if nodes.called_name(call) in names]

    @cached_property
    def parts(self) -> Template:
        """The one template that builds it, if there is one."""
        made = self._only_value(self.given) if self.given else None
        return (made and template(self._flow, made)) or []

    def _only_value(self, given: Given) -> cst.CSTNode | None:
        ends = self._flow.ends(*given, callers=False)
        is_only = len({one.node for one in ends}) == 1
        return next(iter(self._flow.values(*given, callers=False)), None) if is_only else None

    @cached_property
    def shape(self) -> str:
        text = shape(self.parts).strip()
        return "" if text == HOLE or len(text) > MAX_EXAMPLE else text

    @property
    def is_assembled(self) -> bool:
        """Whether other code is put round it anywhere on its way."""
        return any(Mode.FRAGMENT in step.mode for step in self.steps)

    @cached_property
    def is_whole_file(self) -> bool:
        """Whether it is a file's content as that was read, and no part or field of it."""
        reads = (
            one for one in self.steps if nodes.called_name(one.node) in vocabulary.FILE_READERS
        )
        return any(
            not one.path and not one.mode & (Mode.PARSED | Mode.FRAGMENT | Mode.OPAQUE)
            for one in reads
        )

    @cached_property
    def option(self) -> cst.Call | None:
        """The `add_argument` call that declares it."""
        sink = self._exposure.sink.node
        if self.given is None:
            call = self._tree.call_given(sink)
            return call if nodes.called_name(call) == "add_argument" else None
        if not isinstance(self.given.node, cst.Attribute):
            return None
        leaves = self._exposure.trace.leaves
        places = [sink, *(leaf.step.node for leaf in leaves if leaf.origin is Origin.CLI)]
        for module in dict.fromkeys(map(self._tree.module, places)):
            for call in self._tree.calls_spelt("add_argument", module.root):
                if declares_option(call, self.given.node.attr.value):
                    return call
        return None

    @cached_property
    def examples(self) -> list[ast.expr]:
        """The defaults and constant arguments that it is seen to be, parsed."""
        is_assigned = bool(split_assignment(self.shape)[1])
        texts = (split_assignment(one)[is_assigned] if self.shape else one for one in self.samples)
        return [one for one in map(parse_expression, texts) if one is not None]

    @cached_property
    def samples(self) -> list[str]:
        """The same as they are written, with the fixed parts of a built text round them."""
        return [one for one in self._example_texts() if len(one) <= MAX_SAMPLE][:MAX_SAMPLES]

    @cached_property
    def free_names(self) -> list[str]:
        """The variables that its fixed parts and its samples read and do not set."""
        texts = [self.shape.replace(HOLE, _FILLER), *self.samples]
        return [
            *dict.fromkeys(one for text in texts for one in free_names(text) if _FILLER not in one)
        ]

    @cached_property
    def is_json(self) -> bool:
        """Whether it is seen to be written by `json`, or to hold what only JSON spells."""
        makers = (self._flow.names(one.func) for one in self.calls("dumps"))
        is_dumped = any(name.endswith("json.dumps") for names in makers for name in names)
        return is_dumped or bool(vocabulary.JSON_CONSTANTS & {*self.free_names})

    def _example_texts(self) -> Iterator[str]:
        if self.given and not self.shape:
            yield from self._strings(self.given)
        elif len(inner := holes(self.parts)) == 1 and self.shape:
            yield from (self.shape.replace(HOLE, one) for one in self._strings(inner[0]))
        defaults = [nodes.keyword(self.option, "default")] if self.option else []
        for call in self.calls("getenv", "get"):
            defaults.append(nodes.argument(call, 1, "default", "fallback"))
        for default in filter(None, defaults):
            if (text := nodes.string_value(default)) is not None:
                yield text
            elif self.given is None:
                yield self._tree.text(default)

    def _strings(self, given: Given) -> Iterator[str]:
        """JSON's constants stay, though the code respells them for `eval`: they are a clue."""
        return literals(self._flow, given, unreplaced=vocabulary.JSON_CONSTANTS)

    def choices(self, node: cst.BaseExpression) -> list[str]:
        """The constants that a part of it is, unless it is also read or worked out."""
        made = (one.node for one in self._flow.ends(node))
        is_fixed = all(isinstance(one, cst.SimpleString | cst.Param) for one in made)
        return [one.strip() for one in self._strings(Given(node))] if is_fixed else []

    @cached_property
    def may_be_bytes(self) -> bool:
        """`eval` takes bytes, and `ast.literal_eval` does not."""
        return any(
            self._gives_bytes(step)
            and not any(nodes.called_name(one.node) in ("decode", "str") for one in step.trail())
            for step in self.steps
            if Mode.PARSED not in step.mode
        )

    def _gives_bytes(self, step: Ref) -> bool:
        node = step.node
        if isinstance(node, cst.Param):
            types = find(node.annotation, cst.Name) if node.annotation else ()
            return any(name.value in ("bytes", "bytearray", "AnyStr") for name in types)
        if isinstance(node, cst.SimpleString):
            return "b" in node.prefix
        if not isinstance(node, cst.Call | cst.Attribute):
            return False
        if isinstance(node, cst.Call) and nodes.called_name(node) == "open":
            modes = (nodes.string_value(arg.value) or "" for arg in node.args)
            if any(re.fullmatch(r"[rwa+]*b[r+]*", mode) for mode in modes):
                return True
        if self._exposure.trace.origin is Origin.MODEL:
            return False
        word = nodes.called_name(node) or nodes.last_name(node)
        names = self._flow.names(node)
        is_source = any(map(vocabulary.BYTES_SOURCES.search, names))
        return is_source or bool(vocabulary.GIVES_BYTES.fullmatch(word))


def is_compile(flow: Flow, node: cst.CSTNode) -> bool:
    return isinstance(node, cst.Call) and flow.is_one_of(node.func, "builtins.compile")
