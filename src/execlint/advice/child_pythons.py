"""Rewrites `subprocess.run` of a child Python, so that the child starts in a sandbox."""

from __future__ import annotations

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import imported_packages
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import STARRED
from execlint.catalog.programs import PYTHON
from execlint.syntax import nodes
from execlint.syntax.tree import find

_STAND_INS = {
    "subprocess.run": "run_child",
    "subprocess.call": "run_child",
    "subprocess.check_call": "run_child",
    "subprocess.check_output": "check_child_output",
}
_KEYWORDS = {
    *("args", "input", "stdin", "stdout", "stderr", "capture_output", "timeout", "check"),
    *("text", "encoding", "errors", "universal_newlines"),
}
_FLAGS = {"-I", "-u", "-B", "-E", "-s", "-S", "-O"}


def rewrite_child(draft: Draft) -> Draft:
    clues, tree, call = draft.clues, draft.clues.tree, draft.clues.sink.call
    if call is None or clues.sink.name not in _STAND_INS:
        raise Obstacle(f"the remedy stands in for subprocess.run, and not for {clues.sink.name}")
    if any(argument.star for argument in call.args):
        raise Obstacle(STARRED)
    _check_command(clues, nodes.argument(call, 0, "args"))
    _check_files(clues)
    draft.refuses_with("Exception")
    draft.packages |= imported_packages(clues)
    kept = [argument for argument in call.args if _is_kept(clues, call, argument)]
    arguments = [_spelt(clues, argument) for argument in kept]
    if clues.sink.name == "subprocess.check_call":
        arguments.append("check=True")
    code = draft.call(_STAND_INS[clues.sink.name], *arguments)
    if len(kept) == len(arguments) == len(call.args):
        # With the same arguments, their layout and comments stay.
        code = code.partition("(")[0] + tree.text(call)[tree.end(call.func) - tree.start(call) :]
    if clues.sink.name.endswith("call") and not clues.is_discarded:
        code += ".returncode"
    return draft.replace(call, code, NARROWS["child"])


def _spelt(clues: Clues, argument: cst.Arg) -> str:
    value = clues.code_of(argument.value)
    return f"{argument.keyword.value}={value}" if argument.keyword else value


def _check_command(clues: Clues, command: cst.BaseExpression | None) -> None:
    """Raise unless it is always Python, some plain flags, and then `-c` or a script."""
    ends = [end.node for end in clues.flow.ends(command)] if command else []
    lists = [node for node in ends if isinstance(node, cst.List | cst.Tuple) and node.elements]
    uses = clues.beside(command.value) if isinstance(command, cst.Name) else []
    is_changed = any(isinstance(clues.tree.parent(use), cst.Attribute) for use in uses)
    if not lists or len(lists) < len(ends) or is_changed:
        raise Obstacle("the command is put together in steps; write it as one list")
    for words in lists:
        program, *rest = words.elements
        spelt = nodes.string_value(program.value)
        is_other = spelt is not None and not PYTHON.fullmatch(spelt)
        if is_other or isinstance(program, cst.StarredElement):
            raise Obstacle("the command does not always start with Python itself")
        first = next((word for word in rest if nodes.string_value(word.value) not in _FLAGS), None)
        flag = (nodes.string_value(first.value) or "") if first else "-"
        if isinstance(first, cst.StarredElement) or (flag.startswith("-") and flag != "-c"):
            raise Obstacle("the remedy runs only `-c` or a script, with plain flags")


def _check_files(clues: Clues) -> None:
    """Raise if the child needs the host's modules, or the host reads what the child wrote."""
    if unknown := imported_packages(clues) - vocabulary.PROGRAM_PACKAGES:
        raise Obstacle(f"the child imports `{min(unknown)}`, which a sandbox may not have")
    tree, sink = clues.tree, clues.sink.node
    for call in tree.inside(tree.frame(sink), cst.Call):
        name = nodes.called_name(call)
        if name in vocabulary.FILE_USERS and tree.start(call) >= tree.end(sink):
            raise Obstacle(f"`{name}` may read files that the child wrote, and none come back")


def _is_kept(clues: Clues, call: cst.Call, argument: cst.Arg) -> bool:
    """Return False for an argument that only confines the child, as a sandbox does anyway."""
    keyword, value = nodes.last_name(argument.keyword), argument.value
    if keyword == "stdin" and nodes.last_name(value) not in ("DEVNULL", "None"):
        raise Obstacle("the child reads a stream; give it `input`")
    if keyword in _KEYWORDS or (argument is call.args[0] and not keyword):
        return True
    if keyword == "shell" and nodes.is_constant(value, "False"):
        return False
    if keyword == "env" and _is_scrubbed(clues, value):
        return False
    if keyword == "cwd" and _is_scratch_folder(clues, value):
        return False
    raise Obstacle(
        f"the remedy has nothing like the argument `{keyword or clues.tree.text(value)}`"
    )


def _is_scrubbed(clues: Clues, environment: cst.BaseExpression) -> bool:
    """Return whether it is written out in the call, and holds only what any process has."""
    if not isinstance(environment, cst.Dict):
        return False
    keys = {nodes.string_value(getattr(item, "key", None)) for item in environment.elements}
    return keys <= vocabulary.PLAIN_VARIABLES


def _is_scratch_folder(clues: Clues, folder: cst.BaseExpression) -> bool:
    """Return whether it is a temporary folder that is used for the script alone."""
    if nodes.called_name(folder) == "gettempdir":
        return True
    bindings = clues.flow.scopes.seen_by(folder)
    made = [clues.flow.scopes.assigned(binding) for binding in bindings]
    if not made or any(nodes.called_name(node) != "TemporaryDirectory" for node in made):
        return False
    uses = clues.beside(nodes.dotted(folder))
    is_repeated = any(find(clues.tree.frame(clues.sink.node), cst.For, cst.While))
    return sum(map(clues.flow.scopes.is_read, uses)) <= 1 and not is_repeated
