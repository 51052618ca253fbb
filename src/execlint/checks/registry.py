"""The rules that analyse code, as `rules/` declares them. Listing them does not load libcst."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from execlint.catalog.rules import Trigger, rules
from execlint.finding import Finding

if TYPE_CHECKING:
    from execlint.checks.checked_file import CheckedFile

    Check = Callable[[CheckedFile], Iterable[Finding]]


class Rule(NamedTuple):
    """One check. Codes that name the same function share it, as a sink and its guards do."""

    codes: tuple[str, ...]
    triggers: frozenset[Trigger]
    run: Check


@cache
def registered_rules() -> tuple[Rule, ...]:
    by_check: dict[str, Rule] = {}
    for declared in (one for one in rules() if one.role != "meta"):
        code, check = declared.code, declared.check
        if not check or not declared.triggers:
            raise ValueError(f"rules/{code}.toml needs a check and its triggers")
        codes, triggers, run = by_check.get(check, Rule((), frozenset(), partial(_run, check)))
        by_check[check] = Rule((*codes, code), triggers.union(declared.triggers), run)
    return tuple(by_check.values())


def import_checks() -> None:
    """For a process that is about to fork, so that its workers need not."""
    for one in rules():
        if one.check:
            _imported(one.check)


@cache
def _imported(check: str) -> Check:
    module, _, name = check.rpartition(".")
    return cast("Check", getattr(import_module(f"execlint.checks.{module}"), name))


def _run(check: str, file: CheckedFile) -> Iterable[Finding]:
    return _imported(check)(file)
