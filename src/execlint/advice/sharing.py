"""Which calls of `exec` and `eval` in a file share a namespace, and so have to move together."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import libcst as cst

from execlint.advice.namespaces import is_builtin, namespace_arguments
from execlint.advice.texts import Text
from execlint.checks.exposure import Exposure
from execlint.flow.questions import Flow
from execlint.syntax import nodes

_SETS_NO_NAME = re.compile(r"(?:\w+[.\[]|print\()[^\n;]*")


class Sharing:
    def __init__(self, flow: Flow, exposures: Callable[[], Sequence[Exposure]]) -> None:
        """`exposures` gives the sinks of the file."""
        self._flow, self._exposures = flow.in_file, exposures

    def partners(self, exposure: Exposure) -> list[Exposure]:
        """Return the other calls that see what this one sets, or that set what it sees."""
        group = self._groups.get(exposure.sink.node, [])
        return [other for other in group if other.sink.node is not exposure.sink.node]

    @cached_property
    def _groups(self) -> dict[cst.CSTNode, Sequence[Exposure]]:
        """The calls that are joined by namespaces in which an `exec` sets names, by each call."""
        calls = [one for one in self._exposures() if is_builtin(one.sink) and one.sink.call]
        if len(calls) < 2 or not any(call.sink.model.kind == "statements" for call in calls):
            return {}
        users: dict[Hashable, list[Exposure]] = defaultdict(list)
        for call in calls:
            for namespace in self._namespaces(call):
                users[namespace].append(call)
        groups: dict[cst.CSTNode, Sequence[Exposure]] = {}
        for sharers in users.values():
            if len(sharers) > 1 and any(map(self._sets_names, sharers)):
                joined = {
                    member.sink.node: member
                    for sharer in sharers
                    for member in groups.pop(sharer.sink.node, [sharer])
                }
                groups |= dict.fromkeys(joined, tuple(joined.values()))
        return groups

    def _sets_names(self, call: Exposure) -> bool:
        if call.sink.model.kind != "statements":
            return False
        return not _SETS_NO_NAME.fullmatch(Text(self._flow, call).shape)

    def _namespaces(self, call: Exposure) -> set[Hashable]:
        """Return a key for each mapping that the call may be given."""
        flow, tree = self._flow, self._flow.tree
        frame, module = tree.frame(call.sink.node), tree.module(call.sink.node).root
        given = namespace_arguments(flow, call.sink)
        if not given:
            # In a function, exec sets the function's names and eval also reads the module's.
            return {frame} if call.sink.model.kind == "statements" else {frame, module}
        keys: set[Hashable] = set()
        for position, node in enumerate(given):
            if nodes.called_name(node) == "globals":
                is_written = position == len(given) - 1
                if is_written or call.sink.model.kind != "statements":
                    keys.add(module)
            elif nodes.called_name(node) in ("locals", "vars"):
                keys.add(frame)
            elif not isinstance(node, cst.Dict):
                owner = tree.class_of(frame) if isinstance(node, cst.Attribute) else None
                keys.add((owner or frame, tree.compact(node)))
                keys.update(made for made in flow.values(node) if not nodes.is_constant(made))
        return keys
