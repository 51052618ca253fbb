"""Generated files that are just inside the limits of docs/limits.md."""

from __future__ import annotations

from collections.abc import Callable

from execlint.engine.discovery.reader import MAX_BYTES
from execlint.syntax.limits import MAX_BRACKETS, MAX_CHAIN, MAX_CHARACTERS, MAX_STATEMENT

_LINKS = MAX_CHAIN * 95 // 100
_STATEMENT = MAX_STATEMENT * 95 // 100
_FILE = MAX_CHARACTERS * 95 // 100
_HEAD = "def run(key):\n    text = input()\n"
_SINK = _HEAD + "    return eval(text)\n"


def _repeated(template: str, count: int) -> str:
    return "".join(template.replace("#", str(number)) for number in range(count))


def _statement_of(template: str) -> str:
    """Return as many repeats as fit in a statement, whose white space does not count."""
    longest = "".join(template.replace("#", "99999").split())
    return _repeated(template, _STATEMENT // len(longest))


def _file_of(template: str, characters: int = _FILE) -> str:
    return _repeated(template, characters // len(template.replace("#", "999999")))


def _in_sink(expression: str) -> str:
    return f"{_HEAD}    return eval({expression})\n"


def _before_sink(statements: str) -> str:
    return f"{_HEAD}{statements}    return eval(text)\n"


def _clauses(body: str) -> str:
    return "    if key:\n        pass\n" + _repeated(
        f"    elif key == #:\n        {body}\n", _LINKS
    )


EXTREMES: dict[str, Callable[[], str]] = {
    "operators": lambda: _in_sink("text" + " + key" * _LINKS),
    "literals": lambda: _in_sink("text" + " + 'a'" * _LINKS),
    "alternatives": lambda: _in_sink("key or " * _LINKS + "text"),
    "conditionals": lambda: _in_sink("key if key else " * _LINKS + "text"),
    "calls": lambda: _in_sink("text" + ".strip()" * (_LINKS // 2)),
    "lambdas": lambda: f"{_HEAD}    return {'lambda: ' * _LINKS}eval(text)\n",
    "clauses": lambda: _before_sink(_clauses("pass")),
    "assigning-clauses": lambda: _before_sink(_clauses("text = text + 'a'")),
    "brackets": lambda: _in_sink("str(" * (MAX_BRACKETS - 2) + "text" + ")" * (MAX_BRACKETS - 2)),
    "list": lambda: _before_sink(f"    text = [{_statement_of('#,')} text][key]\n"),
    "dense-list": lambda: _before_sink(f"    text = [{'1,' * (_STATEMENT // 2)} text][key]\n"),
    "table": lambda: _before_sink(f"    text = {{{_statement_of('#: (text, #), ')}}}[key][0]\n"),
    "function": lambda: _before_sink(_statement_of("    v# = work(key, #)\n")),
    "rebinding": lambda: _before_sink(_statement_of("    text = text.strip()\n")),
    "tests": lambda: _before_sink(_statement_of("    if key == #:\n        print(text)\n")),
    "string": lambda: _in_sink(f"'{'a ' * (_FILE // 2)}' + text"),
    "functions": lambda: _file_of("def f#(a):\n    return a + #\n\n") + _SINK,
    "callers": lambda: _SINK.replace("input()", "key") + _file_of("def f#(a):\n    run(a)\n"),
    "script": lambda: _file_of("v# = work(#)\n") + "eval(input())\n",
    "bytes": lambda: _file_of("v# = work(#)\n", MAX_BYTES * 95 // 100),
}
