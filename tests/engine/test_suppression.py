import pytest
from workspace import codes, notebook, places

from execlint import check


def checked(workspace, body, **flags):
    workspace.write({"a.py": f"def run(text):\n    {body}\n"})
    return check(**flags)


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        ("# execlint: ignore[XEC101]", ""),
        ("#execlint:ignore[ xec101 ] -- see #12, not XEC102", "see #12, not XEC102"),
        ("# type: ignore  # execlint: ignore[XEC101] ours  # pragma: no cover", "ours"),
        ("# execlint: ignore[XEC101]  # a console", "a console"),
        ("# execlint: ignore[XEC101]  # noqa: S307", ""),
        ("# noqa: XEC101", ""),
        ("# execlint: ignore[eval] ours", "ours"),
        ("# execlint: ignore[Eval @ High] @sam agreed", "@sam agreed"),
        ("# noqa: XEC101@medium ours", "ours"),
        ("# NOQA:S307,xec101 utf8 from us", "utf8 from us"),
        ("# noqa: XEC101, C90 - ours", "ours"),
    ],
)
def test_a_well_formed_comment_silences(workspace, comment, reason):
    result = checked(workspace, f"return eval(text)  {comment}")
    assert not result.findings
    assert [(one.by, one.reason) for one in result.accepted] == [("suppression", reason)]


@pytest.mark.parametrize("line", range(3))
@pytest.mark.parametrize("comment", ["# execlint: ignore[XEC101] ours", "# noqa: XEC101"])
def test_any_line_of_the_call_will_do(workspace, comment, line):
    lines = ["return eval(", "text", ")"]
    lines[line] += f"  {comment}"
    assert codes(checked(workspace, "\n".join(lines))) == []


@pytest.mark.parametrize(
    "body",
    [
        "return eval(text)  # noqa",
        "return eval(text)  # noqa: S307 like XEC101",
        "return eval(text)  # nosec",
        "return eval(text)  # noqable: XEC101",
        "return eval(text)  # execlinter: ignore[XEC101]",
        "return eval(text)  # could take `# noqa: XEC101`",
        "return eval(text), '# execlint: ignore[XEC101]'",
        "return eval(text + '''\n# noqa: XEC101\n''')",
    ],
)
def test_nothing_else_silences(workspace, body):
    assert codes(checked(workspace, body)) == ["XEC101"]


@pytest.mark.parametrize(
    ("comment", "hint"),
    [
        ("# execlint: ignore", "ignore[CODE]"),
        ("# execlint: ignore[]", "names no rule"),
        ("# execlint: ignore[XEC101", "ignore[CODE]"),
        ("# execlint: ignored[XEC101]", "ignore[CODE]"),
        ("# execlint ignore[XEC101]", "ignore[CODE]"),
        ("# execlint: ignore[XEC101, XEC1022]", "did you mean 'XEC102'"),
        ("# noqa: XEC1010", "did you mean 'XEC101'"),
        ("# noqa XEC101", "colon"),
        ("# execlint: ignore[evl]", "did you mean 'eval'"),
        ("# execlint: ignore[XEC101@meduim]", "did you mean 'medium'"),
        ("# execlint: ignore[XEC101@]", "unknown severity"),
        ("# execlint: ignore[@medium]", "unknown rule"),
        ("# execlint: ignore[XEC101]@medium", "XEC101@medium"),
        ("# noqa: XEC101 @medium", "XEC101@medium"),
    ],
)
def test_a_malformed_comment_is_reported_and_silences_nothing(workspace, comment, hint):
    sink, fault = checked(workspace, f"return eval(text)  {comment}").findings
    assert (sink.code, fault.code, fault.line, fault.column) == ("XEC101", "XEC901", 2, 24)
    assert hint in fault.message


@pytest.mark.parametrize(
    ("body", "flags", "expected"),
    [
        ("return text  # noqa: XEC101", {}, ["XEC902"]),
        ("return eval(text)  # execlint: ignore[XEC101, XEC102]", {}, ["XEC902"]),
        ("return text  # execlint: ignore[XEC101, XEC902]", {}, []),
        ("return eval('1')  # noqa: XEC101", {}, []),
        ("return eval(text)  # noqa: XEC101", {"ignore": "XEC101"}, []),
        ("return eval(text  # noqa: XEC101", {}, []),
        ("return eval(text)  # noqa: XEC101, XEC102", {"no_suppressions": True}, ["XEC101"]),
    ],
)
def test_unused_comments(workspace, body, flags, expected):
    assert codes(checked(workspace, body, **flags)) == expected


def test_a_reason_can_be_demanded(workspace):
    workspace.configure("require-reason = true")
    assert codes(checked(workspace, "eval(text)  # noqa: XEC101 --")) == ["XEC101", "XEC903"]
    assert codes(checked(workspace, "eval(text)  # noqa: XEC101 ours")) == []


