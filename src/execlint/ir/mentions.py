"""Finds instructions by a name or a text, and lowers only the bodies whose source has that."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from execlint.ir.bodies import Body, Instruction, Scope
from execlint.ir.instructions import Call, Constant, Format, Import, Store
from execlint.ir.scopes import Function, Namespace
from execlint.syntax import skimming
from execlint.syntax.module import Prefilter


def bodies_at(scope: Scope, offset: int) -> list[Body]:
    """Return the bodies in a scope that hold an offset, the outermost first."""
    found = [scope.own_body_at(offset)]
    while True:
        children = found[-1].children
        inner = next((child for child in children if child.code_start <= offset < child.end), None)
        if inner is None:
            return found
        found.append(inner.own_body_at(offset))


def _innermost(scope: Scope, offsets: Iterable[int]) -> list[Body]:
    bodies: dict[Body, None] = {}
    done = -1
    for offset in offsets:
        if offset >= done:
            body = bodies_at(scope, offset)[-1]
            bodies[body] = None
            if isinstance(body.scope, Function) and not body.children:
                done = body.scope.end
    return list(bodies)


def bodies_mentioning(scope: Scope, word: str, prefilter: Prefilter | None = None) -> list[Body]:
    """Return the bodies in a scope, nested ones included, whose code holds a word."""
    return _innermost(scope, scope.file.find(word, scope.code_start, scope.end, prefilter))


def mentions(scope: Scope, name: str, prefilter: Prefilter | None = None) -> list[Instruction]:
    """Return the instructions in a scope, nested ones included, that have a name.

    A prefilter only saves work, so some of those that it would refuse are among them.
    """
    bodies = bodies_mentioning(scope, name, prefilter)
    return [instruction for body in bodies for instruction in body.named(name)]


def calls_named(scope: Scope, name: str) -> list[Call]:
    """Return the calls in a scope, nested ones included, that are written `name(` or `.name(`."""
    users = ((callee, user) for callee in mentions(scope, name) for user in callee.users)
    return [user for callee, user in users if isinstance(user, Call) and user.callee is callee]


def literals(
    scope: Scope, text: str, is_whole: bool = False, prefilter: Prefilter | None = None
) -> list[Constant | Format]:
    """Return the strings and f-strings in a scope that hold some text, or that are just that.

    A prefilter is given the source as it is written, and only saves work.
    """
    spellings = [f"{quote}{text}{quote}" for quote in "\"'"] if is_whole else [text]
    source, offsets = scope.file.source.text, []
    for spelling in spellings:
        for at in scope.file.find_in_strings(spelling, scope.code_start, scope.end):
            if not prefilter or prefilter(source, at, at + len(spelling)):
                offsets.append(at)
    bodies = _innermost(scope, sorted(offsets))
    values = (value for body in bodies for value in body.instructions)
    if is_whole:
        return [value for value in values if isinstance(value, Constant) and value.value == text]
    strings = (value for value in values if isinstance(value, Constant | Format))
    return [string for string in strings if _holds(string, text)]


def _holds(string: Constant | Format, text: str) -> bool:
    parts = string.parts if isinstance(string, Format) else [string.value]
    return any(isinstance(part, str) and text in part for part in parts)


def stores_out_of_turn(scope: Scope, variable: str) -> list[Store]:
    """Return the stores to a scope's variable that inner code, or a generator, makes."""
    if variable not in scope.shared_names:
        return []
    offsets = [offset for offset, names in scope.declarations_within() if variable in names]
    own = scope.body if isinstance(scope, Function) else cast(Namespace, scope).script
    bodies = dict.fromkeys([*_innermost(scope, offsets), own])
    stores = (one for body in bodies for one in body.named(variable) if isinstance(one, Store))
    owned = (store for store in stores if store.owner is scope and store.variable == variable)
    return [store for store in owned if store.scope is not scope or store.block.is_deferred]


def names_built_on(module: Scope, name: str) -> list[str]:
    """Return what may be a module's aliases, subclasses, instances and factories of a name."""
    return skimming.names_built_on(module.file, name)


def star_imports(module: Namespace) -> list[Import]:
    """Return the `from ... import *` statements of a module."""
    bodies = _innermost(module, module.file.star_import_offsets)
    return [one for body in bodies for one in body.named("*") if isinstance(one, Import)]
