"""Rewrites `subprocess.run` of a child Python, so that the child starts in a sandbox."""

from __future__ import annotations

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import imported_packages
from execlint.advice.namespaces import written_items
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import STARRED
from execlint.advice.surroundings import calls_in, is_keyword
from execlint.advice.written import code_of
from execlint.catalog.programs import PYTHON
from execlint.ir import Instruction, is_operator

_STAND_INS = {
    "subprocess.run": "run_child",
    "subprocess.call": "run_child",
    "subprocess.check_call": "run_child",
    "subprocess.check_output": "check_child_output",
    "subprocess.Popen": "ChildProcess",
}
_KEYWORDS = {
    *("args", "input", "stdin", "stdout", "stderr", "capture_output", "timeout", "check"),
    *("text", "encoding", "errors", "universal_newlines"),
}
_WAITS = ("communicate", "wait")
_AFTER_A_WAIT = ("kill", "terminate", "returncode")
_FLAGS = {"-I", "-u", "-B", "-E", "-s", "-S", "-O"}


def rewrite_child(draft: Draft) -> Draft:
    clues, call = draft.clues, draft.clues.sink.call
    if call is None or clues.sink.name not in _STAND_INS:
        raise Obstacle(f"the remedy stands in for subprocess.run, and not for {clues.sink.name}")
    if any(argument.star for argument in call.arguments):
        raise Obstacle(STARRED)
    _check_command(clues, call.argument(0, "args"))
    _check_files(clues)
    if clues.sink.name == "subprocess.Popen":
        _check_only_waited_for(call)
    draft.refuses_with("Exception")
    draft.packages |= imported_packages(clues)
    kept = [argument for argument in call.arguments if _is_kept(clues, call, argument)]
    arguments = [f"{name}={code_of(value)}" if name else code_of(value) for value, name, _ in kept]
    if clues.sink.name == "subprocess.check_call":
        arguments.append("check=True")
    code = draft.call(_STAND_INS[clues.sink.name], *arguments)
    if len(kept) == len(arguments) == len(call.arguments):
        # With the same arguments, their layout and comments stay.
        code = code.partition("(")[0] + code_of(call).removeprefix(code_of(call.callee))
    if clues.sink.name.endswith("call") and not clues.is_discarded:
        code += ".returncode"
    return draft.replace(call, code, NARROWS["child"])


def _check_command(clues: Clues, command: Instruction | None) -> None:
    """Raise unless it is always Python, some plain flags, and then `-c` or a script."""
    ends = [end.value for end in clues.flow.ends(command)] if command else []
    lists = [made for made in ends if isinstance(made, ir.Build) and made.entries]
    uses = clues.beside(command.name) if isinstance(command, ir.Load) else []
    is_changed = any(isinstance(user, ir.GetAttribute) for use in uses for user in use.users)
    if not lists or len(lists) < len(ends) or is_changed:
        raise Obstacle("the command is put together in steps; write it as one list")
    for words in lists:
        program, *rest = words.entries
        spelt = ir.text_of(program.value)
        if program.is_spread or (spelt is not None and not PYTHON.fullmatch(spelt)):
            raise Obstacle("the command does not always start with Python itself")
        first = next((word for word in rest if ir.text_of(word.value) not in _FLAGS), None)
        flag = (ir.text_of(first.value) or "") if first and not first.is_spread else "-"
        if flag.startswith("-") and flag != "-c":
            raise Obstacle("the remedy runs only `-c` or a script, with plain flags")


def _check_only_waited_for(process: ir.Call) -> None:
    """Raise unless its function only waits for the process, ends it and reads its status."""
    copies = ir.copies_of(process)
    uses = [user for copy in copies for user in copy.users if user not in copies]
    names = {use.name if isinstance(use, ir.GetAttribute) else "" for use in uses}
    stores = [copy for copy in copies if isinstance(copy, ir.Store)]
    mentions = [mention for store in stores for mention in ir.mentions(store.owner, store.name)]
    is_private = all(mention.scope is process.scope for mention in mentions)
    if not is_private or names.isdisjoint(_WAITS) or not names <= {*_WAITS, *_AFTER_A_WAIT}:
        raise Obstacle("the child runs beside the host, and the remedy only while it is waited for")


def _check_files(clues: Clues) -> None:
    """Raise if the child needs the host's modules, or the host reads what the child wrote."""
    if unknown := imported_packages(clues) - vocabulary.PROGRAM_PACKAGES:
        raise Obstacle(f"the child imports `{min(unknown)}`, which a sandbox may not have")
    sink = clues.sink.value
    for call in calls_in(clues.scope):
        if call.called_name in vocabulary.FILE_USERS and call.index > sink.index:
            raise Obstacle(f"`{call.called_name}` may read the child's files, and none come back")


def _is_kept(clues: Clues, call: ir.Call, argument: ir.Argument) -> bool:
    """Return False for an argument that only confines the child, as a sandbox does anyway."""
    value, keyword, _ = argument
    if keyword == "stdin" and value.name != "DEVNULL" and not ir.is_none(value):
        raise Obstacle("the child reads a stream; give it `input`")
    if keyword in _KEYWORDS or (argument is call.arguments[0] and not keyword):
        return True
    if keyword == "shell" and is_keyword(value, False):
        return False
    if keyword == "env" and _is_scrubbed(value):
        return False
    if keyword == "cwd" and _is_scratch_folder(clues, value):
        return False
    raise Obstacle(f"the remedy has nothing like the argument `{keyword or code_of(value)}`")


def _is_scrubbed(environment: Instruction) -> bool:
    """Return whether it is used only here, and holds only what any process has."""
    made = ir.source_of(environment)
    items = written_items(made)
    reads = [copy for copy in ir.copies_of(made) if isinstance(copy, ir.Load)]
    if items is None or len(reads) > 1:
        return False
    return all(key in vocabulary.PLAIN_VARIABLES for key, _ in items)


def _is_scratch_folder(clues: Clues, folder: Instruction) -> bool:
    """Return whether it is a temporary folder that is used for the script alone."""
    made = ir.source_of(folder)
    if ir.called_name(made) == "gettempdir":
        return True
    is_entered = is_operator(made, "enter")
    if not is_entered or ir.called_name(made.operands[0]) != "TemporaryDirectory":
        return False
    others = [use for use in clues.beside(folder.name) if isinstance(use, ir.Load)]
    return len(others) <= 1 and not any(use.block.reaches(use.block) for use in others)
