"""The audit page, in real Chromium."""

import pytest
from report.samples import EVERYTHING, quoting, result
from report.tools import program
from requirements import missing

from execlint.report import render


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's page. It must load nothing else, and raise no error or dialog."""
    file = tmp_path / "audit.html"
    pages, events = [], []

    def open_page(checked, **options):
        file.write_text(render(checked, "html"), encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(event))
        page.on("request", lambda sent: sent.url == file.as_uri() or events.append(sent))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert events == []


def visible_places(page):
    return page.locator("article:visible > .finding:first-child .place").all_inner_texts()


def test_totals_routes_remedies_and_accepted_risks(show):
    page = show(EVERYTHING)
    totals = page.locator(".totals li").all_text_contents()
    assert totals == ["2 critical", "2 high", "2 medium", "1 note", "3 accepted", "1 not analysed"]
    card = page.locator("article").first
    assert card.locator(".role").all_text_contents() == ["source", "step", "guard", "sink"]
    assert "Still open: frames and tracebacks" in card.inner_text()
    assert "run it in a container" in card.locator(".remedy").inner_text()
    assert "local console only" in page.inner_text("#accepted")
    assert "Python 2 syntax" in page.inner_text("#problems")


def test_filters_combine_and_clear(show):
    page = show(EVERYTHING)
    everything = visible_places(page)
    assert (len(everything), page.inner_text("#shown")) == (6, "7 of 7 match")
    page.select_option("#severity", "high")
    assert visible_places(page) == ["agent/run.py:52:12", "notes/n.ipynb:cell 2:4:1"]
    page.select_option("#origin", "stdin")
    assert visible_places(page) == ["notes/n.ipynb:cell 2:4:1"]
    page.select_option("#rule", "XEC102")
    assert (visible_places(page), page.inner_text("#shown")) == ([], "0 of 7 match")
    for name in ("#severity", "#origin", "#rule"):
        page.select_option(name, "")
    assert visible_places(page) == everything


def test_filtering_by_a_guard_shows_its_sinks_and_counts_it_once(show):
    page = show(EVERYTHING)
    page.select_option("#rule", "XEC203")
    assert visible_places(page) == ["agent/run.py:40:5", "agent/run.py:52:12"]
    assert page.inner_text("#shown") == "1 of 7 match"


def test_search(show):
    page = show(EVERYTHING)
    page.fill("#search", "N.IPYNB")
    assert visible_places(page) == ["notes/n.ipynb:cell 2:4:1"]


def test_a_rule_link_opens_its_explanation(show):
    page = show(EVERYTHING)
    page.locator("article a").first.click()
    page.wait_for_selector("#XEC102", state="visible")
    assert "A separate namespace" in page.inner_text("#XEC102")


@pytest.mark.parametrize(
    "text",
    [
        "</title></script></style></pre><script>console.log(1)</script>",
        "\"'><img src=x onerror=console.log(1)><!--",
        "&lt;b&gt; café 日本語",
    ],
)
def test_scanned_text_stays_text(show, text):
    elements = "[...document.querySelectorAll('*')].map(e => [e.tagName, e.attributes.length])"
    plain = show(quoting("plain.py")).evaluate(elements)
    page = show(quoting(text))
    assert page.evaluate(elements) == plain
    assert page.locator("pre").all_text_contents() == [text] * 4
    assert visible_places(page) == [f"{text}:3:1"]


def test_the_policy_blocks_any_other_script(browser):
    page = browser.new_page()
    added = "<script>document.title = 'ran'</script></body>"
    page.set_content(render(EVERYTHING, "html").replace("</body>", added))
    assert page.title() == "execlint audit of shop"
    assert page.is_visible("#filters")
    page.close()


def test_it_reads_without_javascript(show):
    page = show(EVERYTHING, java_script_enabled=False)
    assert len(visible_places(page)) == 6
    assert not page.is_visible("#filters")


def test_long_names_do_not_widen_a_phone_screen(show):
    page = show(quoting("x" * 500), viewport={"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_clean_page(show):
    assert "No findings in 812 files." in show(result()).inner_text("header")
