"""The rules: one `rules/<CODE>.toml` each, read only when asked for."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from execlint.catalog.location import EXAMPLES, RULES
from execlint.errors import unknown

ExampleKind = Literal["reported", "quiet"]

Role = Literal["sink", "guard", "isolation", "meta"]
SinkKind = Literal[
    "", "expression", "statements", "library", "process", "agent", "restricted", "sandbox"
]

DEPENDENCY_RULE = "XEC106"
"""The one rule that is run only where `--dependencies` asks for it."""
_EXPECTATION = r"(?m) *# expect: .*$"


@dataclass(frozen=True)
class Trigger:
    """What a file must hold, all of it, for a rule to be run on it."""

    sinks: bool = False
    """A call that some sink model could describe."""
    lookups: bool = False
    """A computed name that may be looked up in a module."""
    imports: tuple[str, ...] = ()
    """An import of one of these packages."""
    words: tuple[str, ...] = ()
    """One of these words."""
    patterns: tuple[str, ...] = ()
    """A match for each of these, in text that still has its comments and strings."""


@dataclass(frozen=True)
class RuleDefinition:
    code: str
    name: str
    summary: str
    explanation: str
    """Paragraphs with `code` spans, separated by blank lines. The first says what is reported."""
    role: Role
    """What its findings stand on. `meta` is execlint's own work, or a comment addressed to it."""
    sink_kind: SinkKind = ""
    """What runs the text, for a rule that sink models can name."""
    check: str = ""
    """The function that reports it, by its dotted name under `execlint.checks`."""
    triggers: tuple[Trigger, ...] = ()
    """Any one is enough."""
    remedies: tuple[str, ...] = ()
    """The ids of the remedies that usually fit."""
    cwe: tuple[int, ...] = ()
    advice: str = ""
    """What to do, for a rule whose findings carry no remedy."""
    inline_examples: tuple[tuple[str, str], ...] = ()
    """For the rules about comments, which a fixture's marks would disturb."""

    @property
    def paragraphs(self) -> list[str]:
        """The explanation's paragraphs, each on one line."""
        return [" ".join(paragraph.split()) for paragraph in self.explanation.split("\n\n")]

    def example(self, kind: ExampleKind) -> str:
        """Code that the rule reports, or leaves alone, without the marks that test it."""
        text = dict(self.inline_examples).get(kind)
        if text is None:
            text = (EXAMPLES / f"{self.code}_{kind}.py").read_text(encoding="utf-8")
        return re.sub(_EXPECTATION, "", text).strip("\n")


@cache
def rule_codes() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in RULES.glob("XEC*.toml")))


@cache
def rule(code: str) -> RuleDefinition:
    import tomllib

    table = tomllib.loads((RULES / f"{code}.toml").read_text(encoding="utf-8"))
    return RuleDefinition(
        code=code,
        explanation=table.pop("explanation").strip(),
        remedies=tuple(table.pop("remedies", ())),
        sink_kind=table.pop("sink-kind", ""),
        triggers=tuple(map(_trigger, table.pop("triggers", ()))),
        cwe=tuple(table.pop("cwe", ())),
        inline_examples=tuple(table.pop("examples", {}).items()),
        **table,
    )


def _trigger(table: dict[str, Any]) -> Trigger:
    lists: dict[str, Any] = {key: tuple(one) for key, one in table.items() if isinstance(one, list)}
    return Trigger(**table | lists)


def rules() -> tuple[RuleDefinition, ...]:
    return tuple(map(rule, rule_codes()))


def find_rule(code_or_name: str) -> RuleDefinition:
    """The rule that a user means, in any letter case."""
    given = code_or_name.strip()
    if given.upper() in rule_codes():
        return rule(given.upper())
    by_name = {one.name: one for one in rules()}
    if given.lower() in by_name:
        return by_name[given.lower()]
    if any(character.isdigit() for character in given):
        raise unknown("rule", given.upper(), rule_codes())
    raise unknown("rule", given, by_name)
