"""Hosts know a notebook only as a file of JSON."""

import json
import re

import pytest
from workspace import notebook

from execlint.report.notebook_lines import NotebookLines

CELLS = ("text = input()\n", ("markdown", "eval(text)"), 'x = 1\nprint("é😀\\t", eval(text))\n')


def respelt(change=lambda cell: None, **options):
    document = json.loads(notebook(*CELLS))
    for cell in document["cells"]:
        change(cell)
    return json.dumps(document, **{"indent": 1} | options)


SPELLINGS = {
    "as Jupyter saves it": notebook(*CELLS),
    "with CRLF": notebook(*CELLS).replace("\n", "\r\n"),
    "with a BOM": "\ufeff" + notebook(*CELLS),
    "in ASCII": respelt(),
    "on one line": respelt(indent=None),
    "as one string": respelt(lambda cell: cell.update(source="".join(cell["source"]))),
    "with CRLF in cells": respelt().replace("\\n", "\\r\\n"),
    "after outputs": respelt(lambda cell: cell.update(a=[{"source": ['"']}]), sort_keys=True),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_hosts_get_the_place_in_the_file(workspace, text):
    workspace.write({"n.ipynb": text})
    lines = text.removeprefix("\ufeff").splitlines()
    [one] = json.loads(workspace.cli("check", "--format=sarif").out)["runs"][0]["results"]
    region = one["locations"][0]["physicalLocation"]["region"]
    line = lines[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "eval(text)"
    assert line[: region["startColumn"] - 1].endswith('\\", ')
    source = one["relatedLocations"][0]["physicalLocation"]["region"]
    assert lines[source["startLine"] - 1][source["startColumn"] - 1 :].startswith("text = input()")

    [entry] = json.loads(workspace.cli("check", "--format=gitlab").out)
    annotated = re.search(r",line=(\d+),", workspace.cli("check", "--format=github").out)
    assert entry["location"]["lines"]["begin"] == int(annotated[1]) == region["startLine"]


def test_a_notebook_on_standard_input_is_placed_by_that_text(workspace):
    workspace.write({"n.ipynb": notebook("pass")})
    arguments = "check", "--format=gitlab", "--stdin-filename=n.ipynb"
    [entry] = json.loads(workspace.run("execlint", *arguments, stdin=respelt().encode()).out)
    assert "print(" in respelt().splitlines()[entry["location"]["lines"]["begin"] - 1]


def test_a_broken_cell_is_placed_too(workspace):
    workspace.write({"n.ipynb": (text := notebook("a = 1\n", "eval(a b)\n"))})
    [entry] = json.loads(workspace.cli("check", "--format=gitlab").out)
    assert "eval(a b)" in text.splitlines()[entry["location"]["lines"]["begin"] - 1]


@pytest.mark.parametrize(
    "data", [b"", b"{", b"[]", b'{"cells": [1]}', b'{"cells": [{"source": 1}]}', b"\xff\xfe\x00"]
)
def test_what_is_no_longer_a_notebook_has_no_place(data):
    assert NotebookLines(data).position(1, 1, 1) is None
