"""Files that break parsers are analysed correctly, or refused by name and cause."""

import json
import os
import subprocess
import sys

import pytest
from workspace import CLEAN, EVAL, places, posix_only

from execlint import check

GUARD = "    if 'import' in text:\n        raise ValueError\n"
WIDE_EVAL = "\N{FULLWIDTH LATIN SMALL LETTER E}val"
TABLE = "TABLE = [\n" + "(1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20),\n" * 40_000 + "]\n"


def traced(body):
    return f"def run(key):\n    text = input()\n{body}\n"


def clauses(count):
    middle = "".join(f"    elif key == {number}:\n        pass\n" for number in range(count))
    return f"    if key:\n        pass\n{middle}    else:\n        "


# Each holds one XEC101, whose text comes from standard input, on the line that says `here`.
ANALYSED = {
    "elif": traced(clauses(600) + "eval(text)  # here"),
    "many elif": traced(clauses(1900) + "eval(text)  # here"),
    "plus literals": traced("    eval(text" + " + 'a'" * 600 + ")  # here"),
    "plus variables": traced("    eval(" + "key + " * 600 + "text)  # here"),
    "plus outside": traced("    eval(text)" + " + key" * 600 + "  # here"),
    "or": traced("    eval(text)" + " or key" * 1900 + "  # here"),
    "calls": traced("    eval(text)" + ".strip()" * 1400 + "  # here"),
    "class of many branches": "class A:\n"
    + "    def f(self):\n        return a or b or c\n" * 1500
    + "    def g(self):\n        eval(input())  # here\n",
    "brackets": traced("    " + "[" * 190 + "eval(text)" + "]" * 190 + "  # here"),
    "far chain": "a = b" + " or b" * 20_000 + "\n" + traced("    eval(text)  # here"),
    "far table": TABLE + traced("    eval(text)  # here"),
    "table and script": TABLE + "eval(input())  # here\n",
    "annotation": traced("    (a): int = 1; (key.b): int\n    eval(text)  # here"),
    "far annotation": "(a): int\n" + traced("    eval(text)  # here"),
    "lone backslash": traced("\\\n    eval(text)  # here"),
    "indented backslash": traced("    \\\n eval(text)  # here"),
    "backslash after def": "def f(): pass\n\\\neval(input())  # here\n",
    "adjacent strings": traced("    a = (" + "'a'\n" * 3500 + ")\n    eval(text)  # here"),
    "adjacent t-strings": traced('    a = t"a" t"{key}"\n    eval(text)  # here'),
    "form feed line": "import os\n\f\n" + traced("\f\n    eval(text)  # here"),
    "form feed indent": traced("\f    if key:\n  \f        eval(\ftext)  # here"),
    "form feed decorator": "class A: pass\n\f@wrap\n" + traced("    eval(text)  # here"),
    "continuation": traced("    a = \\\n here = eval \\\n (text)"),
    "tabs": "class A:\n\tdef f(self):\n\t\teval(input())  # here\n",
    "semicolons": "import os; text = input(); eval(text);  # here\n",
    "decorator": "class A:\n    @wrap(\neval(input()))  # here\n    def f(self): pass\n",
    "one-line class": "class A: text = input(); eval(text)  # here\n",
    "no final line end": "eval(input())  # here",
    "hash in a string": 'a = """\n# a"""; eval(input())  # here\n',
    "full-width name": f"{WIDE_EVAL}(input())  # here\n",
    "full-width variable": "\N{FULLWIDTH LATIN SMALL LETTER A} = input()\neval(a)  # here\n",
    "mathematical name": "import builtins\nbuiltins.\U0001d41eval(input())  # here\n",
    "nested quotes": traced('    f"{key["a"]} {eval(f"{text}")}"  # here'),
    "comment in a field": traced('    f"{ # "\n eval(text)}"  # here'),
    "t-string": traced('    t"{eval(text)!r}"  # here'),
    "type parameters": "type A[T = int] = T\nclass B[T]:\n  def f[U](s): eval(input())  # here\n",
    "bare except list": "try: pass\nexcept A, B: eval(input())  # here\n",
}
ENCODINGS = ["latin-1", "cp1252", "cp1251", "mac_roman", "shift_jis", "euc_kr", "gb18030", "big5"]
DEEP = "x = " + "[" * 30_000 + "]" * 30_000 + "\n"

