"""Data, results, host functions and errors, which are the same in every sandbox."""

import builtins
import json
import math
import sys
import traceback

import pytest
from checkout import page

from remedies.sandboxes import LOCAL, ONE_OF_EACH, on

PLAIN = [None, True, -(10**30), -(2**5000), 1.5, math.inf, "é\n\0", b"\xff", (1, [2]), {3}]
PLAIN += [frozenset("a"), {1: "a", (2, 3): {"dict": []}}]


class Denied(PermissionError):
    pass


def deny():
    raise Denied("not yours")


@on(*LOCAL, "microvm")
def test_data_goes_in_and_results_come_out(sandbox):
    program = """
import sys
list = dict = json = 'names that programs often take'
echoed = echo(plain, key=(1,))
try:
    deny()
except OSError as error:
    print(error, end='')
print('aside', file=sys.stderr)
plain.clear()
span, secret = range(3), 1
m.floor(2.5), 'end'  # the last value
"""
    result = sandbox.run_program(
        program,
        {"plain": PLAIN, "m": math, "from": 1, "unit price": 2},
        functions={"echo": lambda *args, **keywords: [args, keywords], "deny": deny},
        variables=["echoed", "span", "unset", "sum"],
    )
    variables = {"echoed": [(PLAIN,), {"key": (1,)}], "span": "range(0, 3)"}
    assert result == sandbox.Result((2, "end"), variables, "not yours", "aside\n")
    assert list(map(type, result.variables["echoed"][0][0])) == list(map(type, PLAIN))


@on(*ONE_OF_EACH)
def test_run_in_scope_stands_in_for_exec(sandbox, capsys):
    big, say = ["x" * sandbox.MAX_DATA], lambda text: print(text)
    scope = {"__builtins__": {}, "print": print, "say": say, "big": big, "log": [], "n": 1}
    program = "print(1)\nsay(2)\nprint(3)\ndef f(): pass\nlog.append(len(big))\nn = True\nnew = 0"
    assert sandbox.run_in_scope(program, scope, functions={"say": say}) is None
    assert capsys.readouterr().out == "1\n2\n3\n"
    assert (scope["log"], scope["new"], "f" in scope) == ([1], 0, False)
    assert scope["n"] is True
    assert scope["big"] is big


@on("monty")
def test_run_in_scope_stands_in_for_eval(sandbox, capsys):
    assert sandbox.run_in_scope(b" n + 1\n", {"n": 1}) == 2
    assert sandbox.run_in_scope("é = 'é'; (é +\n é)") == "éé"
    with pytest.raises(KeyError, match=r"^'a'"):
        sandbox.run_in_scope("print('so far')\n{}['a']")
    assert capsys.readouterr().out == "so far\n"


@on(*ONE_OF_EACH, "microvm")
def test_an_error_keeps_its_class_message_and_traceback(sandbox):
    with pytest.raises(ZeroDivisionError) as raised:
        sandbox.run_program("def ratio(n):\n    return 1 / n\nprint('before')\nratio(0)")
    error = raised.value
    assert isinstance(error, sandbox.ProgramError)
    assert (raised.type.__name__, str(error)) == ("ZeroDivisionError", "division by zero")
    assert error.stdout == "before\n"
    for text in (error.traceback, "".join(traceback.format_exception(error))):
        assert "line 4, in <module>\n    ratio(0)\n" in text
        assert "line 2, in ratio\n    return 1 / n\n" in text


@on("container", "monty")
def test_a_syntax_error_reads_as_it_does_from_exec(sandbox):
    with pytest.raises(SyntaxError) as raised:
        sandbox.run_program("x = 1\ndef (")
    assert (str(raised.value), raised.value.lineno) == ("invalid syntax (<string>, line 2)", 2)
    assert "def (" in "".join(traceback.format_exception(raised.value))


@on("container", "monty")
def test_the_error_of_a_host_function_keeps_its_class(sandbox):
    with pytest.raises(Denied, match=r"^not yours") as raised:
        sandbox.run_program("deny()", functions={"deny": deny})
    assert isinstance(raised.value, sandbox.ProgramError)


@on("container")
def test_a_program_has_no_input_and_may_redirect_its_output_and_exit(sandbox):
    program = "import io, sys\nsys.stdout = io.StringIO()\nn = sys.stdin.read(), one()\nsys.exit()"
    result = sandbox.run_program(program, functions={"one": lambda: 1}, variables=["n"])
    assert result.variables == {"n": ("", 1)}


