"""run_in_scope does what exec and eval do, or raises an error that names the remedy."""

import ast
import builtins
import contextlib
import copy
import gc
import inspect
import io
import json
import math
import random
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest

from remedies.sandboxes import CPYTHON, LOCAL, ONE_OF_EACH, on
from remedies.support import IMAGE, containers


def shown(value):
    return sorted(map(repr, value)) if type(value) is set else repr(value)


def outcome(run, program, scope, *local_scope):
    """What a caller can see of one run: the output, the error and the variables."""
    output, failure = io.StringIO(), None
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
        try:
            run(program, scope, *local_scope)
        except Exception as error:
            failure = type(error).__name__, str(error)
    visible = [
        sorted((name, shown(value)) for name, value in mapping.items() if name != "__builtins__")
        for mapping in (scope, *local_scope)
    ]
    return output.getvalue(), failure, visible


def real(program, *scopes):
    exec(program, *scopes)  # execlint: ignore[XEC102] the control, on this file's own programs


def stand_in(sandbox):
    return lambda *arguments: sandbox.run_in_scope(*arguments, mode="exec")


STATEMENTS = [
    "a.append(n)", "a.append([n])", "a[:] = a[1:]", "a = a + [1]", "b = a", "b = [a, a]",
    "d['k'] = a", "d[n] = {}", "d.clear()", "d['k'].append(1.0)", "d['self'] = d", "s.add(n)",
    "s.discard(1)", "n += 1", "n = True", "n = float(n)", "t = (a, d)", "t[0].append(0)", "1 / 0",
    "print(a, a is b)", "print(n, file=__import__('sys').stderr)", "del b", "del n", "n = 1",
    "d = dict(reversed(d.items()))", "a.reverse()", "n = __import__('decimal').Decimal(n)",
]  # fmt: skip


@on("container")
def test_generated_programs_do_what_they_do_under_exec(sandbox):
    chance = random.Random(0)
    expected = {"a": [1], "b": [], "d": {"k": []}, "s": {1}, "n": 1, "t": ([], {})}
    found = copy.deepcopy(expected)
    for step in range(300):
        program = "\n".join(chance.choices(STATEMENTS, k=3))
        held = [(scope["a"], scope["d"]) for scope in (expected, found)]
        assert outcome(stand_in(sandbox), program, found) == outcome(real, program, expected)
        assert repr(held[0]) == repr(held[1])
        for scope in (expected, found):  # the host makes changes of its own
            del scope["a"][2:]
            if step % 5 == 0:
                scope["d"].clear()
                scope.update(n=step, a=[step], b=[], t=([], {}), s={1})


@on(*LOCAL, "microvm")
def test_changes_in_place_arrive_even_if_the_program_fails(sandbox, capsys):
    seen = ["a"]
    state = {"count": 1, "seen": seen, "old": True}
    program = "c['count'] += 1\nc['seen'].append('b')\nc.pop('old')\nprint('so far')\n{}['a']"
    with pytest.raises(KeyError, match=r"^'a'"):
        sandbox.run_in_scope(program, {"c": state}, variables=[])
    assert state == {"count": 2, "seen": ["a", "b"]}
    assert state["seen"] is seen
    assert capsys.readouterr().out == "so far\n"


@on(*ONE_OF_EACH)
def test_modes(sandbox, capsys):
    scope = {"n": 1, "Decimal": Decimal, "root": math.sqrt}
    assert sandbox.run_in_scope(b" n + 1\n", scope, mode="eval") == 2
    assert sandbox.run_in_scope("é = 'é'; (é +\n é)", scope) == "éé"
    assert sandbox.run_in_scope("n", scope, mode="exec") is None
    assert sandbox.run_in_scope(ast.parse("Decimal(root(4))"), scope) == Decimal(2)
    assert sandbox.run_in_scope("é\n", scope, mode="single") is None
    assert capsys.readouterr().out == "'é'\n"
    with pytest.raises(SyntaxError):
        sandbox.run_in_scope("n = 2", scope, mode="eval")
    with pytest.raises(sandbox.SandboxError, match="pass the source"):
        sandbox.run_in_scope(real.__code__, scope)
    assert scope["Decimal"] is Decimal


@on(*ONE_OF_EACH)
def test_functions_last_and_share_their_variables_with_the_host(sandbox, capsys):
    scope, rows = {"step": 1}, []
    program = "import math\nn = 0\ndef add(rows):\n    global n\n    n += step\n    rows.append(n)"
    sandbox.run_in_scope(program, scope)
    scope["step"] = 10
    scope["add"](rows)
    sandbox.run_in_scope("add(rows)\nprint(math.floor(2.5))", {**scope, "rows": rows})
    assert (rows, scope["n"], capsys.readouterr().out) == ([10, 20], 20, "2\n")
    assert (callable(scope["add"]), callable(scope["math"])) == (True, False)
    assert inspect.isfunction(scope["add"])
    with pytest.raises(AttributeError):
        scope["add"](None)


