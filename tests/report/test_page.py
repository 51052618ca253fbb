"""The audit page, in real Chromium."""

import re
import shlex
import subprocess
from dataclasses import replace
from itertools import count

import pytest
from report.samples import (
    EVERYTHING,
    GUARD,
    IN_NOTEBOOK,
    LONG_ROUTE,
    NOTE,
    PROBLEM,
    SINK,
    finding,
    quoting,
    result,
)
from requirements import missing, program
from workspace import EVAL, HIGH, notebook

from execlint import check
from execlint.finding import Accepted
from execlint.report import render

DESKTOP = {"width": 1280, "height": 720}
LAPTOP = {"width": 1366, "height": 600}
PHONE = {"width": 380, "height": 700}


@pytest.fixture(scope="module")
def browser():
    chromium = program("chromium", "chromium-browser", "google-chrome")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def tab(browser):
    """One for all the tests, since a new one takes longer than most of them."""
    page, events = browser.new_page(), []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda sent: sent.is_navigation_request() or events.append(sent))
    return page, events


@pytest.fixture
def show(tab, tmp_path):
    """Open a result's page. It must load nothing else, and raise no error or dialog."""
    page, events = tab
    events.clear()
    files = (tmp_path / f"audit{number}.html" for number in count())

    def open_page(checked, viewport=DESKTOP):
        (file := next(files)).write_text(render(checked, "html"), encoding="utf-8")
        page.set_viewport_size(viewport)
        page.goto(file.as_uri())
        return page

    yield open_page
    assert events == []


MANY = result(
    *(finding(path=f"app{n:02}.py", fingerprint=f"f{n}") for n in range(30)),
    accepted=(Accepted(finding(path="old.py", snippet="eval(rule)"), "baseline", "staff only"),),
)


def visible_places(page, within="#findings"):
    return page.locator(f"{within} article:visible header .place").all_inner_texts()


def is_in_view(page, selector):
    """Whether a click on it would reach it, and not the filter bar."""
    return page.locator(selector).first.evaluate(
        """element => {
            const box = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(box.left + 4, box.top + 4));
        }"""
    )


def test_totals_routes_remedies_and_accepted_risks(show):
    page = show(EVERYTHING)
    totals = page.locator(".totals li").all_text_contents()
    assert totals == ["2 critical", "2 high", "2 medium", "1 note", "3 accepted", "1 not analysed"]
    card = page.locator("article").first
    assert card.locator(".role:visible").all_text_contents() == ["source", "guard", "sink"]
    assert "Open past the guard: frames and tracebacks" in card.inner_text()
    assert "run it in a container" in card.locator(".remedy").inner_text()
    assert "Suppressed: local console only" in page.inner_text("#accepted")
    assert "Python 2 syntax" in page.inner_text("#problems")


def test_a_card_unfolds_every_step_and_source(show):
    page = show(result(LONG_ROUTE))
    for name in ("11 steps", "2 more sources"):
        page.get_by_text(name).click()
    assert page.locator("details .step:visible").count() == 11
    assert "web.py:5 comes from a request\n" in page.inner_text("article")


@pytest.mark.parametrize("part", ["h3 a", "header .place"])
def test_a_findings_address_holds_its_fingerprint_and_lands_on_it(show, part):
    page = show(MANY)
    page.select_option("#severity", "medium")
    page.locator(f"article {part}").nth(20).click()
    address = page.url
    assert address.endswith("#f20&severity=medium")
    page.goto("about:blank")
    page.goto(address)
    assert is_in_view(page, "article:has(#f20) h3")
    assert page.input_value("#severity") == "medium"


def test_an_address_lands_far_down_a_long_list(show):
    page = show(result(*(finding(path=f"{n:03}.py", fingerprint=f"f{n}") for n in range(250))))
    address = f"{page.url}#f200"
    page.goto("about:blank")
    page.goto(address)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert is_in_view(page, "article:has(#f200) h3")


def test_every_link_has_one_target(show):
    page = show(replace(EVERYTHING, findings=(*EVERYTHING.findings, finding(line=77))))
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(one => one.id)")
    links = page.evaluate("[...document.links].map(one => one.getAttribute('href'))")
    assert len(ids) == len(set(ids))
    assert {link.partition("&")[0] for link in links} <= {f"#{id}" for id in ids}


