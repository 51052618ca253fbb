import html
import re

import pytest
from markdown_it import MarkdownIt
from report.samples import EVERYTHING, finding, quoting, result

from execlint.report import render


def rendered(checked):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return parser.render(render(checked, "markdown"))


def tags(page):
    return [tag for tag in re.findall(r"<(\w+)", page) if tag != "code"]


def test_a_row_for_each_finding_and_problem():
    page = rendered(EVERYTHING)
    assert tags(page).count("tr") == (1 + len(EVERYTHING.findings)) + (1 + 1)
    assert "Source: <code>agent/run.py:12</code> comes from a model" in page
    assert "Still open: frames" in page


@pytest.mark.parametrize(
    "text",
    [
        "<img src=x><b>a</b> <!-- .py",
        "![a](b) [c](d) &amp;.py",
        "a|b\\|c\\",
        "`a` **b** `` <i> `",
        "`<b>` `a|b`",
        "pkg/__init__.py *a* _b_ ~~c~~ snake_case",
    ],
)
def test_scanned_text_stays_text(text):
    page = rendered(quoting(text))
    assert tags(page) == tags(rendered(quoting("plain.py")))
    assert f"{text}:3:1" in html.unescape(re.sub(r"<[^>]*>", "", page))


def test_prose_makes_no_link_or_mention():
    report = render(result(finding(message="https://a.example www.a.example @a #1")), "markdown")
    assert not re.search(r"://|www\.|@|(?<!&)#1", report)


def test_a_huge_summary_fits_the_limit_and_says_what_is_left_out():
    report = render(result(*[finding(path="a" * 2000)] * 600), "markdown")
    left_out = int(re.search(r"No room for (\d+) more rows", report)[1])
    assert len(report.encode()) < 2**20
    assert report.count("| XEC101") + left_out == 600


def test_underscored_names_are_readable_before_rendering():
    report = render(result(finding(message="_check allows __class__ and gi_frame")), "markdown")
    assert "| `_check` allows `__class__` and gi_frame |" in report
