"""The top of the page: what was checked, the totals, and which sources reach which files."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

from execlint.finding import Finding, Origin, Result, Severity
from execlint.report import prose, summary
from execlint.report.escaping import printable
from execlint.report.grouping import Block, fix_first, priority
from execlint.report.page import markup
from execlint.report.page.cards import Cards, sources_of
from execlint.report.page.markup import Markup, element, joined, paragraph
from execlint.report.phrases import counted, finding_place, place

ORIGINS = {
    Origin.MODEL: "model output",
    Origin.TOOL_ARGUMENT: "tool argument",
    Origin.HTTP: "web request",
    Origin.NETWORK: "network",
    Origin.CLI: "command line",
    Origin.STDIN: "standard input",
    Origin.ENVIRONMENT: "environment",
    Origin.DATABASE: "database",
    Origin.FILE: "file",
    Origin.UNKNOWN: "not traced",
    Origin.OWN: "the program",
}
_FIRST_FILES = 8


def scope(result: Result) -> Markup:
    paths = "the whole project"
    if summary.paths(result):
        paths = "only " + ", ".join(f"`{path}`" for path in result.scope.paths)
    commit = result.scope.commit
    settings = (
        f"`{setting.key} = {setting.value}` ({setting.file or 'flag'})"
        for setting in result.scope.settings
    )
    facts = {
        "Checked": f"{paths}: {counted(result.files, 'file')}",
        "Commit": f"`{commit[:12]}`, with any changes on disk" if commit else "none found",
        "Rules": summary.rules(result) or "all",
        "Settings": "; ".join(settings) or "the defaults",
        "Not shown": summary.not_shown(result),
        "Accepted": summary.accepted(result),
        "Skipped": summary.skipped(result),
        **summary.packages(result),
        "Warnings": "; ".join(result.warnings),
    }
    entries = (
        joined(element("dt", name), element("dd", markup.prose(text)))
        for name, text in facts.items()
        if text
    )
    return markup.section("scope", "What was checked", element("dl", *entries))


def totals(result: Result) -> Markup:
    shown = Counter(finding.severity for finding in result.findings)
    hidden = Counter(finding.severity for finding in result.hidden_findings)
    tiles = [
        _tile(severity, shown[severity], hidden[severity], _counted(severity=severity))
        for severity in reversed(Severity)
    ]
    accepted = _filtered(status="accepted")
    tiles.append(_tile("accepted", len(result.accepted), len(result.hidden_accepted), accepted))
    if unread := len({problem.path for problem in result.problems}):
        tiles.append(_tile("not analysed", unread, 0, "#problems"))
    return element("ul", *tiles, class_="totals")


def _tile(name: str, shown: int, hidden: int, address: str) -> Markup:
    if hidden:
        label = f"{name} ({hidden:,} more not shown)" if shown else f"{name} (not shown)"
    else:
        label = name
    content = joined(element("strong", f"{shown or hidden:,}"), f" {label}")
    inner = element("a", content, href=address) if shown else element("span", content)
    return element("li", inner, class_=name.replace(" ", "-") if shown + hidden else "none")


def newly_accepted(result: Result) -> Markup:
    if not result.newly_accepted:
        return Markup()
    rows = (
        element(
            "tr",
            element("td", markup.badge(risk.finding.severity)),
            element("td", markup.path(finding_place(risk.finding)), class_="place"),
            element("td", markup.prose(risk.finding.message)),
            element("td", prose.how_accepted(risk)),
        )
        for risk in result.newly_accepted
    )
    table = markup.table(["Severity", "Place", "Finding", "Accepted by"], rows)
    return markup.section("newly-accepted", "Newly accepted since the revision", table)


def problems(result: Result) -> Markup:
    if not result.problems:
        return Markup()
    rows = (
        element(
            "tr",
            element(
                "td", markup.path(place(problem.path, problem.cell, problem.line)), class_="place"
            ),
            element("td", problem.reason),
        )
        for problem in result.problems
    )
    table = markup.table(["Not analysed", "Cause"], rows)
    return markup.section("problems", summary.incomplete(result), table)


def most_urgent(every: Sequence[Block], cards: Cards) -> Markup:
    def entry(block: Block) -> Markup:
        says = markup.prose(prose.headline(block))
        where = element("span", markup.path(finding_place(block.lead)), class_="place")
        return element("li", markup.badge(block.lead.severity), cards.link(block.lead, says), where)

    if len(every) < 2:
        return Markup()
    return markup.section("first", "Fix first", element("ol", *map(entry, fix_first(every))))


def reach(every: Sequence[Block]) -> Markup:
    """A row for each file, the most urgent first, and a column for each kind of source."""
    in_order = sorted(every, key=priority)
    by_file: dict[str, list[Finding]] = defaultdict(list)
    for finding in dict.fromkeys(finding for block in in_order for finding in block.findings):
        if sources_of(finding):
            by_file[finding.path].append(finding)
    if not by_file:
        return Markup()
    findings = (finding for found in by_file.values() for finding in found)
    present = {kind for finding in findings for kind in sources_of(finding)}
    kinds = [kind for kind in Origin if kind in present]
    columns = [element("a", ORIGINS[kind], href=_filtered(origin=kind)) for kind in kinds]
    rows = (
        element("tr", *_cells(path, found, kinds), class_="more" if number >= _FIRST_FILES else "")
        for number, (path, found) in enumerate(by_file.items())
    )
    every_file = f"Show all {counted(len(by_file), 'file')}"
    return markup.section(
        "overview",
        "Which sources reach which files",
        paragraph(
            "A source is where text enters, a guard is a check trusted to make it safe, and a sink "
            "is where it runs as code. Click a count to see its findings.",
            class_="aside",
        ),
        markup.table(["File", *columns], rows),
        element("button", every_file, id="all-files", type="button", hidden="")
        if len(by_file) > _FIRST_FILES
        else "",
    )


def _cells(path: str, found: list[Finding], kinds: list[Origin]) -> Iterator[Markup]:
    folder, slash, name = path.rpartition("/")
    label = joined(markup.path(folder + slash), element("b", name))
    context = found[0].context
    yield element(
        "th",
        element("a", label, href=_filtered(file=path), class_="place"),
        element("span", context, class_="tag") if context != "production" else "",
        scope="row",
    )
    for kind in kinds:
        reached = Counter(finding.severity for finding in found if kind in sources_of(finding))
        counts = (
            element(
                "a",
                element("b", str(reached[severity])),
                f" {severity}",
                href=_counted(file=path, origin=kind, severity=severity),
                class_=f"cell {severity}",
            )
            for severity in reversed(Severity)
            if reached[severity]
        )
        yield element("td", *counts, data_source=ORIGINS[kind])


def _counted(**filters: str) -> str:
    """Return the address of the findings behind a count, which takes in no accepted risk."""
    return _filtered(**filters, status="open")


def _filtered(**filters: str) -> str:
    return "#findings&" + urlencode({name: printable(value) for name, value in filters.items()})