def test_an_address_wins_over_a_filter_that_would_hide_its_finding(show):
    page = show(MANY)
    page.goto(page.url + "#f25&search=app01")
    page.wait_for_selector("#f25.target")
    assert (is_in_view(page, "#f25"), page.input_value("#search")) == (True, "")


def test_the_overview_shows_every_kind_of_source_and_filters(show):
    page = show(result(LONG_ROUTE, IN_NOTEBOOK))
    assert page.locator("#overview tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    ) == [
        ["File", "model output", "web request", "command line", "standard input"],
        ["agent/run.py", "1 critical", "1 critical", "1 critical", ""],
        ["notes/n.ipynb", "", "", "", "1 high"],
    ]
    page.click("td[data-source='web request'] a")
    assert (visible_places(page), is_in_view(page, "article h3")) == (["agent/run.py:40:5"], True)
    page.go_back()
    page.wait_for_selector("#list:not(.filtered)")
    assert len(visible_places(page)) == 2


def test_a_long_overview_unfolds(show):
    page = show(MANY)
    assert page.locator("#overview tbody tr:visible").count() == 8
    page.get_by_text("Show all 30 files").click()
    assert page.locator("#overview tbody tr:visible").count() == 30


def test_it_says_what_was_checked_with_which_settings_at_which_commit(show, workspace):
    workspace.configure("per-path-ignores = {'lib/a.py' = ['XEC101']}")
    workspace.commit({"lib/a.py": HIGH, "b.py": HIGH})
    scope = show(check("lib", select="XEC101,XEC103")).inner_text("#scope")
    commit = workspace.git("rev-parse", "HEAD").decode()[:12]
    for fact in ("only lib", commit, "only XEC101, XEC103", "lib/a.py (XEC101) (pyproject.toml)"):
        assert fact in scope
    assert "1 finding of rules that are turned off" in scope


def test_counts_below_the_minimum_severity_are_true(show, workspace):
    workspace.write({"a.py": HIGH, "b.py": "eval(input())  # execlint: ignore[XEC101] ours\n"})
    totals = show(check(min_severity="critical")).locator(".totals li").all_text_contents()
    assert totals[1::3] == ["1 high (not shown)", "1 accepted (not shown)"]


def test_a_remedy_says_what_its_call_is_and_how_to_get_it(show):
    page = show(result(LONG_ROUTE))
    assert page.inner_text(".remedy .command") == "execlint replace agent/run.py:40"
    page.click(".remedy a")
    assert is_in_view(page, "#remedy-container h3")
    assert page.inner_text("#remedy-container code >> nth=0") == "run_python(text)"
    assert page.inner_text("#remedies .command").startswith("execlint remedy container > ")
    page.click("#remedies summary")
    assert "def run_python(" in page.inner_text("#remedies")


def test_a_card_has_the_patch_that_its_command_makes(show, workspace):
    workspace.commit({"my app/a.py": "def total(formula):\n    return eval(formula) + 1\n"})
    page = show(check())
    added = [line[1:] for line in page.locator(".patch .added").all_text_contents()]
    assert page.locator(".patch .removed").all_text_contents() == ["-    return eval(formula) + 1"]
    [module] = re.findall(r"It also adds (.*)\.", page.inner_text(".remedy"))
    assert workspace.cli(*shlex.split(page.inner_text(".remedy .command"))[1:]).status == 0
    lines = workspace.read("my app/a.py").decode().splitlines()
    assert [line for line in lines if line != "def total(formula):"] == added
    assert (workspace.root / module).is_file()


def test_past_many_patches_for_one_file_a_card_points_to_the_diff(workspace, monkeypatch):
    monkeypatch.setattr("execlint.report.page.cards._MOST_PATCHES", 2)
    workspace.write(
        {"a.py": "".join(f"def f{n}(formula):\n    return eval(formula) + 1\n" for n in range(3))}
    )
    page = render(check(), "html")
    assert (page.count('class="patch"'), page.count("to see the patch")) == (2, 1)


def test_code_is_highlighted_with_its_neighbours_and_the_argument_that_matters(show, workspace):
    options = "".join(f"    option{number}=1,\n" for number in range(30))
    call = (
        f"autogen.UserProxyAgent(\n{options}    code_execution_config={{'use_docker': False}},\n)"
    )
    workspace.write({"a.py": f'import autogen\n"""\nreturn\n"""\n{call}\nreturn_code = None\n'})
    page = show(check())
    assert [one.strip() for one in page.locator(".sink .marked").all_inner_texts()] == [
        "autogen.UserProxyAgent(",
        "code_execution_config={'use_docker': False},",
    ]
    assert page.locator(".sink [data-line='...']").count() == 1
    assert page.locator(".sink .k").all_inner_texts() == ["False", "None"]
    assert page.inner_text(".sink .s >> nth=0") == "return"