# The content, the cause and the line.
REFUSED = {
    "2400 brackets": ("\nx = " + "[" * 2400 + "eval(a)" + "]" * 2400, "200 open brackets", 2),
    "30000 brackets": (EVAL + DEEP, "200 open brackets", 3),
    "long chain": ("eval(a)" + " + b" * 50_000, "a chain of over 3,000", 1),
    "alternatives": ("eval(a)" + " or b" * 50_000, "over 2,000 branches", 1),
    "tight alternatives": ("eval(a)" + " or 1" + "or 1" * 50_000, "over 2,000 branches", 1),
    "many tests": (traced("    if key: pass\n" * 2001 + "    eval(text)"), "2,000 branches", 1),
    "a long script": ("if key: pass\n" * 2001 + "eval(text)\n", "over 2,000 branches", 1),
    "much code": (EVAL + "def f():\n    return work(1000, 2000)\n" * 40_000, "of code", None),
    "stacked chains": ("(" * 9 + "eval(a)" + ("+b" * 2000 + ")") * 9, "a chain of over", 1),
    "lambdas": ("lambda a, b: " * 30_000 + "eval(a)", "over 2,000 branches", 1),
    "indentation": ("".join(" " * n + "if eval(a):\n" for n in range(300)), "indentation", 101),
    "sink in a table": ("\n" + TABLE.replace("]", "eval(a)]"), "a statement of over", 2),
    "print statement": ("def f(a):\n    pass\n    print eval(a)\n", "Python 2", 3),
    "exec statement": ("import os\nexec code in {}\n", "Python 2", 2),
    "backticks": ("eval(`a`)\n", "Python 2", 1),
    "UTF-16": (EVAL.encode("utf-16"), "UTF-16", 1),
    "UTF-16 unmarked": (EVAL.encode("utf-16-be"), "UTF-16", 1),
    "NUL": (EVAL + "\0", "NUL", 3),
    "unknown encoding": ("# coding: uft-8\n" + EVAL, "unknown encoding", 1),
    "far error": (EVAL + "\n\ndef g():\n    a = = 1\n    pass\n", "invalid syntax", 6),
    "open bracket": (EVAL + "a = (1,\n" + "b\n" * 5, "never closed", 3),
    "open string": (EVAL + "a = '''\n\n", "unterminated", 3),
    "bad indent": (EVAL + "  a = 1\n", "unindent", 3),
    "after newer syntax": ("def f[T]():\n  a\n  b\n  c = = 1\n  eval(a)\n", "invalid syntax", 4),
    "in a large file": (EVAL + "a = 1\n" * 50_000 + "a = = 1\n", "invalid syntax", 50_003),
}


def file_of(name):
    return name.replace(" ", "_") + ".py"


def marked_line(text):
    return text.count("\n", 0, text.index("here")) + 1


def run_capped(root, *arguments):
    """`python -m ...` with 4 GB of address space, where that can be limited."""

    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (4 * 2**30, 4 * 2**30))

    return subprocess.run(
        [sys.executable, "-m", *arguments],
        cwd=root,
        capture_output=True,
        text=True,
        preexec_fn=cap if sys.platform == "linux" else None,
        timeout=300,
    )


def report_of(root):
    done = run_capped(root, "execlint", "check", "--no-cache", "--format", "json")
    assert "Traceback" not in done.stderr
    return {"status": done.returncode, **json.loads(done.stdout)}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """One run over all the files, which also shows that none of them harms another."""
    root = tmp_path_factory.mktemp("hard")
    for name, content in (ANALYSED | {name: row[0] for name, row in REFUSED.items()}).items():
        data = content if isinstance(content, bytes) else content.encode()
        (root / file_of(name)).write_bytes(data)
    return report_of(root)


def rows(report, key, name, *fields):
    return [[one[field] for field in fields] for one in report[key] if one["path"] == file_of(name)]


@pytest.mark.parametrize("name", ANALYSED)
def test_it_is_analysed(report, name):
    assert rows(report, "problems", name, "reason") == []
    found = rows(report, "findings", name, "code", "origin", "line")
    assert found == [["XEC101", "stdin", marked_line(ANALYSED[name])]]


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_cause_and_line(report, name):
    [[reason, line]] = rows(report, "problems", name, "reason", "line")
    assert REFUSED[name][1] in reason
    assert (line, report["status"]) == (REFUSED[name][2], 2)


def test_a_guard_is_found_across_a_long_chain(workspace):
    workspace.write({"a.py": traced(GUARD + clauses(600) + "eval(text)")})
    workspace.write({"b.py": traced(GUARD + "    eval(text" + " + key" * 600 + ")")})
    assert sorted(places(check())) == [
        *[("a.py", 3, "XEC205"), ("a.py", 1208, "XEC101")],
        *[("b.py", 3, "XEC205"), ("b.py", 5, "XEC101")],
    ]


def test_encodings_and_line_ends_move_no_finding(workspace):
    code = "text = input()\nprint('§', eval(text))\n"
    files = {f"{one}.py": f"# coding: {one}\n{code}".encode(one) for one in ENCODINGS}
    files["bom.py"] = f"\n{code}".encode("utf-8-sig")
    files["cr.py"] = f"\n{code}".replace("\n", "\r")
    files["mixed.py"] = "\r\n" + code.replace("\n", "\r", 1)
    plain = code.replace("§", "s").encode()
    files["utf7.py"] = b"# coding: utf-7\n" + plain.replace(b"eval", b"+AGUAdgBhAGw-")
    files["escape.py"] = b"# coding: unicode_escape\n" + plain.replace(b"eval", rb"\x65val")
    workspace.write(files)
    result = check()
    found = {one.path: (one.line, one.column, one.origin.value) for one in result.findings}
    assert (found, result.problems) == (dict.fromkeys(files, (3, 12, "stdin")), ())