@on(*CPYTHON)
def test_globals_and_locals_are_kept_apart(sandbox):
    program = "y = x + 1\nglobal g\ng = __name__\ndef f(): return y\ntry: f()\nfinally: del f"
    found = outcome(stand_in(sandbox), program, {}, {"x": 1})
    assert found == outcome(real, program, {}, {"x": 1})


@on(*CPYTHON)
def test_an_instance_answers_from_inside(sandbox):
    program = """
import collections
class Box:
    "A box."
    def __init__(self, n): self.n = n
    def __add__(self, other): return Box(self.n + other)
    def count(self): yield from range(self.n)
point = collections.namedtuple("Point", "x y")(1, 2)
"""
    scope = {}
    sandbox.run_in_scope(program, scope)
    box = scope["Box"](1) + 1
    box.n += 1
    assert (list(box.count()), box.__doc__, scope["Box"].__name__) == ([0, 1, 2], "A box.", "Box")
    assert scope["Box"].__module__ == "builtins"  # as under exec, where no __name__ is given
    assert not any([callable(box), isinstance(box, (int, Iterable)), hasattr(box, "size")])
    assert (scope["point"].y, tuple(scope["point"]), str(scope["point"])[:6]) == (
        2,
        (1, 2),
        "Point(",
    )
    for use in (copy.deepcopy, json.dumps, lambda point: isinstance(point, tuple)):
        with pytest.raises(sandbox.SandboxError, match="remedy"):
            use(scope["point"])


@on(*CPYTHON)
def test_a_host_object_may_be_there_until_it_is_used(sandbox):
    lock = threading.Lock()
    context = {"lock": lock, "held": [lock]}
    scope = {"context": context, "lock": lock, "pytest_": pytest}
    sandbox.run_in_scope("context['n'] = 1\ncontext['held'].append(2)", scope)
    assert context == {"lock": lock, "held": [lock, 2], "n": 1}
    for use in ("lock.acquire()", "print(lock)", "isinstance(lock, int)", "with lock: pass"):
        with pytest.raises(sandbox.SandboxError, match=r"remedy: `lock` \(lock\) cannot enter"):
            sandbox.run_in_scope(f"try:\n    {use}\nexcept BaseException: pass", scope)
    assert not lock.locked()


@on(*CPYTHON)
def test_only_listed_functions_run_on_the_host(sandbox, capsys):
    calls, log = [], []

    def say(text):
        print(text, log)
        log.append("host")

    scope = {"tools": {"note": calls.append}, "log": log}
    program = "print(1)\nlog.append(0)\nsay(2)\nprint(log)\ntools['note'](1)"
    with pytest.raises(sandbox.SandboxError, match="list it in `functions`"):
        sandbox.run_in_scope(program, scope, functions={"say": say})
    assert (calls, capsys.readouterr().out) == ([], "1\n2 [0]\n[0, 'host']\n")
    sandbox.run_in_scope("tools['note'](1)", scope, functions={"note": calls.append})
    assert (calls, "say" in scope) == ([1], False)


@on(*CPYTHON)
def test_a_host_function_that_the_program_moves_is_not_the_hosts_own(sandbox):
    calls = []
    scope = {"note": calls.append, "where": Path.cwd, "root": math.sqrt, "table": {}}
    sandbox.run_in_scope("solve = table['f'] = note\nother = root", scope)
    assert scope["other"] is not math.sqrt
    assert scope["other"](4) == 2
    assert scope["table"]["f"] is scope["solve"]
    with pytest.raises(sandbox.SandboxError, match="list it in `functions`"):
        scope["solve"](1)
    assert calls == []


@on(*CPYTHON)
def test_builtins_that_are_cut_down_stay_so(sandbox):
    printed = []
    offered = {"len": len, "print": printed.append, "__import__": lambda *args: None}
    scope = {"__builtins__": offered}
    options = {"functions": {"show": printed.append}, "inside": ["__import__"]}
    with pytest.raises(NameError, match="'sum'"):
        sandbox.run_in_scope("import math\nprint(len('ab'))\nsum([])", scope, **options)
    assert printed == [2]
    scope["__builtins__"] = builtins
    assert sandbox.run_in_scope("sum([math.floor(1.5)])", scope) == 1