def test_a_file_that_changed_since_the_check_is_not_quoted(show, workspace):
    workspace.write({"a.py": EVAL})
    checked = check()
    workspace.write({"a.py": "other = 1\n" * 5})
    assert show(checked).inner_text(".sink pre") == "return eval(text)"


def test_filters_combine_and_their_counts_agree(show):
    page = show(EVERYTHING)
    assert page.inner_text("#shown") == "7 findings and 3 accepted risks, on 9 cards"
    page.select_option("#severity", "high")
    assert visible_places(page) == ["agent/run.py:52:12", "notes/n.ipynb:cell 2:4:1"]
    page.select_option("#origin", "stdin")
    assert visible_places(page) == ["notes/n.ipynb:cell 2:4:1"]
    options = page.locator("#severity option").all_text_contents()
    assert options == ["all", "critical (0)", "high (1)", "medium (0)", "note (0)"]
    assert page.inner_text("#shown") == "1 of 7 findings and 0 of 3 accepted risks, on 1 card"
    page.reload()
    assert visible_places(page) == ["notes/n.ipynb:cell 2:4:1"]


def test_filtering_by_a_guard_marks_it_on_each_card_and_counts_it_once(show):
    page = show(replace(EVERYTHING, accepted=()))
    page.select_option("#rule", "XEC203")
    assert visible_places(page) == ["agent/run.py:40:5", "agent/run.py:52:12"]
    assert page.locator(".match:visible .rule").all_inner_texts() == [f"XEC203 {GUARD.name}"] * 2
    assert page.inner_text("#shown") == "1 of 7 findings, on 2 cards"


def test_search_takes_words_in_any_order_and_unfolds_a_match(show):
    page = show(result(LONG_ROUTE, IN_NOTEBOOK))
    page.fill("#search", " typed  N.IPYNB")
    assert visible_places(page) == ["notes/n.ipynb:cell 2:4:1"]
    page.fill("#search", "web.py")
    assert page.get_by_text("comes from a request").is_visible()


@pytest.mark.parametrize("filters", ["file=b.py", "search=b.py+exec"])
def test_a_filter_picks_one_sink_from_a_card(show, filters):
    sinks = [replace(SINK, path=f"{name}.py", fingerprint=name) for name in "abc"]
    page = show(result(*sinks))
    page.goto(f"{page.url}#findings&{filters}")
    page.wait_for_selector("#list.filtered")
    assert page.locator(".sink:visible .place").all_inner_texts() == ["b.py:40"]
    assert page.inner_text("#shown") == "1 of 3 findings, on 1 card"


def test_filtering_while_scrolled_down_shows_the_first_match_or_a_way_back(show):
    page = show(MANY)
    page.locator("#f25").scroll_into_view_if_needed()
    page.fill("#search", "app1")
    assert is_in_view(page, "article:has(#f10) h3")
    page.locator("#f19").scroll_into_view_if_needed()
    page.fill("#search", "nowhere")
    assert is_in_view(page, "#no-match")
    page.click("#no-match button")
    assert (len(visible_places(page)), "search" in page.url) == (30, False)


def test_accepted_risks_are_reached_from_the_top_filtered_and_whole_on_a_phone(show):
    page = show(MANY, viewport=PHONE)
    page.click("nav >> text=Accepted risks")
    assert is_in_view(page, "#accepted .why")
    assert page.inner_text("#accepted .code") == "eval(rule)"
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.fill("#search", "staff")
    assert (visible_places(page), visible_places(page, "#accepted")) == ([], ["old.py:3:12"])


def test_the_focus_is_never_under_the_filter_bar(show):
    page = show(MANY)
    page.focus("article:has(#f20) h3 a")
    for _ in range(14):
        page.keyboard.press("Shift+Tab")
        assert is_in_view(page, ":focus")


def test_a_rule_link_leads_to_its_explanation(show):
    page = show(result(SINK))
    page.click(".rule")
    assert is_in_view(page, "#XEC102 h3")
    assert "A separate namespace" in page.inner_text("#XEC102")


