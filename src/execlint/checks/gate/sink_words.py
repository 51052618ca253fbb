"""Which sinks a file could hold, given the libraries that it imports."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from functools import cache
from itertools import groupby, takewhile

from execlint.catalog.models import SinkModel
from execlint.catalog.rules import Trigger
from execlint.checks.gate.lending import Lending
from execlint.checks.gate.lookup_words import lookup_offsets
from execlint.checks.gate.watched import REFLECTION, Watched
from execlint.syntax.words import Imports, find_word, matches

_STEM = 4
_BUILTINS_HELD = re.compile(
    r"builtins(?!\.[a-z]|\.__import__)(?<!setattr\(builtins)(?<!\.object\(builtins)"
    r"(?:(?<!import builtins)|[\s\\]++as\b)"
)
"""Any mention but a plain import, a plain attribute or a patch."""
_BUILTINS_BY_NAME = ("__builtin", '"builtins"', "'builtins'")

_WRITES = ("write", "copyfileobj", "retrieve", "download", "file=", "file =", ".save")


class Gate:
    def __init__(
        self,
        triggers: Iterable[Trigger],
        sinks: Iterable[SinkModel],
        own_sinks: Iterable[SinkModel],
    ) -> None:
        sinks, own_sinks = list(sinks), list(own_sinks)
        self._packages = {name for model in (*sinks, *own_sinks) for name in model.packages}
        self.lending = Lending(sinks)
        self._triggers = set(triggers)
        self._by_library: dict[str, dict[str, list[SinkModel]]] = {}
        self._on_variable: dict[str, set[str]] = {}
        """Members that are known by what their object is called, as in `df.query`."""
        self._anywhere: set[str] = set()
        self._own = {_member(name) for model in own_sinks for name in model.names} - {"*"}
        for model in sinks:
            for name in model.names:
                if _member(name) != "*":
                    self._add(name, model)
        # A short name is slow to look for, so the members of such a variable go first.
        short = (one for name, one in self._on_variable.items() if len(name) <= _STEM)
        self._looked_for = set(self._by_library.setdefault("builtins", {})).union(*short)

    def _add(self, name: str, model: SinkModel) -> None:
        library, member = name.partition(".")[0], _member(name)
        if "*" in library and "." in name and (variable := name.split(".")[-2].strip("*()")):
            self._on_variable.setdefault(variable.lstrip("_"), set()).add(member)
            return
        self._by_library.setdefault(library, {}).setdefault(member, []).append(model)
        if model.anywhere or "*" in library:
            self._anywhere.add(member)

    def watched(self, text: str, imports: Imports, lent: Set[str] = frozenset()) -> Watched:
        """`text` is in the form in which Python compares names.

        `lent` holds the members that other files of the project make available.
        """
        found = self.watched_alone(text, imports)
        for loan in sorted(self.lending.spelt_in(text, imports) & lent) if lent else ():
            member, needs_no_text, _ = loan.partition("=")
            found.borrowed[member] = (
                None if needs_no_text else self.lending.text_keywords.get(member)
            )
            if member not in found.dotted and member not in found.bare:
                found.only_borrowed.add(member)
            found.dotted.add(member)
            if imports.takes(member) or imports.takes("*"):
                found.bare.add(member)
        return found

    def watched_alone(self, text: str, imports: Imports) -> Watched:
        """Without what other files lend."""
        met = {one for one in self._triggers if _meets(one, text, imports)}
        found = Watched(text=text, imports=imports, triggers=met)
        found.packages = self._imported_packages(imports)
        for library in sorted((self._by_library.keys() & imports.words()) - {"builtins"}):
            for member in _members_in(text, tuple(self._by_library[library])):
                _watch(found, library, member, self._by_library[library][member], imports)
        ending = {word for word in self._looked_for if any(_endings(word, text))}
        others = {member for member in self._own if member in text}
        found.bare |= others
        others.update(self._known_by_variable(text, ending))
        for member in others:
            found.commands.pop(member, None)
            found.switched_off.pop(member, None)
        found.dotted |= others
        found.on_instances = {one for one in self._anywhere - found.dotted if one in text}
        found.dotted |= found.on_instances
        _watch_builtins(found, ending & self._by_library["builtins"].keys(), imports)
        return found

    def _imported_packages(self, imports: Imports) -> set[str]:
        return set(filter(imports.mentions, self._packages))

    def _known_by_variable(self, text: str, ending: set[str]) -> Iterable[str]:
        for variable, members in self._on_variable.items():
            if (members & ending or members - self._looked_for) and variable in text:
                on = rf"{re.escape(variable)}(?:[\s\\()]|#.*\n){{0,99}}\.[\s\\]*(\w+)"
                yield from members.intersection(re.findall(on, text))


class OpenGate(Gate):
    """For `--exhaustive`: every rule is run, and every modelled name is resolved."""

    def watched_alone(self, text: str, imports: Imports) -> Watched:
        by_key = (*self._by_library.values(), *self._on_variable.values())
        words = self._own.union(REFLECTION, *by_key)
        found = Watched(words, set(words), self._triggers, text=text, is_open=True)
        found.packages = self._imported_packages(imports)
        return found


def _members_in(text: str, members: tuple[str, ...]) -> list[str]:
    """Those that end a word. One search finds all that start alike, as `execv` and `execl` do."""
    searches = (
        (start, _ending_a_word(words)) for start, words in _searches(members) if start in text
    )
    return sorted({one[0] for start, search in searches for one in matches(search, start, text)})


@cache
def _searches(members: tuple[str, ...]) -> list[tuple[str, str]]:
    groups = [list(alike) for _, alike in groupby(sorted(members), lambda one: one[:_STEM])]
    return [(_shared_start(group), "|".join(group)) for group in groups]


def _shared_start(words: list[str]) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(words[0], words[-1], strict=False))
    return "".join(letter for letter, _ in pairs)


def _watch_builtins(found: Watched, words: set[str], imports: Imports) -> None:
    text = found.text
    found.bare |= words
    if "builtin" in text and (
        imports.mentions("builtins") or any(one in text for one in _BUILTINS_BY_NAME)
    ):
        is_held = "__builtin" in text or _BUILTINS_HELD.search(text)
        reflection = {word for word in REFLECTION if is_held and word in text}
        found.bare |= reflection
        found.dotted |= reflection | words


def _watch(
    found: Watched, library: str, member: str, models: list[SinkModel], imports: Imports
) -> None:
    text = found.text
    is_command = all(model.takes == "command" for model in models)
    is_taken = imports.takes(member) and (not is_command or f" {library} " in imports.packages)
    is_bare = is_taken or imports.takes("*")
    if not (find_word(text, member) >= 0 if is_bare else _has_attribute(text, member)):
        return
    is_off = not any(re.split("[. ]", model.when)[0] in text for model in models)
    if is_off and "**" not in text:
        return
    if all(model.takes == "module" for model in models) and not _may_write_module(text, models):
        return
    if member == "run" and not any(_names_its_class(text, model) for model in models):
        return
    for narrowed, applies in ((found.commands, is_command), (found.switched_off, is_off)):
        if applies and (member in narrowed or member not in found.dotted):
            narrowed[member] = library
        else:
            narrowed.pop(member, None)
    found.dotted.add(member)
    found.bare.update([member] * is_bare)


def _may_write_module(text: str, models: list[SinkModel]) -> bool:
    has_path = any(model.receiver for model in models) or ".py'" in text or '.py"' in text
    return has_path and any(word in text for word in _WRITES)


def _names_its_class(text: str, model: SinkModel) -> bool:
    """For a method with so common a name that importing its library says little."""
    classes = (re.search(r"(\w+)\(\)\.\w+$", name) for name in model.names)
    return any(not found or found[1] in text for found in classes)


def _meets(trigger: Trigger, text: str, imports: Imports) -> bool:
    return (
        (not trigger.imports or any(map(imports.mentions, trigger.imports)))
        and (not trigger.words or _has_any(trigger.words, text))
        and all(re.search(pattern, text) for pattern in trigger.patterns)
        and (not trigger.lookups or next(lookup_offsets(text, imports), None) is not None)
    )


def _has_any(words: tuple[str, ...], text: str) -> bool:
    return any(any(matches(search, stem, text)) for stem, search in _by_stem(words))


@cache
def _by_stem(words: tuple[str, ...]) -> list[tuple[str, re.Pattern[str]]]:
    """Words that differ only in the marks after them cost one search."""
    groups: dict[str, list[str]] = {}
    for word in words:
        groups.setdefault(word.rstrip("\"'=( _"), []).append(re.escape(word))
    return [(stem, re.compile("|".join(alike))) for stem, alike in groups.items()]


@cache
def _ending_a_word(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{words})(?![A-Za-z0-9_])")


def _endings(word: str, text: str) -> Iterator[re.Match[str]]:
    return matches(_ending_a_word(word), word, text)


def _member(name: str) -> str:
    return name.rpartition(".")[2].removesuffix("()")


def _has_attribute(text: str, word: str) -> bool:
    """A word at the start of a line may follow a dot and a comment."""
    for start in map(re.Match.start, _endings(word, text)):
        line = text[max(start - 200, 0) : start].rpartition("\n")[2].rstrip()
        if not line or line.endswith("."):
            return True
    return False
