"""Rewrites a sink that runs programs, so that they run in one of the isolation remedies."""

from __future__ import annotations

from pathlib import PurePosixPath

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.child_pythons import rewrite_child
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import imported_packages
from execlint.advice.namespaces import is_dict
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import quoted_list, source_text, text_argument, written_builtin
from execlint.advice.sandbox_names import sandbox_names
from execlint.advice.surroundings import code_in
from execlint.advice.texts import is_compile
from execlint.advice.written import code_of, line_of
from execlint.finding import Origin
from execlint.ir import Instruction

MAX_PARTNERS = 12
_MODES = ("exec", "eval", "single")
_REFUSALS = ("Exception", "ImportError", "OSError")
"""A sandbox's own error, and those of a program that misses a package, a file or the network."""


def rewrite_isolated(draft: Draft) -> Draft:
    clues = draft.clues
    if not draft.is_chosen and _serves_a_sandbox(clues):
        raise Obstacle(
            "this looks like the server inside a sandbox; if it is not, give `--remedy container`"
        )
    if clues.sink.model.takes == "command":
        return rewrite_child(draft)
    if clues.sink.name == "PythonREPL.run":
        return _python_repl(draft)
    if not clues.is_builtin:
        raise Obstacle(f"no call of the remedy gives what {clues.sink.name} gives")
    if len(clues.partners) > MAX_PARTNERS:
        raise Obstacle(f"{len(clues.partners)} other calls share its namespace; give them a helper")
    call, code, narrows = _run_in_scope(draft)
    for partner in clues.partners:
        others = [clues.exposure, *(other for other in clues.partners if other is not partner)]
        moved = Draft(Clues(clues.flow, partner, [], others), draft.remedy_id)
        try:
            draft.include(moved.replace(*_run_in_scope(moved)))
        except Obstacle as obstacle:
            line = line_of(partner.sink.value)
            raise Obstacle(f"it shares its namespace with line {line}, where {obstacle}") from None
    return draft.replace(call, code, narrows)


def _serves_a_sandbox(clues: Clues) -> bool:
    """Return whether the sink is a web route's own work, in a folder for a sandbox."""
    is_decorated = isinstance(clues.frame, ir.Function) and clues.frame.decorations
    is_route = clues.origin is Origin.HTTP and is_decorated
    folders = vocabulary.words(" ".join(PurePosixPath(clues.file.path).parent.parts))
    return bool(is_route and "sandbox" in folders)


def _run_in_scope(draft: Draft) -> tuple[ir.Call, str, str]:
    """Return the sink's call, the code that takes its place, and what that narrows."""
    clues, call = draft.clues, draft.clues.sink.call
    name = written_builtin(clues).name
    if call is None:
        raise Obstacle(f"{name} is handed on here, and called somewhere else")
    if call.keyword("closure"):
        raise Obstacle("the remedy has nothing like the argument `closure`")
    _check_host(clues)
    mode = _mode(clues, name)
    text = source_text(draft, text_argument(call), takes_trees=True)
    names = sandbox_names(draft)
    draft.packages |= imported_packages(clues)
    if draft.packages and draft.remedy_id in ("monty", "wasm"):
        raise Obstacle(f"the program needs {min(draft.packages)}, which only a container can have")
    wanted = _read_afterwards(clues)
    if wanted != [] and (charts := draft.packages & vocabulary.CHART_PACKAGES):
        raise Obstacle(f"the figures of {min(charts)} cannot leave a sandbox; return their JSON")
    variables = "" if wanted is None else f"variables={quoted_list(wanted)}"
    draft.refuses_with(*_REFUSALS)
    if clues.namespace.sees_globals or clues.namespace.sees_locals:
        draft.refuses_with("NameError")  # For a variable that the call does not list.
    arguments = [text, *names.scopes, f'mode="{mode}"', *names.keywords, variables]
    narrows = NARROWS["isolated"]
    if names.stranded:
        narrows += f"; it raises if it uses `{'` or `'.join(names.stranded)}`, which a caller adds"
    return call, draft.call("run_in_scope", *arguments), narrows


def _mode(clues: Clues, name: str) -> str:
    """Return how the text is compiled, which `compile` may have settled before the sink."""
    assert clues.sink.call
    modes = set()
    for end in clues.flow.ends(text_argument(clues.sink.call)):
        if not isinstance(end.value, ir.Call) or not is_compile(clues.flow, end.value):
            modes.add(name)
        elif len(end.value.arguments) > 3:
            raise Obstacle("the text is compiled with flags, which the remedy does not take")
        else:
            modes.add(ir.text_of(end.value.argument(2, "mode")) or "")
    mode = modes.pop() if len(modes) == 1 else ""
    if mode not in _MODES or (mode == "eval" and clues.is_exec and not clues.is_discarded):
        raise Obstacle("the mode in which the text is compiled is not the same each time")
    return mode