@on(*ONE_OF_EACH)
def test_calls_are_capped_even_if_the_program_catches_everything(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_CALLS", 20)
    calls, program = [], "while True:\n    try:\n        note(1)\n    except BaseException: pass"
    with pytest.raises(sandbox.SandboxError, match="more than 20 calls"):
        sandbox.run_program(program, functions={"note": calls.append})
    assert len(calls) == 20


@on("monty")
def test_monty_allows_as_many_calls_as_the_limit_says(sandbox):
    program = f"sum(one() for _ in range({sandbox.MAX_CALLS}))"
    assert sandbox.run_program(program, functions={"one": lambda: 1}).value == sandbox.MAX_CALLS


@on(*ONE_OF_EACH)
def test_the_size_of_a_result_is_capped(sandbox):
    with pytest.raises(sandbox.SandboxError, match=f"{sandbox.MAX_DATA} bytes of data"):
        sandbox.run_program("'x' * 3_000_000")


@on("monty")
def test_objects_stay_on_their_own_side(sandbox):
    calls = []
    for arguments, cause in [
        ({"data": {"rows": [object()]}}, "rows cannot enter"),
        ({"data": {"tool": calls.append}}, "list it in `functions`"),
        ({"functions": {"tool": object}}, "the result of tool cannot enter"),
        ({"variables": "result"}, "collection of Python names"),
        ({"variables": ["a.b"]}, "collection of Python names"),
        ({"timeout": 0}, "must be positive"),
    ]:
        with pytest.raises(sandbox.SandboxError, match=cause):
            sandbox.run_program("try:\n    tool()\nexcept Exception: pass", **arguments)
    with pytest.raises(TypeError, match="only plain data"):
        sandbox.run_program("tool(len)", functions={"tool": calls.append})
    assert calls == []


@pytest.fixture
def told(load, monkeypatch):
    """run_program, on an engine that says whatever the test wants."""
    remedy = load("container")

    def told(*messages, **arguments):
        texts = [each if isinstance(each, str) else json.dumps(each) for each in messages]
        monkeypatch.setattr(remedy, "_run", lambda host: list(map(host.receive, texts)))
        return remedy.run_program("", **arguments)

    told.SandboxError = remedy.SandboxError
    return told


@pytest.mark.parametrize(
    "messages",
    [
        [],
        ["not JSON"],
        ["[" * 100_000],
        [["done"]],
        [["done", 1, [[1, 2]]]],
        [["done", 1, []], ["done", 2, []]],
        [["done", {"object": "os.system"}, []]],
        [["done", {"set": [[]]}, []]],
        [["done", {"dict": [[]]}, []]],
        [["done", {}, []]],
        [["done", {"set": [n * (2**61 - 1) for n in range(200)]}, []]],
        [["call", "unlisted", [], {"dict": []}]],
        [["failed", 1, 2, 3, 4, 5]],
    ],
    ids=lambda messages: str(messages)[:40],
)
def test_a_malformed_message_is_an_error(told, messages):
    with pytest.raises(told.SandboxError):
        told(*messages)


def test_only_the_variables_that_were_asked_for_come_back(told):
    done = ["done", None, [["a", 1], ["is_admin", True], ["__builtins__", 1]]]
    assert told(done, variables=["a"]).variables == {"a": 1}
    assert told(done, variables=None).variables == {"a": 1, "is_admin": True}


@pytest.mark.parametrize("args", [[], [1, {"tuple": [1, 10**30, "x"]}]])
def test_no_claimed_error_can_end_or_break_the_host(told, args):
    for kind in vars(builtins):
        with pytest.raises(told.SandboxError) as raised:
            told(["failed", kind, "no\0name", "message", args, "trace"])
        assert not isinstance(raised.value, SystemExit | KeyboardInterrupt | StopIteration)
        assert "trace" in "".join(traceback.format_exception_only(raised.value))


def test_messages_are_found_however_the_output_is_split(load):
    remedy = load("container")
    for size in (1, 7, 1000):
        host = remedy._Host("", 10)
        host.request = {"data": []}
        channel = remedy._Channel(host, pytest.fail)
        output = "é\nopen line".encode() + channel.token + b'["done",1,[]]\nlate'
        for start in range(0, len(output), size):
            channel.feed("stdout", output[start : start + size])
        channel.close()
        assert (host.text("stdout"), host.outcome) == ("é\nopen linelate", ["done", 1, []])


@on("monty")
def test_the_example_in_the_docs(sandbox, monkeypatch):
    text = page("remedies.md")
    example = text[text.index("from monty_remedy") :].partition("\n```")[0]
    *setup, last = example.splitlines()
    shown, expected = last.split("  # ")
    monkeypatch.setitem(sys.modules, "monty_remedy", sandbox)
    program, scope = "\n".join([*setup, f"shown = {shown}"]), {}
    exec(program, scope)  # execlint: ignore[XEC102] this project's own docs
    assert repr(scope["shown"]) == expected
