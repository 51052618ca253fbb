"""What the program itself writes to a file that it then reads or runs."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from posixpath import basename

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.entries import sources_via
from execlint.flow.file_paths import FILES, file_names, makings, path_parts, same_file_as, uses_of
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH
from execlint.flow.questions import Flow
from execlint.flow.steps import LIMIT, Found, Mark, Step
from execlint.flow.templates import Hole, template
from execlint.ir import Instruction
from execlint.source.kinds import is_test


def written_to(flow: Flow, location: Instruction) -> list[Instruction]:
    """Return the values whose text goes into the file at a path."""
    return [step.value for step in contents(flow, Step(location)).steps]


def written_under(flow: Flow, folder: Instruction, name: str) -> list[Instruction]:
    """Return the same for the files in a folder, but those that are seen to have another name."""
    return [step.value for step in contents(flow, Step(folder), name or "*").steps]


def written_module(flow: Flow, name: Instruction) -> list[Instruction]:
    """Return what is written to a Python file that an import of this name may mean.

    For a name that is worked out, that is one whose path is made from the same value.
    """
    stems = [text.rpartition(".")[2] for text in flow.strings(name, callers=False)]
    made_of = _ingredients(flow, name)

    def is_meant(literal: Instruction) -> bool:
        last = (template(flow, literal) or [""])[-1]
        if not isinstance(last, str) or not last.endswith(".py"):
            return False
        if stems:
            return basename(last)[:-3] in stems
        whole = [literal, *literal.users]
        return any(made_of & _ingredients(flow, one) for one in whole)

    literals = filter(is_meant, ir.literals(name.scope.module if stems else name.scope, ".py"))
    return [text for literal in literals for text in _written_by_name(flow, literal)]


def _written_by_name(flow: Flow, name: Instruction) -> list[Instruction]:
    """Return what is written to the paths that end in a string."""

    def as_last_part(step: Step) -> Iterator[Step]:
        for user in uses_of(step.value) if not step.path else ():
            parts = path_parts(flow, user) or _text_parts(flow, user)
            if same_file_as(flow, user) is step.value or parts[-1:] == [step.value]:
                yield step.to(user)

    steps = flow.onward(name, through=as_last_part).steps
    return [text for step in steps if step.is_whole for text in written_through(flow, step.value)]


def _written_to_namesakes(flow: Flow, location: Step) -> Iterator[Step]:
    """Yield what is written to any Python file of the same name, however its path is made."""
    for name in dict.fromkeys(map(basename, file_names(flow, location))):
        stem = name.removesuffix(".py")
        if stem == name:
            continue
        home = location.value.scope.module
        # Tests write the same names over and over, each into a folder of its own.
        is_telling = stem.isidentifier() and not stem.startswith("__") and not is_test(home.path)
        others = flow.project.mentioning(home.path, stem, LIMITS.users) if is_telling else []
        for module in dict.fromkeys([home, *others]):
            for literal in ir.literals(module, name):
                last = (template(flow, literal) or [""])[-1]
                if isinstance(last, str) and basename(last) == name:
                    texts = _written_by_name(flow, literal)
                    yield from (Step(text, marks=Mark.GUESS) for text in texts)


def _text_parts(flow: Flow, value: Instruction) -> list[Instruction | str]:
    parts = template(flow, value) or []
    found = [part.value if isinstance(part, Hole) else part for part in parts]
    return [*found, *value.operands[-1:]] if found and isinstance(value, ir.Operator) else found


def _ingredients(flow: Flow, value: Instruction, depth: int = 3) -> set[Instruction]:
    """Return the variables' values that stand in an expression, and in what those were given."""
    source = ir.source_of(value)
    if isinstance(source, ir.Constant | ir.Import) or flow.classes.self_class(source):
        return set()
    is_variable = isinstance(value, ir.Load) and value.definition is not None
    found = {source} if is_variable else set()
    for operand in source.operands if depth else ():
        found |= _ingredients(flow, operand, depth - 1)
    return found


def contents(flow: Flow, location: Step, under: str = "") -> Found:
    """Return what is written, and as `ends` where a limit stopped the search for more.

    The search goes back to where a path is made, and from there on to each write.
    """
    question = (Step(location.value, frame=location.frame), under)
    return flow.remembered(_contents, question) or Found([], [])


