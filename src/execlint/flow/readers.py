"""Finds by its name each place where a variable or attribute is read or stored."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

import libcst as cst

from execlint.flow.receivers import Owner, sureness
from execlint.flow.ref import Mode
from execlint.flow.selectors import is_named
from execlint.syntax import nodes, prefilters
from execlint.syntax.module import Module
from execlint.syntax.reaching import Binding
from execlint.syntax.skimming import reflections, renamed_imports

if TYPE_CHECKING:
    from execlint.flow.questions import Flow

MAX_USERS = 60
"""Functions that mention one name and are examined."""
MAX_RARE_MODULES = 12
"""A name that more modules than this mention is looked for only where its class is known."""
SETTERS = ("setattr", "__setattr__", "__dict__", "vars")
"""The ways to set an attribute by a computed name."""


class Role(Enum):
    """What a name must be, where it stands."""

    READ = auto()
    IMPORTED = auto()
    """A read in another module."""
    ATTRIBUTE = auto()
    STORE = auto()
    """An attribute that is assigned, other than of `self`, which its class knows of."""
    BASE = auto()
    DEFINITION = auto()


_PREFILTERS = {
    Role.IMPORTED: prefilters.may_be_read,
    Role.ATTRIBUTE: prefilters.is_attribute,
    Role.STORE: prefilters.is_foreign_store,
    Role.BASE: prefilters.may_be_base,
    Role.DEFINITION: prefilters.is_definition,
}


class Places(NamedTuple):
    found: dict[cst.BaseExpression, Mode]
    """Each with how sure it is that this is the variable or attribute meant."""
    complete: bool

    @property
    def nodes(self) -> list[cst.BaseExpression]:
        return list(self.found)


_UNFINISHED = Places({}, False)


class Readers:
    def __init__(self, flow: Flow) -> None:
        self.flow, self.tree, self.scopes, self.store = flow, flow.tree, flow.scopes, flow.store

    def of(self, binding: Binding, role: Role = Role.READ) -> Places:
        """The reads that a binding of a name can reach, in any module.

        A global's annotations are left out. They hand nothing on, and would use up the bounds.
        """
        return self.store.query(self._of, (binding, role), _UNFINISHED)

    def _of(self, binding: Binding, role: Role) -> Places:
        scope, word = self.scopes.home(binding), nodes.last_name(binding.target)
        names = self._names(word, scope, role)
        if isinstance(scope, cst.Module):
            names = [one for one in names if not self.tree.only_annotates(one)]
        reads: list[cst.BaseExpression] = [one for one in names if self.scopes.sees(one, binding)]
        others = Places({}, True)
        if isinstance(scope, cst.ClassDef):
            others = self.attribute(scope, word, Role.ATTRIBUTE if role is Role.READ else role)
        elif isinstance(scope, cst.Module) and self.flow.crosses_files:
            others = self._bounded((one, Mode.PLAIN) for one in self._imported(binding, role))
        return Places(dict.fromkeys(reads, Mode.PLAIN) | others.found, others.complete)

    def _names(self, word: str, within: cst.CSTNode, role: Role) -> list[cst.Name]:
        if role is Role.READ:
            return self.tree.names(word, within)
        names = self.tree.module(within).names_if(word, _PREFILTERS[role])
        return [
            one for one in names if self._has_role(one, role) and self.tree.contains(within, one)
        ]

    def _has_role(self, name: cst.Name, role: Role) -> bool:
        use = self.tree.reference(name)
        if role is Role.BASE:
            heir = self.tree.enclosing(use, cst.ClassDef)
            return heir is not None and any(self.tree.contains(one, use) for one in heir.bases)
        if role is Role.DEFINITION:
            return isinstance(self.tree.parent(name), cst.FunctionDef)
        if role is Role.STORE and isinstance(use, cst.Attribute):
            return bool(self.scopes.binding(use)) and not self.flow.classes.self_class(use.value)
        if role is Role.IMPORTED:
            return not self.tree.only_annotates(name)
        return isinstance(use, cst.Attribute)

    def _imported(self, binding: Binding, role: Role) -> Iterator[cst.BaseExpression]:
        imports = self.flow.imports
        exports = [(self.tree.module(binding.target), nodes.last_name(binding.target))]
        for source, word in exports:
            for module in self.flow.project.importers(source.path, word):
                for alias in renamed_imports(module, word):
                    renamed = self.scopes.binding(alias)
                    if renamed and binding in imports.definitions([renamed]):
                        exports += {(module, alias.value)} - {*exports}
                        yield from self._reading(module, alias.value, binding, role)
                yield from self._reading(module, word, binding, role)

    def _reading(
        self, module: Module, word: str, binding: Binding, role: Role
    ) -> Iterator[cst.BaseExpression]:
        imports = self.flow.imports
        for name in self._names(word, module.root, Role.IMPORTED if role is Role.READ else role):
            read = self.tree.reference(name)
            if isinstance(read, cst.Attribute) and not self.scopes.binding(read):
                seen = imports.exported(self.flow.types(read.value), word)
            else:
                seen = self.flow.bindings(name) if self.scopes.is_read(name) else []
            if binding in imports.definitions(seen):
                yield read

    def attribute(self, owner: Owner, name: str, role: Role, everywhere: bool = False) -> Places:
        """Each `x.name` where `x` may be the class, an instance of it, or the module."""
        return self.store.query(self._attribute, (owner, name, role, everywhere), _UNFINISHED)

    def _attribute(self, owner: Owner, name: str, role: Role, everywhere: bool) -> Places:
        scopes, is_all = self._scopes(owner, name, everywhere)
        names = (one for scope in scopes for one in self._names(name, scope, role))
        accesses = (one for one in map(self.tree.reference, names) if type(one) is cst.Attribute)
        found = self._matched(owner, name, ((one, one.value) for one in accesses))
        return Places(found.found, found.complete and (is_all or not everywhere))

    def by_computed_name(self, owner: Owner, name: str, word: str, everywhere: bool) -> Places:
        """The `getattr`, `setattr`, `vars` or `__dict__` that may reach an attribute."""
        found = dict(
            self.store.query(self._reflective, (owner, word, "", everywhere), _UNFINISHED).found
        )
        found = {one: mode for one, mode in found.items() if self.may_name(one, name)}
        if "attr" in word:
            spelt = self._reflective(owner, word, name, everywhere).found
            found |= {one: mode for one, mode in spelt.items() if self.may_name(one, name)}
        return Places(found, True)

    def _reflective(self, owner: Owner, word: str, literal: str, everywhere: bool) -> Places:
        """Those that spell out the name `literal`, or else those that work a name out."""
        home, project = self.tree.module(owner), self.flow.project
        family = self._family(owner, everywhere)
        modules = [*(homes := [home, *map(self.tree.module, family)])]
        if self.flow.crosses_files and everywhere:
            modules += project.mentioning(home.path, literal or word, MAX_USERS, everywhere=True)
        elif self.flow.is_deepest:
            top = self.tree.qualified_name(owner).partition(".")[0]
            own_name = project.dotted_names(home.path)[0].rpartition(".")[2]
            modules += project.importers(home.path, top or own_name)[:MAX_USERS]
        names = (
            name
            for module in dict.fromkeys(modules)
            if module.mentions(word) and (not literal or module.mentions(literal))
            for name in reflections(module, word, literal, module in homes)
        )
        accesses = filter(None, map(self._reflected, names))
        pairs = (
            one for one in accesses if not literal or nodes.string_value(_key(one[0])) == literal
        )
        found = (self if everywhere else self.flow.in_file.readers)._matched(owner, "", pairs)
        # Any object may be given to such a call, so only those beside the class are doubted.
        near = homes if isinstance(owner, cst.ClassDef) else []
        kept = (
            one
            for one in found.found.items()
            if literal or not one[1] or self.tree.module(one[0]) in near
        )
        return Places(dict(kept), True)

    def _family(self, owner: Owner, with_heirs: bool) -> Iterable[cst.ClassDef]:
        if isinstance(owner, cst.Module):
            return ()
        return self.flow.classes.family(owner) if with_heirs else self.flow.classes.lineage(owner)

    def reflection_on(self, holder: cst.CSTNode) -> cst.BaseExpression | None:
        """The use of one of `SETTERS` that an expression is the object of."""
        call = self.tree.call_given(holder)
        spelt = call.func if call else self.tree.parent(holder)
        name = spelt.attr if isinstance(spelt, cst.Attribute) else spelt
        found = self._reflected(name) if type(name) is cst.Name and name.value in SETTERS else None
        return found[0] if found and found[1] is holder else None

    def _reflected(self, name: cst.Name) -> tuple[cst.BaseExpression, cst.BaseExpression] | None:
        access = self.tree.reference(name)
        if name.value == "__dict__":
            return (access, access.value) if isinstance(access, cst.Attribute) else None
        call = self.tree.call_of(access)
        is_method = name.value == "__setattr__" and call is not None and len(call.args) == 2
        holder = call and (nodes.receiver(call) if is_method else nodes.argument(call, 0))
        return (call, holder) if call and holder else None

    def may_name(self, access: cst.BaseExpression, name: str) -> bool:
        computed = _key(access)
        return computed is None or any(is_named(one, name) for one in self.flow.patterns(computed))

    def _scopes(self, owner: Owner, word: str, everywhere: bool) -> tuple[list[cst.CSTNode], bool]:
        """Where to look for a word, and whether that is everywhere that it could matter."""
        home, project = self.tree.module(owner), self.flow.project
        if not self.flow.crosses_files:
            return [home.root], False
        if isinstance(owner, cst.Module):
            others = project.with_member(home.path, word, MAX_USERS, True) if everywhere else []
            modules = dict.fromkeys([home, *project.importers(home.path, word), *others])
            return [one.root for one in modules], True
        is_wide = self.flow.is_deepest or everywhere
        most = MAX_USERS if everywhere else MAX_RARE_MODULES
        others = project.with_member(home.path, word, most + 1, everywhere) if is_wide else []
        is_rare = len(others) <= most
        known = [home, *map(self.tree.module, self._family(owner, everywhere))]
        for one in self.flow.classes.lineage(owner):
            if one is owner or self.scopes.bindings(one, word):
                module, top = self.tree.module(one), self.tree.qualified_name(one).partition(".")[0]
                known += (
                    project.importers(module.path, top) if is_rare else project.sharers(module, top)
                )
        modules = dict.fromkeys([*known, *others * is_rare])
        return [one.root for one in modules if one.mentions(word)], is_rare

    def _matched(
        self, owner: Owner, name: str, accesses: Iterable[tuple[cst.BaseExpression, cst.CSTNode]]
    ) -> Places:
        return self._bounded(
            (one, sureness(self.flow, owner, name, holder)) for one, holder in accesses
        )

    def definers(self, near: cst.CSTNode, name: str) -> list[cst.ClassDef]:
        """The classes, in the package of a node, with a method of this name."""
        return self.store.query(self._definers, (self.tree.module(near), name), [])

    def _definers(self, home: Module, name: str) -> list[cst.ClassDef]:
        project = self.flow.project
        modules = project.with_member(home.path, name, MAX_USERS) if self.flow.crosses_files else []
        names = (
            one
            for module in dict.fromkeys([home, *modules])
            for one in self._names(name, module.root, Role.DEFINITION)
        )
        methods = (one for one in map(self.tree.parent, names) if isinstance(one, cst.FunctionDef))
        return [owner for one in methods if (owner := self.tree.class_of(one))]

    def _bounded(self, found: Iterable[tuple[cst.BaseExpression, Mode | None]]) -> Places:
        kept: dict[cst.BaseExpression, Mode] = {}
        users: set[cst.CSTNode] = set()
        for node, mode in found:
            users.add(self.tree.frame(node))
            if len(users) > MAX_USERS:
                return Places(kept, False)
            if mode is not None:
                kept[node] = mode
        return Places(kept, True)


def _key(access: cst.BaseExpression) -> cst.BaseExpression | None:
    """The argument of a `getattr` or the like that names the attribute."""
    if not isinstance(access, cst.Call):
        return None
    is_method = nodes.called_name(access) == "__setattr__" and len(access.args) == 2
    return nodes.argument(access, 0 if is_method else 1)
