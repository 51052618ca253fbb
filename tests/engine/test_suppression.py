import pytest
from workspace import codes, notebook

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
        ("# execlint: ignore[XEC101]\n    return eval(text)", {}, ["XEC101", "XEC902"]),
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
