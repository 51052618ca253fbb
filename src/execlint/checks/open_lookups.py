"""XEC107: a remote party's text picks a function from a whole namespace, and it is called."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.gate.lookup_words import lookup_offsets
from execlint.checks.messages import TEXT_FROM
from execlint.checks.route import outside_sources, route, route_keys
from execlint.finding import Finding, Severity
from execlint.flow.calls import Given
from execlint.flow.entries import sources_via
from execlint.flow.limits import LIMITS
from execlint.flow.objects import External, ProjectModule
from execlint.flow.origins import pruned_trace
from execlint.flow.overwrites import identity
from execlint.flow.questions import Flow
from execlint.flow.steps import NEEDS_CALLERS, Mark, Step
from execlint.flow.traces import Leaf, Trace
from execlint.flow.variables import merged
from execlint.ir import Instruction

CODE = "XEC107"
_GLOBALS = "the program's globals"
_ANY_MODULE = "a module of its choice"
_IMPORTED_BY_NAME = ("importlib.import_module()", "builtins.__import__()", "sys.modules")


class Lookup(NamedTuple):
    """`getattr(holder, name)`, `holder[name]` or `holder.get(name)`."""

    value: Instruction
    holder: Instruction
    name: Instruction


def open_lookups(file: CheckedFile) -> Iterator[Finding]:
    flow = file.flow
    for lookup in _lookups(file):
        namespace = _namespace(flow, lookup)
        if not namespace or file.is_trusted(lookup.value):
            continue
        # Python gives a module's `__getattr__` the name of an attribute that is written out.
        function = lookup.value.scope
        if function.name == "__getattr__" and function.parent is file.module:
            continue
        calls = _calls(flow, lookup)
        if not calls:
            continue
        choice = _Choice(flow, lookup, calls)
        if namespace == _ANY_MODULE and not choice.is_of_any_module():
            continue
        traced = choice.remote_part(
            lookup.name, LIMITS.ranking_callers, may_be_fragment=namespace != _GLOBALS
        )
        for leaf in traced.leaves:
            if call := choice.call_for(leaf):
                traced.leaves = traced.leaves[traced.leaves.index(leaf) :]
                yield _finding(file, lookup, namespace, traced, call)
                break


def _lookups(file: CheckedFile) -> Iterator[Lookup]:
    """Yield the lookups by a computed name, in the bodies whose text may have an open one."""
    module, flow, text = file.module, file.flow, file.module.file.searchable
    if file.watched.is_open or len(text) != len(module.file.code):
        words = ("getattr", "globals", "vars", "__dict__", "__builtins__")
        bodies = [body for word in words for body in ir.bodies_mentioning(module, word)]
    else:
        offsets = lookup_offsets(text, file.watched.imports)
        in_code = (offset for offset in offsets if module.file.code[offset] == text[offset])
        bodies = [ir.bodies_at(module, offset)[-1] for offset in in_code]
    for body in sorted(set(bodies), key=lambda body: (body.scope.start, body.start)):
        for value in body.instructions:
            lookup = _as_lookup(flow, value)
            if lookup and flow.key(lookup.name) is None and not flow.is_dead(value):
                yield lookup


def _as_lookup(flow: Flow, value: Instruction) -> Lookup | None:
    if isinstance(value, ir.GetItem):
        return _in_table(value, value.holder, value.key)
    if not isinstance(value, ir.Call) or not value.positional:
        return None
    if value.called_name == "get" and value.receiver:
        return _in_table(value, value.receiver, value.positional[0])
    if value.called_name == "getattr" and len(value.positional) > 1:
        is_builtin = flow.builtin_name(value.callee) == "getattr"
        return Lookup(value, *value.positional[:2]) if is_builtin else None
    return None


def _in_table(value: Instruction, table: Instruction, name: Instruction) -> Lookup | None:
    """Return the lookup, if the table is the dictionary of some object's names."""
    made = ir.source_of(table)
    if isinstance(made, ir.GetAttribute) and made.name == "__dict__":
        return Lookup(value, made.holder, name)
    if isinstance(made, ir.Call) and made.called_name == "vars" and made.positional:
        return Lookup(value, made.positional[0], name)
    is_namespace = ir.called_name(made) == "globals" or made.name == "__builtins__"
    return Lookup(value, table, name) if is_namespace else None


