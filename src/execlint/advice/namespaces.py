"""The names that a sink offers to its text, and what stands behind each."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from functools import cached_property
from typing import NamedTuple, TypeGuard

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.reach import Variable
from execlint.advice.surroundings import is_keyword
from execlint.checks.sinks import Sink
from execlint.flow.objects import External, Instance, ProjectModule, Type, function_of
from execlint.flow.paths import ANY, Item, Path
from execlint.flow.questions import Flow
from execlint.ir import Instruction

BUILTINS = "__builtins__"


class Kind(Enum):
    DATA = "plain data"
    """As far as can be seen. The remedies check again as they run."""
    FUNCTION = "a function"
    MODULE = "a module"
    LIVE = "a live object"


class Entry(NamedTuple):
    key: str
    """Empty if it is computed."""
    value: Instruction
    """As it is written where it is put in."""
    holder: Instruction | None
    """The argument of the sink that it is in. None for a variable that the text sees by itself."""
    made: Instruction
    """Where the value comes from, if that is seen; else the value again."""

    @classmethod
    def of(cls, variable: Variable) -> Entry:
        return cls(variable.name, variable.definitions[-1], None, variable.value)

    @property
    def label(self) -> str:
        return self.key or ir.spot(self.value).text

    def kind(self, flow: Flow) -> Kind:
        kinds = {kind_of(flow, self.value), kind_of(flow, self.made)}
        return next(kind for kind in reversed(Kind) if kind in kinds)


class Namespace:
    def __init__(self, flow: Flow, sink: Sink) -> None:
        self._flow, self._sink = flow, sink
        self.given = namespace_arguments(sink)
        """The arguments for the globals and locals."""
        self.offering = [value for value in self.given if not _is_bare(value)]
        """Those that may hold a name other than `__builtins__`."""
        scopes = [ir.called_name(value) for value in self.given if is_own_scope(value)]
        self.sees_globals = not self.given or "globals" in scopes
        self.sees_locals = not self.given or "locals" in scopes or "vars" in scopes

    def sees(self, variable: Variable) -> bool:
        """Return whether the text is given a variable that is in the sink's reach."""
        if variable.is_global and self.sees_globals:
            return True
        return self.sees_locals and (
            not variable.is_global or variable.scope is self._sink.value.scope
        )

    @cached_property
    def entries(self) -> list[Entry]:
        """Those that are seen, less `__builtins__`."""
        found = (entry for value in self.offering for entry in self._entries_in(value))
        return [entry for entry in dict.fromkeys(found) if entry.key != BUILTINS]

    @cached_property
    def builtins(self) -> list[Instruction]:
        """The values that the globals are seen to have for `__builtins__`."""
        return self._flow.values(self.given[0], (Item(BUILTINS),)) if self.given else []

    @property
    def cuts_builtins(self) -> bool:
        """Whether `__builtins__` is empty or a dict of chosen ones, and not the real ones."""
        return bool(self.builtins) and all(
            is_dict(made) or is_empty(made) for made in self.builtins
        )

    @cached_property
    def builtin_entries(self) -> list[Entry]:
        """The entries that are seen of a `__builtins__` that is not the real one."""
        if not any(is_dict(made) or isinstance(made, ir.Call) for made in self.builtins):
            return []
        found = dict.fromkeys(self._entries_in(self.given[0], (Item(BUILTINS),)))
        return [entry for entry in found if entry not in self.entries]

    def _entries_in(self, holder: Instruction, path: Path = ()) -> Iterator[Entry]:
        for part in self._flow.parts(holder, (*path, ANY)):
            value = part.value.value if isinstance(part.value, ir.SetItem) else part.value
            if part.is_whole and not ir.is_unbound(value):
                for made in self._flow.values(value) or [value]:
                    yield Entry(_key(value), value, holder, made)

    @cached_property
    def is_closed(self) -> bool:
        """Whether the source shows every entry."""
        return bool(self.entries) and all(map(self.is_all_seen, self.offering))

    def is_all_seen(self, mapping: Instruction) -> bool:
        """Return whether the source shows all that is put into a mapping."""
        parts = self._flow.parts(mapping, (ANY,))
        unseen = {part.value for part in parts if not part.is_whole} - {self._sink.value}
        return all(map(is_empty, unseen)) and not self.is_module_wide(mapping)

    def is_always_there(self, entry: Entry) -> bool:
        """Return whether an entry is in its mapping whenever the sink runs."""
        made = [end.value for end in self._flow.ends(entry.holder)] if entry.holder else []
        for user in entry.value.users:
            if made == [user] or (
                isinstance(user, ir.SetItem) and user.dominates(self._sink.value)
            ):
                return True
        return False

    @cached_property
    def names(self) -> set[str]:
        """The keys that are seen, and the variables that their values come from."""
        used = {entry.key for entry in self.entries}
        for value in self.offering:
            for made in (value, *self._flow.values(value, callers=False)):
                used |= {part.name for part in ir.parts_of(made)}
        return used - {""}

    def is_module_wide(self, value: Instruction, own_too: bool = True) -> bool:
        """Return whether it holds all the names of a module or a frame, and so their imports."""
        steps = (step for end in self._flow.ends(value, callers=False) for step in end.trail())
        parts = (part for step in steps for part in ir.parts_of(step.value))
        return any(
            own_too if ir.called_name(part) == "globals" else self._is_anothers(part)
            for part in parts
        )

    def _is_anothers(self, value: Instruction) -> bool:
        if isinstance(value, ir.GetAttribute) and value.name == "__dict__":
            owner = value.holder
        elif (
            isinstance(value, ir.Call) and value.called_name in ("vars", "dir") and value.arguments
        ):
            owner = value.arguments[0].value
        else:
            return isinstance(value, ir.GetAttribute) and value.name in vocabulary.FRAME_SCOPES
        names = self._flow.names(owner)
        if names and kind_of(self._flow, owner) is Kind.MODULE:
            return not {*names} <= {"builtins", *vocabulary.MATHS_MODULES}
        spelt = [ir.spot(owner).text, *names]
        return bool(vocabulary.words(" ".join(spelt)) & vocabulary.MODULE)

    @cached_property
    def has_table(self) -> bool:
        """Whether a DataFrame is among its values."""
        return not any(map(self.is_module_wide, self.offering)) and any(
            vocabulary.TABLE.search(entry.key) or is_table(self._flow, entry.value)
            for entry in self.entries
        )


