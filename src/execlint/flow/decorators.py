"""What the project's own decorators add to a function's arguments and to its result."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from execlint.flow.calls import CallSite, Given
from execlint.flow.semantics import Semantics
from execlint.flow.step import Step
from execlint.flow.usage import Usage
from execlint.flow.values import ProjectFunction
from execlint.syntax import nodes
from execlint.syntax.tree import Function


def supplied(semantics: Semantics, step: Step, function: Function) -> Iterator[Step]:
    """What wrappers give the parameter at this step, besides what they were given themselves."""
    assert isinstance(step.node, cst.Param)
    usage = Usage()
    for decorator, _ in _applied(semantics, function):
        for wrapped in decorator.params.params[:1]:
            for read in semantics.usages.reads(wrapped.name):
                semantics.nearby.usages.follow(read, False, usage)
    for site in usage.calls:
        for node, path in site.given_to(function, step.node):
            if not _is_parameter(semantics, node):
                yield step.to(node, (*path, *step.path), stack=())


def reworked(semantics: Semantics, step: Step, call: cst.Call) -> Iterator[Step]:
    """What wrappers return from this call in place of the function's own result."""
    for function in semantics.resolver.functions(call.func):
        for decorator, site in _applied(semantics, function.node):
            if step.caller_of(decorator):
                continue
            for wrapper in _wrappers(semantics, decorator):
                for result in nodes.results(wrapper):
                    if not _hands_on(result):
                        yield step.to(result, stack=(*step.stack, (decorator, site)))


def _applied(semantics: Semantics, function: Function) -> Iterator[tuple[Function, CallSite]]:
    if isinstance(function, cst.FunctionDef):
        for one in function.decorators:
            for value in semantics.resolver.resolve(one.decorator):
                if isinstance(value, ProjectFunction) and not value.bound:
                    yield value.node, CallSite(one, (Given(function.name),))


def _wrappers(semantics: Semantics, decorator: Function) -> list[Function]:
    returned = (
        one for result in nodes.results(decorator) for one in semantics.resolver.resolve(result)
    )
    return [one.node for one in returned if isinstance(one, ProjectFunction)]


def _is_parameter(semantics: Semantics, node: cst.CSTNode) -> bool:
    bindings = semantics.scopes.reaching(node).bindings if isinstance(node, cst.Name) else ()
    return bool(bindings) and all(isinstance(one.owner, cst.Param) for one in bindings)


def _hands_on(result: cst.BaseExpression) -> bool:
    """As in `return function(*args)`, or `return result` after it."""
    if isinstance(result, cst.Await):
        result = result.expression
    return isinstance(result.func if isinstance(result, cst.Call) else result, cst.Name)