def _namespace(flow: Flow, lookup: Lookup) -> str:
    """Return how a message names what is looked into, or nothing if that is no open namespace."""
    holders = flow.types(lookup.holder)
    if ProjectModule(lookup.value.path) in holders or External("__main__") in holders:
        return _GLOBALS
    if ProjectModule in map(type, holders):
        return ""
    for name in (holder.name for holder in holders if isinstance(holder, External)):
        if name == "builtins":
            return "the builtins"
        if name.removesuffix("[]").removesuffix(".get()") in _IMPORTED_BY_NAME:
            return _ANY_MODULE
        if _is_library_module(flow, name):
            return f"`{name}`"
    return ""


def _is_library_module(flow: Flow, name: str) -> bool:
    """The library is not read, so a module is told from a class or a constant by its spelling."""
    parts = name.split(".")
    if not all(map(str.isidentifier, parts)) or parts[0] == "builtins":
        return False
    if len(parts) > 1 and not parts[-1].islower():
        return False
    return not spelling("closed-namespace").match(name) and not sources_via(flow, "value", [name])


def _is_relative_import(call: ir.Call) -> bool:
    return call.called_name == "import_module" and call.argument(1, "package") is not None


def _calls(flow: Flow, lookup: Lookup) -> dict[Instruction, list[Instruction]]:
    """Return the calls of what is looked up, each with the way there, unless that has a test."""
    usage = flow.calls_of(lookup.value)
    ways = {call: [step.value for step in last.trail()] for call, last in usage.routes.items()}
    return {call: way for call, way in ways.items() if not any(_is_tested(flow, on) for on in way)}


class _Choice:
    """Who picks what a lookup gives, for those of its uses that call it."""

    def __init__(
        self, flow: Flow, lookup: Lookup, calls: dict[Instruction, list[Instruction]]
    ) -> None:
        self.flow, self.lookup = flow, lookup
        self._returned_by = {call: self._calls_of_helper(way) for call, way in calls.items()}
        """For each call, those of the lookup's function that return what is called."""

    def _calls_of_helper(self, values: Iterable[Instruction | None]) -> set[ir.Call]:
        helper = self.lookup.value.scope
        calls = (call for call in values if isinstance(call, ir.Call))
        return {
            call
            for call in calls
            if any(callee.runs is helper for callee in self.flow.functions(call.callee))
        }

    def _call_after(self, given: set[ir.Call]) -> Instruction | None:
        for call, returned in self._returned_by.items():
            if not given or not returned or given & returned:
                return call
        return None

    def call_for(self, source: Leaf) -> Instruction | None:
        """Return a call of what a source picks. A helper that returns it has other callers too."""
        takers = (ir.call_given(step.value) for step in source.step.trail())
        return self._call_after(self._calls_of_helper(takers))

    def is_of_any_module(self) -> bool:
        """Return whether a remote party gives the whole name by which a module is imported."""
        names: list[Instruction | None] = []
        for made in merged(ir.source_of(self.lookup.holder)):
            made = ir.source_of(made)
            if isinstance(made, ir.GetItem):
                names.append(made.key)
            elif isinstance(made, ir.Call) and not _is_relative_import(made):
                names.append(made.argument(0, "name"))
        # Nearly every plugin loader gets this far, so few callers are asked.
        return any(self.remote_part(name, LIMITS.side_callers).leaves for name in names if name)

    def remote_part(self, name: Instruction, callers: int, may_be_fragment: bool = False) -> Trace:
        """Return a name's trace, with only the remote sources that are free to choose it."""
        flow, steps = self.flow, count(1)
        ruled_out = Mark.LOCATOR | Mark.OPAQUE | Mark.SECOND_GUESS
        if not may_be_fragment:
            ruled_out |= Mark.FRAGMENT
        asked: set[ir.Scope] = set()

        def while_free(step: Step, edges: Callable[[Step], Iterable[Step]]) -> list[Step]:
            if step.state is NEEDS_CALLERS:
                asked.add(step.value.scope)
                if len(asked) > callers:
                    return []
            if next(steps) > LIMITS.ranking_steps or step.marks & ruled_out:
                return []
            # To look for what is written to a file costs much, and seldom finds a name.
            if isinstance(step.value, ir.Call) and _opens_file(flow, step.value):
                return []
            if not step.path and _is_tested(flow, step.value):
                return []
            return list(filter(self._may_be_called, edges(step)))

        # Nothing is proved: a name that is not seen to be remote is not reported.
        traced = pruned_trace(flow, [Given(name)], "expression", "text", while_free)
        remote = [leaf for leaf in traced.leaves if leaf.origin.severity is Severity.CRITICAL]
        return replace(traced, leaves=remote)

    def _may_be_called(self, step: Step) -> bool:
        """Return False for an argument of the helper, at a call whose result nobody calls."""
        parameter = step.previous.value if step.previous else None
        if (
            not isinstance(parameter, ir.Parameter)
            or parameter.scope is not self.lookup.value.scope
        ):
            return True
        return self._call_after(self._calls_of_helper([ir.call_given(step.value)])) is not None


