"""Data, results, host functions and errors, which are the same in every sandbox."""

import math
import sys
import traceback
from collections import Counter, defaultdict, deque
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pytest
from checkout import page

from remedies.sandboxes import LOCAL, ONE_OF_EACH, on

PLAIN = [None, True, -(10**30), -(2**5000), 1.5, math.inf, "é\n\0", b"\xff", (1, [2]), {3}]
PLAIN += [frozenset("a"), {1: "a", (2, 3): {"dict": []}}]
PLAIN += [Decimal("1.50"), date(2020, 1, 2), datetime(2020, 1, 2, 3, 4, 5, 6, timezone.utc), 1j]
PLAIN += [time(1, 2), timedelta(-1, 2, 3), Counter("aab"), deque([1], 3), defaultdict(list), int]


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
span, secret = slice(3), 1
m.floor(2.5), 'end'  # the last value
"""
    result = sandbox.run_program(
        program,
        {"plain": PLAIN, "m": math, "from": 1, "unit price": 2},
        functions={"echo": lambda *args, **keywords: [args, keywords], "deny": deny},
        variables=["echoed", "span", "unset", "sum"],
    )
    variables = {"echoed": [(PLAIN,), {"key": (1,)}], "span": slice(3)}
    assert result == sandbox.Result((2, "end"), variables, "not yours", "aside\n")
    assert list(map(type, result.variables["echoed"][0][0])) == list(map(type, PLAIN))


@on(*ONE_OF_EACH)
def test_the_program_changes_only_copies(sandbox):
    rows, kept = [[1]], [1]
    program = "rows[0].append(2)\nget().append(2)"
    result = sandbox.run_program(
        program, {"rows": rows}, functions={"get": lambda: kept}, variables=None
    )
    assert (rows, kept, result.variables) == ([[1]], [1], {"rows": [[1, 2]]})


@on(*ONE_OF_EACH, "microvm")
def test_a_sandbox_keeps_its_imports_variables_and_functions(sandbox):
    with sandbox.Sandbox() as box:
        box.run(
            "import math\ndef area(r):\n    return math.pi * r * r\nn += [2]\nn = n + [3]",
            {"n": [1]},
        )
        with pytest.raises(ZeroDivisionError):
            box.run("1 / 0")
        assert box.run("print(n)\nround(area(1), 2)")[:3] == (3.14, {}, "[1, 2, 3]\n")
        assert [box.run("k += 1\nk", {"k": 1}).value for _ in range(2)] == [2, 2]
        area = box.run("", variables=["area"]).variables["area"]
        assert area(r=2) == math.pi * 4
    for use in (lambda: area(1), lambda: box.run("1")):
        with pytest.raises(sandbox.SandboxError, match="remedy: the sandbox has ended"):
            use()


@on(*ONE_OF_EACH, "microvm")
def test_an_error_keeps_its_class_message_and_traceback(sandbox):
    with pytest.raises(ZeroDivisionError) as raised:
        sandbox.run_program("def ratio(n):\n    return 1 / n\nprint('before')\nratio(0)")
    error = raised.value
    assert isinstance(error, sandbox.ProgramError)
    assert (raised.type.__name__, str(error)) == ("ZeroDivisionError", "division by zero")
    assert error.stdout == "before\n"
    for text in (error.traceback, "".join(error.__notes__)):
        assert "line 4, in <module>\n    ratio(0)\n" in text
        assert "line 2, in ratio\n    return 1 / n\n" in text


@on("container", "monty")
def test_a_syntax_error_reads_as_it_does_from_exec(sandbox):
    with pytest.raises(SyntaxError) as raised:
        sandbox.run_program("x = 1\ndef (")
    assert (str(raised.value), raised.value.lineno) == ("invalid syntax (<string>, line 2)", 2)
    assert "def (" in "".join(traceback.format_exception_only(raised.type, raised.value))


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
def test_the_size_of_data_is_capped_both_ways(sandbox, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_DATA", 100_000)
    with pytest.raises(sandbox.SandboxError, match="sent more than 100000 bytes of data"):
        sandbox.run_program("'x' * 300_000")
    with pytest.raises(sandbox.SandboxError, match="100000 bytes of data cannot enter"):
        sandbox.run_program("1", {"text": "x" * 300_000})


@on("monty")
def test_objects_stay_on_their_own_side(sandbox):
    calls = []
    for arguments, cause in [
        ({"data": {"rows": object()}}, r"`rows` \(object\) cannot enter"),
        ({"data": {"tool": calls.append}}, "list it in `functions`"),
        ({"functions": {"tool": object}}, "cannot enter"),
        ({"variables": "result"}, "collection of Python names"),
        ({"variables": ["a.b"]}, "collection of Python names"),
        ({"timeout": 0}, "must be positive"),
    ]:
        with pytest.raises(sandbox.SandboxError, match=f"the monty remedy: .*{cause}"):
            sandbox.run_program("try:\n    tool()\nexcept Exception: pass", **arguments)
    with pytest.raises(sandbox.SandboxError, match="only data can be passed"):
        sandbox.run_program("tool([len])", functions={"tool": calls.append})
    assert calls == []


@on(*ONE_OF_EACH)
def test_no_repr_comes_back_in_place_of_a_value(sandbox):
    with pytest.raises(sandbox.SandboxError, match=r"f \(function\) cannot leave"):
        sandbox.run_program("def f(): pass", variables=["f"])
    nested = sandbox.run_program("[lambda: 1]").value
    with pytest.raises(sandbox.SandboxError, match="has ended"):
        repr(nested)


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
