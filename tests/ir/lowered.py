"""Lowers source text, for the tests of the IR."""

from textwrap import dedent

from execlint.ir import Function, Phi, lower_module
from execlint.source.loading import load_source
from execlint.syntax.module import Module


def module_of(text):
    source = load_source("app.py", dedent(text).lstrip("\n").encode())
    return lower_module(Module(source, {}, []))


def bodies_in(scope):
    """Return the bodies of a scope, and of all that is defined in it."""
    if isinstance(scope, Function):
        own = [scope.body]
    else:
        own = [scope.script, *(scope.own_body_at(part.start) for part in scope.parts if part.names)]
    inner = [found for body in own for child in body.children for found in bodies_in(child)]
    return own + inner


def scope_named(module, name):
    return next(body.scope for body in bodies_in(module) if body.scope.qualified_name == name)


def merged_by_phis(value):
    """Return the values other than phis that a value can be."""
    seen, work = {value}, [value]
    while work:
        current = work.pop()
        if isinstance(current, Phi):
            work += set(current.operands) - seen
            seen.update(current.operands)
    return {found for found in seen if not isinstance(found, Phi)}
