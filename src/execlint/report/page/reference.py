"""The end of the page: the remedies and rules that its findings name."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from execlint.catalog.remedies import RemedyInfo, remedies, remedy_module
from execlint.catalog.rules import RuleDefinition, rule
from execlint.finding import Finding
from execlint.report.page import listings, markup
from execlint.report.page.markup import Markup, element, paragraph


def remedy_section(findings: Sequence[Finding]) -> Markup:
    imported: dict[str, set[str]] = {}
    for remedy in (finding.remedy for finding in findings if finding.remedy):
        names = remedy.replacement.imports if remedy.replacement else ()
        imported.setdefault(remedy.id, set()).update(name.split()[0] for name in names)
    entries = [_remedy(remedies()[id], names) for id, names in imported.items()]
    return markup.section("remedies", "Remedies", *entries) if entries else Markup()


def rule_section(findings: Sequence[Finding]) -> Markup:
    entries = [_rule(rule(code)) for code in sorted({finding.code for finding in findings})]
    return markup.section("rules", "Rules", *entries) if entries else Markup()


def _remedy(remedy: RemedyInfo, imported: set[str]) -> Markup:
    parts = [paragraph(remedy.summary), paragraph(f"{remedy.cost}.", "cost")]
    if remedy.module:
        call = remedy.call.format(text="text", names="names", table="table")
        calls = [call, *sorted(imported - {call.partition("(")[0]})]
        names, file = " and ".join(f"`{name}`" for name in calls), f"{remedy.module}.py"
        commands = [f"execlint remedy {remedy.id} > {file}"]
        if remedy.requires:
            commands.append(shlex.join(["pip", "install", *remedy.requires]))
        parts += [
            paragraph(
                f"You get {names} from `{file}`, a module that you keep in your project. "
                "`execlint replace` adds it for you. To add it by hand:"
            ),
            *map(markup.command, commands),
        ]
    source = listings.module(remedy_module(remedy.id))
    parts.append(element("details", element("summary", "Read it here"), source, class_="module"))
    heading = element("h3", f"{remedy.id}: {remedy.title}")
    return element("div", heading, *parts, id=f"remedy-{remedy.id}", class_="entry")


def _rule(definition: RuleDefinition) -> Markup:
    heading = element("h3", f"{definition.code} {definition.name}")
    text = map(paragraph, [definition.summary, *definition.paragraphs])
    return element("div", heading, *text, id=definition.code, class_="entry")
