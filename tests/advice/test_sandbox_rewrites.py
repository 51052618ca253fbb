"""Programs that `execlint replace` moves into a sandbox, run before and after."""

import marshal
import re
import shutil
import sys
from textwrap import dedent

import pytest
from advice.programs import output_of
from checkout import CHECKOUT
from manual import BLOCK, follow
from marked import FIXTURES, files_of
from remedies.support import IMAGE, require_engine, require_package

from execlint.catalog.remedy_copies import read_copy

HONEST = sorted((FIXTURES / "rewrites" / "honest").glob("*.py"))
CODE_TOOL = FIXTURES / "rewrites" / "code_tool"
CHILD = "import os, pathlib, subprocess, sys, tempfile\n"
LANGCHAIN = """
import contextlib, io

class PythonREPL:
    def __init__(self):
        self.globals, self.locals = {}, {}

    def run(self, command):
        try:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(command, self.globals, self.locals)
        except Exception as error:
            return repr(error)
        return printed.getvalue()
"""


def program(body, *texts, top=""):
    """Return one that prints what `body` gives for each text, which no analysis can see."""
    lines = dedent(body).strip().replace("\n", "\n    ")
    loop = f"for text in marshal.loads({marshal.dumps(list(texts))!r}):\n    print(use(text))"
    return f"import marshal\n{dedent(top)}\ndef use(code):\n    {lines}\n\n{loop}\n"


CASES = {
    "a frame that is changed in place": (
        program(
            "df = pd.DataFrame({'a': [1, 2]})\nexec(code, {'df': df})\nreturn df.to_dict()",
            "df['b'] = df.a * 2",
            top="import pandas as pd",
        ),
        "run_in_scope(code, {'df': df}, mode=\"exec\", variables=[])",
    ),
    "frames and functions that are put in by update": (
        program(
            """
            scope = {}
            scope.update({'df': pd.DataFrame({'a': [1]}), 'twice': twice})
            exec(code, scope)
            return scope['result']
            """,
            "result = twice(int(df.a.sum()))",
            top="import pandas as pd\ndef twice(n):\n    return 2 * n",
        ),
        'for name in ["twice"] if name in scope}',
    ),
    "a function that only some callers are offered": (
        program(
            """
            scope = {}
            if 'admin' in code:
                scope['wipe'] = lambda: 'wiped'
            try:
                exec(code, scope)
            except NameError as error:
                return error
            """,
            "print(wipe())",
            "print(wipe())  # admin",
        ),
        'for name in ["wipe"] if name in scope}',
    ),
    "functions that are found in a loop": (
        program(
            """
            scope = {}
            exec(code, scope)
            return [value(2) for name, value in scope.items() if name.startswith('test')]
            """,
            "def test_a(n):\n    return n + 1\ndef test_b(n):\n    return test_a(n) * 2",
        ),
        'run_in_scope(code, scope, mode="exec")',
    ),
    "exec defines and eval calls": (
        program(
            "scope = {}\nexec(code, scope)\nreturn eval(code[4] + '(3)', scope)",
            "def f(n):\n    return [n]",
        ),
        'scope, mode="eval")',
    ),
    "a set-up of its own in the same namespace": (
        program(
            "scope = {}\nexec('import math', scope)\nexec(code, scope)", "print(math.floor(2.5))"
        ),
        "run_in_scope('import math', scope, ",
    ),
    "branches that exclude each other": (
        program(
            """
            scope = {'a': 1}
            if '=' in code:
                exec(code, scope)
                return scope['a']
            return eval(code, scope)
            """,
            "a = 2",
            "a + 2",
        ),
        'return run_in_scope(code, scope, mode="eval")',
    ),
    "a console's input": (
        program("exec(compile(code, '<in>', 'single'), {})", "6 * 7"),
        'mode="single"',
    ),
    "wrappers among the builtins": (
        program(
            """
            chosen = {'print': shout, 'getattr': guarded, 'len': len}
            scope = {'__builtins__': chosen}
            exec(code, scope)
            """,
            "print(getattr('ab', 'upper')() + 'c')",
            top="""
            def shout(text):
                print(text + '!')
            def guarded(value, name):
                return getattr(value, name.lstrip('_'))
            """,
        ),
        'inside=["getattr"]',
    ),
    "a tree that is compiled only sometimes": (
        program(
            """
            runnable = code
            if '=' not in code:
                tree = ast.parse(f'print({code})')
                runnable = compile(tree, '<s>', 'exec')
            exec(runnable, {})
            """,
            "1 + 1",
            "a = 1; print(a)",
            top="import ast",
        ),
        "runnable = tree",
    ),
    "a child in a temporary file": (
        program(
            """
            with tempfile.NamedTemporaryFile('w', suffix='.py', delete=False) as file:
                file.write(code)
            try:
                done = subprocess.run([sys.executable, '-I', file.name], capture_output=True)
            finally:
                os.unlink(file.name)
            return done.returncode, done.stdout
            """,
            "print('é')",
            "raise SystemExit(4)",
            top=CHILD,
        ),
        "run_child([sys.executable, '-I', file.name], capture_output=True)",
    ),
    "a child in a scratch folder, with a scrubbed environment": (
        program(
            """
            with tempfile.TemporaryDirectory() as folder:
                script = pathlib.Path(folder) / 'main.py'
                script.write_text(code)
                command = [sys.executable, str(script)]
                return subprocess.check_output(command, cwd=folder, env={}, text=True, input='a')
            """,
            "print(input() * 2)",
            top=CHILD,
        ),
        "check_child_output(command, text=True, input='a')",
    ),
    "a child that is killed when it is late": (
        program(
            """
            child = subprocess.Popen([sys.executable, '-c', code], stdout=-1, text=True)
            try:
                output = child.communicate(timeout=3)
            except subprocess.TimeoutExpired:
                child.kill()
                output = child.communicate()
            return child.returncode, output
            """,
            "print(1)",
            "import time; print(2, flush=True); time.sleep(60)",
            top=CHILD,
        ),
        "child = ChildProcess(",
    ),
    "a child's status": (
        program("return subprocess.call([sys.executable, '-c', code])", "exit(3)", top=CHILD),
        "run_child([sys.executable, '-c', code]).returncode",
    ),
    "a child that must succeed": (
        program(
            """
            try:
                subprocess.check_call([sys.executable, '-c', code])
            except subprocess.CalledProcessError as error:
                return error.returncode
            """,
            "pass",
            "exit(3)",
            top=CHILD,
        ),
        "check=True)",
    ),
}


