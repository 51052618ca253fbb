"""The words of a command that is handed to another process."""

from __future__ import annotations

import shlex
from itertools import product
from typing import NamedTuple

import libcst as cst

from execlint.flow.calls import Given
from execlint.flow.selectors import EACH
from execlint.flow.semantics import Semantics
from execlint.flow.step import Mode, Step
from execlint.flow.templates import HOLE, holes, shape, template
from execlint.syntax import nodes

MAX_VARIANTS = 8
_MAX_DEPTH = 6
_SHELLS = {"sh", "bash", "dash", "zsh"}


class Word(NamedTuple):
    text: str
    """With `HOLE` for each part that is not a literal."""
    holes: tuple[Given, ...] = ()
    is_many: bool = False
    """It stands for any number of words that could not be seen."""
    node: cst.BaseExpression | None = None
    """Its expression, unless it was cut from a shell line."""

    @property
    def whole(self) -> tuple[Given, ...]:
        return (Given(self.node),) if self.node else self.holes


Command = list[Word]


def commands(semantics: Semantics, call: cst.Call, first: int, *keywords: str) -> list[Command]:
    """The forms that a call's command can take: a list, separate arguments or a shell line."""
    given = nodes.argument(call, first, *keywords)
    if given is None:
        return []
    reader = _Reader(semantics)
    spread = [arg for arg in call.args[first:] if not arg.keyword and arg.star != "**"]
    if nodes.called_name(call).endswith(("_exec", "execl", "execlp")):
        found = reader.joined([(arg.value, bool(arg.star)) for arg in spread], 0)
    else:
        found = reader.sequence(given, 0)
    return [_inside_shell(command) for command in found if command]


def _inside_shell(command: Command) -> Command:
    is_shell = command[0].text.rpartition("/")[2] in _SHELLS
    if is_shell and len(command) > 2 and command[1].text in ("-c", "-lc"):
        return _split(command[2]) or command
    return command


def _split(line: Word) -> Command:
    try:
        texts = shlex.split(line.text)
    except ValueError:
        texts = line.text.split()
    remaining = iter(line.holes)
    return [Word(text, tuple(next(remaining) for _ in range(text.count(HOLE)))) for text in texts]


class _Reader:
    def __init__(self, semantics: Semantics) -> None:
        self.semantics, self.tree = semantics, semantics.tree

    def word(self, node: cst.BaseExpression) -> Word:
        ends = self.semantics.ends(node, callers=False)
        known = len(ends) == 1 and not ends[0].path and not ends[0].stack
        parts = template(self.semantics, ends[0].node) if known else None
        if parts is None:
            return Word(HOLE, (Given(node),), node=node)
        return Word(shape(parts), (*holes(parts),), node=node)

    def joined(self, elements: list[tuple[cst.BaseExpression, bool]], depth: int) -> list[Command]:
        """Each element is one word, or with its flag a sequence of them."""
        found: list[Command] = [[]]
        for node, is_many in elements:
            forms = self.sequence(node, depth + 1) if is_many else [[self.word(node)]]
            found = [head + tail for head, tail in product(found, forms)][:MAX_VARIANTS]
        return found

    def sequence(self, node: cst.BaseExpression, depth: int) -> list[Command]:
        unseen = [Word(HOLE, (Given(node, (EACH,)),), is_many=True)]
        if depth > _MAX_DEPTH:
            return [unseen]
        found: list[Command] = []
        for end in self.semantics.ends(node):
            if not self._is_extension(end):
                added = self._added(end)
                forms = None if end.path or Mode.LOST in end.mode else self._made(end.node, depth)
                tails = self.joined(added, depth)
                found += [head + tail for head, tail in product(forms or [unseen], tails)]
        return found[:MAX_VARIANTS] or [unseen]

    def _is_extension(self, end: Step) -> bool:
        return any(
            isinstance(parent := self.tree.parent(step.node), cst.AugAssign)
            and parent.value is step.node
            for step in end.trail()
        )

    def _added(self, end: Step) -> list[tuple[cst.BaseExpression, bool]]:
        """What `append`, `extend` and `+=` add to the variables that hold the command."""
        added: dict[cst.BaseExpression, bool] = {}
        for variable in (step.node for step in end.trail() if isinstance(step.node, cst.Name)):
            for name in self.tree.names(variable.value, self.tree.frame(variable)):
                parent = self.tree.parent(name)
                if not self.tree.start(name) < self.tree.start(variable):
                    continue
                if isinstance(parent, cst.AugAssign) and parent.target is name:
                    added[parent.value] = True
                elif (call := self.tree.call_of(parent)) and nodes.receiver(call) is name:
                    if nodes.called_name(call) in ("append", "extend", "insert") and call.args:
                        added[call.args[-1].value] = nodes.called_name(call) == "extend"
        return list(added.items())

    def _made(self, node: cst.CSTNode, depth: int) -> list[Command] | None:
        if isinstance(node, cst.List | cst.Tuple):
            starred = [(one.value, isinstance(one, cst.StarredElement)) for one in node.elements]
            return self.joined(starred, depth)
        parts = template(self.semantics, node)
        if parts is not None and (isinstance(node, nodes.Text) or shape(parts).strip(HOLE)):
            return [_split(Word(shape(parts), (*holes(parts),)))]
        if parts is not None:
            return self.joined([(one.node, True) for one in holes(parts)], depth)
        if isinstance(node, cst.Call) and nodes.called_name(node) in ("split", "join", "list"):
            inner = nodes.argument(node, 0) or nodes.receiver(node)
            return self.sequence(inner, depth + 1) if inner else None
        return None
