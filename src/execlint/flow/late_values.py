"""Variables and attributes that get their value from somewhere other than their definition."""

from __future__ import annotations

import re
from collections.abc import Iterator

import libcst as cst

from execlint.flow.semantics import Semantics
from execlint.flow.step import Step
from execlint.flow.values import Instance, ProjectClass
from execlint.syntax import nodes
from execlint.syntax.words import neighbours

_SETS_BY_NAME = re.compile(r"setattr\(\s*self,\s*\w|(?:self\.__dict__|vars\(self\))\.update\(")


def late_values(semantics: Semantics, step: Step, following: list[Step]) -> Iterator[Step]:
    """What else the variable at this step can hold, given what its definition leads to."""
    node = step.node
    if not isinstance(node, cst.Name | cst.Attribute) or semantics.scopes.binding(node):
        return
    if following and all(_is_placeholder(semantics, one.node) for one in following):
        yield step.lost()
    if isinstance(node, cst.Attribute) and (owner := _class_of(semantics, node.value)):
        name = node.attr.value
        # Only a constant, which would otherwise be a note, is worth a look at other files.
        is_constant = all(_is_literal(one.node) for one in following)
        users = [one.node for one in semantics.usages.of(owner).calls] if is_constant else []
        for root in dict.fromkeys(semantics.tree.module(one).root for one in (owner, *users)):
            yield from map(step.to, _set_from_outside(semantics, root, owner, name))
        if is_constant and name.islower() and _SETS_BY_NAME.search(semantics.tree.compact(owner)):
            yield step.lost()


def _class_of(semantics: Semantics, holder: cst.CSTNode) -> cst.ClassDef | None:
    """The class that `self`, or the name of a class, stands for."""
    classes = (one.node for one in semantics.resolver.resolve(holder) if type(one) is ProjectClass)
    return semantics.classes.self_class(holder) or next(classes, None)


def _is_literal(node: cst.CSTNode) -> bool:
    return nodes.is_constant(node) or nodes.string_value(node) is not None


def _is_placeholder(semantics: Semantics, value: cst.CSTNode) -> bool:
    """An empty value, which nobody would run as it is. Only its function can set a local."""
    if isinstance(value, nodes.Display | cst.Dict):
        return not value.elements
    if not nodes.is_constant(value, "None") and nodes.string_value(value) != "":
        return False
    statement = semantics.tree.statement(value)
    is_local = isinstance(semantics.scopes.scope(value), cst.FunctionDef)
    return not is_local or semantics.tree.compact(statement).startswith("self.")


def _set_from_outside(
    semantics: Semantics, module: cst.Module, owner: cst.ClassDef, name: str
) -> Iterator[cst.BaseExpression]:
    """The values of `instance.name = ...` in a module."""
    tree, code = semantics.tree, semantics.tree.module(module).code

    def is_assigned(_: object, offset: int) -> bool:
        sides = neighbours(code, offset, offset + len(name))
        return sides == (".", "=") and not code.endswith("self.", 0, offset)

    for target in map(tree.reference, tree.names(name, module, is_assigned)):
        binding = semantics.scopes.binding(target)
        value = semantics.scopes.assigned(binding) if binding else None
        if value and isinstance(target, cst.Attribute):
            holders = semantics.resolver.resolve(target.value)
            classes = [one.node for one in holders if isinstance(one, Instance | ProjectClass)]
            if any(owner in semantics.classes.lineage(one) for one in classes):
                yield value
