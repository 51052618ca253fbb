"""The words of a command that is handed to another process."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import libcst as cst

from execlint.catalog.programs import LAUNCHERS, MANAGERS, SHELL
from execlint.flow.calls import CallSite, Given
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH
from execlint.flow.templates import HOLE, Template, shape, template
from execlint.syntax import nodes

MAX_VARIANTS = 24
RUNS_NEXT = re.compile(r"-[a-zA-Z]*c")
FROM_FILE, FROM_TEXT = "<", "<<<"
"""How a command cut from a shell line says where its standard input comes from."""

_MAX_DEPTH = 6
_SEPARATORS = ("&&", "||", ";", "|", "&", "(", ")")
_JOINED_STREAMS = re.compile(r"\d?>&\d")
_SETTING = re.compile(r"-.*|[\w\0]+=.*|[\d.]+[smh]?|\0[smh]", re.DOTALL)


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

    @property
    def template(self) -> Template:
        first, *rest = self.text.split(HOLE)
        return [first, *(one for pair in zip(self.holes, rest, strict=True) for one in pair)]

    def cut(self, start: int, end: int | None = None) -> Word:
        skipped, text = self.text.count(HOLE, 0, start), self.text[start:end]
        return Word(text, self.holes[skipped : skipped + text.count(HOLE)])


Command = list[Word]
_Elements = list[tuple[cst.BaseExpression, bool]]
"""Each is one word, or with its flag a sequence of them."""


def commands(flow: Flow, site: CallSite, first: int, *keywords: str) -> list[Command]:
    """The forms that a call's command can take: a list, separate arguments or a shell line."""
    return flow.remembered(_commands, (site, first, keywords))


def _commands(flow: Flow, question: tuple[CallSite, int, tuple[str, ...]]) -> list[Command]:
    site, first, keywords = question
    call = site.node
    if isinstance(call, cst.Call) and nodes.called_name(call).endswith(
        ("_exec", "execl", "execlp")
    ):
        found = _Reader(flow).joined(_positional(call)[first:], 0)
    else:
        givens = (one for one in site.argument(first, *keywords) if not one.path)
        found = [command for given in givens for command in commands_in(flow, given)]
    return [one for command in found for one in single_commands(command)]


def commands_in(flow: Flow, given: Given) -> list[Command]:
    """The forms of a value that holds a command, or a whole shell line."""
    return _Reader(flow).sequence(given, 0)


def _shell_line(command: Command) -> Word | None:
    """The text of `sh -c TEXT`."""
    if command and SHELL.fullmatch(command[0].text):
        for option, line in pairwise(command[1:]):
            if RUNS_NEXT.fullmatch(option.text):
                return line
    return None


def launched(command: Command, is_wanted: Callable[[Word], bool]) -> Command:
    """The command from a wanted program on, if only the likes of `sudo` or `uv run` precede it."""
    previous = ""
    for position, word in enumerate(command):
        name = word.text.rpartition("/")[2]
        is_setting = _SETTING.fullmatch(word.text)
        if not is_setting and is_wanted(word):
            return command[position:]
        is_value = previous.startswith("-") and previous != "--" and "=" not in previous
        if not (
            is_setting
            or is_value
            or name in LAUNCHERS | MANAGERS
            or (previous in MANAGERS and name == "run")
            or (previous == "timeout" and word.text == HOLE)
        ):
            break
        previous = word.text if is_setting else name
    return []


def single_commands(command: Command) -> Iterator[Command]:
    """The single commands of a shell line, and those that they hand to `sh -c`.

    The `sh -c` itself is kept only where a variable names a program in its text.
    """
    for part in _separated(command):
        line = _shell_line(launched(part, lambda word: bool(SHELL.fullmatch(word.text))))
        inner = list(single_commands(_split(line))) if line else []
        if not inner or any(one[0].text == HOLE for one in inner):
            yield part
        yield from inner


def _separated(command: Command) -> Iterator[Command]:
    part: Command = []
    piped: Command = []
    for position, word in enumerate(command):
        operator = "" if word.node else word.text
        if operator in ("<<", "<<-"):
            part += [Word(FROM_TEXT), _together(command[position + 1 :])]
            break
        if operator not in _SEPARATORS:
            part.append(word)
        elif part:
            yield part + piped
            source = {"cat": FROM_FILE, "echo": FROM_TEXT, "printf": FROM_TEXT}.get(part[0].text)
            piped = [Word(source), _together(part[1:])] if source and operator == "|" else []
            part = []
    if part:
        yield part + piped


