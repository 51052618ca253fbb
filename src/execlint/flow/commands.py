"""The words of a command that is handed to another process, however it is put together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product

from execlint import ir
from execlint.flow.calls import Given, Site
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, Word, single_commands, split, together
from execlint.flow.steps import Mark, Step
from execlint.flow.templates import HOLE, Template, shape, template
from execlint.ir import Entry, Instruction

_TAKE_WORDS = ("_exec", "execl", "execlp")
"""How the names of the functions end that take each word as an argument."""
_ADDING_METHODS = ("append", "extend", "insert")


def commands(flow: Flow, site: Site, first: int, *keywords: str) -> list[Command]:
    """Return the forms that a call's command can take: a list, arguments or a shell line."""
    return flow.remembered(_commands, (site, first, keywords)) or []


def _commands(flow: Flow, question: tuple[Site, int, tuple[str, ...]]) -> list[Command]:
    site, first, keywords = question
    if isinstance(site.call, ir.Call) and site.call.called_name.endswith(_TAKE_WORDS):
        arguments = [one for one in site.call.arguments if not one.keyword and one.star != "**"]
        entries = [Entry(one.value, is_spread=bool(one.star)) for one in arguments[first:]]
        forms = _Reader(flow).joined(entries, 0)
    else:
        wholes = (given for given in site.argument(first, *keywords) if not given.path)
        forms = [form for given in wholes for form in commands_in(flow, given)]
    return [command for form in forms for command in single_commands(form)]


def commands_in(flow: Flow, given: Given) -> list[Command]:
    """Return the forms of a value that holds a command, or a whole shell line."""
    return _Reader(flow).sequence(given, 0)


class _Reader:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._sequences: dict[Given, list[Command]] = {}

    def word(self, given: Given, depth: int = 0) -> Word:
        """Return a value as text, with the constants that it is built from written out."""
        value = None if given.path else given.value
        made = self.flow.constant(*given) if depth < LIMITS.nesting else None
        parts = template(self.flow, made) if made else None
        word = Word(HOLE, (given,)) if parts is None else self._filled(parts, depth)
        return word._replace(value=value)

    def _filled(self, parts: Template, depth: int) -> Word:
        words = [
            Word(shape([part])) if isinstance(part, str) else self._hole(part.given, depth + 1)
            for part in parts
        ]
        return together(words, "")

    def _hole(self, given: Given, depth: int) -> Word:
        if ir.called_name(given.value) == "join" and (listed := self._same_words(given.value)):
            forms = self.sequence(Given(listed), depth)
            if len(forms) == 1 and not any(word.is_many for word in forms[0]):
                return together(forms[0])
        return self.word(given, depth)

    def joined(self, entries: Iterable[Entry], depth: int) -> list[Command]:
        """Return the forms of a list with these entries."""
        found: list[Command] = [[]]
        for value, _, is_spread in entries:
            given = Given(value)
            forms = self.sequence(given, depth + 1) if is_spread else [[self.word(given)]]
            found = _combined(found, forms)
        return found

    def sequence(self, given: Given, depth: int) -> list[Command]:
        """Return the forms of a list of words, or of a shell line."""
        unseen = [[Word(HOLE, (given.part(EACH),), is_many=True)]]
        if given in self._sequences or depth > LIMITS.nesting:
            return self._sequences.get(given, unseen)
        self._sequences[given] = unseen
        found: list[Command] = []
        for start in _starts(self.flow, given):
            forms = self._made(start.value, depth) if start.is_whole else None
            for additions in _additions(self.flow, start):
                before, after = (self.joined(added, depth) for added in additions)
                for form in _combined(_combined(before, forms or unseen), after):
                    if form not in found:
                        found.append(form)
        self._sequences[given] = _first_forms(found) or unseen
        return self._sequences[given]

    def _made(self, value: Instruction, depth: int) -> list[Command] | None:
        if isinstance(value, ir.Build) and value.is_comprehension:
            return self._generated(value.entries[0].value, depth)
        if isinstance(value, ir.Build) and value.kind in ("list", "tuple"):
            return self.joined(value.entries, depth)
        if isinstance(value, ir.Parameter):
            return self._arguments(value, depth)
        parts = template(self.flow, value)
        if parts is None:
            listed = self._same_words(value)
            return self.sequence(Given(listed), depth + 1) if listed else None
        if isinstance(value, ir.Operator) and not any(isinstance(part, str) for part in parts):
            lists = [
                Entry(part.value, is_spread=True) for part in parts if not isinstance(part, str)
            ]
            return self.joined(lists, depth)
        return [split(self._filled(parts, depth))]

    def _same_words(self, call: Instruction) -> Instruction | None:
        """Return the words that a call joins with spaces, splits or copies."""
        if not isinstance(call, ir.Call):
            return None
        first = call.argument(0)
        if self.flow.is_one_of(call.callee, "shlex.join", "shlex.split"):
            return first
        if call.called_name == "join":
            return first if ir.text_of(call.receiver) in (" ", " \\\n") else None
        if call.called_name in ("split", "copy"):
            return call.receiver
        return first if call.called_name in ("list", "tuple", "list2cmdline") else None

    def _arguments(self, starred: ir.Parameter, depth: int) -> list[Command]:
        """Return what each caller gives to `*args`."""
        function = starred.scope
        assert isinstance(function, ir.Function)
        found: list[Command] = []
        for site in self.flow.nearby.usage(function).calls:
            givens = site.given_to(function, starred)
            found += self.joined((Entry(one.value, None, bool(one.path)) for one in givens), depth)
        return found

    def _generated(self, element: Instruction, depth: int) -> list[Command]:
        """Return one round of a comprehension that makes options, or else what it runs over."""
        is_converted = isinstance(element, ir.Call) and element.called_name in ("str", "quote")
        item = ir.source_of(element.operands[-1] if is_converted else element)
        if isinstance(item, ir.Iterate) and (is_converted or isinstance(item.source, ir.Build)):
            return self.sequence(Given(item.source), depth + 1)
        word = self.word(Given(element))
        return [[word]] if word.text.startswith("-") else []


