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
    severities = {finding.severity for finding in findings}
    kinds = {kind for finding in findings for kind in sources_of(finding)}
    contexts = {finding.context for finding in findings}
    rules = sorted({(finding.code, f"{finding.code} {finding.name}") for finding in findings})
    levels = [level for level in reversed(Severity) if level in severities]
    places = [context for context in CONTEXTS if context in contexts]
    return element(
        "div",
        _choice("severity", "Severity", _plain(levels)),
        _choice("origin", "Source", ((kind, ORIGINS[kind]) for kind in Origin if kind in kinds)),
        _choice("rule", "Rule", rules),
        _choice("context", "Code", _plain(places)),
        _choice("file", "File", _plain(sorted({finding.path for finding in findings}))),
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
