"""Rewrites a sink that runs programs, so that they run in one of the isolation remedies."""

from __future__ import annotations

from pathlib import PurePosixPath

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.child_pythons import rewrite_child
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.module_names import imported_packages
from execlint.advice.narrows import NARROWS
from execlint.advice.operands import STARRED, builtin_name, quoted_list, source_text
from execlint.advice.sandbox_names import sandbox_names
from execlint.advice.texts import is_compile
from execlint.finding import Origin
from execlint.syntax import nodes
from execlint.syntax.tree import find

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
        moved = Draft(Clues(clues.project_flow, partner, [], others), draft.remedy_id)
        try:
            draft.include(moved.replace(*_run_in_scope(moved)))
        except Obstacle as obstacle:
            line = clues.line_of(partner.sink.node)
            raise Obstacle(f"it shares its namespace with line {line}, where {obstacle}") from None
    return draft.replace(call, code, narrows)


def _serves_a_sandbox(clues: Clues) -> bool:
    """Return whether the sink is a web route's own work, in a folder for a sandbox."""
    function = clues.tree.enclosing(clues.sink.node, cst.FunctionDef)
    is_route = clues.origin is Origin.HTTP and function and function.decorators
    folders = vocabulary.words(" ".join(PurePosixPath(clues.module.path).parent.parts))
    return bool(is_route and "sandbox" in folders)


def _run_in_scope(draft: Draft) -> tuple[cst.Call, str, str]:
    """Return the sink's call, the code that takes its place, and what that narrows."""
    clues, call = draft.clues, draft.clues.sink.call
    name = builtin_name(clues).value
    if call is None:
        raise Obstacle(f"{name} is handed on here, and called somewhere else")
    if nodes.keyword(call, "closure"):
        raise Obstacle("the remedy has nothing like the argument `closure`")
    _check_host(clues)
    mode = _mode(clues, name)
    text = source_text(draft, call.args[0].value, takes_trees=True)
    names = sandbox_names(draft)
    draft.packages |= imported_packages(clues)
    if draft.packages and draft.remedy_id in ("monty", "wasm"):
        raise Obstacle(f"the program needs {min(draft.packages)}, which only a container can have")
    wanted = _read_afterwards(clues)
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
    made = [end.node for end in clues.flow.ends(clues.sink.call.args[0].value)]
    modes = set()
    for node in made:
        if not isinstance(node, cst.Call) or not is_compile(clues.flow, node):
            modes.add(name)
        elif len(node.args) > 3:
            raise Obstacle("the text is compiled with flags, which the remedy does not take")
        else:
            modes.add(nodes.string_value(nodes.argument(node, 2, "mode")) or "")
    mode = modes.pop() if len(modes) == 1 else ""
    if mode not in _MODES or (mode == "eval" and clues.is_exec and not clues.is_discarded):
        raise Obstacle("the mode in which the text is compiled is not the same each time")
    return mode


def _check_host(clues: Clues) -> None:
    """Raise if the sink's function treats the program as a part of its own process."""
    tree, sink = clues.tree, clues.sink.node
    if "SystemExit" in clues.caught:
        raise Obstacle("a handler takes the program's SystemExit, which a sandbox never raises")
    if "async def" in clues.text.shape or "await " in clues.text.shape:
        raise Obstacle("the program is a coroutine, which cannot be awaited across a sandbox")
    for node in tree.inside(tree.frame(sink), cst.AssignTarget, cst.Call):
        is_before = tree.start(node) < tree.start(sink)
        if isinstance(node, cst.AssignTarget) and is_before and _is_patch(clues, node.target):
            raise Obstacle(f"the function sets `{tree.text(node.target)}`, which stays on the host")
        if is_before and nodes.called_name(node) in vocabulary.PROCESS_SETTERS:
            raise Obstacle(f"the function calls `{nodes.called_name(node)}`, for the host alone")
        if isinstance(node, cst.Call) and not is_before and _tests_library_class(clues, node):
            raise Obstacle(f"`{tree.text(node)}` cannot be asked of an object in a sandbox")


