"""The filter bar. The page's script keeps its counts, and copies its state into the address."""

from __future__ import annotations

from collections.abc import Iterable

from execlint.finding import Origin, Result, Severity
from execlint.report.grouping import CONTEXTS, with_accepted
from execlint.report.page.cards import sources_of
from execlint.report.page.markup import Markup, element
from execlint.report.page.overview import ORIGINS

_CLEAR = element("button", "Clear filters", type="button", class_="clear")


def bar(result: Result) -> Markup:
    findings = with_accepted(result)
    severities = {one.severity for one in findings}
    kinds = {kind for one in findings for kind in sources_of(one)}
    contexts = {one.context for one in findings}
    rules = sorted({(one.code, f"{one.code} {one.name}") for one in findings})
    places = [one for one in CONTEXTS if one in contexts]
    return element(
        "div",
        _choice(
            "severity", "Severity", _plain(one for one in reversed(Severity) if one in severities)
        ),
        _choice("origin", "Source", ((one, ORIGINS[one]) for one in Origin if one in kinds)),
        _choice("rule", "Rule", rules),
        _choice("context", "Code", _plain(places)),
        _choice("file", "File", _plain(sorted({one.path for one in findings}))),
        _choice("status", "Status", _plain(["open", "accepted"])) if result.accepted else "",
        element("label", "Search", Markup('<input id="search" type="search">')),
        element(
            "p",
            element("output", id="shown"),
            _CLEAR,
            element("a", "Top", href="#top"),
        ),
        id="filters",
        role="search",
        hidden="",  # The script shows them, as they do nothing without it.
    )


def no_match() -> Markup:
    return element("p", "No finding matches these filters. ", _CLEAR, id="no-match", hidden="")


def _plain(values: Iterable[str]) -> Iterable[tuple[str, str]]:
    return ((value, value) for value in values)


def _choice(name: str, label: str, choices: Iterable[tuple[str, str]]) -> Markup:
    options = (element("option", text, value=value) for value, text in choices)
    select = element("select", element("option", "all", value=""), *options, id=name)
    return element("label", label, select)
