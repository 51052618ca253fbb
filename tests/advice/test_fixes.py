"""Each kind of fix, through the real command, with the program run before and after."""

import subprocess
import sys
from textwrap import dedent

import pytest
from marked import FIXTURES, analysed, files_of
from workspace import notebook


def output_of(script):
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout


def fixed(workspace, program, others=()):
    """The program after `--fix`, which must print the same, have no finding and be settled."""
    workspace.write({"program.py": program, **dict(others)})
    before = output_of("program.py")
    done = workspace.cli("check", "--fix")
    assert (done.status, "narrows it: " in done.err) == (0, True), done.out
    after = workspace.read("program.py")
    assert before.strip()
    assert output_of("program.py") == before
    assert workspace.cli("check", "--fix")[::2] == (0, b"")
    assert workspace.read("program.py") == after
    return after.decode()


def function(body, *inputs, top=""):
    """A program that prints what `body` returns for each `text`."""
    return (
        f"{top}def use(text):\n    {body}\n\n\nfor one in {inputs!r}:\n    print(repr(use(one)))\n"
    )


MATH = "import math\n\n\n"
HANDLERS = "def do_up(x=1):\n    return x + 1\n\n\nclass Box:\n    side_1 = 4\n\n\nbox = Box()\n"
REWRITES = {
    "mapping": (
        function("return eval(text)['a']", "{'a': (1, None)}", " \t{'a': -2.5}\n"),
        "ast.literal_eval(text)['a']",
    ),
    "brackets": (
        function("return eval('[' + text + ']')", "1, 'b'", ""),
        "ast.literal_eval('[' + text + ']')",
    ),
    "map": (
        function("return list(map(eval, text.split(',')))", "1, 2.5,'a'"),
        "map(ast.literal_eval, text",
    ),
    "empty namespace": (
        function("return eval(text, {'__builtins__': {}}, {})[0]", "[3]"),
        "ast.literal_eval(text)[0]",
    ),
    "through builtins": (
        function("return builtins.eval(text)[0]", "[3]", top="import builtins\n"),
        "return ast.literal_eval(text)[0]",
    ),
    "comment inside": (
        function("return eval(  # a pair\n        text  # as typed\n    )[0]", "(1, 2)"),
        "ast.literal_eval(  # a pair\n        text  # as typed\n",
    ),
    "flag": (
        "import os\nprint(eval(os.environ.get('NO_SUCH_FLAG', 'False')))\n",
        "ast.literal_eval(os.environ",
    ),
    "int": (
        function("return int(eval(text))", "12", " -3\n", "1_000"),
        "int(ast.literal_eval(text))",
    ),
    "float": (
        function("return float(eval(text))", "2", "1e3", ".5"),
        "float(ast.literal_eval(text))",
    ),
    "attribute": (
        function("return eval('math.' + text)", "pi", "e\n", top=MATH),
        'getattr(math, text.lstrip(" ").rstrip())',
    ),
    "attribute called": (
        function("return eval(f'math.{text}(9)')", "sqrt", top=MATH),
        'getattr(math, text.strip(" "))(9)',
    ),
    "attribute in brackets": (
        function("return(eval('math.%s' % text))", "e", ("pi",), top=MATH),
        "return(getattr(math, ('%s' % text).lstrip(",
    ),
    "attribute by a choice": (
        function("return eval('math.' + ((text) or ('pi')))", "e", "", top=MATH),
        "getattr(math, ((text) or ('pi')).lstrip(",
    ),
    "attribute with a prefix": (
        function("return eval('box.side_{}'.format(text))", 1, top=HANDLERS),
        "getattr(box, f'side_{text}'.rstrip())",
    ),
    "attribute with a quoted part": (
        function("""return eval(f"box.side_{text['n']}")""", {"n": 1}, top=HANDLERS),
        """getattr(box, "side_{}".format(text['n']).rstrip())""",
    ),
    "attribute in an f-string": (
        function("""return f"{eval('box.side_' + text)}!" """, "1", top=HANDLERS),
        """f"{getattr(box, f'side_{text}'.rstrip())}!\"""",
    ),
    "attribute set": (
        function(
            "if text.isidentifier():\n        exec(f'box.{text} = 5')\n    return vars(box)",
            "depth",
            top=HANDLERS,
        ),
        "setattr(box, text, 5)",
    ),
    "shadowed getattr": (
        function("return eval('math.' + text)", "pi", top=f"{MATH}getattr = None\n"),
        "builtins.getattr(math, text",
    ),
    "shadowed int": (
        function("return int(eval(text))", "[1]", "2", top="int = repr\n"),
        "int(ast.literal_eval(text))",
    ),
}


@pytest.mark.parametrize(("program", "wanted"), REWRITES.values(), ids=REWRITES)
def test_valid_input_gives_the_same_results(workspace, program, wanted):
    assert wanted in fixed(workspace, program)