@on("monty")
def test_monty_refuses_what_it_cannot_carry(sandbox):
    for program, scope in [
        ("len('')", {"__builtins__": {}}),
        ("1", {"lock": threading.Lock()}),
        ("text", {"text": "\ud800"}),
        ("moment", {"moment": datetime(2020, 1, 1, fold=1)}),
        ("callable(len)", {}),
    ]:
        with pytest.raises(sandbox.SandboxError, match="the monty remedy"):
            sandbox.run_in_scope(program, scope)


@on("container")
def test_errors_that_the_sandbox_causes_name_the_remedy(sandbox):
    scope = {}
    for program, kind in [
        ("open('chart.txt', 'w')", OSError),
        ("import pytest", ModuleNotFoundError),
        ("raise SystemExit", sandbox.ProgramError),
    ]:
        with pytest.raises(kind, match="the container remedy"):
            sandbox.run_in_scope(program, scope)
    with pytest.raises(json.JSONDecodeError) as raised:
        sandbox.run_in_scope("import json\njson.loads('[')", scope)
    assert (raised.value.pos, raised.value.msg) == (1, "Expecting value")


@on(*CPYTHON)
def test_after_a_timeout_the_data_lives_on_and_the_functions_say_that_they_are_lost(sandbox):
    scope = {}
    sandbox.run_in_scope("n = 1\ndef f(): return n", scope)
    with pytest.raises(sandbox.SandboxError, match="ran for more than"):
        sandbox.run_in_scope("while True: pass", scope, timeout=0.1)
    assert sandbox.run_in_scope("n", scope) == 1
    with pytest.raises(sandbox.SandboxError, match=r"`f` .* a sandbox that has ended"):
        sandbox.run_in_scope("f()", scope)


@on("container")
def test_what_neither_side_uses_is_no_longer_compared(sandbox):
    scope, cases = {}, [[n] for n in range(50)]
    sandbox.run_in_scope("def first(items): return [items[0]]", scope, mode="exec")
    assert [scope["first"](case) for case in cases] == cases
    assert len(scope["__builtins__"].session.mirror.objects) < 10


@on("container")
def test_a_container_ends_with_its_owner(sandbox):
    sandbox.run_in_scope(
        "n = one()", {}, mode="exec", functions={"one": lambda: 1}, variables=["n"]
    )
    assert sandbox.containers() == []
    scope = {}
    sandbox.run_in_scope("def f(): return 1", scope)
    function = scope.pop("f")
    del scope
    gc.collect()
    assert (function(), len(sandbox.containers())) == (1, 1)
    del function
    gc.collect()
    assert sandbox.containers() == []


@on("container", "gvisor")
@pytest.mark.parametrize("ending", ["", "time.sleep(600)"], ids=["exits", "is killed"])
def test_a_container_ends_with_its_host(sandbox, ending):
    name = f"owner-{time.time_ns()}"
    host = f"""
import types, {sandbox.__name__} as remedy
remedy.IMAGE, remedy.ENGINE = {IMAGE!r}, {sandbox.ENGINE!r}
remedy.uuid = types.SimpleNamespace(uuid4=lambda: types.SimpleNamespace(hex={name!r}))
scope, functions = {{}}, {{"ready": lambda: print("ready", flush=True)}}
remedy.run_in_scope("import time; ready(); {ending}", scope, functions=functions, timeout=60)
"""
    command, folder = [sys.executable, "-c", host], Path(sandbox.__file__).parent
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline() == b"ready\n"
        if ending:
            child.kill()
    for _ in range(100 if ending else 0):
        if containers(sandbox.ENGINE, name):
            time.sleep(0.2)
        else:
            break
    assert containers(sandbox.ENGINE, name) == []


@on("wasm")
def test_fixed_globals_cannot_be_set_in_silence(sandbox):
    local_scope, options = {}, {"mode": "exec", "fixed_globals": True, "variables": ["m"]}
    sandbox.run_in_scope("m = n", {"n": 1}, local_scope, **options)
    assert local_scope == {"m": 1}
    with pytest.raises(sandbox.SandboxError, match="the host's global `n`"):
        sandbox.run_in_scope("global n; n = 2", {"n": 1}, local_scope, **options)


@on(*ONE_OF_EACH)
def test_the_repl_answers_as_langchains_does(sandbox):
    repl = sandbox.PythonREPL(_locals={"n": 4})
    assert repl.run("```python\nimport math\nn += 5\n```") == ""
    assert repl.run("print(math.sqrt(n))") == "3.0\n"
    assert repl.run("1 / 0") == "ZeroDivisionError('division by zero')"
    assert repl.run("while True: pass", timeout=0.1) == "Execution timed out"
