"""A finding's severity, `certainty`, `context` and `sources`."""

import pytest
from marked import analysed

from execlint import check

CALCULATOR = "class Calculator:\n    def {0}(self, text):\n        eval(text)\n"
UNTYPED_CALL = "import flask\ndef view(service):\n    service.{0}(flask.request.args['q'])\n"
EXECUTOR = "from smolagents import CodeAgent\nCodeAgent(tools=[], model=None)\n"
PRIVATE = "def _run(code):\n    exec(code)\n_run('pass')\n"


def only_finding(texts):
    (finding,) = analysed({path: text.encode() for path, text in texts.items()})
    return finding


def rank(program):
    finding = only_finding({"app.py": program})
    return finding.severity, finding.certainty


def test_a_rare_method_on_an_unknown_object_is_a_likely_route():
    assert rank((CALCULATOR + UNTYPED_CALL).format("work_out")) == ("critical", "likely")


def test_a_common_method_is_not_guessed():
    assert rank((CALCULATOR + UNTYPED_CALL).format("run")) == ("medium", "sure")


def test_one_sure_route_of_that_severity_makes_the_finding_sure():
    guessed = (CALCULATOR + UNTYPED_CALL).format("work_out")
    assert rank(f"{guessed}Calculator().work_out(flask.request.data)") == ("critical", "sure")
    assert rank(f"{guessed}Calculator().work_out(input())") == ("critical", "likely")


def test_the_projects_own_tool_decorator_is_a_likely_route():
    registry = "TOOLS = {}\ndef tool(f):\n    TOOLS[f.__name__] = f\n    return f\n"
    assert rank(f"{registry}@tool\ndef add(text: str):\n    eval(text)") == ("critical", "likely")


def test_a_call_that_cannot_be_ruled_out_spoils_a_note():
    private = CALCULATOR.replace("Calculator", "_Calculator") + "_one = _Calculator()\n"
    program = (private + "_one.{0}('1')\n" + UNTYPED_CALL).format("run")
    assert rank(program)[0] == "note"
    assert rank(f"{program}import services\nservices.register(_one)\n")[0] == "medium"


@pytest.mark.parametrize(
    ("path", "context", "severity"),
    [
        ("agent.py", "production", "critical"),
        ("contest/latest.py", "production", "critical"),
        ("examples/agent.py", "example", "critical"),
        ("tests/agent.py", "test", "medium"),
        ("examples/test_agent.py", "test", "medium"),
        ("conftest.py", "test", "medium"),
    ],
)
def test_an_executor_is_capped_only_in_test_code(path, context, severity):
    finding = only_finding({path: EXECUTOR})
    assert (finding.context, finding.severity) == (context, severity)


@pytest.mark.parametrize(("text", "severity"), [("given", "medium"), ("input()", "high")])
def test_a_guard_in_test_code_is_capped_unless_outside_text_reaches_it(text, severity):
    program = f"def helper(given):\n    exec({text}, {{'__builtins__': {{}}}})\nrun(helper)"
    assert [one.severity for one in analysed({"test_app.py": program.encode()})] == [severity] * 2


def test_a_test_is_no_caller_of_production_code():
    test = "from app import _run\n_run(input())"
    assert only_finding({"app.py": PRIVATE, "test_app.py": test}).origin == "own"


def test_every_outside_source_is_listed_worst_first():
    local = "from app import _run\n_run(input())\n_run(unseen())"
    remote = "import flask, app\n\napp._run(flask.request.data)"
    finding = only_finding({"app.py": PRIVATE, "cli.py": local, "web.py": remote})
    assert [(one.origin, one.path, one.line) for one in finding.sources] == [
        ("http", "web.py", 3),
        ("stdin", "cli.py", 2),
    ]


def test_the_route_starts_in_production_code_where_it_can():
    caller = "from app import _run\n_run(input())"
    finding = only_finding({"app.py": PRIVATE, "examples/a.py": caller, "main.py": caller})
    assert finding.related[0].path == "main.py"
    assert [one.path for one in finding.sources] == ["main.py", "examples/a.py"]


@pytest.mark.parametrize("rest", [b"_run(1 +)\n", b"_run('\xff')\n"], ids=["syntax", "encoding"])
def test_a_caller_that_cannot_be_read_spoils_a_note_and_is_named(workspace, rest):
    workspace.write({"app.py": PRIVATE, "user.py": b"from app import _run\n" + rest})
    (finding,) = check(workspace.root).findings
    assert (finding.severity, finding.related[0].label) == ("medium", "user.py could not be read")
