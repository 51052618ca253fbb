"""Where Python stands in a command, and whether it is started on this host."""

from __future__ import annotations

from posixpath import basename

from execlint import ir
from execlint.catalog.programs import LAUNCHERS, MANAGERS, PROGRAMS, PYTHON, may_wrap
from execlint.flow.file_paths import FILES, file_names
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, Word
from execlint.flow.steps import Step
from execlint.flow.strings import filled
from execlint.flow.templates import HOLE
from execlint.flow.written_files import is_temporary
from execlint.ir import Instruction


def python_on_host(flow: Flow, command: Command) -> Command:
    """Return the command from Python on, unless what stands before that confines it, or may."""
    for position, word in enumerate(command):
        is_value = position > 0 and PROGRAMS.fits("names-python", command[position - 1].text)
        if word.text.startswith("-") or is_value:
            continue
        if is_python(flow, word) and _is_started(command, position):
            return command[position:]
        # `uv run job.py` stands for `python job.py`.
        is_managed = position == 2 and basename(command[0].text) in MANAGERS
        if is_managed and command[1].text == "run" and _is_script(flow, word):
            return command[1:]
        # A program that cannot be seen could be a jail. Its options could not.
        names = [HOLE] if word.is_many else filled(flow, word.template)
        if not all(map(may_wrap, names)) or (HOLE in names and _is_program(command, position)):
            break
    return []


def _is_started(command: Command, position: int) -> bool:
    """Return False where Python may only be an option's value, as in `highlight -l python x.py`."""
    if position == 0 or basename(command[0].text) in LAUNCHERS | MANAGERS:
        return True
    previous, following = command[position - 1].text, command[position + 1 :]
    if previous.startswith("-") and previous != "--" and "=" not in previous:
        return command[position].text != "python" and any(word.text == "-c" for word in following)
    return bool(following)


def _is_script(flow: Flow, word: Word) -> bool:
    paths = [Step(path.value) for path in word.holes]
    return word.text.endswith(".py") or any(looks_like_script(flow, path) for path in paths)


def _is_program(command: Command, position: int) -> bool:
    """Return whether a word stands where a program does: first, or straight after a launcher."""
    previous = basename(command[position - 1].text) if position else ""
    return position == 0 or (previous in LAUNCHERS and previous not in ("timeout", "env"))


def is_python(flow: Flow, word: Word) -> bool:
    if word.text != HOLE or word.is_many:
        return bool(PYTHON.fullmatch(word.text))
    passed = [step.value for end in flow.ends(*word.holes[0], False) for step in end.trail()]
    passed += [one.default for one in passed if isinstance(one, ir.Parameter) and one.default]
    return any(_names_python(flow, value) for value in dict.fromkeys(passed))


def _names_python(flow: Flow, value: Instruction) -> bool:
    """Return whether it does so itself or by its end, as `which("python3")` does."""
    if PROGRAMS.fits("named-python", value.name or ir.called_name(value)):
        return True
    if isinstance(value, ir.Call | ir.Operator):
        parts = value.positional if isinstance(value, ir.Call) else value.inputs
        return bool(parts) and _names_python(flow, parts[-1])
    return flow.is_one_of(value, "sys.executable") or bool(
        PYTHON.fullmatch(ir.text_of(value) or "")
    )


def looks_like_script(flow: Flow, path: Step) -> bool:
    """Return whether a file is made for this run, or is named as Python's files are."""
    names = file_names(flow, path)
    return is_temporary(flow, path) or any(FILES.fits("python-file", name) for name in names)
