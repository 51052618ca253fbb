"""The backward edges from a parameter to what its callers give it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import libcst as cst

from execlint.flow.calls import CallSite, direct
from execlint.flow.ref import Frame, Mode, Ref
from execlint.flow.selectors import ALL, EACH, Field, Item, Result
from execlint.source.kinds import is_test
from execlint.syntax import nodes
from execlint.syntax.tree import Function

if TYPE_CHECKING:
    from execlint.flow.questions import Flow


class Parameters:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.classes = flow, flow.tree, flow.classes

    def sources(self, ref: Ref, parameter: cst.Param) -> Iterator[Ref]:
        function = self.tree.function_of(parameter)
        frame = ref.frame_of(function)
        if owner := self.classes.receiver_class(parameter):
            yield from self._receiver(ref, owner, frame)
        elif frame:
            # A recursive call may also have been made from another like itself.
            is_recursive = frame.site.stack and frame.site.stack.function is function
            again = [frame.site._replace(stack=frame)] if is_recursive else []
            yield from self._given(ref, parameter, [frame.site, *again])
        elif sites := self._from_constructor(ref, function):
            yield from self._given(ref, parameter, sites)
        elif not self.flow.looks_for_users:
            yield ref.lost()
            yield from self._given(ref, parameter, [])
        else:
            yield from self._from_callers(ref, function, parameter)

    def needs_callers(self, ref: Ref, parameter: cst.Param) -> bool:
        is_entered = ref.frame_of(self.tree.function_of(parameter)) is not None
        return not (is_entered or Mode.LOST in ref.mode or self.classes.receiver_class(parameter))

    def _receiver(self, ref: Ref, owner: cst.ClassDef, frame: Frame | None) -> list[Ref]:
        function = self.tree.frame(ref.node)
        instance = next((one.instance for one in (frame, ref.stack) if one and one.instance), None)
        if "classmethod" in nodes.decorator_names(function):
            kinds = [owner, *self.classes.subclasses(owner)] if ref.path else []
            return [ref.within(None, one.name) for one in kinds] or [ref.lost()]
        if not ref.path:
            return [ref.lost()]
        if instance and owner in self.classes.lineage(instance.definition):
            return self.flow.members.of_instance(ref, instance.definition, instance) or []
        return [ref.within(None, owner)]

    def _from_constructor(self, ref: Ref, function: Function) -> list[CallSite]:
        """The calls of a base's `__init__` that one construction leads to."""
        instance = ref.stack.instance if ref.stack else None
        if not instance or getattr(function, "name", function).value != "__init__":  # type: ignore[union-attr]
            return []
        lineage = self.classes.lineage(instance.definition)
        calls = (call for one in lineage for call in self.tree.calls_spelt("__init__", one))
        return [
            direct(call, callee.bound, stack=ref.stack)
            for call in calls
            for callee in self.flow.functions(call.func)
            if callee.node is function
        ]

    def _from_callers(self, ref: Ref, function: Function, parameter: cst.Param) -> Iterator[Ref]:
        usage = self.flow.usage(function, ref.stack)
        live = [one for one in usage.calls if not self.flow.is_dead(one.node)]
        sure = [one for one in usage.calls if not one.doubt]
        is_public = self.is_public(function) and _takes_text(parameter)
        # The callers of a public function are never all known, however far the search goes.
        if not usage.complete and not is_public:
            yield ref.lost(Mode.CUT)
        elif not sure or usage.escapes or is_public:
            yield ref.lost()
        yield from self._given(ref, parameter, live)

    def _given(self, ref: Ref, parameter: cst.Param, sites: list[CallSite]) -> Iterator[Ref]:
        function, path = self.tree.function_of(parameter), ref.path
        first = path[0] if path and parameter.star else None
        if isinstance(first, (Field, Result)):
            first, path = ALL, (ALL,)
        if first is EACH and parameter.star == "**":
            yield ref.lost()
            return
        key = first.key if isinstance(first, Item) else None
        needs_default = not sites
        for site in sites:
            given = site.given_to(function, parameter, key)
            needs_default |= not given or bool(given[0].path)
            yield from (ref.given(site, one, path[bool(parameter.star) :]) for one in given)
            is_missing = not (given or parameter.star or parameter.default)
            if is_missing or not isinstance(site.node, (cst.Call, cst.Decorator)):
                yield ref.lost()
        if parameter.default and needs_default:
            yield ref.within(ref.stack and ref.stack.closure, parameter.default)
        if parameter.star and path:
            yield from self.flow.writes.pending(ref)

    def is_public(self, function: Function) -> bool:
        """Whether code outside the project could call it."""
        if self.tree.enclosing(function, cst.FunctionDef, cst.Lambda):
            return False
        name = self.tree.qualified_name(function)
        if isinstance(function, cst.Lambda):
            targets = nodes.targets(self.tree.parent(function), function)
            if not targets or isinstance(self.tree.parent(function), cst.Param):
                return False
            name += f".{nodes.last_name(targets[0])}"
        is_private = any(one.startswith("_") and not one.endswith("__") for one in name.split("."))
        return not (is_private or is_test(self.tree.module(function).path))


def _takes_text(parameter: cst.Param) -> bool:
    """A code object has been compiled already, and the text is whatever went into that."""
    annotation = parameter.annotation.annotation if parameter.annotation else None
    return nodes.last_name(annotation) != "CodeType"
