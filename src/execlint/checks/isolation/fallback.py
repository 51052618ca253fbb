"""XEC302: text runs on the host when the sandbox is unavailable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice

import libcst as cst

from execlint.checks import places
from execlint.checks.checked_file import CheckedFile
from execlint.checks.exposure import Exposure
from execlint.checks.isolation.consent import is_opt_in
from execlint.checks.isolation.isolation_finding import isolation_finding
from execlint.checks.isolation.sandbox_use import SANDBOXES, Sandboxes
from execlint.finding import Finding, Origin
from execlint.flow.commands import commands
from execlint.flow.questions import Flow
from execlint.syntax import nodes
from execlint.syntax.conditions import equality
from execlint.syntax.forks import Fork, Forks
from execlint.syntax.tree import find

_MAX_PLACES = 40
_MAX_CALLS_DEEP = 4
_NEAR_CALLS = 2
"""Further from the sink, only the calls that bring it its text are followed."""
_FEW_CALLS = 8
_MAX_CALLS = 40
_MAX_FORKS = 30


def host_fallbacks(file: CheckedFile) -> Iterator[Finding]:
    for exposure in file.exposures():
        yield from _host_fallback(file.flow, exposure)


def _host_fallback(flow: Flow, exposure: Exposure) -> Iterator[Finding]:
    if exposure.trace.origin is Origin.OWN:
        return
    found = _Search(flow, exposure).run()
    if found:
        tree = flow.tree
        when = "is unavailable" if isinstance(found.cause, cst.BaseExpression) else "fails"
        yield isolation_finding(
            tree,
            exposure.sink.node,
            "XEC302",
            f"when the sandbox {when}, the code is run on the host by {exposure.sink.name}",
            "fail closed: raise an error that says what to install, in place of the fallback",
            exposure.trace,
            [places.related(tree, "step", found.node, f"falls back if the sandbox {when}")],
        )


class _Search:
    """Goes from a sink up through the calls that bring it its text."""

    def __init__(self, flow: Flow, exposure: Exposure) -> None:
        self.flow, self.tree, self.exposure = flow, flow.tree, exposure
        self.sandboxes = Sandboxes(flow)
        self._forks = Forks(self.tree, self._suppresses, cache(self._is_wrapped))
        self._conditions = cache(lambda place: list(flow.control.conditions(place)))

    def run(self) -> Fork | None:
        sink = self.exposure.sink
        work: list[list[cst.CSTNode]] = [[sink.node]]
        if sink.model.takes == "command":
            work += [[sink.node, one.node] for one in self.exposure.texts]
        seen: set[cst.CSTNode] = set()
        for count, chain in enumerate(work):
            if count > _MAX_PLACES:
                break
            for fork in islice(self._forks.before(chain[-1]), _MAX_FORKS):
                if self._is_fallback(fork, chain[-1]) and not self._is_chosen(fork, chain):
                    return fork
            function = self.tree.frame(chain[-1])
            if function not in seen and len(chain) <= _MAX_CALLS_DEEP:
                seen.add(function)
                work += [[*chain, one] for one in self._choices_of(function, len(chain))]
        return None

    def _choices_of(self, function: cst.CSTNode, depth: int) -> Iterator[cst.CSTNode]:
        """Where a function is called or picked, and where its class is."""
        if not isinstance(function, cst.FunctionDef):
            return
        word = function.name.value
        is_near = depth <= _NEAR_CALLS
        usage = self.exposure.trace.usages.get(function)
        if usage is None:
            if not (is_near and self.sandboxes.may_be_in(function)):
                return
            usage = self.flow.usage(function)
        for site in (one for one in usage.calls if not one.doubt):
            route = usage.routes.get(site.node)
            yield site.node
            if route and nodes.called_name(site.node) != word:
                yield from (one.node for one in route.trail() if nodes.last_name(one.node) == word)
        owner = self.tree.class_of(function)
        if owner and is_near and self._is_used_near_sandbox(owner):
            yield from (site.node for site in self.flow.callers(owner))

    def _is_used_near_sandbox(self, owner: cst.ClassDef) -> bool:
        home = self.tree.module(owner)
        takers = self.flow.project.importers(home.path, owner.name.value)
        return any(self.sandboxes.may_be_in(module.root) for module in (home, *takers))

    def _suppresses(self, block: cst.With) -> bool:
        called = (one.item.func for one in block.items if isinstance(one.item, cst.Call))
        return any(self.flow.is_one_of(one, "contextlib.suppress") for one in called)

    def _is_wrapped(self) -> bool:
        """Whether the sink's own command is a confined one in some of its forms."""
        site, model = self.exposure.sink.site, self.exposure.sink.model
        if not site or model.takes != "command" or not self.sandboxes.may_be_in(site.node):
            return False
        forms = commands(self.flow, site, model.argument, *model.keywords)
        return any(map(self.sandboxes.confines, forms))

    def _is_fallback(self, fork: Fork, place: cst.CSTNode) -> bool:
        sandboxes = self.sandboxes
        is_test = isinstance(fork.cause, cst.BaseExpression)
        if is_test and self._is_selection(fork.cause):
            return False
        if is_test and sandboxes.may_be_in(place) and self._follows_failed_run(fork, place):
            return True
        if not self._leads_to_sandbox(fork.other_way, place):
            return False
        return sandboxes.is_probe(fork.cause) if is_test else sandboxes.is_touched(fork.cause)

    def _is_selection(self, test: cst.CSTNode) -> bool:
        """Whether it only looks at what a caller has asked for, as `args.mode == "fast"` does."""
        compared = equality(test)
        subject = compared[0] if compared and not nodes.is_constant(compared[1]) else test
        while isinstance(subject, cst.Attribute) and not _is_status(subject):
            subject = subject.value
        is_field = subject is not test
        if (
            not isinstance(subject, cst.Name)
            or not is_field
            or self.flow.classes.self_class(subject)
        ):
            return False
        bindings = self.flow.scopes.reaching(subject).bindings
        return bool(bindings) and all(isinstance(one.owner, cst.Param) for one in bindings)

    def _leads_to_sandbox(self, way: list[cst.CSTNode], place: cst.CSTNode) -> bool:
        """Of a long way, only the calls that are given the place's variables are looked into."""
        sandboxes = self.sandboxes
        calls = list(islice((call for part in way for call in find(part, cst.Call)), _MAX_CALLS))
        if sandboxes.may_be_in(place):
            is_entered = (
                sandboxes.is_entered if len(calls) <= _FEW_CALLS else sandboxes.is_written_in
            )
            if any(map(is_entered, way)):
                return True
        return any(sandboxes.is_entered(call) for call in calls if _share(call, place))

    def _follows_failed_run(self, fork: Fork, place: cst.CSTNode) -> bool:
        """Whether the place is reached where the sandbox gave no result, or a failing status."""
        tests = [one for one in self._conditions(place) if self.tree.contains(fork.cause, one[0])]
        failed = filter(None, (_failed(test, holds) for test, holds in tests))
        made = (end.node for one in failed for end in self.flow.ends(one, callers=False))
        return any(self.sandboxes.is_entered(one) for one in made if isinstance(one, cst.Call))

    def _is_chosen(self, fork: Fork, chain: list[cst.CSTNode]) -> bool:
        """Whether somebody must ask for the host before the fallback gets there."""
        return any(
            self._is_asked(fork, test, holds)
            for place in chain
            for test, holds in self._conditions(place)
        )

    def _is_asked(self, fork: Fork, test: cst.BaseExpression, holds: bool) -> bool:
        if isinstance(test, cst.UnaryOperation):
            return self._is_asked(fork, test.expression, not holds)
        if isinstance(test, cst.BooleanOperation):
            # As after `if not available and not allowed: raise`.
            is_fork = self.tree.contains(fork.cause, test)
            sides = (test.left, test.right)
            return not is_fork and any(self._is_asked(fork, side, holds) for side in sides)
        is_same_function = self.tree.frame(test) is self.tree.frame(fork.node)
        is_near = is_same_function and self.tree.start(test) >= self.tree.start(fork.node)
        return is_opt_in(self.flow, test, holds, is_near) and not self.sandboxes.is_probe(test)


def _failed(test: cst.BaseExpression, holds: bool) -> cst.BaseExpression | None:
    """The result that this outcome of a test shows to be absent, or a failure."""
    compared = equality(test)
    if compared is None:
        return test if _is_status(test) and holds else None
    result, value, is_equal = compared
    if nodes.is_constant(value, "None"):
        return result if holds == is_equal else None
    is_status = _is_status(result) and isinstance(value, cst.Integer)
    return result if is_status and (holds == is_equal) != (nodes.key_value(value) == 0) else None


def _is_status(node: cst.CSTNode) -> bool:
    return SANDBOXES.fits("status", nodes.last_name(node))


def _share(call: cst.Call, place: cst.CSTNode) -> bool:
    """Whether a call is given a variable that the place is given too."""

    def given(node: cst.CSTNode) -> set[str]:
        values = [arg.value for arg in node.args] if isinstance(node, cst.Call) else [node]
        return {name.value for value in values for name in find(value, cst.Name)}

    return bool(given(call) & given(place) - {"self", "None", "True", "False"})
