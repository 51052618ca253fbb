"""Where Python stands in a command, and whether it is started on this host."""

from __future__ import annotations

from posixpath import basename

from execlint import ir
from execlint.catalog.programs import LAUNCHERS, MANAGERS, PROGRAMS, PYTHON, may_wrap
from execlint.flow.file_paths import FILES, file_names
from execlint.flow.paths import Item
from execlint.flow.questions import Flow
from execlint.flow.shell_lines import Command, Word
from execlint.flow.steps import Mark, Step
from execlint.flow.strings import filled
from execlint.flow.templates import HOLE, shape, template
from execlint.flow.written_files import is_temporary


def python_on_host(flow: Flow, command: Command) -> Command:
    """Return the command from Python on, unless what stands before that confines it, or may."""
    for position, word in enumerate(command):
        is_value = position > 0 and PROGRAMS.fits("names-python", command[position - 1].text)
        if word.text.startswith("-") or is_value:
            continue
        if _is_started(command, position) and is_python(flow, word):
            return command[position:]
        is_launched = position == 0 or basename(command[0].text) in LAUNCHERS
        if is_launched and _is_used_as_python(flow, command[position:]):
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
    if word.text != HOLE:
        return bool(PYTHON.fullmatch(word.text))
    return any(map(_names_python, program_names(flow, word)))


def _names_python(name: str) -> bool:
    return bool(PYTHON.fullmatch(name)) or PROGRAMS.fits("python-setting", name)


def program_names(flow: Flow, word: Word, is_far: bool = False) -> list[str]:
    """Return the literals that a variable word is or ends in, and the keys that it is read by.

    With `is_far`, callers in other files count too.
    """
    if word.text != HOLE or word.is_many:
        return []
    names: list[str] = []
    ends = list(flow.far_ends(*word.holes[0]) if is_far else flow.ends(*word.holes[0]))
    for end in ends:
        if end.marks & Mark.OPAQUE:
            continue  # All that an unread call is given, which says nothing of its result.
        if any(flow.is_one_of(step.value, "sys.executable") for step in end.trail()):
            names.append("python")
        elif end.path:
            last_read = end.path[-1]
            if isinstance(last_read, Item) and isinstance(last_read.key, str):
                names.append(last_read.key)
        elif isinstance(end.value, ir.Constant | ir.Format):
            names.append(shape(template(flow, end.value) or []))
        elif last := _last_part(end.value):
            ends += [inner for inner in flow.ends(last, callers=False) if inner not in ends]
    return [name for name in names if name.strip(HOLE)]


def _last_part(value: ir.Instruction) -> ir.Instruction | None:
    """Return a parameter's default, or the `x` of `which(x)`, `x.strip()` and `folder / x`."""
    if isinstance(value, ir.Parameter):
        return value.default
    if isinstance(value, ir.Call):
        return value.positional[-1] if value.positional else value.receiver
    return value.inputs[-1] if isinstance(value, ir.Operator) and value.inputs else None


def _is_used_as_python(flow: Flow, command: Command) -> bool:
    """Return whether a program that cannot be seen is given Python's options and a program."""
    unseen, *arguments = command
    if unseen.text != HOLE or unseen.is_many:
        return False
    rest = past_options(flow, arguments)
    options = arguments[: len(arguments) - len(rest)]
    flags = (word.text for word in options if word.text.startswith("-"))
    if not rest or not all(PROGRAMS.fits("python-option", flag) for flag in flags):
        return False
    if not _is_python_program(flow, rest):
        return False
    names = program_names(flow, unseen, is_far=True)
    return not names or any(map(_names_python, names))


def _is_python_program(flow: Flow, words: Command) -> bool:
    """Return whether they are a `.py` file, or `-c` and a text that may be Python."""
    first, *rest = words
    if not (rest and PROGRAMS.fits("python-option", first.text)):
        paths = (Step(path.value) for path in first.whole)
        return first.text.endswith(".py") or any(_is_python_file(flow, path) for path in paths)
    # Other programs that take `-c`, such as a compiler or git, mostly take more words after it.
    is_last = len(rest) == 1
    return any(
        PROGRAMS.fits("python-text", text) or (is_last and text == HOLE)
        for text in filled(flow, rest[0].template)
    )


def past_options(flow: Flow, arguments: Command, runs_next: str = "runs-next") -> Command:
    """Return an interpreter's arguments from the one on that says what it runs.

    `runs_next` is the key, in `programs.toml`, of its options that are followed by a program.
    """

    def is_setting(text: str) -> bool:
        kinds = (runs_next, "runs-attached", "runs-no-text")
        is_option = text.startswith("-") and text != "-"
        return is_option and not any(PROGRAMS.fits(kind, text) for kind in kinds)

    position = 0
    while position < len(arguments):
        word = arguments[position]
        forms = filled(flow, word.template) if word.text == HOLE else [word.text]
        if PROGRAMS.fits("takes-value", word.text):
            position += 2
        elif word.is_many or all(map(is_setting, forms)):
            position += 1
        else:
            break
    return arguments[position:]


def looks_like_script(flow: Flow, path: Step) -> bool:
    """Return whether a file is made for this run, or is named as Python's files are."""
    return is_temporary(flow, path) or _is_python_file(flow, path)


def _is_python_file(flow: Flow, path: Step) -> bool:
    return any(FILES.fits("python-file", name) for name in file_names(flow, path))