def _contents(flow: Flow, question: tuple[Step, str]) -> Found:
    location, under = question
    starts = list(_starts(flow, location, by_folder=bool(under)))
    found: dict[Step, None] = {}
    ends = [start.being(LIMIT) for start in starts[LIMITS.variants :]]
    for start in starts[: LIMITS.variants]:
        if written := flow.remembered(_written_from, (start, under)):
            found |= dict.fromkeys(written.steps)
            ends += written.ends
    if not under:
        known = {text.value for text in found}
        namesakes = _written_to_namesakes(flow, location)
        found |= dict.fromkeys(text for text in namesakes if text.value not in known)
    return Found(list(found), ends)


def _written_from(flow: Flow, question: tuple[Step, str]) -> Found:
    """Return what is written to a path that is made at a step, or to a file `under` it."""
    start, under = question

    def same_file(step: Step) -> Iterator[Step]:
        for user in uses_of(step.value) if not step.path else ():
            if same_file_as(flow, user) is step.value or user.name == "name":
                yield step.to(user)
            elif under:
                parts = path_parts(flow, user)
                is_below = parts[:1] == [step.value]
                if is_below and (under == "*" or _file_name(parts[-1]) in ("", under)):
                    yield step.to(user)

    reached = flow.onward(start.value, start.path, start.frame, same_file)
    texts = [
        Step(text, frame=step.frame, marks=step.marks & Mark.GUESS)
        for step in reached.steps
        if step.is_whole
        for text in written_through(flow, step.value)
    ]
    return Found(texts, [end for end in reached.ends if end.state is LIMIT])


def _starts(flow: Flow, location: Step, by_folder: bool) -> Iterator[Step]:
    seen: set[Instruction] = set()
    for end in makings(flow, location, by_folder):
        whole = next(step for step in end.trail() if not step.path)
        is_no_path = isinstance(end.value, ir.Constant) and not ir.text_of(end.value)
        if is_no_path or whole.value in seen:
            continue
        seen.add(whole.value)
        if is_fresh(flow, end.value):
            yield from (Step(end.value, path, end.frame) for path in ((), (EACH,)))
        else:
            yield Step(whole.value, frame=whole.frame)
            yield from map(Step, _same_path(flow, whole.value))


def has_unnamed_write(flow: Flow, location: Step) -> bool:
    """Return whether a path's module writes a file that may be this one, by a computed name."""
    module = location.value.scope.module
    opened = filter(_is_open_for_writing, ir.calls_named(module, "open"))
    paths = [same_file_as(flow, call) for call in opened]
    paths += [call.argument(0) for call in ir.calls_named(module, "save")]
    for method in ("write_text", "write_bytes"):
        paths += [call.receiver for call in ir.calls_named(module, method)]
    for path in filter(None, paths):
        names = file_names(flow, Step(path))
        if ".py" in map(basename, names):
            return True
        if not names and _folders(flow, Step(path)) & _folders(flow, location):
            return True
    return False


def _folders(flow: Flow, location: Step) -> set[str]:
    """Return the first folder of each literal that a path is built on."""
    roots = (ir.text_of(end.value) for end in makings(flow, location, by_folder=True))
    return {root.lstrip("./").partition("/")[0] for root in roots if root}


def is_fresh(flow: Flow, value: Instruction) -> bool:
    return isinstance(value, ir.Call) and FILES.lists("temporary", flow.names(value.callee))


def is_temporary(flow: Flow, location: Step) -> bool:
    """Return whether a file is made for this run, so that it holds only what is written to it."""
    ends = [end.value for end in makings(flow, location, True) if not ir.is_none(end.value)]
    return bool(ends) and all(is_fresh(flow, value) for value in ends)


def _same_path(flow: Flow, made: Instruction) -> list[Instruction]:
    """Return the other places that spell out the same path."""
    text = ir.text_of(made)
    if text is None:
        classes = (scope for scope in made.scope.outwards() if isinstance(scope, ir.Class))
        return spelt_alike(flow, made, next(classes, made.scope))
    stem = re.search(r"\w+", basename(text))
    others = flow.project.mentioning(made.path, stem[0], LIMITS.rare_modules + 1) if stem else []
    modules = dict.fromkeys(
        [made.scope.module, *(others if len(others) <= LIMITS.rare_modules else ())]
    )
    literals = (
        literal for module in modules for literal in ir.literals(module, text, is_whole=True)
    )
    return [literal for literal in literals if literal is not made]