def test_a_guard_is_silenced_on_its_reported_line(workspace):
    body = "if 'import' in text:\n        raise ValueError\n    exec(text)"
    (guard,) = checked(workspace, body, select="XEC2").findings
    lines = workspace.read("a.py").decode().split("\n")
    lines[guard.line - 1] += f"  # execlint: ignore[{guard.code}]"
    workspace.write({"a.py": "\n".join(lines)})
    assert codes(check()) == ["XEC102"]


def test_a_comment_stays_in_its_cell(workspace):
    workspace.write({"n.ipynb": notebook("%time eval(x)  # noqa: XEC101", "eval(x)")})
    assert [(one.code, one.cell) for one in check().findings] == [("XEC101", 2)]


IGNORE = "# execlint: ignore[eval] ours"


@pytest.mark.parametrize(
    "lines",
    [
        [IGNORE, "return eval(text)"],
        ["# noqa: XEC101", "return eval(text)"],
        [IGNORE, "# and more of the reason", "# pylint: disable=eval-used", "return eval(text)"],
        [IGNORE, "return [", "  1,  # )]", "", "  eval(text),", "]"],
        [IGNORE, "return 1 + \\", "  eval(text) + \\", "  2"],
        [IGNORE, "return '''", "''' + eval(text)"],
        [IGNORE, "if (text and", "    eval(text)):", "  pass"],
        [IGNORE, "@one", "# why", "@two(", "  2)", "def inner(a=eval(text)):", "  pass"],
        ["return [", IGNORE, "  eval(text),", "]"],
        ["return eval(", IGNORE, "  text)"],
        ["return eval(text) + \\", "  1 + \\", f"  2  {IGNORE}"],
        ["return eval(text) + '''", f"# text'''  {IGNORE}"],
    ],
)
def test_a_comment_reaches_the_statement_below_and_lines_that_can_have_none(workspace, lines):
    result = checked(workspace, "\n    ".join(lines))
    assert (codes(result), len(result.accepted)) == ([], 1)


@pytest.mark.parametrize(
    "lines",
    [
        [IGNORE, "", "return eval(text)"],
        [IGNORE, "print(text)", "return eval(text)"],
        [IGNORE, "if text:", "  return eval(text)"],
        [IGNORE, "@one", "def inner():", "  return eval(text)"],
        [f"print(text)  {IGNORE}", "return eval(text)"],
        ["eval(text)", IGNORE],
        ["return [", IGNORE, "  1,", "  eval(text),", "]"],
        ["return [", "  eval(text),", f"]  {IGNORE}"],
        ["x = '''", f"# text'''  {IGNORE}", "return eval(text)"],
    ],
)
def test_it_reaches_no_further(workspace, lines):
    assert codes(checked(workspace, "\n    ".join(lines))) == ["XEC101", "XEC902"]


def test_a_comment_above_a_guard_silences_it_alone(workspace):
    body = "# execlint: ignore[XEC201]\n    if 'import' in text:\n        return\n    exec(text)"
    (guard,) = checked(workspace, body.replace("execlint", "x"), select="XEC2").findings
    assert codes(checked(workspace, body.replace("XEC201", guard.name))) == ["XEC102"]


def test_a_comment_at_the_end_of_a_cell_does_not_reach_the_next(workspace):
    workspace.write({"n.ipynb": notebook(f"{IGNORE}\n%time eval(x)", IGNORE, "eval(x)")})
    assert [(one.code, one.cell) for one in check().findings] == [("XEC902", 2), ("XEC101", 3)]


@pytest.mark.parametrize("comment", ["execlint: ignore[XEC101@note]", "noqa: XEC101@note"])
def test_a_capped_suppression_ends_when_a_route_raises_the_severity(workspace, comment):
    sink = f"def _run(text):\n    return eval(text)  # {comment} only constants\n_run('1')\n"
    workspace.commit({"a.py": sink})
    assert codes(check(min_severity="note")) == []
    workspace.write({"b.py": "from a import _run\n_run(input())\n"})
    for result in (check(), check(since="HEAD")):
        assert places(result) == [("a.py", 2, "XEC101")]
        assert result.findings[0].reopened == "its suppression holds only up to note"


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("eval@critical", []),
        ("eval@high", []),
        ("eval@medium", ["XEC101"]),
        ("eval@medium, XEC101", ["XEC101"]),
        ("eval, exec@note, XEC902", []),
    ],
)
def test_a_cap_is_inclusive_and_belongs_to_its_rule(workspace, rules, expected):
    assert codes(checked(workspace, f"eval(input())  # execlint: ignore[{rules}]")) == expected


def test_quotes_nested_in_an_f_string_do_not_stretch_a_comment(workspace):
    lines = [IGNORE, 'eval(f"{text["("]}")', "eval(text)"]
    assert places(checked(workspace, "\n    ".join(lines))) == [("a.py", 4, "XEC101")]
