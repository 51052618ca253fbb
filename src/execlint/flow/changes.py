"""What is put into a value after it is made: by a method, an assignment or a callee."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import libcst as cst

from execlint.flow import containers
from execlint.flow.calls import CallSite, direct
from execlint.flow.step import Mode, Step
from execlint.flow.usage import Usage, Usages
from execlint.flow.values import (
    Container,
)
from execlint.syntax import nodes
from execlint.syntax.scopes import Binding
from execlint.syntax.tree import Function, find
from execlint.syntax.words import neighbours

_PLAIN_START = re.compile(r"[\w.]+[(\[]?")
_REACH = 80
_STORED = re.compile(r"(?:\.[\s\\]*+(\w++)|\])[\s\\)]*+(?:=(?!=)|:(?! *\n))")
_STORED_BY_WITH = re.compile(r"as(?<=\bas)[\s\\(]++\w++[\s\\]*+[.\[(]")


class Changes:
    def __init__(self, usages: Usages) -> None:
        self.usages, self.resolver, self.tree = usages, usages.resolver, usages.tree
        self.scopes, self.classes = usages.scopes, usages.classes
        self._handled: dict[Binding, list[cst.BaseExpression]] = {}
        self._assigned: dict[cst.CSTNode, set[str] | None] = {}
        self._same: dict[cst.CSTNode, list[cst.BaseExpression]] = {}

    def after_binding(self, step: Step, binding: Binding) -> Iterator[Step]:
        """What is put into a container after it is bound."""
        if not step.path and Mode.WHOLE not in step.mode:
            return
        if binding not in self._handled:
            self._handled[binding] = self._handlings(binding)
        for use in self._handled[binding]:
            if not self._comes_later(use, step.node):
                yield from containers.changes(self.scopes, step, use, step.path)
                yield from self._changed_by_bound_method(step, use)
                yield from self._changed_by_callee(step, use)

    def _handlings(self, binding: Binding) -> list[cst.BaseExpression]:
        """The uses that could change a value. Only a local is followed into copies and calls."""
        target, scope = binding.target, self.scopes.scope(binding.target)
        word, code = nodes.last_name(target), self.tree.module(target).code

        def is_opened(_: object, offset: int) -> bool:
            return neighbours(code, offset, offset + len(word))[1] in (".", "[")

        owner = self.classes.self_class(target.value) if type(target) is cst.Attribute else scope
        uses: Iterable[cst.BaseExpression]
        handlers: tuple[type, ...] = (cst.Attribute, cst.Subscript)
        if isinstance(owner, cst.ClassDef):
            uses = self.classes.on_self(owner, word, is_opened)
        elif isinstance(scope, Function):
            reads = self.scopes.uses(binding)
            uses = (one for read in reads for one in (read, *self.usages.copies(read)))
            handlers += (cst.Arg,)
        else:
            uses = self.scopes.uses(binding, is_opened)
        handled = (use for use in uses if isinstance(self.tree.parent(use), handlers))
        return [use for use in handled if not self._only_looks(use)]

    def _only_looks(self, use: cst.CSTNode) -> bool:
        """As in `job.name.upper()` and `if row[0]:`."""
        for part, parent in self.tree.climb(use):
            if not isinstance(parent, cst.Attribute | cst.Subscript) or parent.value is not part:
                is_file = nodes.last_name(getattr(parent, "keyword", None)) == "file"
                is_bound = isinstance(part, cst.BaseExpression) and self.scopes.binding(part)
                return part is not use and not is_bound and not is_file
            if containers.may_change(nodes.last_name(parent)):
                return False
        return False

    def _changed_by_bound_method(self, step: Step, use: cst.BaseExpression) -> Iterator[Step]:
        """As in `add = lines.append`."""
        method = self.tree.parent(use)
        name = nodes.last_name(method)
        if not containers.adds(name) or self.tree.call_of(method):
            return
        usage = Usage()
        self.usages.follow(method, True, usage)
        for site in usage.calls:
            if isinstance(site.node, cst.Call):
                yield from containers.added(step, site.node, name, step.path)
        if usage.escapes:
            yield step.lost()

    def _comes_later(self, change: cst.CSTNode, read: cst.CSTNode) -> bool:
        return (
            self.tree.frame(change) is self.tree.frame(read)
            and self.tree.start(change) > self.tree.start(read)
            and not self.tree.enclosing(read, cst.For, cst.While)
        )

    def _changed_by_callee(self, step: Step, use: cst.BaseExpression) -> Iterator[Step]:
        call = self.tree.call_given(use)
        if not call or not any(isinstance(one, Container) for one in self.resolver.resolve(use)):
            return
        for function, parameter, site in self.receivers(call, use):
            inside = step.to(call, stack=(*step.stack, (function, site)))
            for read in self.usages.reads(parameter.name):
                yield from containers.changes(self.scopes, inside, read, step.path)

    def receivers(
        self, call: cst.Call, argument: cst.CSTNode
    ) -> Iterator[tuple[Function, cst.Param, CallSite]]:
        """The parameters of the project's functions that get an argument of a call."""
        for function in self.resolver.functions(call.func):
            site = direct(call, function.bound)
            for parameter in nodes.parameters(function.node):
                if any(one.node is argument for one in site.given_to(function.node, parameter)):
                    yield function.node, parameter, site

    def nearby(self, step: Step, node: cst.BaseExpression) -> Iterator[Step]:
        """What an earlier statement of the function assigns to the same attribute or item."""
        for other in self.same_expressions(node) if self._may_be_assigned(node) else ():
            binding = self.scopes.binding(other)
            if binding and not self._comes_later(other, node):
                value = self.scopes.assigned(binding)
                yield from [step.to(value)] if value and not binding.unpacked else ()

    def _may_be_assigned(self, node: cst.BaseExpression) -> bool:
        """Whether anything that ends as it does is, in its function. This only saves parsing."""
        frame = self.tree.frame(node)
        if frame not in self._assigned:
            code = self.tree.module(frame).code[self.tree.start(frame) : self.tree.end(frame)]
            self._assigned[frame] = _assigned_endings(code)
        endings = self._assigned[frame]
        return endings is None or (nodes.last_name(node) or "]") in endings

    def same_expressions(self, node: cst.BaseExpression) -> list[cst.BaseExpression]:
        """The others in its function that are written exactly like it."""
        if node not in self._same:
            self._same[node] = list(self._written_like(node))
        return self._same[node]

    def _written_like(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        tree, root = self.tree, next(find(node, cst.Name), None)
        text, code = tree.compact(node), tree.module(node).code
        plain = _PLAIN_START.match(text)
        start = plain[0] if plain else ""

        def starts_alike(_: object, offset: int) -> bool:
            near = "".join(code[offset : offset + _REACH].replace("\\", "").split())
            return near[: len(start)] == start[: len(near)]

        for name in tree.names(root.value, tree.frame(node), starts_alike) if root else ():
            for _, parent in tree.climb(name):
                if tree.start(parent) != tree.start(name):
                    break
                if (
                    type(parent) is type(node)
                    and parent is not node
                    and tree.compact(parent) == text
                ):
                    yield parent


def _assigned_endings(code: str) -> set[str] | None:
    """The attributes that masked code may assign, with `]` for items; nothing for any at all."""
    if not code.isascii() or _STORED_BY_WITH.search(code):
        return None
    return {attribute or "]" for attribute in _STORED.findall(code)}