def _key(value: Instruction) -> str:
    """Return the key under which a value is put into a mapping; nothing if that is computed."""
    for user in value.users:
        match user:
            case ir.Build(entries=entries):
                return (
                    next((ir.text_of(entry.key) for entry in entries if entry.value is value), "")
                    or ""
                )
            case ir.SetItem(key=key):
                return ir.text_of(key) or ""
            case ir.Call(arguments=arguments) if user.callee is not value:
                keyword = next(given.keyword for given in arguments if given.value is value)
                return keyword or ir.text_of(user.argument(0)) or ""
    return ""


def _is_bare(value: Instruction) -> bool:
    items = written_items(value)
    return items is not None and all(key == BUILTINS and is_empty(item) for key, item in items)


def namespace_arguments(sink: Sink) -> list[Instruction]:
    """Return the arguments for the globals and the locals, without a repeat or `None`."""
    if not sink.site or not sink.model.is_builtin:
        return []
    found: dict[object, Instruction] = {}
    for value, _ in sink.site.argument(1, "globals") + sink.site.argument(2, "locals"):
        if not is_keyword(value):
            found.setdefault(ir.dotted(value) or value, value)
    return list(found.values())


def is_own_scope(value: Instruction) -> bool:
    """Return whether it is `globals()`, `locals()` or `vars()`."""
    is_bare_call = isinstance(value, ir.Call) and not value.arguments
    return is_bare_call and ir.called_name(value) in vocabulary.WHOLE_SCOPES


def is_dict(value: Instruction | None) -> TypeGuard[ir.Build]:
    return isinstance(value, ir.Build) and value.kind == "dict"


def written_items(value: Instruction) -> list[tuple[str, Instruction]] | None:
    """Return those of `{...}` or `dict(...)`. The key is empty where it is computed or unpacked."""
    if isinstance(value, ir.Call) and ir.dotted(value.callee) == "dict":
        return [(argument.keyword, argument.value) for argument in value.arguments]
    if not is_dict(value) or value.is_comprehension:
        return None
    return [(ir.text_of(entry.key) or "", entry.value) for entry in value.entries]


def is_empty(value: Instruction) -> bool:
    is_display = isinstance(value, ir.Build) and not value.entries
    return is_display or written_items(value) == [] or ir.is_none(value)


def is_table(flow: Flow, value: Instruction) -> bool:
    """Return whether it is a pandas object, by what made it or by the customary name."""
    is_pandas = any(name.startswith("pandas.") and "()" in name for name in flow.names(value))
    return is_pandas or bool(vocabulary.TABLE.search(value.name))


def is_unlistable(flow: Flow, value: Instruction) -> bool:
    names = flow.names(value)
    return any(name.removeprefix("builtins.") in vocabulary.UNLISTABLE for name in names)


def declared_types(value: Instruction) -> set[str]:
    """Return the last names in the annotation of the parameter that a value is a copy of."""
    source = ir.source_of(value)
    hints = [source.hint] if isinstance(source, ir.Parameter) and source.hint else []
    for hint in hints:
        hints += hint.arguments
    return {hint.last_name for hint in hints} - {""}


def kind_of(flow: Flow, value: Instruction) -> Kind:
    if is_table(flow, value):
        return Kind.LIVE
    kinds = {_kind(value, found) for found in flow.types(value)}
    declared = {name.lower() for name in declared_types(value)}
    if "callable" in declared and not declared & vocabulary.TAKE_CONTAINER:
        kinds.add(Kind.FUNCTION)
    elif not declared <= vocabulary.PLAIN_TYPES:
        kinds.add(Kind.LIVE)
    return next((kind for kind in reversed(Kind) if kind in kinds), Kind.DATA)


def _kind(value: Instruction, found: Type) -> Kind:
    if function := function_of(found):
        return Kind.DATA if function.is_property else Kind.FUNCTION
    if isinstance(found, ir.Class | Instance | ProjectModule):
        return Kind.LIVE
    if not isinstance(found, External) or found.is_unknown:
        return Kind.DATA
    last = found.name.rpartition(".")[2].removesuffix("()")
    is_class = last[:1].isupper() and not last.isupper()
    is_plain = not is_class or last.lower() in vocabulary.PLAIN_TYPES
    if not is_plain or vocabulary.LIVE.match(found.name):
        return Kind.LIVE
    if "(" in found.name or "[" in found.name or last.isupper() or last in vocabulary.CONSTANTS:
        return Kind.DATA
    is_module = isinstance(value, ir.Import) and not value.name
    return Kind.MODULE if is_module or "." not in found.name else Kind.FUNCTION
