"""What Firefox does in its own way with the audit page: printing, and its history."""

import subprocess
from base64 import b64decode

import pytest
from report.firefox import firefox
from report.samples import LONG_ROUTE, finding, result
from requirements import program

from execlint.report import render

SETTLED = "requestAnimationFrame(() => setTimeout(arguments[0], 300))"


@pytest.fixture(scope="module")
def send(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as send:
        yield send


def show(send, file, checked):
    file.write_text(render(checked, "html"), encoding="utf-8")
    send("Navigate", url=file.as_uri())


def run(send, script):
    value = send("ExecuteScript", script=f"return {script}", args=[])
    send("ExecuteAsyncScript", script=SETTLED, args=[])
    return value


def test_print_has_every_step_and_source_and_leaves_them_folded(send, tmp_path):
    show(send, tmp_path / "audit.html", result(LONG_ROUTE))
    command = [program("pdftotext"), "-layout", "-", "-"]
    text = subprocess.check_output(command, input=b64decode(send("Print"))).decode()
    for wanted in (*(f"hop {number}." for number in range(11)), "comes from the command line"):
        assert wanted in text
    assert run(send, "document.querySelectorAll('details[open]').length") == 0


def test_going_back_returns_to_the_same_place(send, tmp_path):
    findings = (finding(path=f"{n:03}.py", fingerprint=f"f{n}") for n in range(150))
    show(send, tmp_path / "audit.html", result(*findings))
    top = "document.querySelector('#f120').getBoundingClientRect().top"
    run(send, "document.querySelector('#first a').click()")
    run(send, "document.querySelector('#f120').scrollIntoView({block: 'center'})")
    before = run(send, top)
    run(send, "document.querySelector('#f120 .rule').click()")
    assert run(send, top) < 0
    run(send, "history.back()")
    assert run(send, top) == pytest.approx(before, abs=2)
