"""The paths of files: where one is made, what it is built on, and what it ends in."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.catalog.moves import spelling
from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH, Field
from execlint.flow.questions import Flow
from execlint.flow.steps import Step
from execlint.flow.templates import Hole, template
from execlint.ir import Instruction

FILES = Knowledge("flow/files")


def same_file_as(flow: Flow, value: Instruction) -> Instruction | None:
    """Return the path or file that a call such as `abspath(x)` or `open(x)` stands for too."""
    if not isinstance(value, ir.Call) or not spelling("same-file").match(value.called_name):
        return None
    if (value.called_name == "Path" and len(value.arguments) > 1) or flow.functions(value.callee):
        return None
    first = value.argument(0, "file")
    is_mode = value.receiver is not None and FILES.fits("mode", ir.text_of(first) or "")
    return value.receiver if first is None or is_mode else first


def uses_of(path: Instruction) -> list[Instruction]:
    """Return the users of a path or a file, with the calls of its methods."""
    methods = (user for user in path.users if isinstance(user, ir.GetAttribute))
    return [*path.users, *filter(None, map(ir.call_of, methods))]


def path_parts(flow: Flow, value: Instruction) -> list[Instruction | str]:
    """Return the folder that a path is built on, and what follows it."""
    if isinstance(value, ir.Operator) and value.symbol == "/":
        return list(value.inputs)
    if isinstance(value, ir.Format | ir.Operator):
        parts = [one.value if isinstance(one, Hole) else one for one in template(flow, value) or []]
        return parts if len(parts) > 1 and not isinstance(parts[0], str) else []
    if isinstance(value, ir.Call) and spelling("same-tree").match(value.called_name):
        holder = value.receiver
        is_method = holder and not FILES.lists("path-modules", flow.names(holder))
        return [*([holder] if holder and is_method else []), *value.positional]
    return [value.holder] if isinstance(value, ir.GetAttribute) and value.name == "parent" else []


def makings(flow: Flow, location: Step, by_folder: bool) -> list[Step]:
    """Return where a path is made. With `by_folder`, it is known by the folder that it is in."""

    def unwrapped(step: Step) -> list[Step] | None:
        inner: Instruction | str | None = same_file_as(flow, step.value)
        if not inner and by_folder and (parts := path_parts(flow, step.value)):
            inner = parts[0]
        if by_folder and step.path == (EACH,) and (folder := _listed_folder(flow, step.value)):
            return [step.to(folder, ())]
        if isinstance(inner, Instruction) and step.path in ((), (Field("name"),)):
            return [step.to(inner, ())]
        return None

    start = Step(location.value, frame=location.frame)
    return flow.nearby.origins(start, LIMITS.side_callers, sees_writes=True, through=unwrapped)


def _listed_folder(flow: Flow, call: Instruction) -> Instruction | None:
    """Return the folder whose files a call such as `os.listdir(x)` or `x.iterdir()` gives."""
    if not isinstance(call, ir.Call) or not FILES.lists("list-folder", flow.names(call.callee)):
        return None
    is_method = call.receiver and not FILES.lists("path-modules", flow.names(call.receiver))
    return call.receiver if is_method else call.argument(0)


def file_names(flow: Flow, location: Step) -> list[str]:
    """Return the literal texts that a path can end in."""
    found = []

    def last_part(step: Step) -> list[Step] | None:
        value = step.value
        inner = same_file_as(flow, value)
        parts = [inner] if inner else path_parts(flow, value) or _inputs(flow, value)
        if not parts:
            return None
        if isinstance(parts[-1], str):
            found.append(parts[-1])
            return []
        is_starred = isinstance(value, ir.Call) and any(
            one.star == "*" for one in value.arguments[-1:]
        )
        return [step.to(parts[-1], (EACH,) if is_starred else ())]

    start = Step(location.value, frame=location.frame)
    flow.nearby.origins(start, LIMITS.side_callers, sees_writes=True, through=last_part)
    return [name for name in found if name]


def _inputs(flow: Flow, value: Instruction) -> list[Instruction | str]:
    """Return what a path is made from, with the part that says most about its end last."""
    if (parts := template(flow, value)) is not None:
        return [part.value if isinstance(part, Hole) else part for part in parts]
    if not isinstance(value, ir.Call) or flow.functions(value.callee) or flow.library_call(value):
        return []
    return [*([value.receiver] if value.receiver else []), *value.positional]


def is_bundled(flow: Flow, location: Step) -> bool:
    """Return whether a path is built on the folder of the package's own code."""
    ends = makings(flow, location, by_folder=True)
    roots = [[name for step in end.trail() for name in flow.names(step.value)] for end in ends]
    return bool(roots) and all(FILES.lists("package-folder", names) for names in roots)
