"""IPython's syntax in a cell, rewritten as Python that keeps each line and column."""

from __future__ import annotations

import ast
import re
import warnings

from execlint.source.continuation import OpenTokens

_RUNS_PYTHON = r"(?:time|timeit|prun|debug|memit|mprun|lprun|px|capture|python[\d.]*|pypy3?)\b"
_CELL_MAGIC = re.compile(r"\s*%%(\w.*)")
_PYTHON_CELL = re.compile(
    rf"{_RUNS_PYTHON}|script\s.*\b(?:python|pypy)|(?:writefile|file)\s.*\.py[\"']?\s*$"
)
_FOREIGN_CELL = re.compile(
    r"(?:bash|sh|sx|system|cmd|script|html|javascript|js|latex|markdown|perl|ruby|svg|sql|R|julia"
    r"|writefile|file)\b"
)
_STATEMENT_MAGIC = re.compile(
    r"%%?(?:time|timeit|prun|debug|memit|mprun|lprun|px)"
    r"(?:\s+(?:-[nrplsfTDbv]\s*[^\s-]\S*|--?[a-zA-Z][\w-]*(?=\s)))*\s+(?=[^\s#])"
)
_ESCAPE = re.compile(r"[%!?,;/]|[\w.*\[\]'\"]+\?\??\s*$")
_ASSIGNED_ESCAPE = re.compile(r"""[\w.,()\[\]*'" \t]++=\s*+(?=[%!])""")
_BARE_MAGIC = re.compile(
    r"\s*(?:pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|matplotlib)"
    r"\s+[-\w./~].*"
)
_EXPANSION = re.compile(r"(?<!\{)\{([^{}#]*\([^{}#]*)\}")
_COMPOUND = re.compile(r"(?:for|while|if|with|async|try|def|class)\b")
# Never bound, so what a magic returns has an unknown origin.
_MAGIC_RESULT = "_magic_result_"


def python_lines(lines: list[str]) -> list[str]:
    """One line of Python for each line of the cell."""
    magics = _cell_magics(lines)
    foreign = [magic for magic in magics if not _PYTHON_CELL.match(magic)]
    nothing = [""] * len(lines)
    if any(map(_FOREIGN_CELL.match, foreign)) or _is_bare_magic(lines):
        return nothing
    python = _rewrite(lines)
    # An extension's cell magic may take any language.
    return nothing if foreign and not _parses("\n".join(python)) else python


def _cell_magics(lines: list[str]) -> list[str]:
    magics = []
    for line in lines:
        if found := _CELL_MAGIC.match(line):
            magics.append(found[1])
        elif line.strip()[:1] not in ("", "#"):
            break
    return magics


def _is_bare_magic(lines: list[str]) -> bool:
    """IPython needs no `%` in a cell of one line, such as `pip install rich`."""
    code = [line for line in lines if line.strip()]
    return len(code) == 1 and bool(_BARE_MAGIC.fullmatch(code[0])) and not _parses(code[0].strip())


def _rewrite(lines: list[str]) -> list[str]:
    python = []
    state = OpenTokens()
    in_command = False
    for line in lines:
        if in_command:
            rewritten = ""
        elif state.at_statement_start:
            rewritten = _statement(line)
        else:
            rewritten = line
        state.read(rewritten)
        in_command = line.endswith("\\") and not rewritten.endswith("\\")
        python.append(rewritten)
    if not state.at_statement_start:
        # Close what is open, so that it cannot swallow the next cells, and stay invalid.
        python[-1] += f" {state.closers()} ?"
    return python


def _statement(line: str) -> str:
    code = line.lstrip()
    margin = line[: len(line) - len(code)]
    if target := _ASSIGNED_ESCAPE.match(code):
        escape = code[target.end() :]
        magic = _STATEMENT_MAGIC.match(escape)
        value = " " * magic.end() + escape[magic.end() :] if magic else _MAGIC_RESULT
        return margin + target[0] + value
    if magic := _STATEMENT_MAGIC.match(code):
        rest = code[magic.end() :]
        # A compound statement cannot follow a semicolon, so that one moves left.
        return margin + (rest if _COMPOUND.match(rest) else "0;".ljust(magic.end()) + rest)
    return margin + _expansions(code) if _ESCAPE.match(code) else line


def _expansions(command: str) -> str:
    """Keep the calls that IPython evaluates in a command, as in `!echo {eval(text)}`."""
    kept = "0"
    for found in _EXPANSION.finditer(command):
        if _parses(f"({found[1]})") and _parses(f"0;{found[1]}"):
            kept = kept.ljust(found.start()) + f";{found[1]}"
    return kept


def _parses(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
