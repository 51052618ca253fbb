"""IPython's syntax in a cell, rewritten as Python that keeps each line and column."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection

from execlint.source.cell_syntax import cell_parses, is_code, margin_of, parses
from execlint.source.continuation import OpenTokens
from execlint.source.expansions import calls_in, command_as_python, filled_in
from execlint.source.prompts import prompt_width, without_output, without_prompts

_RUNS_STATEMENT = r"(?:time|timeit|prun|debug|memit|mprun|lprun|px)"
_CELL_MAGIC = re.compile(r"\s*%%(\w.*)")
_PYTHON_CELL = re.compile(
    rf"(?:{_RUNS_STATEMENT}|capture|python[\d.]*|pypy3?)\b|script\s.*\b(?:python|pypy)"
    r"|(?:writefile|file)\s[^#]*\.(?i:py[iw]?)[\"']?(?:\s|$)"
)
_FOREIGN_CELL = re.compile(
    r"(?:bash|sh|sx|system|cmd|script|html|javascript|js|latex|markdown|perl|ruby|svg|sql|R|julia"
    r"|writefile|file)\b"
)
_STATEMENT_MAGIC = re.compile(
    rf"%%?{_RUNS_STATEMENT}"
    r"(?:\s+(?:-[nrplsfTDbv]\s*[^\s-]\S*|--?[a-zA-Z][\w-]*(?=\s)))*\s+(?=[^\s#])"
)
_ESCAPE = re.compile(r"[%!?,;/]|[\w.*\[\]'\"]+\?\??\s*$")
_SHELL = re.compile(r"!|%(?:sx|system)\s")
_ASSIGNED_ESCAPE = re.compile(r"""[\w.,()\[\]*'" \t]++=\s*+(?=[%!])""")
_BARE_MAGIC = re.compile(
    rf"(?:{_RUNS_STATEMENT}|pip|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|store"
    r"|matplotlib)\s+[-\w./~$\"'\[{].*"
)
_OUR_COMMENT = re.compile(r"\s#\s*(?i:execlint|noqa)\b.*")
_COMPOUND = re.compile(r"(?:for|while|if|with|async|try|def|class)\b")
_ASSIGNMENT = re.compile(r"\s*+([\w, ]++)(?::[^=]*+)?=(?!=)")
_ONE_EXPANSION = re.compile(r"\{[\w.]+\}\s*")
_NAME = r"[^\W\d]\w*"
_BINDINGS = (
    re.compile(rf"%store\s+-r((?:\s+{_NAME})+)"),
    re.compile(rf"%%(?:capture|bigquery)\s+(?:--no-\w+\s+)*({_NAME})"),
    re.compile(rf"\s--(?:out|err|proc)[\s=]\s*({_NAME})"),
    re.compile(rf"^%%?R(?=\s).*?\s-o\s*({_NAME}(?:,{_NAME})*)"),
    re.compile(rf"%%?sql\s+({_NAME})\s*<<"),
)
_BINDS_ANYTHING = re.compile(r"%store\s+-r\s*(?:#.*)?$|%run\b")
# Never bound, so what a magic returns has an unknown origin.
_MAGIC_RESULT = "_magic_result_"


def python_lines(lines: list[str], variables: Collection[str] = ()) -> list[str]:
    """One line of Python for each line of the cell. Earlier cells have set the `variables`."""
    if width := prompt_width(lines):
        python = without_output(lines, _cell(without_prompts(lines), variables))
        return [" " * width + line if line else "" for line in python]
    return _cell(lines, variables)


def assigned_names(python: list[str]) -> dict[str, None]:
    """In order. Keyword arguments may be among them."""
    targets = (found[1] for line in python if (found := _ASSIGNMENT.match(line)))
    names = (name.strip() for target in targets for name in target.split(","))
    return dict.fromkeys(filter(_is_name, names))


def _cell(lines: list[str], variables: Collection[str]) -> list[str]:
    magics = _cell_magics(lines)
    foreign = [magic for magic in magics.values() if not _PYTHON_CELL.match(magic)]
    if not any(map(_FOREIGN_CELL.match, foreign)):
        python = _rewrite(_with_percent(lines), variables)
        if magics and (margin := margin_of(python[max(magics) + 1 :])):
            for at in magics:
                python[at] = _indented(python[at], margin)
        # An extension's cell magic may take any language.
        if not foreign or cell_parses(python):
            return python
    return [_rebinding(line.strip(), ()) if at in magics else "" for at, line in enumerate(lines)]


def _cell_magics(lines: list[str]) -> dict[int, str]:
    magics = {}
    for at, line in enumerate(lines):
        if found := _CELL_MAGIC.match(line):
            magics[at] = found[1]
        elif is_code(line):
            break
    return magics


def _indented(line: str, margin: str) -> str:
    """In place of the padding, where there is room."""
    code = line.lstrip()
    return margin + code.replace(f"0;{' ' * len(margin)}", "0;", code.startswith("0;"))


def _with_percent(lines: list[str]) -> list[str]:
    """IPython needs no `%` in a cell of one line, such as `pip install rich`."""
    code = [line.strip() for line in lines if line.strip()]
    if len(code) != 1 or not _BARE_MAGIC.fullmatch(code[0]) or parses(code[0]):
        return lines
    magic = _STATEMENT_MAGIC.match(f"%{code[0]}")
    # `px` is the shortest of them, so it leaves room to keep the columns.
    marked = "%px".ljust(magic.end() - 1) + code[0][magic.end() - 1 :] if magic else ""
    marked = marked if _STATEMENT_MAGIC.match(marked) else f"%{code[0]}"
    return [line.replace(code[0], marked) for line in lines]


def _rewrite(lines: list[str], variables: Collection[str]) -> list[str]:
    python: list[str] = []
    state = OpenTokens()
    in_command = False
    for at, line in enumerate(lines):
        if in_command:
            rewritten = ""
        elif not state.at_statement_start:
            rewritten = line
        elif _BINDS_ANYTHING.match(line.lstrip()):
            rewritten = _statement(line, [*variables, *assigned_names(python)])
        else:
            rewritten = _statement(_whole_command(lines, at), ())
        state.read(rewritten)
        in_command = line.endswith("\\") and not rewritten.endswith("\\")
        python.append(rewritten)
    if not state.at_statement_start:
        # Close what is open, so that it cannot swallow the next cells, and stay invalid.
        python[-1] += f" {state.closers()} ?"
    return python


def _whole_command(lines: list[str], at: int) -> str:
    """A shell command with the lines that backslashes join to it. Any other line as it is."""
    if not _SHELL.match(lines[at].lstrip()):
        return lines[at]
    last = at
    while lines[last].endswith("\\") and last + 1 < len(lines):
        last += 1
    return " ".join(line.removesuffix("\\") for line in lines[at : last + 1])


def _statement(line: str, variables: Collection[str]) -> str:
    code = line.lstrip()
    margin = line[: len(line) - len(code)]
    if target := _ASSIGNED_ESCAPE.match(code):
        escape = code[target.end() :]
        magic = _STATEMENT_MAGIC.match(escape)
        if magic and not _run_as_text(escape[magic.end() :]):
            return margin + target[0] + " " * magic.end() + escape[magic.end() :]
        return f"{margin}{target[0]}{_MAGIC_RESULT}; {_escape(escape, None)}".removesuffix("; 0")
    return margin + _escape(code, variables) if _ESCAPE.match(code) else line


def _escape(code: str, variables: Collection[str] | None) -> str:
    """With no `variables`, it rebinds none, and so can follow a semicolon."""
    found = _OUR_COMMENT.search(code)
    command, comment = (code[: found.start()].rstrip(), found[0]) if found else (code, "")
    if magic := _STATEMENT_MAGIC.match(code):
        padding, rest = "0;".ljust(magic.end()), code[magic.end() :]
        if call := _run_as_text(command[magic.end() :]):
            return padding + call + comment
        # A compound statement cannot follow a semicolon, so that one moves left.
        return rest if _COMPOUND.match(rest) else padding + rest
    if shell := _SHELL.match(command):
        return command_as_python(command.replace(shell[0], "!" * shell.end(), 1)) + comment
    calls = calls_in(command)
    if variables is not None and (rebinding := _rebinding(command, variables)):
        return (rebinding if calls == "0" else f"{rebinding}; {calls}") + comment
    return calls + comment


def _run_as_text(statement: str) -> str | None:
    """In `%time $code`, the variable's text is put in, and then run."""
    if _ONE_EXPANSION.fullmatch(statement) or ("$" in statement and _has_bare_dollar(statement)):
        text = filled_in(statement.strip())
        return text and f"exec({text})"
    return None


def _has_bare_dollar(statement: str) -> bool:
    return not parses(statement) and parses(statement.replace("$", ""))


def _rebinding(magic: str, variables: Collection[str]) -> str:
    """The variables that a magic may set. What they held before may be read too, so it stays."""
    named = " ".join(found for pattern in _BINDINGS for found in pattern.findall(magic))
    names = dict.fromkeys(filter(_is_name, [*re.findall(_NAME, named), *variables]))
    return f"if {_MAGIC_RESULT}: {' = '.join(names)} = {_MAGIC_RESULT}" if names else ""


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)