def test_print_has_whole_cards_open_rules_and_no_controls(show):
    sinks = [replace(LONG_ROUTE, path=f"file{n}.py", related=(), sources=()) for n in range(12)]
    page = show(replace(MANY, findings=(LONG_ROUTE, *sinks)))
    command = [program("pdftotext"), "-layout", "-", "-"]
    text = subprocess.check_output(command, input=page.pdf(format="A4")).decode()
    sheets = text[text.index("Findings") :].split("\f")
    headings = [re.findall(r"(\S+\.py:40):5", sheet) for sheet in sheets]
    assert headings == [re.findall(r"execlint replace (\S+:40)", sheet) for sheet in sheets]
    assert (sum(map(len, headings)), sum(map(bool, headings)) > 1) == (13, True)
    for wanted in ("staff only", "A separate namespace", "11 steps"):
        assert wanted in text
    assert not re.search("Search|Severity|Clear filters|Show all", text)


@pytest.mark.parametrize(
    "text",
    [
        "</title></script></style></pre><script>console.log(1)</script>",
        "\"'><img src=x onerror=console.log(1)><!--",
        "&lt;b&gt; café 日本語",
    ],
)
def test_scanned_text_stays_text(show, text):
    every = "[...document.querySelectorAll(':not(i, wbr)')]"
    elements = f"{every}.map(e => [e.tagName, e.attributes.length])"
    plain = show(quoting("plain.py")).evaluate(elements)
    page = show(quoting(text))
    assert page.evaluate(elements) == plain
    assert set(page.locator("article .code").all_text_contents()) == {text}
    assert visible_places(page) == [f"{text}:3:1"]


def test_the_policy_blocks_any_other_script(browser):
    page = browser.new_page()
    added = "<script>document.title = 'ran'</script></body>"
    page.set_content(render(EVERYTHING, "html").replace("</body>", added))
    assert page.title() == "execlint audit of shop"
    assert page.is_visible("#filters")
    page.close()


def test_it_reads_without_javascript(browser):
    page = browser.new_page(java_script_enabled=False)
    page.set_content(render(EVERYTHING, "html"))
    assert len(visible_places(page)) == 6
    assert not page.is_visible("#filters")
    page.click("#first a")
    assert page.locator(":target").get_attribute("id") == SINK.fingerprint
    page.close()