def _is_patch(clues: Clues, target: cst.BaseExpression) -> bool:
    """Return whether it is an attribute of an imported module, other than an output stream."""
    if not isinstance(target, cst.Attribute) or target.attr.value in ("stdout", "stderr"):
        return False
    bindings = clues.flow.scopes.seen_by(nodes.root_name(target))
    return any(isinstance(binding.owner, cst.ImportAlias) for binding in bindings)


def _tests_library_class(clues: Clues, call: cst.Call) -> bool:
    classes = nodes.argument(call, 1) if nodes.called_name(call) == "isinstance" else None
    for name in find(classes, cst.Name) if classes else ():
        for dotted in clues.flow.names(clues.tree.reference(name)):
            if "." in dotted and dotted.partition(".")[0] not in vocabulary.CROSSING_PACKAGES:
                return True
    return False


def _read_afterwards(clues: Clues) -> list[str] | None:
    """Return the variables that the host reads from the namespace; None if it may be any."""
    if clues.partners:
        return None
    keys: list[str] = []
    for scope in clues.namespace.given:
        if isinstance(scope, cst.Name):
            read = _keys_read(clues, scope)
            if read is None:
                return None
            keys += read
        elif not isinstance(scope, cst.Dict):
            return None
    return keys


def _keys_read(clues: Clues, scope: cst.Name) -> list[str] | None:
    """Return the keys used of a dict that only the sink's function has, and that lasts one call."""
    tree, scopes, sink = clues.tree, clues.flow.scopes, clues.sink.node
    frame, bindings = tree.frame(sink), scopes.seen_by(scope)
    is_repeated = tree.enclosing(sink, cst.For, cst.While) or scopes.scope(sink) is not frame
    if not isinstance(frame, cst.FunctionDef) or len(bindings) != 1 or is_repeated:
        return None
    is_own = scopes.home(bindings[0]) is frame and not bindings[0].unpacked
    if not is_own or not isinstance(scopes.assigned(bindings[0]), cst.Dict):
        return None
    keys = []
    for use in tree.names(scope.value, frame):
        if use is bindings[0].target or tree.contains(sink, use):
            continue
        key = _key_used(clues, use)
        if key is None:
            return None
        if not isinstance(tree.parent(tree.parent(use)), cst.AssignTarget):
            keys.append(key)
    return keys


def _key_used(clues: Clues, use: cst.Name) -> str | None:
    """Return the key of `scope["x"]`, `scope.get("x")` or `"x" in scope`."""
    parent = clues.tree.parent(use)
    if isinstance(parent, cst.Subscript) and parent.value is use:
        return nodes.string_value(nodes.index(parent))
    if nodes.last_name(parent) in ("get", "pop") and (call := clues.tree.call_of(parent)):
        return nodes.string_value(nodes.argument(call, 0))
    test = clues.tree.parent(parent)
    if isinstance(parent, cst.ComparisonTarget) and isinstance(test, cst.Comparison):
        return nodes.string_value(test.left)
    return None


def _python_repl(draft: Draft) -> Draft:
    """Swap the class of LangChain's `PythonREPL`, so that every call of that object moves."""
    clues, call = draft.clues, draft.clues.sink.call
    repl = nodes.receiver(call) if call else None
    ends = [end.node for end in clues.project_flow.ends(repl)] if repl else []
    made = [node for node in ends if not nodes.is_constant(node, "None")]
    if len(made) != 1 or not isinstance(made[0], cst.Call):
        raise Obstacle("the REPL is not made in one place that can be seen")
    if clues.tree.module(made[0]) is not clues.module:
        path = clues.tree.module(made[0]).path
        raise Obstacle(f"the REPL is made in {path}; use the remedy's `PythonREPL` there")
    if made[0].args:
        raise Obstacle(STARRED if made[0].args[0].star else "the REPL is given a namespace")
    draft.refuses_with("Exception")
    return draft.replace(made[0], draft.call("PythonREPL"), NARROWS["isolated"])
