"""Which bindings a use of a name can see, by Python's scope rules."""

from __future__ import annotations

from typing import cast

import libcst as cst

from execlint.syntax.control import Control
from execlint.syntax.nodes import (
    is_constant,
    last_name,
)
from execlint.syntax.reaching import NOTHING, Binding, Reach, ReachingBindings
from execlint.syntax.tree import Function, Tree

_TARGETED = cst.AssignTarget | cst.AugAssign | cst.For | cst.CompFor | cst.NamedExpr | cst.Del
_ASSIGNING = cst.AssignTarget | cst.AnnAssign | cst.AugAssign | cst.For | cst.NamedExpr
_NAMED = (
    *(cst.Param, cst.FunctionDef, cst.ClassDef, cst.AsName),
    *(cst.MatchAs, cst.MatchStar, cst.TypeAlias),
)
_READERS = {
    *(cst.Arg, cst.Call, cst.Subscript, cst.Index, cst.Assign, cst.Return, cst.If, cst.DictElement),
    *(cst.Comparison, cst.ComparisonTarget, cst.BinaryOperation, cst.BooleanOperation),
}
"""The commonest parents that bind no child, to save asking."""
_UNPACKING = {cst.Tuple, cst.List, cst.Element, cst.StarredElement}


class Scopes:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.control = tree, Control(tree)
        self._bindings: dict[tuple[cst.CSTNode, str], list[Binding]] = {}
        self._order = ReachingBindings(tree)
        self._uses: dict[Binding, list[cst.Name]] = {}
        self._finals: dict[tuple[cst.CSTNode, str], Reach] = {}
        self._reaching: dict[cst.Name, Reach] = {}
        self._before_change: dict[cst.Name, tuple[Binding, ...]] = {}
        self._homes: dict[Binding, cst.CSTNode] = {}

    def binding(self, target: cst.BaseExpression) -> Binding | None:
        """How this name, attribute or item is bound here, if it is."""
        child: cst.CSTNode = target
        parent = self.tree.parent(child)
        if type(parent) in _READERS:
            return None
        unpacked: list[int | None] = []
        while type(parent) in _UNPACKING:
            if isinstance(parent, (cst.Tuple, cst.List)):
                plain = all(isinstance(one, cst.Element) for one in parent.elements)
                unpacked.insert(0, parent.elements.index(child) if plain else None)
            child, parent = parent, self.tree.parent(parent)
        if isinstance(parent, (cst.Attribute, cst.ImportAlias)):
            return self._imported(target, parent)
        if isinstance(parent, cst.AnnAssign):
            binds = parent.target is child and parent.value is not None
        elif isinstance(parent, _TARGETED):
            binds = parent.target is child
        elif isinstance(parent, _NAMED):
            binds = getattr(parent, "name", None) is child
        else:
            binds = isinstance(parent, cst.MatchMapping) and parent.rest is child
        if isinstance(parent, cst.AsName):
            parent = self.tree.parent(parent)
        return Binding(target, parent, tuple(unpacked)) if binds else None

    def _imported(self, target: cst.BaseExpression, above: cst.CSTNode) -> Binding | None:
        """`import a.b` binds `a`."""
        if not isinstance(self.tree.statement(above), (cst.Import, cst.ImportFrom)):
            return None
        while isinstance(above, cst.Attribute):
            above = self.tree.parent(above)
        if not isinstance(above, cst.ImportAlias) or above.asname:
            return None
        return Binding(target, above) if self.tree.start(above) == self.tree.start(target) else None

    def assigned(self, binding: Binding) -> cst.BaseExpression | None:
        """The value on the right of an assignment, or on the left of `with ... as`."""
        owner = binding.owner
        if isinstance(owner, cst.AssignTarget):
            owner = self.tree.parent(owner)
        if isinstance(owner, (cst.Assign, cst.AnnAssign, cst.NamedExpr)):
            return owner.value
        return owner.item if isinstance(owner, cst.WithItem) else None

    def values_of(self, node: cst.CSTNode) -> list[cst.BaseExpression]:
        """What a variable was last assigned, as it is written."""
        whole = (one for one in self.seen_by(node) if not one.unpacked)
        return [value for one in whole if (value := self.assigned(one))]

    def seen_by(self, node: cst.CSTNode | None) -> tuple[Binding, ...]:
        """The bindings that reach it, if it is a variable."""
        return self.reaching(node).bindings if isinstance(node, cst.Name) else ()

    def uses(self, binding: Binding) -> list[cst.Name]:
        """The reads, in this module, that a binding of a name can reach."""
        if not isinstance(binding.target, cst.Name):
            return []
        if binding not in self._uses:
            names = self.tree.names(binding.target.value, self.home(binding))
            self._uses[binding] = [
                one for one in names if self.is_read(one) and self.sees(one, binding)
            ]
        return self._uses[binding]

    def sees(self, name: cst.Name, binding: Binding) -> bool:
        """Whether this reads what a binding gave, as a variable or the target of a `+=`."""
        own = self.binding(name)
        if own and isinstance(own.owner, cst.AugAssign):
            return binding in self.before(own)
        return self.is_read(name) and binding in self.reaching(name).bindings

    def before(self, augmented: Binding) -> tuple[Binding, ...]:
        """What the variable held before a `+=`."""
        name = cst.ensure_type(augmented.target, cst.Name)
        if name not in self._before_change:
            self._before_change[name] = self._look_up(name).bindings
        return self._before_change[name]

    def home(self, binding: Binding) -> cst.CSTNode:
        """The scope that owns a bound name, which `global` and `nonlocal` can change."""
        if binding not in self._homes:
            scope, word = self.scope(binding.target), last_name(binding.target)
            while not isinstance(scope, cst.Module) and binding not in self.bindings(scope, word):
                scope = self.scope(scope)
            self._homes[binding] = scope
        return self._homes[binding]

    def is_read(self, name: cst.Name) -> bool:
        """Whether this is a variable being read: no target, attribute name or keyword."""
        parent = self.tree.parent(name)
        if isinstance(parent, cst.Arg):
            return parent.value is name
        if self.tree.reference(name) is not name or self.binding(name):
            return False
        if isinstance(parent, cst.AnnAssign):
            return parent.target is not name
        declared = cst.NameItem | cst.MatchKeywordElement | cst.TypeVar
        statement = self.tree.statement(name)
        return not isinstance(parent, declared) and not isinstance(
            statement, (cst.Import, cst.ImportFrom)
        )

    def scope(self, node: cst.CSTNode) -> cst.CSTNode:
        """The function, class, comprehension or module in which a node is evaluated or bound."""
        tree = self.tree
        scope = tree.enclosure(node)
        while type(scope) is not cst.Module and not self._is_inside(scope, node):
            scope = tree.enclosure(scope)
        return scope

    def _is_inside(self, scope: cst.CSTNode, node: cst.CSTNode) -> bool:
        """As its defaults, decorators and the like are not."""
        tree = self.tree
        if type(scope) is cst.FunctionDef and tree.statement(node) is not scope:
            return True
        if isinstance(scope, cst.ClassDef):
            header = (*scope.decorators, scope.name, *scope.bases, *scope.keywords)
            return tree.statement(node) is not scope or not any(
                tree.contains(one, node) for one in header
            )
        above = tree.parent(node)
        if isinstance(scope, Function):
            is_parameter = isinstance(above, cst.Param) and above.name is node
            return is_parameter or tree.contains(scope.body, node)
        is_walrus = isinstance(above, cst.NamedExpr) and above.target is node
        return not is_walrus and not tree.contains(cast(cst.BaseComp, scope).for_in.iter, node)

    def bindings(self, scope: cst.CSTNode, word: str) -> list[Binding]:
        """Every binding of a name of this scope, `global` and `nonlocal` ones included."""
        if (scope, word) not in self._bindings:
            span = self.tree.start(scope), self.tree.end(scope)
            names = self.tree.module(scope).own_names(word, *span, type(scope) is cst.Module)
            shared = {self.scope(name) for name in names if self._is_declaration(name)}
            self._bindings[scope, word] = [
                binding
                for name in names
                if self.tree.reference(name) is name
                and (binding := self.binding(name))
                and self._home(name, shared) is scope
            ]
        return self._bindings[scope, word]

    def _is_declaration(self, name: cst.Name) -> bool:
        return isinstance(self.tree.parent(name), cst.NameItem)

    def _home(self, name: cst.Name, shared: set[cst.CSTNode]) -> cst.CSTNode:
        """The scope that owns a bound name."""
        scope = self.scope(name)
        if scope not in shared:
            return scope
        if self._declares_global(scope, name.value):
            return self.tree.module(name).root
        while scope in shared and not isinstance(scope, cst.Module):
            scope = self.scope(scope)
        return scope

    def _declares_global(self, scope: cst.CSTNode, word: str) -> bool:
        may_declare = (
            isinstance(scope, cst.FunctionDef)
            and self.tree.module(scope).mentions("global")
            and "global" in self.tree.text(scope)
        )
        return may_declare and any(
            isinstance(self.tree.statement(name), cst.Global) and self.scope(name) is scope
            for name in self.tree.names(word, scope)
        )

    def reaching(self, use: cst.Name) -> Reach:
        if use not in self._reaching:
            binding = self.binding(use)
            self._reaching[use] = Reach((binding,), True) if binding else self._look_up(use)
        return self._reaching[use]

    def _look_up(self, use: cst.Name) -> Reach:
        if is_constant(use):
            return NOTHING
        first = scope = self.scope(use)
        runs_now = True
        found: tuple[Binding, ...] = ()
        while True:
            bindings = self.bindings(scope, use.value)
            if bindings and (scope is first or not isinstance(scope, cst.ClassDef)):
                reach = (
                    self._before(use, scope, bindings) if runs_now else self.final(scope, use.value)
                )
                found += reach.bindings
                if reach.certain or not isinstance(scope, (cst.ClassDef, cst.Module)):
                    return Reach(found, True)
            if isinstance(scope, cst.Module):
                return Reach(found, False)
            is_kept = isinstance(scope, cst.GeneratorExp) and self.control.is_deferred(use)
            runs_now = runs_now and not isinstance(scope, Function) and not is_kept
            is_global = self._declares_global(scope, use.value)
            scope = self.tree.module(use).root if is_global else self.scope(scope)

    def final(self, scope: cst.CSTNode, word: str) -> Reach:
        """What code that runs later, such as a nested function or an importer, can see."""
        if (scope, word) not in self._finals:
            self._finals[scope, word] = self._final(scope, self.bindings(scope, word))
        return self._finals[scope, word]

    def _final(self, scope: cst.CSTNode, bindings: list[Binding]) -> Reach:
        own = [one for one in bindings if self.scope(one.target) is scope]
        if not isinstance(scope, (cst.Module, cst.ClassDef)):
            return Reach(tuple(bindings), True)
        reach = self._order.at_the_end(scope, own)
        # A variable that is rebound may be read in between; a definition that is replaced is not.
        kept = [
            one for one in bindings if one in reach.bindings or isinstance(one.owner, _ASSIGNING)
        ]
        return Reach(tuple(kept), reach.certain)

    def _before(self, use: cst.Name, scope: cst.CSTNode, bindings: list[Binding]) -> Reach:
        if len(bindings) == 1 and type(bindings[0].owner) is cst.Param:
            return Reach((bindings[0],), True)
        from_inner = [one for one in bindings if self.scope(one.target) is not scope]
        return self._order.at(use, scope, bindings, from_inner)
