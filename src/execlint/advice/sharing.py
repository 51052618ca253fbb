"""Which calls of `exec` and `eval` in a file share a namespace, and so have to move together."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from execlint import ir
from execlint.advice.namespaces import is_dict, namespace_arguments
from execlint.advice.texts import Text
from execlint.checks.exposure import Exposure
from execlint.flow.questions import Flow
from execlint.ir import Instruction

_SETS_NO_NAME = re.compile(r"(?:\w+[.\[]|print\()[^\n;]*")


class Sharing:
    def __init__(self, flow: Flow, exposures: Callable[[], Sequence[Exposure]]) -> None:
        """`exposures` gives the sinks of the file."""
        self._flow, self._exposures = flow, exposures

    def partners(self, exposure: Exposure) -> list[Exposure]:
        """Return the other calls that see what this one sets, or that set what it sees."""
        group = self._groups.get(exposure.sink.value, [])
        return [other for other in group if other.sink.value is not exposure.sink.value]

    @cached_property
    def _groups(self) -> dict[Instruction, Sequence[Exposure]]:
        """The calls that are joined by namespaces in which an `exec` sets names, by each call."""
        calls = [
            call for call in self._exposures() if call.sink.model.is_builtin and call.sink.call
        ]
        if len(calls) < 2 or not any(map(_is_exec, calls)):
            return {}
        users: dict[Hashable, list[Exposure]] = defaultdict(list)
        for call in calls:
            for namespace in self._namespaces(call):
                users[namespace].append(call)
        groups: dict[Instruction, Sequence[Exposure]] = {}
        for sharers in users.values():
            if len(sharers) > 1 and any(map(self._sets_names, sharers)):
                joined: dict[Instruction, Exposure] = {}
                for sharer in sharers:
                    if sharer.sink.value not in joined:
                        members = groups.get(sharer.sink.value, [sharer])
                        joined |= {member.sink.value: member for member in members}
                groups |= dict.fromkeys(joined, tuple(joined.values()))
        return groups

    def _sets_names(self, call: Exposure) -> bool:
        return _is_exec(call) and not _SETS_NO_NAME.fullmatch(Text(self._flow, call).shape)

    def _namespaces(self, call: Exposure) -> list[Hashable]:
        """Return a key for each mapping that the call may be given."""
        scope, given = call.sink.value.scope, namespace_arguments(call.sink)
        keys: list[Hashable] = []
        if not given:
            # In a function, exec sets the function's names and eval also reads the module's.
            keys += [scope] if _is_exec(call) else [scope, scope.module]
        for value in given:
            if ir.called_name(value) == "globals":
                if value is given[-1] or not _is_exec(call):
                    keys.append(scope.module)
            elif ir.called_name(value) in ("locals", "vars"):
                keys.append(scope)
            elif not is_dict(value):
                is_field = isinstance(value, ir.GetAttribute) and isinstance(scope.parent, ir.Class)
                keys.append((scope.parent if is_field else scope, ir.spot(value).normal_form))
                keys += [made for made in self._flow.values(value) if not ir.is_none(made)]
        return list(dict.fromkeys(keys))


def _is_exec(call: Exposure) -> bool:
    return call.sink.model.kind == "statements"