def spelt_alike(flow: Flow, value: Instruction, within: ir.Scope) -> list[Instruction]:
    """Return the other expressions in a scope that compute the same from the same variables."""
    if not isinstance(value, ir.Call | ir.Operator | ir.Format | ir.GetAttribute | ir.GetItem):
        return []
    word = next(
        (one.name for one in _parts(value) if one.name and not flow.classes.self_class(one)), ""
    )
    wanted = _spelling(flow, value)
    bodies = dict.fromkeys([value.body, *(ir.bodies_mentioning(within, word) if word else ())])
    alike = (one for body in bodies for one in body.instructions if type(one) is type(value))
    return [one for one in alike if one is not value and _spelling(flow, one) == wanted]


def _parts(value: Instruction) -> Iterator[Instruction]:
    yield value
    if not isinstance(value, ir.Load | ir.Phi):
        for operand in value.operands:
            yield from _parts(operand)


def _spelling(flow: Flow, value: Instruction, depth: int = LIMITS.nesting) -> Hashable:
    if isinstance(value, ir.Constant):
        return (value.value,)
    if isinstance(value, ir.Load):
        return flow.classes.self_class(value) or (value.owner, value.variable)
    if isinstance(value, ir.Phi) or not depth:
        return value
    texts = [part for part in getattr(value, "parts", ()) if isinstance(part, str)]
    operands = [_spelling(flow, operand, depth - 1) for operand in value.operands]
    return type(value).__name__, value.name, getattr(value, "symbol", ""), *texts, *operands


def written_through(flow: Flow, file: Instruction) -> Iterator[Instruction]:
    """Yield what is written to a path or an open file, where that is used."""
    for user in file.users:
        if isinstance(user, ir.GetAttribute) and spelling("writes-file").match(user.name):
            call = ir.call_of(user)
            yield from (given.value for given in call.arguments[:1]) if call else ()
        elif isinstance(user, ir.Call) and user.callee is not file:
            yield from _written_by(flow, user, file)


def _written_by(flow: Flow, call: ir.Call, file: Instruction) -> list[Instruction]:
    name, given = call.called_name, call.positional
    keyword = next((one.keyword for one in call.arguments if one.value is file), "") or None
    position = given.index(file) if file in given else None
    downloads = sources_via(flow, "download", flow.names(call.callee))
    if any(model.fills(keyword, position) for model in downloads):
        return [call]
    is_stream = name in ("copyfileobj", "dump", "safe_dump") and position == 1
    if is_stream:
        return given[:1]
    if (name, keyword) == ("print", "file"):
        return given
    if source := _copied_to(flow, call, file):
        # Whoever picks the file that is copied picks the text.
        return [source, *written_to(flow, source)]
    if position == 0 and name in ("write", "save", "dump"):
        return given[1:2] or ([call.receiver] if call.receiver and name != "write" else [])
    # Any other library that is given a file which is open for writing may write anything.
    is_followed = flow.functions(call.callee) or flow.builtin_name(call.callee)
    return [call] if _is_open_for_writing(file) and not is_followed else []


def _is_open_for_writing(file: Instruction) -> bool:
    made = ir.source_of(file)
    opened = ir.source_of(made.operands[0]) if ir.is_operator(made, "enter") else made
    if not isinstance(opened, ir.Call) or opened.called_name != "open":
        return False
    modes = (ir.text_of(given.value) or "" for given in opened.arguments)
    return any(FILES.fits("mode", mode) and not set(mode).isdisjoint("wax+") for mode in modes)


def _copied_to(flow: Flow, call: ir.Call, file: Instruction) -> Instruction | None:
    """Return the path of the file that a call copies or moves to another."""
    if any(map(spelling("copies-file").match, flow.names(call.callee))):
        return call.argument(0, "src") if call.argument(1, "dst") is file else None
    # With two arguments, `replace` is a string's.
    is_renamed = call.called_name in ("rename", "replace") and call.positional == [file]
    return call.receiver if is_renamed and len(call.arguments) == 1 else None


def _file_name(part: Instruction | str) -> str:
    text = part if isinstance(part, str) else "/" + (ir.text_of(part) or "")
    return basename(text) if "/" in text and "." in basename(text) else ""


def written_at(flow: Flow, path: Instruction) -> list[Instruction]:
    """Return what is written to a path by the function that has it in this variable."""
    copies = ir.copies_of(path) if isinstance(path, ir.Store | ir.Parameter) else []
    return [text for copy in copies for text in written_through(flow, copy)]