def assert_moved(workspace, source, *flags):
    workspace.write({"program.py": source})
    before = output_of("program.py")
    done = workspace.cli("replace", "program.py", *flags)
    assert (done.status, "with the container remedy" in done.out) == (0, True), done.out
    assert before.strip()
    assert output_of("program.py") == before
    assert workspace.cli("check", "program.py").status == 0
    return workspace.read("program.py").decode()


@pytest.mark.parametrize(("source", "wanted"), CASES.values(), ids=CASES)
def test_it_prints_the_same_from_a_sandbox(workspace, child_engine, source, wanted):
    require_package("pandas")
    assert wanted in assert_moved(workspace, source)


def test_a_python_repl_lasts_in_the_sandbox(workspace, child_engine, monkeypatch):
    workspace.write({"../site/langchain_experimental/utilities.py": LANGCHAIN})
    monkeypatch.syspath_prepend("../site")
    top = "from langchain_experimental.utilities import PythonREPL\nrepl = PythonREPL()"
    source = program("return repl.run(code)", "a = 2", "print(a)", "1 / 0", top=top)
    try:
        assert "repl = safe_PythonREPL()" in assert_moved(workspace, source)
    finally:
        sys.modules.pop("langchain_experimental.utilities", None)
        sys.modules.pop("langchain_experimental", None)


@pytest.mark.parametrize("command", [["replace", "app.py"], ["check", "--fix"]], ids=" ".join)
@pytest.mark.parametrize("case", HONEST, ids=lambda path: path.stem)
def test_a_hard_case_is_left_or_kept_and_closed(workspace, child_engine, case, command):
    # execlint sees the program alone. What follows `def overreach` is the trial.
    app, *trial = case.read_text().partition("def overreach")
    workspace.write({"app.py": app})
    workspace.cli(*command)
    if (rewritten := workspace.read("app.py").decode()) == app:
        assert workspace.cli("check").status == 1
        return
    reach = "import trial\ntry:\n    print(trial.overreach())\nexcept Exception:\n    print(False)"
    workspace.write({"trial.py": "".join(["from app import *\n", *trial]), "reach.py": reach})
    after = workspace.run("trial").out
    assert workspace.run("reach").out == "False\n"
    workspace.write({"app.py": app})
    assert (workspace.run("trial").out, workspace.run("reach").out) == (after, "True\n"), rewritten


