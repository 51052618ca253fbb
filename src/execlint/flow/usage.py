"""Where a function or class is used, across the project."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

import libcst as cst

from execlint.flow.calls import CallSite, Given, direct, indirect
from execlint.flow.resolver import Resolver
from execlint.flow.values import Instance, ProjectClass, ProjectFunction
from execlint.source.kinds import is_test
from execlint.syntax import nodes
from execlint.syntax.module import Module
from execlint.syntax.outline import Piece
from execlint.syntax.tree import Function
from execlint.syntax.words import neighbours

MAX_BASES = 20
"""Classes of one family whose subclasses are looked for."""
MAX_USERS = 60
"""Functions that mention one name and are examined."""


@dataclass
class Usage:
    calls: list[CallSite] = field(default_factory=list)
    escapes: list[cst.CSTNode] = field(default_factory=list)
    """Where it is handed to code that cannot be followed."""
    complete: bool = True
    followed: set[cst.CSTNode] = field(default_factory=set)


class Usages:
    def __init__(self, resolver: Resolver, across_files: bool = True) -> None:
        self._across_files = across_files
        self.resolver, self.project = resolver, resolver.project
        self.tree, self.scopes, self.classes = resolver.tree, resolver.scopes, resolver.classes
        self._usages: dict[cst.CSTNode, Usage] = {}
        self._reads: dict[cst.CSTNode, list[cst.BaseExpression]] = {}
        self._spreads: dict[tuple[Module, str], list[Module]] = {}

    def of(self, definition: Function | cst.ClassDef) -> Usage:
        """Tests count as users only of other tests."""
        if definition not in self._usages:
            usage = self._usages[definition] = Usage()
            if isinstance(definition, cst.Lambda):
                self.follow(definition, False, usage)
            elif isinstance(definition, cst.ClassDef):
                self._constructions(definition, usage)
            else:
                self._calls(definition, usage)
        return self._usages[definition]

    def _calls(self, function: cst.FunctionDef, usage: Usage) -> None:
        owner, word = self.tree.class_of(function), function.name.value
        if owner and word == "__init__":
            self._constructions(owner, usage)
        elif owner and word == "__call__":
            for site in self.of(owner).calls:
                self.follow(site.node, True, usage)
        lineage = self.classes.lineage(owner) if owner else []
        # A call of a base's method may run this override.
        overridden = [one for one in lineage[1:] if self.scopes.bindings(one, word)]
        targets = {
            function,
            *(b.owner for one in overridden for b in self.scopes.bindings(one, word)),
        }
        holders: list[cst.FunctionDef | cst.ClassDef] = [owner or function]
        if word != "__init__":
            holders += overridden
        for reference in self._references(holders, word, usage):
            for value in self.resolver.resolve(reference):
                if isinstance(value, ProjectFunction) and value.node in targets:
                    on_super = nodes.called_name(getattr(reference, "value", None)) == "super"
                    if value.node is function or not (on_super or word == "__init__"):
                        self.follow(reference, value.bound, usage)

    def _constructions(self, definition: cst.ClassDef, usage: Usage) -> None:
        inheriting = [
            one for one in self.subclasses(definition) if not self.scopes.bindings(one, "__init__")
        ]
        for one in (definition, *inheriting):
            references = [*self._references([one], one.name.value, usage, only_calls=True)]
            for reference in references + self.tree.names("cls", one):
                is_called = self.tree.call_of(reference) is not None
                if is_called and ProjectClass(one) in self.resolver.resolve(reference):
                    self.follow(reference, True, usage)

    def _references(
        self,
        holders: list[cst.FunctionDef | cst.ClassDef],
        word: str,
        usage: Usage,
        only_calls: bool = False,
    ) -> Iterator[cst.BaseExpression]:
        """The reads of `word`, or of another name for it, wherever a holder can be seen."""
        places = dict.fromkeys(place for one in holders for place in self._visible(one, word))
        users: set[cst.CSTNode] = set()
        for place in places:
            spellings = [word]
            for spelling in spellings:
                worth = partial(_may_be_use, self.tree.module(place).code, spelling, only_calls)
                for name in self.tree.names(spelling, place, worth):
                    parent, reference = self.tree.parent(name), self.tree.reference(name)
                    if isinstance(parent, cst.ImportAlias) and parent.asname:
                        spellings += {nodes.last_name(parent.asname.name)} - {*spellings}
                    elif only_calls and not self.tree.call_of(reference):
                        continue
                    elif self.scopes.is_read(name) or (
                        reference is not name and not self.scopes.binding(reference)
                    ):
                        users.add(self.tree.frame(name))
                        if len(users) > MAX_USERS:
                            usage.complete = False
                            return
                        yield reference

    def _visible(self, definition: cst.FunctionDef | cst.ClassDef, word: str) -> list[cst.CSTNode]:
        """The scopes and modules that can reach a definition and that mention `word`."""
        scope = self.scopes.scope(definition)
        if isinstance(scope, Function):
            return [scope]
        home = self.tree.module(definition)
        if not self._across_files:
            return [home.root]
        top = self.tree.qualified_name(definition).partition(".")[0]
        if (home, top) not in self._spreads:
            self._spreads[home, top] = self._spread(home, top)
        return [one.root for one in self._spreads[home, top] if one.mentions(word)]

    def _spread(self, home: Module, name: str) -> list[Module]:
        """The modules that get a name: by import, re-export, subclass, instance or factory."""
        in_test = is_test(home.path)
        modules = {home: None}
        exports = [(home, name, 0)]
        seen = {(home, name)}
        for module, word, hops in exports:
            takers = self.project.importers(
                module.path, word, lambda path: not in_test and is_test(path)
            )
            modules |= dict.fromkeys(takers)
            if hops < 2 and len(takers) < MAX_USERS:
                for one in (module, *takers):
                    fresh = [
                        (one, new) for new in one.names_built_on(word) if (one, new) not in seen
                    ]
                    seen.update(fresh)
                    exports += [(*export, hops + 1) for export in fresh]
        return list(modules)

    def subclasses(self, definition: cst.ClassDef, mentioning: str = "") -> list[cst.ClassDef]:
        """Those in the project, direct or not; optionally only in files that mention a word."""

        def in_header(piece: Piece, _: int) -> bool:
            return piece.keyword != "def" or isinstance(self.scopes.scope(definition), Function)

        found = [definition]
        for base in islice(found, MAX_BASES):
            for place in self._visible(base, mentioning or base.name.value):
                for name in self.tree.names(base.name.value, place, in_header):
                    child = self.tree.enclosing(name, cst.ClassDef)
                    if (
                        child
                        and child not in found
                        and any(self.tree.contains(one, name) for one in child.bases)
                        and base in self.classes.lineage(child)
                    ):
                        found.append(child)
        return found[1:]

    def follow(self, node: cst.CSTNode, bound: bool, usage: Usage) -> None:
        """Follow a callable value forwards to where it is called."""
        if node in usage.followed:
            return
        usage.followed.add(node)
        parent = self.tree.parent(node)
        if call := self.tree.call_of(node):
            usage.calls.append(direct(call, bound))
        elif isinstance(parent, cst.Decorator):
            decorated = getattr(self.tree.parent(parent), "name")  # noqa: B009
            usage.calls.append(CallSite(parent, (Given(decorated),), bound=bound))
        elif node in nodes.alternatives(parent):
            for value in (parent, *self.copies(node)):
                self.follow(value, bound, usage)
        elif (call := self.tree.call_given(node)) and (site := indirect(call, node, bound)):
            usage.calls.append(site)
            if nodes.called_name(call) == "partial":
                usage.escapes.append(call)
        elif call and nodes.called_name(call) == "staticmethod":
            self.follow(call, bound, usage)
        elif isinstance(parent, cst.Return):
            self._follow_result(node, bound, usage)
        elif copies := self.copies(node):
            for copy in copies:
                self.follow(copy, bound, usage)
        else:
            usage.escapes.append(node)

    def _follow_result(self, node: cst.CSTNode, bound: bool, usage: Usage) -> None:
        function = self.tree.frame(node)
        sites = self.of(function).calls if isinstance(function, cst.FunctionDef) else []
        usage.escapes.append(node)
        for site in sites:
            decorated = self.tree.parent(site.node)
            if not isinstance(site.node, cst.Decorator):
                self.follow(site.node, bound, usage)
            elif isinstance(decorated, cst.FunctionDef):
                usage.calls += self.of(decorated).calls

    def copies(self, node: cst.CSTNode) -> list[cst.BaseExpression]:
        """The reads of the variables and attributes of `self` that a value is assigned to."""
        parent = self.tree.parent(node)
        targets: list[cst.BaseExpression]
        if isinstance(parent, cst.Assign) and parent.value is node:
            targets = [one.target for one in parent.targets]
        elif isinstance(parent, cst.AnnAssign | cst.NamedExpr) and parent.value is node:
            targets = [parent.target]
        elif isinstance(parent, cst.Param) and parent.default is node:
            targets = [parent.name]
        elif isinstance(parent, cst.WithItem) and parent.asname:
            targets = [parent.asname.name]
        else:
            return []
        return [read for target in targets for read in self.reads(target)]

    def reads(self, target: cst.BaseExpression) -> list[cst.BaseExpression]:
        """Where the value bound to a target is read, in this module."""
        if target not in self._reads:
            self._reads[target] = self._find_reads(target)
        return self._reads[target]

    def _find_reads(self, target: cst.BaseExpression) -> list[cst.BaseExpression]:
        if isinstance(target, cst.Tuple | cst.List):
            return [read for element in target.elements for read in self.reads(element.value)]
        binding = self.scopes.binding(target)
        found: list[cst.BaseExpression] = [*self.scopes.uses(binding)] if binding else []
        owner: cst.CSTNode | None = None
        if isinstance(target, cst.Attribute):
            holders = self.resolver.resolve(target.value)
            owner = next((one.node for one in holders if type(one) is Instance), None)
        elif isinstance(target, cst.Name):
            owner = self.scopes.scope(target)
        if isinstance(owner, cst.ClassDef):
            on_self = self.classes.on_self(owner, nodes.last_name(target))
            found += [one for one in on_self if not self.scopes.binding(one)]
        return found


def _may_be_use(code: str, word: str, only_calls: bool, _: Piece, offset: int) -> bool:
    """Not a definition or a keyword; and for `only_calls`, a call or an `import ... as`."""
    end = offset + len(word)
    following = neighbours(code, offset, end)[1]
    if code.endswith(("def ", "class "), 0, offset) or re.match(r" ?=[^=]", code[end : end + 3]):
        return False
    return not only_calls or following in ("(", "a")