def _combined(heads: list[Command], tails: list[Command]) -> list[Command]:
    """Return every pairing; or where those are too many, each head and each tail at least once."""
    if len(heads) * len(tails) <= LIMITS.variants:
        return [head + tail for head, tail in product(heads, tails)]
    count = max(len(heads), len(tails))
    return [heads[n % len(heads)] + tails[n % len(tails)] for n in range(count)]


def _first_forms(forms: list[Command]) -> list[Command]:
    """Return as many as are kept. Of too many, those with no variable part are dropped first."""
    if len(forms) > LIMITS.variants:
        forms = sorted(forms, key=lambda form: not any(word.holes for word in form))
    return forms[: LIMITS.variants]


def _is_extension(value: Instruction) -> bool:
    return isinstance(value, ir.Operator) and value.symbol == "+" and value.is_in_place


def _starts(flow: Flow, given: Given) -> list[Step]:
    """Return where a sequence is made, before any `+=`. A `*args` parameter is one such place."""
    starred: list[Step] = []

    def unextended(step: Step) -> list[Step] | None:
        if step.path:
            return None
        if isinstance(step.value, ir.Parameter) and step.value.star == "*":
            starred.append(step)
            return []
        return [step.to(step.value.operands[0])] if _is_extension(step.value) else None

    ends = flow.nearby.origins(Step(*given), LIMITS.side_callers, True, unextended)
    return [end for end in starred + ends if not end.marks & (Mark.DOUBT | Mark.ESCAPED)]


def _additions(flow: Flow, start: Step) -> list[tuple[list[Entry], list[Entry]]]:
    """Return what is put before a sequence, and after it, on each way to its being used.

    What is added on only some paths is taken to be there, unless another addition excludes it.
    """
    way = [step for step in start.trail() if not step.path]
    last_uses = {step.value.body: step.value for step in way}
    order = list(last_uses)
    changes = (
        change
        for change in dict.fromkeys(_changes(flow, way[0], order) if way else ())
        if change.body in last_uses and change.may_precede(last_uses[change.body])
    )
    paths: list[tuple[Instruction, ...]] = [()]
    for change in sorted(changes, key=lambda change: (order.index(change.body), change.index)):
        kept = [tuple(made for made in path if _may_follow(change, made)) for path in paths]
        others = [path for path, possible in zip(paths, kept, strict=True) if path != possible]
        paths = list(dict.fromkeys([*others, *((*path, change) for path in kept)]))
        del paths[LIMITS.variants :]
    return list(map(_entries_added, paths))


def _may_follow(change: Instruction, earlier: Instruction) -> bool:
    return earlier.body is not change.body or earlier.may_precede(change)


def _entries_added(changes: Iterable[Instruction]) -> tuple[list[Entry], list[Entry]]:
    before: list[Entry] = []
    after: list[Entry] = []
    for change in changes:
        name = ir.called_name(change)
        entry = Entry(change.operands[-1], is_spread=name not in ("append", "insert"))
        if name == "insert" and ir.key_of(change.operands[1]) == 0:
            before.insert(0, entry)
        else:
            after.append(entry)
    return before, after


def _changes(flow: Flow, made: Step, bodies: list[ir.Body]) -> Iterator[Instruction]:
    """Yield each `+=`, `append`, `extend` and `insert` that is done to a sequence."""

    def extended(step: Step) -> list[Step]:
        users = step.value.users if step.is_whole else ()
        return [
            step.to(one) for one in users if _is_extension(one) and one.operands[0] is step.value
        ]

    if not any(flow.remembered(_adds_to_sequences, body) for body in bodies):
        return
    for step in flow.onward(made.value, (), made.frame, extended).steps:
        if step.is_whole and not step.marks:
            yield from (following.value for following in extended(step))
            methods = (user for user in step.value.users if user.name in _ADDING_METHODS)
            yield from (call for call in map(ir.call_of, methods) if call and call.arguments)


def _adds_to_sequences(_: Flow, body: ir.Body) -> bool:
    return any(map(body.named, _ADDING_METHODS)) or any(map(_is_extension, body.instructions))
