"""The other reads of each value on a sink's route: where a check can start."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain, islice, pairwise, takewhile

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.exposure import Exposure
from execlint.checks.guards.contexts import Context, Contexts, Move, is_idle
from execlint.checks.guards.shapes import are_exclusive, methods_of
from execlint.finding import Severity
from execlint.flow.calls import Result
from execlint.flow.keyed_uses import only_key
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance
from execlint.flow.overwrites import Location, identity
from execlint.flow.paths import EACH, INSTANCE, Field, Item
from execlint.flow.questions import Flow
from execlint.flow.steps import FLOWING, LIMIT, Mark, Step
from execlint.flow.templates import Hole, template
from execlint.flow.traces import Trace
from execlint.flow.variables import is_declared, merged
from execlint.ir import Instruction, is_operator

_READS = (ir.Load, ir.GetAttribute, ir.GetItem, ir.Call)


def route_of(flow: Flow, exposure: Exposure) -> dict[Step, Instruction]:
    """Return the values that are the text or hold it, each with where it leaves its function."""
    indirect, generates = Mark.LOCATOR | Mark.DOUBT, exposure.trace.generates
    steps = (
        step
        for step in chain(exposure.trace.steps, _further(flow, exposure.trace))
        if isinstance(step.value, _READS) and not step.is_lost and not step.marks & indirect
        if (is_text(step) or _is_holder(flow, step)) and _is_same_code(flow, step)
        # To tidy a name that a code generator pastes in is not to guard the code.
        if not (generates and _is_pasted_as_a_name(flow, step))
    )
    return {step: exit_of(step, exposure.sink.value) for step in islice(steps, LIMITS.guard_route)}


def _further(flow: Flow, traced: Trace) -> Iterator[Step]:
    """Yield more of the route. Ranking stops soon after a remote source, and may miss a check."""
    if traced.origin.severity is not Severity.CRITICAL:
        return
    ends = (leaf.step for leaf in traced.leaves if leaf.step.state is LIMIT)
    cut = (end for end in ends if isinstance(end.value, ir.Parameter) and not end.path)
    for end in islice(cut, LIMITS.further_callers):
        for origin in flow.likely.origins(end.being(FLOWING), LIMITS.side_callers):
            yield from reversed([*origin.trail()])


def _is_pasted_as_a_name(flow: Flow, step: Step) -> bool:
    """Return whether it goes into a template after `def`, `class` or a dot."""
    for piece, built in pairwise(step.trail()) if step.marks & Mark.FRAGMENT else ():
        for text, hole in pairwise(template(flow, built.value) or []):
            is_piece = isinstance(hole, Hole) and hole.given == (piece.value, piece.path)
            if is_piece and isinstance(text, str) and text.endswith(("def ", "class ", ".")):
                return True
    return False


def is_text(step: Step) -> bool:
    """It may be taken apart on the way, by a loop over its characters or lines."""
    users = step.value.users
    is_looped_over = any(
        is_operator(user, "has next") or ir.called_name(user) == "filter" for user in users
    )
    return not step.path or (step.path == (EACH,) and is_looped_over)


def _is_holder(flow: Flow, step: Step) -> bool:
    """As the `job` of `check(job); run(job)`, where each of the two reads `job.code`."""
    if len(step.path) != 1 or step.marks & Mark.OPAQUE or not isinstance(step.value, ir.Load):
        return False
    part = step.path[0]
    is_named = isinstance(part, Field | Item) and part.key is not None
    return is_named and not flow.classes.self_class(step.value)


def _is_same_code(flow: Flow, step: Step) -> bool:
    """Return whether the calls that the trace could not see into only print or tidy the text."""
    hidden = takewhile(lambda pair: pair[0].marks & Mark.OPAQUE, pairwise(step.trail()))
    calls = (_call_followed(later) for _, later in hidden)
    return all(_keeps_the_code(flow, call) for call in calls if isinstance(call, ir.Call))


def _call_followed(step: Step) -> Instruction:
    """A step may stand at the function or object whose call is what matters."""
    return next((part.site.call for part in step.path if isinstance(part, Result)), step.value)


def _keeps_the_code(flow: Flow, call: ir.Call) -> bool:
    assigned = {user.name for user in call.users if isinstance(user, ir.Store | ir.SetAttribute)}
    return bool(
        assigned & {given.name for given in call.positional}
        or call.called_name in (*guard_list("keep-the-code"), "filter")
        or flow.model(flow.models.passes, call.callee)
        or flow.functions(call.callee)
    )


def exit_of(step: Step, sink: Instruction) -> Instruction:
    """Return the call, return or store by which a value on the route leaves its function."""
    trail = [later.value for later in step.trail()]
    last = max(n for n, value in enumerate(trail) if value.scope is step.value.scope)
    if last == len(trail) - 1 and sink.scope is step.value.scope:
        return sink
    value = trail[last]
    is_argument = last + 1 < len(trail) and isinstance(trail[last + 1], ir.Parameter)
    while value.users and not isinstance(value, ir.Store):
        value = value.users[-1]
        if is_argument and isinstance(value, ir.Call):
            break
    return value


def reads_before_the_run(contexts: Contexts, route: dict[Step, Instruction]) -> Iterator[Move]:
    flow = contexts.flow
    seen: dict[object, set[Instruction]] = defaultdict(set)
    for step, run in route.items():
        value, path = step.value, () if is_text(step) else step.path
        in_helper = step.frame is not None and not isinstance(run, ir.Call)
        if isinstance(value, ir.GetAttribute):
            yield from _by_its_object(contexts, value, Context(value, run, (), in_helper))
        by_key = flow.remembered(_reads_by_key, _representative(flow, value))
        key = path[0].key if path and isinstance(path[0], Item) else None
        groups = by_key.values() if key is None else (by_key.get(None, []), by_key.get(key, []))
        # The values on a route share most of their reads.
        earlier = seen[value.body, run, path, in_helper]
        reads = {value, *chain(*groups)} - earlier
        earlier |= reads
        for read in sorted(reads, key=lambda read: ir.spot(read).span):
            if are_exclusive(flow, read, run):
                continue
            found = contexts.at(read, value, Context(read, run, (), in_helper))
            yield from (Move(read, path, context) for context in found)


def reads_when_saved(flow: Flow, traced: Trace) -> Iterator[Move]:
    """Yield, for text from a database, the reads of its column by the methods of its row."""
    for step in traced.steps:
        row = step.value.defined if isinstance(step.value, ir.Define) else None
        is_column = len(step.path) == 2 and step.path[0] is INSTANCE and step.marks & Mark.GUESS
        if not isinstance(row, ir.Class) or not is_column:
            continue
        reads, validators = flow.remembered(_users_of_field, (row, str(step.path[1].key)))
        for validator in validators:
            hook = Context(step.value, None, in_helper=True)
            yield from (Move(parameter, (), hook) for parameter in validator.parameters[1:])
        for read in reads:
            sites = flow.callers(read.scope) if isinstance(read.scope, ir.Function) else []
            calls = (site.call for site in sites if isinstance(site.call, ir.Call))
            yield from (Move(read, (), Context(read, None, (call,))) for call in calls)


def _representative(flow: Flow, value: Instruction) -> Instruction:
    """Return one read for all that give the same value, since a variable may feed many sinks."""
    return flow.remembered(_reads_in, value.body).get(_read_key(value), [value])[0]


def _reads_by_key(flow: Flow, value: Instruction) -> dict[str | int | None, list[Instruction]]:
    found: dict[str | int | None, list[Instruction]] = {}
    for read in same_values(flow, value):
        if not _is_only_run(read):
            keys = (flow.key(user.key) for user in read.users if isinstance(user, ir.GetItem))
            found.setdefault(next(keys, only_key(read)), []).append(read)
    return found


def _is_only_run(value: Instruction) -> bool:
    """Return whether a read only goes into the text of an `eval`, as in `eval(x.strip())`."""
    while len(value.users) == 1 and not is_idle(value):
        value = value.users[0]
        name = value.name or ir.called_name(value)
        is_edit = isinstance(value, ir.GetAttribute | ir.Call) and hasattr(str, name)
        if not (is_edit or isinstance(value, ir.Format) or is_operator(value, "+", "%")):
            return False
    return is_idle(value)


def loads_of(*definitions: Instruction) -> list[ir.Load]:
    """Return the reads in their own bodies that some stores or parameters may reach."""
    merges, loads = list(definitions), []
    seen = set(definitions)
    for merge in merges:
        for user in merge.users:
            if isinstance(user, ir.Load):
                loads.append(user)
            elif isinstance(user, ir.Phi) and user.variable and user not in seen:
                seen.add(user)
                merges.append(user)
    return loads


def same_values(flow: Flow, value: Instruction) -> list[Instruction]:
    """Return the reads that can give the same value as one, which is among them."""
    if not isinstance(value, ir.Load):
        return flow.remembered(_reads_in, value.body).get(_read_key(value), [value])
    found: list[Instruction] = [value]
    stores: dict[Instruction, None] = {}
    for definition in flow.variables.definitions(value).found:
        for store in merged(definition):
            is_global = store.scope is not value.scope and store.scope.parent is None
            if is_global or (isinstance(store, ir.Store) and is_declared(store)):
                continue
            if isinstance(store, ir.Store | ir.Parameter):
                stores[store] = None
                if store.body.has_deferred_code or store.scope.parent is None:
                    found += flow.places.readers(store).places
    return list(dict.fromkeys([*found, *loads_of(*stores)]))


def _read_key(value: Instruction) -> Hashable:
    """Return something equal for two reads of one variable, attribute or item."""
    if isinstance(value, ir.Load):
        return value.definition, value.owner, value.variable
    if isinstance(value, ir.Call) and value.called_name == "get" and value.receiver:
        key = ir.key_of(value.argument(0))
        return value if key is None else Location(identity(value.receiver), (key,))
    return identity(value)


def _reads_in(flow: Flow, body: ir.Body) -> dict[Hashable, list[Instruction]]:
    found: dict[Hashable, list[Instruction]] = {}
    for read in body.instructions:
        if isinstance(read, _READS):
            found.setdefault(_read_key(read), []).append(read)
    return found


def _by_its_object(contexts: Contexts, field: ir.GetAttribute, context: Context) -> Iterator[Move]:
    """Yield the reads of a field by the methods and validators of the object that holds it."""
    flow = contexts.flow
    for owner in (kind.of for kind in flow.types(field.holder) if isinstance(kind, Instance)):
        reads, validators = flow.remembered(_users_of_field, (owner, field.name))
        for read in reads:
            if read.scope is not field.scope:
                yield from (Move(read, (), inner) for inner in contexts.at(read, field, context))
        for validator in validators:
            hook = Context(field, None, in_helper=True)
            yield from (Move(parameter, (), hook) for parameter in validator.parameters[1:])


def _users_of_field(
    flow: Flow, field: tuple[ir.Class, str]
) -> tuple[list[Instruction], list[ir.Function]]:
    owner, name = field
    reads: list[Instruction] = [
        read
        for read in ir.mentions(owner, name)
        if isinstance(read, ir.GetAttribute) and flow.classes.self_class(read.holder)
        if not is_idle(read)
    ]
    has_validators = any(map(owner.file.mentions, guard_list("field-validators")))
    methods = methods_of(owner) if has_validators else []
    return reads, [method for method in methods if _validates(method, name)]


def _validates(method: ir.Function, field: str) -> bool:
    """As with `@field_validator("code")` and `@code.validator`."""
    for decoration, name in zip(method.decorations, method.decorator_names, strict=True):
        named = (ir.text_of(given) or given.name for given in decoration.callee.operands)
        if name in guard_list("field-validators") and field in named:
            return True
    return False
