"""What is reported for the things that only a notebook can say."""

import pytest
from workspace import notebook, places

from execlint import check


def found(workspace, *cells):
    workspace.write({"n.ipynb": notebook(*cells)})
    result = check(min_severity="note")
    assert result.problems == ()
    return [(one.code, str(one.severity), one.cell, one.line) for one in result.findings]


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ('!python -c "{code}"', "XEC104"),
        ('!python3 -u -c "$code"', "XEC104"),
        ("!{sys.executable} -c 'print({code})'", "XEC104"),
        ('!python \\\n  -c "{code}"', "XEC104"),
        ('!echo "{code}" | python', "XEC104"),
        ('out = !python -c "{code}"', "XEC104"),
        ('%sx python -c "{code}"', "XEC104"),
        ("%time $code", "XEC102"),
        ("%timeit -n 3 y = 1 + $code", "XEC102"),
        ("%prun {code}", "XEC102"),
        ("took = %timeit -o $code", "XEC102"),
        ("time $code", "XEC102"),
        ("time eval(code)", "XEC101"),
        (">>> exec(code)", "XEC102"),
    ],
)
def test_a_variable_that_a_magic_runs_is_traced(workspace, cell, code):
    assert found(workspace, "import sys\ncode = input()", cell) == [(code, "high", 2, 1)]


@pytest.mark.parametrize(
    "cell",
    [
        "!python train.py -c {code}",
        "!{sys.executable} -m pip install {code}",
        '!python -c "print({{1: 2}})"',
        "!echo $code | wc -c",
        "%time print('$code', {code})",
        "%cd $code",
        '!python -c "{code}"  # execlint: ignore[XEC104] ours',
        "%time $code  # noqa: XEC102",
    ],
)
def test_a_variable_that_is_only_passed_on_or_accepted_is_not(workspace, cell):
    assert found(workspace, "import sys\ncode = input()", cell) == []


@pytest.mark.parametrize(
    ("cell", "severity"),
    [
        ("%store -r out", "medium"),
        ("%store -r other out", "medium"),
        ("%store -r", "medium"),
        ("%run other.ipynb", "medium"),
        ("%%capture out\nprint(1)", "medium"),
        ("%%capture --no-stderr out\n  print(1)", "medium"),
        ("%%bash --err other --out out\necho 1", "medium"),
        ("%%script ruby --out=out\nputs 1", "medium"),
        ("%%sql out <<\nSELECT 1", "medium"),
        ("%%R -i df -o other,out\nout <- 1", "medium"),
        ("%store out", "note"),
        ("%store -r other", "note"),
        ("%%capture\nprint(out)", "note"),
        ("%%bash --out other\necho out", "note"),
    ],
)
def test_a_variable_that_a_magic_rebinds_is_not_the_programs_own(workspace, cell, severity):
    assert found(workspace, "out = '1'", cell, "eval(out)") == [("XEC101", severity, 3, 1)]


def test_a_rebinding_lowers_nothing(workspace):
    cells = ("import pandas\ndf = pandas.DataFrame()\nq = input()", "%run x.py", "df.query(q)")
    assert [one[1:] for one in found(workspace, *cells)] == [("high", 3, 1)]


def test_an_import_after_a_prompt_is_seen(workspace):
    assert len(found(workspace, ">>> import pandas as pd\n>>> pd.eval(input())")) == 1


DATABRICKS = """\
# Databricks notebook source
# MAGIC %md
# MAGIC # Café: never eval(text)

# COMMAND ----------

!pip install rich
%pip install pandas
text = input()

# COMMAND ----------

# DBTITLE 1,Run it
# MAGIC %python
# MAGIC import pandas as pd
# MAGIC if text:
# MAGIC     pd.eval(text)
# MAGIC
# MAGIC eval(text)  # execlint: ignore[eval] ours

# COMMAND ----------

# MAGIC %sql
# MAGIC SELECT eval(x)

# COMMAND ----------

# MAGIC %time $text

# COMMAND ----------

# MAGIC %python exec(text)

# COMMAND ----------

eval(text)
"""


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "crlf"])
def test_a_databricks_notebook_keeps_its_lines_and_columns(workspace, saved):
    crlf = DATABRICKS.replace("\n", "\r\n").encode()
    workspace.write({"n.py": crlf if saved == "crlf" else DATABRICKS.encode(saved)})
    result = check()
    spots = [(one.line, one.column, one.cell, one.origin) for one in result.findings]
    expected = [(17, 13), (28, 15), (32, 17), (36, 1)]
    assert spots == [(line, column, None, "stdin") for line, column in expected]
    assert result.findings[0].snippet == "# MAGIC     pd.eval(text)"
    assert (result.problems, len(result.accepted)) == ((), 1)


def test_a_databricks_notebook_with_only_a_magic_to_find_is_not_passed_over(workspace):
    workspace.write({"n.py": "# Databricks notebook source\n# MAGIC %time $café\n"})
    assert [one.code for one in check().findings] == ["XEC102"]


def test_magic_comments_in_any_other_file_are_comments(workspace):
    workspace.write({"n.py": "# MAGIC %python\n# MAGIC eval(input())\n"})
    assert check().findings == ()


def test_a_fix_never_rewrites_a_magic_cell(workspace):
    text = "# Databricks notebook source\n# MAGIC %python\n# MAGIC n = int(eval(input()))\n"
    text += "# MAGIC import math\n# MAGIC eval('math.' + input())\n"
    workspace.write({"n.py": text})
    assert workspace.cli("check", "--fix").status == 1
    assert workspace.read("n.py").decode() == text


def test_text_flows_from_cell_to_cell(workspace):
    cells = [("markdown", "# Title"), "text = input()", "!ls\n%time eval(text)"]
    workspace.write({"n.ipynb": notebook(*cells)})
    (only,) = check().findings
    assert (only.cell, only.line, only.column, only.origin) == (3, 2, 7, "stdin")
    assert only.snippet == "%time eval(text)"


def test_what_a_command_prints_is_not_the_programs_own(workspace):
    workspace.write({"n.ipynb": notebook("lines = !cat data\neval(lines[0])")})
    assert places(check()) == [("n.ipynb", 2, "XEC101")]


@pytest.mark.parametrize("broken", ["eval(x", "exec(x) = = 1", "eval(x); '''"])
def test_a_broken_cell_is_named_and_hides_no_other(workspace, broken):
    workspace.write({"n.ipynb": notebook("eval(a)", broken, "eval(b)")})
    result = check()
    assert [one.cell for one in result.findings] == [1, 3]
    assert [(problem.cell, problem.line) for problem in result.problems] == [(2, 1)]
