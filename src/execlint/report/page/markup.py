"""HTML elements. Text from the scanned tree can only ever be text in them."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from execlint.finding import Severity
from execlint.report.escaping import escape_log_commands, printable
from execlint.report.phrases import code_spans


class Markup(str):
    """HTML made here. Any other string is escaped on its way into an element."""


def joined(*children: str) -> Markup:
    parts = (child if isinstance(child, Markup) else escape(printable(child)) for child in children)
    # Pieces that are harmless apart may spell a command to a CI runner together.
    return Markup(escape_log_commands("".join(parts), "&#91;"))


def element(tag: str, *children: str, **attributes: str) -> Markup:
    """`class_` and `data_rule` stand for `class` and `data-rule`."""
    listed = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(printable(value))}"'
        for name, value in attributes.items()
    )
    return Markup(f"<{tag}{listed}>{joined(*children)}</{tag}>")


def section(id: str, heading: str, *children: str) -> Markup:
    return element("section", element("h2", heading), *children, id=id)


def paragraph(text: str, label: str = "", **attributes: str) -> Markup:
    head = element("strong", f"{label[:1].upper()}{label[1:]}: ") if label else ""
    return element("p", head, prose(text), **attributes) if text else Markup()


def prose(text: str) -> Markup:
    return joined(*(element("code", piece) if code else piece for piece, code in code_spans(text)))


def command(text: str) -> Markup:
    return element("pre", text, class_="command")


def badge(severity: Severity) -> Markup:
    return element("span", severity, class_=f"badge {severity}")


def path(text: str) -> Markup:
    """It may break after a slash."""
    return Markup(joined(text).replace("/", "/<wbr>"))


def table(columns: Iterable[str], rows: Iterable[Markup]) -> Markup:
    head = element("tr", *(element("th", column, scope="col") for column in columns))
    whole = element("table", element("thead", head), element("tbody", *rows))
    return element("div", whole, class_="table")