def _together(words: Command) -> Word:
    holes = tuple(hole for word in words for hole in word.holes)
    return Word(" ".join(word.text for word in words), holes)


def _split(line: Word) -> Command:
    lexer = shlex.shlex(_JOINED_STREAMS.sub("", line.text), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        texts = list(lexer)
    except ValueError:
        texts = line.text.split()
    remaining = iter(line.holes)
    return [Word(text, tuple(next(remaining) for _ in range(text.count(HOLE)))) for text in texts]


def _positional(call: cst.Call) -> _Elements:
    return [
        (arg.value, bool(arg.star)) for arg in call.args if not arg.keyword and arg.star != "**"
    ]


def _combined(heads: list[Command], tails: list[Command]) -> list[Command]:
    """Every pairing, or where those are too many, each head and each tail at least once."""
    if len(heads) * len(tails) <= MAX_VARIANTS:
        return [head + tail for head, tail in product(heads, tails)]
    count = max(len(heads), len(tails))
    return [heads[n % len(heads)] + tails[n % len(tails)] for n in range(count)]


class _Reader:
    def __init__(self, flow: Flow) -> None:
        # Helpers that run any command have many callers, and few of those start Python.
        self.flow, self.tree = flow.in_file, flow.tree
        self._opposite_branches = cache(self._find_opposite_branches)
        self._sequences: dict[Given, list[Command]] = {}

    def word(self, given: Given, depth: int = 0) -> Word:
        """A value as text, with the constants that it is built from written out."""
        node = None if given.path else given.node
        made = self.flow.constant(*given) if depth < _MAX_DEPTH else None
        parts = template(self.flow, made) if made else None
        if parts is None:
            return Word(HOLE, (given,), node=node)
        return self._filled(parts, depth)._replace(node=node)

    def _filled(self, parts: Template, depth: int) -> Word:
        words = [
            Word(shape([part])) if isinstance(part, str) else self._hole(part, depth + 1)
            for part in parts
        ]
        return _together(words)._replace(text="".join(word.text for word in words))

    def _hole(self, given: Given, depth: int) -> Word:
        if nodes.called_name(given.node) == "join" and (listed := self._listed(given.node)):
            forms = self.sequence(Given(listed), depth)
            if len(forms) == 1 and not any(word.is_many for word in forms[0]):
                return _together(forms[0])
        return self.word(given, depth)

    def _listed(self, node: cst.CSTNode) -> cst.BaseExpression | None:
        """The words that a call joins with spaces, splits or copies."""
        if not isinstance(node, cst.Call):
            return None
        name, holder, first = nodes.called_name(node), nodes.receiver(node), nodes.argument(node, 0)
        is_shlex = nodes.last_name(holder) == "shlex"
        if name == "join":
            return first if is_shlex or nodes.string_value(holder) in (" ", " \\\n") else None
        if name == "split":
            return first if is_shlex or holder is None else holder
        return first if name in ("list", "tuple", "list2cmdline") else None

    def joined(self, elements: _Elements, depth: int) -> list[Command]:
        found: list[Command] = [[]]
        for node, is_many in elements:
            given = Given(node)
            forms = self.sequence(given, depth + 1) if is_many else [[self.word(given)]]
            found = _combined(found, forms)
        return found

    def sequence(self, given: Given, depth: int) -> list[Command]:
        unseen = [[Word(HOLE, (Given(given.node, (*given.path, EACH)),), is_many=True)]]
        if given in self._sequences or depth > _MAX_DEPTH:
            return self._sequences.get(given, unseen)
        self._sequences[given] = unseen
        found: list[Command] = []
        for end in self._ends(given):
            forms = None if end.path or Mode.LOST in end.mode else self._made(end.node, depth)
            before, after = (self.joined(one, depth) for one in self._added(end))
            for form in _combined(_combined(before, forms or unseen), after):
                found += [form] * (form not in found)
        self._sequences[given] = found[:MAX_VARIANTS] or unseen
        return self._sequences[given]

    def _ends(self, given: Given) -> list[Ref]:
        """Where a sequence starts out. A `*args` parameter is one such place."""
        found: dict[Ref, None] = {}
        for end in self.flow.ends(*given):
            trail = list(end.trail())
            if not any(map(self._is_extension, trail[:-1])):
                starred = (one for one in reversed(trail) if _is_starred(one))
                found[next(starred, end)] = None
        return list(found)

    def _is_extension(self, step: Ref) -> bool:
        parent = self.tree.parent(step.node)
        return isinstance(parent, cst.AugAssign) and parent.value is step.node

    def _added(self, end: Ref) -> tuple[_Elements, _Elements]:
        """What is put before and after the command in the variables that hold it."""
        before: dict[cst.BaseExpression, bool] = {}
        after: dict[cst.BaseExpression, bool] = {}
        for holder in (step.node for step in end.trail()):
            for use in self._earlier_uses(holder, end.node):
                parent = self.tree.parent(use)
                call = self.tree.call_of(parent)
                if isinstance(parent, cst.AugAssign) and parent.target is use:
                    after[parent.value] = True
                elif call and call.args and nodes.receiver(call) is use:
                    method, value = nodes.called_name(call), call.args[-1].value
                    if method == "insert" and nodes.key_value(call.args[0].value) == 0:
                        before[value] = False
                    elif method in ("append", "extend", "insert"):
                        after[value] = method == "extend"
        return list(reversed(before.items())), list(after.items())

    def _earlier_uses(self, holder: cst.CSTNode, made: cst.CSTNode) -> list[cst.BaseExpression]:
        """The mentions of a variable between the making of its value and this one."""
        if not isinstance(holder, (cst.Name, cst.Attribute)):
            return []
        tree, frame = self.tree, self.tree.frame(holder)
        since = tree.end(made) if tree.frame(made) is frame and made is not holder else 0
        uses = map(tree.reference, tree.names(nodes.last_name(holder), frame))
        opposite = self._opposite_branches(made)
        return [
            use
            for use in uses
            if since <= tree.start(use) < tree.start(holder)
            and nodes.dotted(use) == nodes.dotted(holder)
            and tree.frame(use) is frame
            and not any(tree.contains(branch, use) for branch in opposite)
        ]

    def _find_opposite_branches(self, made: cst.CSTNode) -> list[cst.CSTNode]:
        """The `else` of each `if` that it stands under."""
        return [
            parent.orelse
            for child, parent in self.tree.climb(made)
            if isinstance(parent, cst.If) and child is parent.body and parent.orelse
        ]

    def _made(self, node: cst.CSTNode, depth: int) -> list[Command] | None:
        if isinstance(node, (cst.List, cst.Tuple)):
            starred = [(one.value, isinstance(one, cst.StarredElement)) for one in node.elements]
            return self.joined(starred, depth)
        if isinstance(node, cst.Param):
            return self._arguments(node, depth)
        if isinstance(node, (cst.ListComp, cst.GeneratorExp)):
            return self._generated(node, depth)
        if isinstance(node, cst.BinaryOperation) and not _holds_text(node):
            return self.joined([(node.left, True), (node.right, True)], depth)
        if (parts := template(self.flow, node)) is not None:
            return [_split(self._filled(parts, depth))]
        listed = self._listed(node)
        return self.sequence(Given(listed), depth + 1) if listed else None

    def _arguments(self, starred: cst.Param, depth: int) -> list[Command]:
        """What each caller gives to `*args`."""
        function = self.tree.frame(starred)
        if not isinstance(function, cst.FunctionDef):
            return []
        found: list[Command] = []
        for site in self.flow.callers(function)[:MAX_VARIANTS]:
            given = site.given_to(function, starred)
            found += self.joined([(one.node, bool(one.path)) for one in given], depth)
        return found

    def _generated(self, node: cst.ListComp | cst.GeneratorExp, depth: int) -> list[Command]:
        """One round of the loop, where it is seen to make options; else what it runs over."""
        inner = node.for_in.inner_for_in
        if inner and isinstance(inner.iter, (cst.List, cst.Tuple)):
            return self.sequence(Given(inner.iter), depth + 1)
        if nodes.called_name(node.elt) in ("str", "quote"):
            return self.sequence(Given(node.for_in.iter), depth + 1)
        word = self.word(Given(node.elt))
        return [[word]] if word.text.startswith("-") else []


def _is_starred(step: Ref) -> bool:
    return isinstance(step.node, cst.Param) and step.node.star == "*" and not step.path


def _holds_text(node: cst.BinaryOperation) -> bool:
    """Whether it is anything but a sum of sequences."""
    parts = nodes.string_parts(node)
    return not isinstance(node.operator, cst.Add) or any(isinstance(one, str) for one in parts)