def test_long_names_do_not_widen_a_phone_screen(show):
    page = show(quoting("x" * 500), viewport=PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_clean_page(show):
    assert "No findings in 812 files." in show(result()).inner_text("header")


SHARED_CARD = result(*(replace(SINK, path=f"{name}.py", fingerprint=name) for name in "abc"))


def reopen(page, address):
    file = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(file + address)


def top_of(page, selector):
    """Once scrolling has settled."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 100)))")
    return page.locator(selector).bounding_box()["y"]


def test_a_link_marks_its_own_finding_on_a_shared_card(show):
    page = show(SHARED_CARD)
    reopen(page, "#b")
    first, second, third = page.locator(".sink > p:first-of-type").evaluate_all(
        "rows => rows.map(row => getComputedStyle(row).backgroundColor)"
    )
    assert first == third != second
    assert is_in_view(page, "#b .place")


def test_a_filtered_cards_title_is_that_of_the_finding_that_it_shows(show):
    first, second, third = SHARED_CARD.findings
    page = show(result(first, replace(second, message="model output is run by eval"), third))
    page.select_option("#file", "b.py")
    assert (visible_places(page), page.inner_text("h3")) == (
        ["b.py:40:5"],
        "model output is run by eval",
    )
    page.click("article h3 a")
    assert page.url.endswith("#b&file=b.py")
    assert page.locator(".sink:visible .place").all_inner_texts() == ["b.py:40"]
    page.select_option("#file", "")
    assert (visible_places(page), page.inner_text("h3")) == (["a.py:40:5"], SINK.message)


def test_search_finds_each_place_as_the_terminal_prints_it(show, workspace):
    far = "\n" * 39 + "exec(input())\n"
    workspace.write(
        {
            "app/a.py": f"text = input()\nfirst = eval(text)\n\nsecond = eval(text)\n{far}",
            "n.ipynb": notebook("eval(input())"),
        }
    )
    page = show(check())
    wanted = {
        "app/a.py:1": ["2", "4"],
        "app/a.py:4": ["4"],
        "./app/a.py:44": ["44"],
        "../app/a.py:4:10:": ["4"],
        "a.py:2:9": ["2"],
        "n.ipynb:cell 1:1:1": ["1"],
        "n.ipynb:cell 1:1": ["1"],
        "app/a.py:3": [],
    }
    for words, lines in wanted.items():
        page.fill("#search", words)
        found = page.locator(".match:visible > p > .place").all_inner_texts()
        assert found == [f"line {line}" for line in lines], words


@pytest.mark.parametrize("start", ["", "#f3", "#findings&severity=medium"])
@pytest.mark.parametrize("card", ["#f20", "#f120"])
def test_going_back_and_forward_returns_to_the_same_place(show, start, card):
    page = show(result(*(finding(path=f"{n:03}.py", fingerprint=f"f{n}") for n in range(150))))
    reopen(page, start)
    page.locator(card).evaluate("row => row.scrollIntoView({block: 'center'})")
    before = top_of(page, card)
    page.click(f"{card} .rule")
    rule = top_of(page, "#XEC101")
    page.go_back()
    assert top_of(page, card) == pytest.approx(before, abs=2)
    assert page.locator(f"{card} .rule:focus").count() == 1
    page.go_forward()
    assert top_of(page, "#XEC101") == pytest.approx(rule, abs=2)


def test_a_reload_keeps_the_place_and_the_notice(show):
    page = show(MANY)
    reopen(page, "#gone")
    page.locator("#f20").scroll_into_view_if_needed()
    before = top_of(page, "#f20")
    page.reload()
    assert top_of(page, "#f20") == pytest.approx(before, abs=2)
    assert page.is_visible("#missing")


def test_going_back_from_a_count_returns_to_the_overview(show):
    page = show(MANY)
    page.locator("#overview").scroll_into_view_if_needed()
    before = top_of(page, "#overview")
    page.click("#overview .cell")
    page.go_back()
    assert top_of(page, "#overview") == pytest.approx(before, abs=2)


def test_each_count_leads_to_as_many_findings(show):
    same_file = Accepted(finding(line=50, fingerprint="same"), "baseline")
    unseen = Accepted(replace(NOTE, fingerprint="unseen"), "baseline")
    accepted = (*EVERYTHING.accepted, same_file)
    page = show(replace(EVERYTHING, accepted=accepted, hidden_accepted=(unseen,)))
    links = page.locator(".totals li:not(.not-analysed) a, #overview .cell").all()
    assert len(links) == 11
    for link in links:
        link.click()
        rows = page.locator(".match:visible")
        keys = set(rows.evaluate_all("rows => rows.map(row => row.dataset.key)"))
        number = link.inner_text().split()[0]
        assert len(keys) == int(number), link.get_attribute("href")
        assert page.inner_text("#shown").startswith(f"{number} of ")


@pytest.mark.parametrize("checked", [MANY, result()], ids=["findings", "clean"])
def test_a_link_to_a_finding_that_is_gone_says_so(show, checked):
    page = show(checked)
    assert not page.is_visible("#missing")
    reopen(page, "#0123456789abcdef")
    assert "no finding 0123456789abcdef" in page.inner_text("#missing")
    assert is_in_view(page, "#missing")
    page.goto(page.url.replace("0123456789abcdef", "top"))
    page.wait_for_selector("#missing", state="hidden")


def test_a_link_to_a_finding_that_was_since_accepted_or_hidden_shows_it_or_says_so(show, workspace):
    workspace.write({"a.py": EVAL})
    address = "#" + check().findings[0].fingerprint
    page = show(check(min_severity="high"))
    reopen(page, address)
    assert "is below this report's minimum severity" in page.inner_text("#missing")
    workspace.cli("check", "--write-baseline", "known.json")
    page = show(check(baseline="known.json", min_severity="high"))
    reopen(page, address)
    assert "is an accepted risk" in page.inner_text("#missing")
    page = show(check(baseline="known.json"))
    reopen(page, f"{address}&status=open")
    assert is_in_view(page, "#accepted .target")
    assert is_in_view(page, "#accepted .why")
    assert not page.is_visible("#missing")


def test_fix_first_is_in_view_on_a_laptop(show):
    problems = tuple(replace(PROBLEM, path=f"old{n}.py") for n in range(20))
    findings = (*EVERYTHING.findings, *MANY.findings)
    page = show(replace(EVERYTHING, findings=findings, problems=problems), LAPTOP)
    box = page.locator("#first").bounding_box()
    assert box["y"] + box["height"] <= LAPTOP["height"]
    assert is_in_view(page, ".totals .not-analysed a")