PAIR = function("return eval(text)[0]", "(1, 2)")
PREAMBLE = (
    '#!/usr/bin/env python\n# coding: utf-8\n"""Café.\n\nimport os\n"""\n'
    "from __future__ import (\n    annotations,\n)\n\n"
)
IMPORTS = {
    "no imports": (PAIR, "import ast\n\n\ndef use"),
    "preamble": (f"{PREAMBLE}import os\n{PAIR}", f"{PREAMBLE}import ast\nimport os\n"),
    "shebang": (f"#!/bin/python\n{PAIR}", "#!/bin/python\nimport ast\n"),
    "coding line": (f"\n# coding: utf-8\n{PAIR}", "\n# coding: utf-8\nimport ast\n"),
    "licence": (f"# Licence\n\n# About use\n{PAIR}", "# Licence\n\nimport ast\n\n\n# About use\n"),
    "byte order mark": (f"\ufeff{PAIR}", "\ufeffimport ast\n"),
    "line ends": (PAIR.replace("\n", "\r\n"), "import ast\r\n\r\n\r\ndef use"),
    "imported": (f"import ast\n{PAIR}", "import ast\ndef use(text):\n    return ast.literal_eval("),
    "aliased": (f"import ast as a\n{PAIR}", "import ast as a\ndef use(text):\n    return a.lit"),
    "member": (
        f"from ast import literal_eval as read\n{PAIR}",
        "from ast import literal_eval as read\ndef use(text):\n    return read(text)",
    ),
    "imported too late": (f"{PAIR}import ast\n", "import ast\n\n\ndef use"),
    "imported sometimes": (f"if 0:\n    import ast\n{PAIR}", "import ast\n\nif 0:"),
    "global variable": (f"ast = ast_ = 1\n{PAIR}", "import ast as ast_2\n"),
    "other module": (f"import json as ast\n{PAIR}", "import ast as ast_\n"),
    "local variable": (PAIR.replace("(text):", "(text, ast=None):"), "import ast as ast_\n"),
    "imported later in the function": (
        function("first = eval(text)[0]\n    import ast\n    return first", "[1]"),
        "import ast as ast_\n",
    ),
}


@pytest.mark.parametrize(("program", "start"), IMPORTS.values(), ids=IMPORTS)
def test_the_import_is_placed_and_named_without_a_clash(workspace, program, start):
    assert fixed(workspace, program).startswith(start)


def test_a_name_from_a_star_import_is_not_taken(workspace):
    program = function("return eval(text, {})[0]", "[1]", top="from shared import *\n")
    assert "ast_.literal_eval" in fixed(workspace, program, {"shared.py": "ast = 1\n"})


def test_two_fixes_share_one_import(workspace):
    assert fixed(workspace, PAIR + PAIR).count("import ast") == 1


def test_nested_sinks_are_fixed_in_one_run(workspace):
    program = function("return int(eval(eval(text)[0]))", "['4']")
    assert "literal_eval(ast.literal_eval(text)[0])" in fixed(workspace, program)


def test_a_fix_refuses_what_it_says_it_refuses(workspace):
    fixed(workspace, PAIR)
    attempt = "try:\n    use('[1 + len([])]')\nexcept ValueError:\n    print('refused')\n"
    workspace.write({"other.py": f"from program import use\n{attempt}"})
    assert output_of("other.py").endswith("refused\n")


GUARDED = """
    import re

    def use(text):
        if not re.fullmatch(r"[0-9+\\-*/(). ]+", text):
            raise ValueError(text)
        return float(eval(text))
"""
LEFT_ALONE = {
    "guard expects arithmetic": {"a.py": dedent(GUARDED)},
    "emptied builtins and no purpose": {
        "a.py": function("return eval(text, {'__builtins__': {}})")
    },
    "field shows its own code": {"a.py": function("return f'{eval(text)[0]=}'")},
    "future import shares a line": {"a.py": f"from __future__ import annotations; a = 1\n{PAIR}"},
    "project has its own ast": {"a.py": PAIR, "ast.py": ""},
    "import at module level": {"a.py": "exec(f'import {input()}')\n"},
    "a library's module": {"a.py": function("return eval(f'os.{text}(1)')", top="import os\n")},
    "a prefix in one": {"a.py": function("return eval(f'os.get{text}()')", top="import os\n")},
    "any global": {"a.py": function("name = text\n    return eval(name)(2)", top=HANDLERS)},
    "any method": {"a.py": function("return eval(f'box.{text}()')", top=HANDLERS)},
    "a dotted name would be set as one": {
        "a.py": function("exec(f'box.{text} = 5')", top=HANDLERS)
    },
    "JSON": {"a.py": function("return eval(text)[0]", top="true, null = True, None\n")},
    "star import": {"a.py": f"from textwrap import *\n{PAIR}"},
    "hidden error": {
        "a.py": function("try:\n        return eval(text)[0]\n    except ValueError:\n        pass")
    },
    "notebook": {"a.ipynb": notebook(PAIR)},
}


@pytest.mark.parametrize("files", LEFT_ALONE.values(), ids=LEFT_ALONE)
def test_an_unsafe_rewrite_is_not_offered(files):
    findings = analysed({path: text.encode() for path, text in files.items()})
    assert findings
    assert not any(one.remedy.fixable for one in findings)


@pytest.mark.parametrize("name", ["data.py", "casts.py", "names.py"])
def test_every_fixable_fixture_loses_its_finding(workspace, name):
    files = files_of(FIXTURES / "advice" / name)
    kept = [one.snippet for one in analysed(files) if not one.remedy.fixable]
    workspace.write(files)
    assert "not fixed" not in workspace.cli("check", "--fix").err
    assert [one.snippet for one in analysed({name: workspace.read(name)})] == kept