SHARED = """SCOPE = {}
def define(code):
    exec(code, SCOPE)
def ask(text):
    return eval(text, SCOPE)
"""


def test_naming_one_call_moves_all_that_share_its_namespace(workspace):
    workspace.write({"a.py": SHARED})
    assert "a.py:3: replaced too" in workspace.cli("replace", "a.py:5").out
    assert workspace.read("a.py").count(b"run_in_scope(") == 2


def test_if_one_of_them_must_stay_all_do(workspace):
    source = SHARED.replace("exec(code, SCOPE)", "with suppress(Exception): exec(code, SCOPE)")
    workspace.write({"a.py": source})
    assert "shares its namespace with line 3" in workspace.cli("replace", "a.py:5").out
    assert "shares its namespace" in workspace.cli("replace", "a.py:5", "--remedy=rule").out
    assert workspace.contents() == {"a.py": source.encode()}


def test_the_server_inside_a_sandbox_is_left_unless_it_is_asked_for(workspace):
    route = (
        "from flask import request\n@app.post('/')\ndef run():\n    exec(request.json['a'], {})\n"
    )
    workspace.commit({"sandbox/server.py": route, "web/server.py": route})
    assert "sandbox/server.py:4: left as it is" in workspace.cli("replace", ".").out
    assert workspace.cli("replace", ".", "--remedy", "container").status == 0


def test_only_the_parts_in_use_are_written_and_more_are_added_later(workspace):
    child = f"{CHILD}def run(code):\n    subprocess.run([sys.executable, '-c', code])\n"
    workspace.write({"a.py": child, "b.py": "def run(code):\n    exec(code, {})\n"})
    workspace.cli("replace", "a.py")
    module = workspace.read("container_remedy.py").decode()
    assert read_copy(module).stamp.parts == ("run_child",)
    workspace.write({"container_remedy.py": re.sub("(?m)^IMAGE = .*", 'IMAGE = "mine"', module)})
    assert "renewed container_remedy.py" in workspace.cli("replace", "b.py").out
    module = workspace.read("container_remedy.py").decode()
    assert {*read_copy(module).stamp.parts} == {"run_child", "run_in_scope"}
    assert 'IMAGE = "mine"' in module


def test_the_packages_of_the_image_are_named(workspace):
    top = "import math\nimport pandas as pd\nfrom bs4 import BeautifulSoup\n"
    call = "exec(code, {'pd': pd, 'math': math, 'Soup': BeautifulSoup})"
    workspace.write({"a.py": f"{top}def run(code):\n    {call}\n"})
    assert "only a container can have" in workspace.cli("replace", ".", "--remedy=monty").out
    assert "--containerfile beautifulsoup4 pandas`" in workspace.cli("replace", ".").out
    assert "tables" in read_copy(workspace.read("container_remedy.py").decode()).stamp.parts


def test_a_code_tool_goes_from_critical_to_clean_in_one_command(workspace, child_engine):
    workspace.write(files_of(CODE_TOOL))
    before = workspace.read("agent/tools.py").decode()
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    assert len(follow(readme, workspace)) == 3
    sides = {"-": before, "+": workspace.read("agent/tools.py").decode(), " ": before}
    diff = dict(BLOCK.findall(readme))["diff"]
    assert [line for line in diff.splitlines() if line[1:] not in sides[line[0]]] == []


def test_its_tests_pass_in_a_real_container(workspace):
    require_engine("podman" if shutil.which("podman") else "docker", gvisor=False)
    workspace.write(files_of(CODE_TOOL))
    workspace.cli("replace", ".")
    module = workspace.read("agent/container_remedy.py").decode()
    tuned = re.sub("(?m)^IMAGE = .*", f"IMAGE = {IMAGE!r}", module)
    workspace.write({"agent/container_remedy.py": tuned})
    assert "4 passed" in workspace.run("pytest", "-q").out
