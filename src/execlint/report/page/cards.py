"""A card for each block: the way from source through guards to sink, and the remedy."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from execlint.engine.editing.replacement_plan import plan_replacements, replacement_of
from execlint.finding import Accepted, Finding, Origin, OutsideSource, Related, Result
from execlint.report import prose, routes, summary
from execlint.report.checkout import Checkout
from execlint.report.grouping import Block, blocks, is_sink, place_of, role_of, with_accepted
from execlint.report.json_documents import distinct_fingerprints
from execlint.report.page import listings, markup
from execlint.report.page.markup import Markup, element, joined, paragraph
from execlint.report.phrases import counted, finding_place, place

_AROUND = 2
_MOST_PATCHES = 25
"""For one file. Each takes a pass over all of it."""
_CONTEXTS = {"example": "in an example", "test": "in a test"}


class Cards:
    def __init__(self, result: Result, checkout: Checkout) -> None:
        every = with_accepted(result)
        self._keys = dict(zip(every, distinct_fingerprints(result), strict=True))
        self._placed: set[Finding] = set()
        self._patches: Counter[str] = Counter()
        self._checkout = checkout
        self._listings = listings.Listings(checkout)

    def link(self, finding: Finding, *children: str, **attributes: str) -> Markup:
        return element("a", *children, href=f"#{self._keys[finding]}", **attributes)

    def accepted(self, accepted: Sequence[Accepted]) -> Iterator[Markup]:
        by_decision = defaultdict(list)
        for risk in accepted:
            by_decision[risk.by, risk.reason].append(risk.finding)
        for (by, reason), findings in by_decision.items():
            missing = "not new" if by == "revision" else "no reason given"
            decision = paragraph(reason or missing, summary.ACCEPTED_BY[by], class_="why")
            yield from (self.card(block, decision) for block in blocks(findings))

    def card(self, block: Block, decision: Markup | None = None) -> Markup:
        lead = block.lead
        label, ways = prose.open_past_guards(block)
        facts = element(
            "p",
            markup.badge(lead.severity),
            self.link(lead, markup.path(finding_place(lead)), class_="place"),
            element("span", _CONTEXTS[block.context], class_="tag")
            if block.context in _CONTEXTS
            else "",
            element("span", prose.LIKELY, class_="tag") if lead.certainty == "likely" else "",
            class_="facts",
        )
        parts = [
            element("header", facts, element("h3", self.link(lead, markup.prose(lead.message)))),
            decision or "",
            *(paragraph(why, "reported again", class_="why") for why in prose.reopened(block)),
            element("ol", *self._sources(block), *self._findings(block), class_="route"),
            paragraph(ways, label, class_="open"),
            self._remedy(block, is_open=decision is None),
        ]
        return joined(Markup("\n"), element("article", *parts, class_=lead.severity))

    def _sources(self, block: Block) -> Iterator[Markup]:
        evidence = routes.evidence(block.lead)
        for route in routes.routes(block):
            start, steps = route
            is_apart = all(place_of(start) != place_of(finding) for finding in block.findings)
            yield self._step(block, route.start_role, start, start.label, 1 if is_apart else None)
            if steps := [step for step in steps if step != evidence]:
                inner = (self._step(block, "step", step, step.label, 0) for step in steps)
                yield _folded("step", counted(len(steps), "step"), *inner)
        if others := routes.other_sources(block):
            inner = (
                self._step(block, "source", source, routes.source_label(source), 0)
                for source in others
            )
            yield _folded("source", counted(len(others), "more source"), *inner)
        if evidence:
            yield self._step(block, "step", evidence, evidence.label, 1)

    def _findings(self, block: Block) -> Iterator[Markup]:
        every = [*block.every_guard, *block.leads]
        for item, following in zip(every, [*every[1:], None], strict=True):
            is_quoted_next = following is not None and place_of(following) == place_of(item)
            around = None if is_quoted_next else _AROUND
            if isinstance(item, Related):
                yield self._step(block, "guard", item, item.label, around)
            else:
                yield self._finding(item, block, around)
        for step in routes.sinks_of(block.lead):
            yield self._step(block, "sink", step, step.label, _AROUND)

    def _step(
        self, block: Block, role: str, at: Related | OutsideSource, label: str, around: int | None
    ) -> Markup:
        where = element("span", _where(at, block), class_="place")
        return element(
            "li",
            element("span", role, class_="role"),
            element("p", where, " ", markup.prose(label)),
            "" if around is None else self._listings.quote(at, around),
            class_=role,
            data_place=place(at.path, at.cell, at.line),
        )

    def _finding(self, finding: Finding, block: Block, around: int | None) -> Markup:
        role = role_of(finding)
        is_heading = finding.message == block.lead.message
        if not is_heading:
            says = element("span", markup.prose(finding.message), class_="says message")
        elif is_sink(finding):
            says = element("span", routes.own_step(finding).label, class_="says")
        else:
            says = Markup()
        # A guard with sinks on several cards has its address on the first.
        address = {} if finding in self._placed else {"id": self._keys[finding]}
        self._placed.add(finding)
        facts = element(
            "p",
            self.link(finding, _where(finding, block), class_="place"),
            " ",
            element("a", f"{finding.code} {finding.name}", href=f"#{finding.code}", class_="rule"),
            " ",
            markup.badge(finding.severity) if finding.severity != block.lead.severity else "",
            says,
        )
        return element(
            "li",
            element("span", role, class_="role"),
            facts,
            "" if around is None else self._listings.quote(finding, around),
            paragraph(prose.dependency(finding)),
            _in_package(finding),
            class_=f"{role} finding",
            data_key=self._keys[finding],
            data_severity=finding.severity,
            data_rule=finding.code,
            data_origin=" ".join(sources_of(finding)),
            data_place=finding_place(finding),
            data_context=finding.context,
            data_file=finding.path,
            **address,
        )

    def _remedy(self, block: Block, is_open: bool) -> Markup:
        lead = block.lead
        advice = f"{prose.plain_advice(lead).removesuffix('.')}. {prose.when_guards_can_go(block)}"
        parts = [paragraph(advice, "fix")]
        if is_open:
            parts += [paragraph(prose.obstacle(block)), *self._rewrite(block)]
        if lead.remedy:
            words_on_it = f"The {lead.remedy.id} remedy: what it is, and how to get it"
            parts.append(element("p", element("a", words_on_it, href=f"#remedy-{lead.remedy.id}")))
        return element("div", *parts, class_="remedy")

    def _rewrite(self, block: Block) -> Iterator[Markup]:
        """The command, the patch that it makes, and what the code then no longer accepts."""
        if words := prose.command(list(block.leads)):
            yield markup.command(shlex.join(words))
        current = [lead for lead in block.leads if self._checkout.lines(lead)]
        self._patches.update({lead.path for lead in current})
        if "replace" in words[:2] and self._patches[block.lead.path] > _MOST_PATCHES:
            yield paragraph("Add `--diff` to see the patch first.")
            return
        plan = plan_replacements(self._checkout.root, current, self._checkout.files.overlay)
        if diff := plan.diff(new_files=False):
            yield listings.patch(diff.decode(errors="replace"))
        for path in (path for path, change in plan.changes.items() if change.before is None):
            yield paragraph(f"It also adds `{path}`.")
        narrowed = dict.fromkeys(replacement_of(lead).narrows for lead in plan.replaced)
        yield from (paragraph(narrows, "what changes") for narrows in narrowed)
        for narrows in prose.narrowed_by_fix(block):
            is_said = narrows in narrowed
            yield paragraph("`--fix` rewrites it too." if is_said else f"`--fix`: {narrows}")


def sources_of(finding: Finding) -> list[Origin]:
    """Return the kinds of source that reach it. A faulty suppression has no text, and so none."""
    return routes.origins(finding) if finding.remedy else []


def _in_package(finding: Finding) -> Markup:
    """Those files are not the project's, so only the line that was kept is quoted."""
    steps = [
        element(
            "li",
            element("span", step.role, class_="role"),
            element(
                "p",
                element("span", markup.path(place(step.path, None, step.line)), class_="place"),
                " ",
                markup.prose(step.label),
            ),
            element("p", element("code", step.snippet.strip())),
            class_=step.role,
        )
        for step in routes.in_package(finding)
    ]
    heading = element("summary", "The route inside the package")
    return element("details", heading, element("ol", *steps)) if steps else Markup()


def _where(at: Finding | Related | OutsideSource, block: Block) -> str:
    """Only the line, if the card's heading names the one file that it has."""
    if block.is_in_one_file:
        return f"line {at.line}"
    return markup.path(place(at.path, at.cell, at.line))


def _folded(kind: str, heading: str, *steps: Markup) -> Markup:
    details = element("details", element("summary", heading), element("ol", *steps))
    return element("li", details, class_=f"{kind} folded")
