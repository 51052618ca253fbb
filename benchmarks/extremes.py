"""Generated files that are just inside the limits of docs/limits.md."""

from __future__ import annotations

from collections.abc import Callable

from execlint.engine.discovery.reader import MAX_BYTES
from execlint.syntax.limits import (
    MAX_BRACKETS,
    MAX_BRANCHES,
    MAX_CHAIN,
    MAX_CHARACTERS,
    MAX_CODE,
    MAX_STATEMENT,
)

_LINKS = MAX_CHAIN * 95 // 100
_BRANCHES = MAX_BRANCHES * 95 // 100
_CODE = MAX_CODE * 95 // 100
_STATEMENT = MAX_STATEMENT * 95 // 100
_FILE = MAX_CHARACTERS * 95 // 100
_HEAD = "def run(key):\n    text = input()\n"
_SINK = _HEAD + "    return eval(text)\n"


def _repeated(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


def _filled(template: str, characters: int = _STATEMENT) -> str:
    """Return as many repeats as fit in so many characters, apart from white space."""
    longest = "".join(template.replace("#", "99999").split())
    return _repeated(template, characters // len(longest))


def _in_sink(expression: str) -> str:
    return f"{_HEAD}    return eval({expression})\n"


def _before_sink(statements: str) -> str:
    return f"{_HEAD}{statements}    return eval(text)\n"


def _branches(template: str) -> str:
    return _before_sink("    if key:\n        pass\n" + _repeated(template, _BRANCHES))


_LINE = "print('some text that fills the line')\n"
_TEST = "if key == #:\n    text = text + 'a'\n"
_DOCUMENTED = f'''def f#(a):\n    """{"Prose. " * 40}"""\n    return a + #\n\n'''

EXTREMES: dict[str, Callable[[], str]] = {
    "operators": lambda: _in_sink("text" + " + key" * _LINKS),
    "literals": lambda: _in_sink("text" + " + 'a'" * _LINKS),
    "calls": lambda: _in_sink("text" + ".strip()" * (_LINKS // 2)),
    "brackets": lambda: _in_sink("str(" * (MAX_BRACKETS - 2) + "text" + ")" * (MAX_BRACKETS - 2)),
    "alternatives": lambda: _in_sink("key or " * _BRANCHES + "text"),
    "conditionals": lambda: _in_sink("key if key else " * _BRANCHES + "text"),
    "lambdas": lambda: f"{_HEAD}    return {'lambda: ' * _BRANCHES}eval(text)\n",
    "clauses": lambda: _branches("    elif key == #:\n        text = text + 'a'\n"),
    "tests": lambda: _branches("    if key == #:\n        text = text + 'a'\n"),
    "loops": lambda: _branches("    for part in key:\n        text += part\n"),
    "handlers": lambda: _branches("    try:\n        text = f(text)\n    except:\n        pass\n"),
    "list": lambda: _before_sink(f"    text = [{_filled('1, ')} text][key]\n"),
    "variables": lambda: _before_sink(f"    text = [{_filled('key, ')} text][key]\n"),
    "arguments": lambda: _before_sink(f"    text = work({_filled('key, ')} text)\n"),
    "table": lambda: _before_sink(f"    text = {{{_filled('#: (text, #), ')}}}[key][0]\n"),
    "function": lambda: _before_sink(_filled("    v# = work(key, #)\n")),
    "rebinding": lambda: _before_sink(_filled("    text = text.strip()\n")),
    "callers": lambda: _SINK.replace("input()", "key") + _filled("def f#(a):\n  run(a)\n", _CODE),
    "script": lambda: _filled("v# = work(#)\n", _CODE) + "eval(input())\n",
    "top-level": lambda: f"text = input()\n{_repeated(_TEST, _BRANCHES)}eval(text)\n",
    "string": lambda: _in_sink(f"'{'a ' * (_FILE // 2)}' + text"),
    "functions": lambda: _repeated(_DOCUMENTED, _FILE // (len(_DOCUMENTED) + 10)) + _SINK,
    "bytes": lambda: _LINE * (MAX_BYTES * 95 // 100 // len(_LINE)),
}