def test_a_huge_file_is_refused_only_if_it_could_hold_a_sink(workspace):
    filler = b"x = 'some text that fills the line'\n" * 1_700_000
    workspace.write({"a.py": EVAL, "data.py": filler, "sink.py": filler + EVAL.encode()})
    workspace.write({"deep.py": DEEP})
    report = report_of(workspace.root)
    for name in ("data.py", "sink.py"):
        os.remove(name)
    assert [one["path"] for one in report["findings"]] == ["a.py"]
    [problem] = report["problems"]
    assert (problem["path"], report["status"]) == ("sink.py", 2)
    assert "too large" in problem["reason"]


@pytest.mark.parametrize(("name", "megabytes"), [("a.py", 64), ("a.ipynb", 256)])
def test_a_file_of_too_many_bytes_is_not_read(workspace, name, megabytes):
    with open(name, "wb") as file:
        file.truncate(megabytes * 2**20 + 1)
    assert [one.reason for one in check().problems] == [f"too large to read: over {megabytes} MB"]


def test_flake8_survives(workspace):
    """With flake8's own parser out of the way, since it gives up on most of these first."""
    names = ["or", "calls", "elif", "adjacent t-strings", "30000 brackets", "stacked chains"]
    workspace.write({file_of(one): ANALYSED.get(one) or REFUSED[one][0] for one in names})
    driver = (
        "import sys\nfrom execlint.flake8_plugin import Plugin\nfor name in sys.argv[1:]:\n"
        "    print(*(row[2][:6] for row in Plugin(None, open(name).readlines(), name).run()))\n"
    )
    workspace.write({"driver.py": driver})
    done = run_capped(workspace.root, "driver", *map(file_of, names))
    assert done.stdout.split() == ["XEC101"] * 4 + ["XEC900"] * 2

    names = ["brackets", "form feed indent", "lone backslash", "annotation"]
    workspace.write({file_of(one): ANALYSED[one] for one in names})
    done = run_capped(
        workspace.root, "flake8", "--select=XEC", "--format=%(code)s", *map(file_of, names)
    )
    assert (done.stdout.split(), done.stderr) == (["XEC101"] * 4, "")


@posix_only
def test_special_files_end_cleanly(workspace):
    workspace.write({"a.py": EVAL})
    os.mkfifo("pipe.py")
    os.symlink("loop.py", "loop.py")
    os.symlink(".", "circle")
    assert [one.path for one in check().findings] == ["a.py"]
    named = check(["a.py", "pipe.py", "loop.py"])
    assert [one.path for one in named.problems] == ["loop.py", "pipe.py"]
    assert (len(named.findings), named.exit_status) == (1, 2)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="needs file permissions")
def test_an_unreadable_file_is_named(workspace):
    workspace.write({"a.py": EVAL, "b.py": CLEAN})
    os.chmod("b.py", 0)
    result = check()
    assert [(one.path, "cannot be read" in one.reason) for one in result.problems] == [
        ("b.py", True)
    ]
    assert places(result) == [("a.py", 2, "XEC101")]


@pytest.mark.usefixtures("fresh_workers")
def test_a_file_that_vanishes_during_the_run_is_named(workspace, monkeypatch):
    workspace.write({"a.py": EVAL, "b.py": EVAL})
    start = subprocess.Popen.__init__

    def remove_then_start(*arguments, **keywords):
        (workspace.root / "b.py").unlink(missing_ok=True)
        start(*arguments, **keywords)

    monkeypatch.setattr(subprocess.Popen, "__init__", remove_then_start)
    result = check(no_cache=True)
    assert [(one.path, "cannot be read" in one.reason) for one in result.problems] == [
        ("b.py", True)
    ]
    assert places(result) == [("a.py", 2, "XEC101")]


@pytest.mark.parametrize(
    "command", [["execlint"], [sys.executable, "-m", "execlint"]], ids=["script", "module"]
)
def test_nothing_in_the_scanned_tree_is_imported(workspace, command):
    trap = "open('imported', 'w')\n"
    names = ["libcst/__init__", "click", "rich", "pickle", "json", "queue", "sitecustomize"]
    # Python itself looks for the `-m` module in the current folder first.
    names += ["execlint/__init__"] * (command == ["execlint"])
    workspace.write({"a.py": EVAL} | {f"{name}.py": trap for name in names})
    done = subprocess.run([*command, "check"], capture_output=True)
    assert (done.returncode, done.stderr, os.path.exists("imported")) == (1, b"", False)