def _check_host(clues: Clues) -> None:
    """Raise if the sink's function treats the program as a part of its own process."""
    if "SystemExit" in clues.caught:
        raise Obstacle("a handler takes the program's SystemExit, which a sandbox never raises")
    if "async def" in clues.text.shape or "await " in clues.text.shape:
        raise Obstacle("the program is a coroutine, which cannot be awaited across a sandbox")
    for instruction in code_in(clues.scope):
        is_before, called = instruction.index < clues.sink.value.index, ir.called_name(instruction)
        if is_before and _is_patch(clues, instruction):
            raise Obstacle(f"the function sets `{code_of(instruction)}`, which stays on the host")
        if is_before and called in vocabulary.PROCESS_SETTERS:
            raise Obstacle(f"the function calls `{called}`, for the host alone")
        is_tested = called == "isinstance" and _names_library_class(clues, instruction)
        if not is_before and (is_tested or called in vocabulary.INSPECTORS):
            raise Obstacle(f"`{code_of(instruction)}` cannot be asked of an object in a sandbox")


def _is_patch(clues: Clues, store: Instruction) -> bool:
    """Return whether it sets an attribute of an imported module, other than an output stream."""
    if not isinstance(store, ir.SetAttribute) or store.name in ("stdout", "stderr"):
        return False
    root = clues.variable(ir.dotted(store.holder).partition(".")[0])
    return root is not None and isinstance(root.value, ir.Import)


def _names_library_class(clues: Clues, test: Instruction) -> bool:
    names = (name for part in ir.parts_of(test.operands[-1]) for name in clues.flow.names(part))
    packages = {name.partition(".")[0] for name in names if "." in name}
    return not packages <= vocabulary.CROSSING_PACKAGES


def _read_afterwards(clues: Clues) -> list[str] | None:
    """Return the variables that the host reads from the namespace; None if it may be any."""
    if clues.partners:
        return None
    keys: list[str] = []
    for scope in clues.namespace.given:
        read = [] if is_dict(scope) else _keys_read(clues, scope)
        if read is None:
            return None
        keys += read
    return keys


def _keys_read(clues: Clues, scope: Instruction) -> list[str] | None:
    """Return the keys used of a dict that only the sink's function has, and that lasts one call."""
    made, function = ir.source_of(scope), clues.scope
    if not isinstance(function, ir.Function) or not is_dict(made) or clues.is_repeated:
        return None
    copies = ir.copies_of(made)
    if any(mention.scope is not function for mention in ir.mentions(function, scope.name)):
        return None
    keys = []
    for user in (user for copy in copies for user in copy.users):
        if isinstance(user, ir.Store) and user.owner is not function:
            return None
        is_filled = isinstance(user, ir.SetItem) and user.holder in copies
        if user in copies or user is clues.sink.value or is_filled:
            continue
        if (key := _key_read(user)) is None:
            return None
        keys.append(key)
    return keys


def _key_read(user: Instruction) -> str | None:
    """Return the key of `scope["x"]`, `scope.get("x")` or `"x" in scope`."""
    match user:
        case ir.GetItem(key=key) | ir.Operator(symbol="in" | "not in", inputs=(key, _)):
            return ir.text_of(key)
        case ir.GetAttribute(name="get" | "pop") if call := ir.call_of(user):
            return ir.text_of(call.argument(0))
    return None


def _python_repl(draft: Draft) -> Draft:
    """Swap the class of LangChain's `PythonREPL`, so that every call of that object moves."""
    clues, call = draft.clues, draft.clues.sink.call
    repl = call.receiver if call else None
    ends = dict.fromkeys(end.value for end in clues.flow.ends(repl)) if repl else {}
    made = [value for value in ends if not ir.is_none(value)]
    if len(made) != 1 or not isinstance(made[0], ir.Call):
        raise Obstacle("the REPL is not made in one place that can be seen")
    if made[0].path != clues.file.path:
        raise Obstacle(f"the REPL is made in {made[0].path}; use the remedy's `PythonREPL` there")
    if made[0].arguments:
        raise Obstacle("the REPL is given a namespace, which may hold what cannot cross")
    for site in clues.flow.method_calls(made[0], "run"):
        draft.refuses_with("Exception", at=site.call)
    return draft.replace(made[0], draft.call("PythonREPL"), NARROWS["isolated"])