def _opens_file(flow: Flow, call: ir.Call) -> bool:
    model = flow.model(flow.models.passes, call.callee)
    return model is not None and model.effect == "opens"


def _is_tested(flow: Flow, read: Instruction) -> bool:
    """Return whether a test that dominates a read has limited the value to some family.

    This asks less than the proof of a note does: any list will do, wherever it is filled.
    """
    limits = flow.remembered(_limiting_tests, read.body) or {}
    return any(test.block.dominates(read.block) for test in limits.get(identity(read), ()))


def _limiting_tests(flow: Flow, body: ir.Body) -> dict[object, list[ir.Assume]]:
    found: dict[object, list[ir.Assume]] = {}
    for assume in body.instructions:
        if isinstance(assume, ir.Assume) and (subject := _limited_by(flow, assume)):
            found.setdefault(identity(subject), []).append(assume)
    return found


def _limited_by(flow: Flow, assume: ir.Assume) -> Instruction | None:
    """Return what is known to be in a list, to have a prefix or suffix, or to be a subclass."""
    test = ir.source_of(assume.test)
    if isinstance(test, ir.Operator) and test.symbol == ("in" if assume.outcome else "not in"):
        subject, choices = test.inputs
        return None if _lists_every_name(choices) else subject
    if not isinstance(test, ir.Call) or not assume.outcome or not test.positional:
        return None
    if test.called_name in ("startswith", "endswith"):
        return test.receiver
    if test.called_name in ("issubclass", "isinstance") and len(test.positional) == 2:
        return test.positional[0] if ir.Class in map(type, flow.types(test.positional[1])) else None
    return None


def _lists_every_name(choices: Instruction) -> bool:
    made = ir.source_of(choices)
    if isinstance(made, ir.Call) and made.called_name == "keys" and made.receiver:
        made = ir.source_of(made.receiver)
    is_table = made.name in ("__dict__", "__builtins__", "modules")
    return is_table or ir.called_name(made) in ("globals", "vars", "dir")


def _finding(
    file: CheckedFile, lookup: Lookup, namespace: str, traced: Trace, call: Instruction
) -> Finding:
    steps = route(traced.leaves[0], lookup.value)
    if ir.spot(call).statement != ir.spot(lookup.value).statement:
        steps.append(places.related("step", call, "the function is called here"))
    return places.finding(
        ir.spot(lookup.value),
        CODE,
        Severity.CRITICAL,
        traced.origin,
        message=f"{TEXT_FROM[traced.origin]} picks the function to call from {namespace}",
        remedy=file.suggest("lookup", places.quoted(lookup.name, "name")),
        related=tuple(steps),
        certainty=traced.certainty,
        routes=route_keys(traced),
        sources=outside_sources(traced),
    )
