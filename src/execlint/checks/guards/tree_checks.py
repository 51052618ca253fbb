"""XEC201, XEC202 and XEC203: walks of the syntax tree that stand in front of a sink."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import escape_routes as routes
from execlint.checks.guards import shapes
from execlint.checks.guards.comparisons import Match
from execlint.checks.guards.effects import is_transformer
from execlint.checks.guards.guard import Check, Guard, reported_at
from execlint.checks.guards.inserted_checks import inserted_checks
from execlint.checks.guards.name_checks import (
    blocked_names,
    denies_dangers,
    is_screening,
    name_checks,
)
from execlint.checks.guards.node_kinds import UNSEEN, KindTest, child_fields, kind_tests
from execlint.checks.guards.subjects import Part, Subject
from execlint.checks.guards.totality import Totality
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.checks.sentences import listed
from execlint.ir import Instruction

_IMPORTS = {"Import", "ImportFrom"}
_ANY_KIND = {UNSEEN, "expr", "AST"}
_REACHING = {"Name", "Attribute", "Call", "Subscript", *_ANY_KIND, *_IMPORTS}
_SCREENED = {"Name", "Attribute", "Call", "Lambda", "Global", UNSEEN, *_IMPORTS}
_HARMLESS = {
    *("Expression", "Module", "Expr", "Constant", "Num", "Str", "BinOp", "UnaryOp", "Load"),
    *("Compare", "BoolOp", "List", "Tuple", "Dict"),
}
_WALKS = ("walk", "generic_visit", "iter_child_nodes", "super")


def tree_guards(totality: Totality, subjects: list[Subject]) -> Iterator[Guard]:
    by_tree: dict[Instruction, list[Subject]] = defaultdict(list)
    for subject in subjects:
        if subject.root is not None:
            by_tree[subject.root].append(subject)
    for inside in by_tree.values():
        walk = _Walk(totality, inside)
        if guard := walk.allowlist() or walk.denylist():
            yield guard


def _denied(checks: Iterable[Check]) -> set[str]:
    return {kind for check in checks for kind in check.denies}


def _span_any_program(kinds: set[str]) -> bool:
    return bool(kinds & _IMPORTS) and {"Call", "Attribute"} <= kinds


def _is_allowlist(check: Check) -> bool:
    kinds, outcome = check.admits or frozenset(check.denies), check.outcome
    harmless = len(kinds & _HARMLESS)
    if outcome.refuses_when is None or check.is_by_doubtful_default:
        return len(kinds) > 3 and harmless > 1
    if outcome.effect is Effect.DROPS and not harmless:
        return False  # It picks out the definitions or imports of a program.
    return bool(check.admits) and (UNSEEN in kinds or len(kinds) > (1 if harmless else 2))


def _is_asked_about(name: Instruction) -> bool:
    call = ir.call_given(name)
    return call is not None and call.called_name not in guard_list("collect")


class _Walk:
    """The functions that look at one tree."""

    def __init__(self, totality: Totality, subjects: list[Subject]) -> None:
        self.totality, self.outcomes, self.flow = totality, totality.outcomes, totality.flow
        self.subjects = subjects
        self.bodies: dict[ir.Body, Subject] = {}
        for subject in subjects:
            self.bodies.setdefault(subject.value.body, subject)
        self.tests = {
            test: subject
            for body, subject in self.bodies.items()
            for test in kind_tests(self.flow, body)
            if not test.is_of_child and (UNSEEN not in test.kinds or test.subject in totality.seen)
        }
        self.kinds = {kind for test in self.tests for kind in test.kinds}
        self.matched = frozenset(test.matched for test in self.tests if test.matched)
        self.names = list(name_checks(self.outcomes, subjects))
        self.checks = [check for pair in self.tests.items() if (check := self._check(*pair))]
        self.refused = _denied(check for check in self.checks if check.is_outright)

    def _check(self, test: KindTest, subject: Subject) -> Check | None:
        if test.is_method:
            effect = self._effect_of_method(test.test.body, subject)
            outcome = Outcome(True, effect) if effect else None
        else:
            outcome = self.outcomes.of(test.test, subject.context)
        if outcome and outcome.refuses_when is (not test.true_on_match):
            return Check(test.test, subject, outcome, admits=test.kinds)
        return Check(test.test, subject, outcome, denies=tuple(test.kinds)) if outcome else None

    def _effect_of_method(self, method: ir.Body, subject: Subject) -> Effect:
        effect = self.outcomes.effect_from(method.blocks[0], subject.context)
        if not is_transformer(self.flow, method):
            return effect
        inserted = list(inserted_checks(self.flow, self.totality.exposure, method))
        self.names += inserted
        return max(effect, Effect.CONDITIONAL) if inserted else effect

    def allowlist(self) -> Guard | None:
        lists = list(filter(_is_allowlist, self.checks))
        check = lists[0] if lists else self._default_refusal()
        admitted = self.kinds - self.refused
        if check is None or (not lists and (len(admitted & _HARMLESS) < 2 or self._evaluates())):
            return None
        place, name, call = reported_at(check.test, check.context)
        check = replace(check, admits=frozenset(admitted), admitting=self.matched)
        if not admitted & _REACHING and self._sees_every_node(admitted):
            message = (
                f"{name} admits no name, attribute, call or subscript; huge numbers can still"
                " exhaust time and memory, and one more kind on its list would let code through"
            )
            checks = [self.totality.judged(use) for use in self._uses(check)]
            guard = Guard("XEC201", place, message, routes.EVERY_ROUTE, checks, call)
            return replace(guard, admits_only_arithmetic=True)
        # A list that cannot be read, or that is not applied to every node, refuses nothing surely.
        is_open = admitted & _ANY_KIND or not admitted & _REACHING
        blocks = self._blocks(set() if is_open else _REACHING - admitted)
        if _span_any_program(admitted):
            message = f"{name} admits Import, Call and Attribute, which together allow any program"
            return Guard("XEC203", place, message, blocks, [check], call)
        what = listed(sorted(admitted & _REACHING - {UNSEEN})) or "a list of node kinds"
        message = f"{name} admits {what}, and a node's kind does not say what it can reach"
        return Guard("XEC201", place, message, blocks, [check], call)

    def _evaluates(self) -> bool:
        """Return whether it returns the values of constants, as an evaluator does and no check."""
        for test in self.tests:
            function = test.test.scope
            if test.kinds <= {"Constant", "Num", "Str"} and isinstance(function, ir.Function):
                start = test.matched or function.body.blocks[0]
                results = (end.value for end in function.exits if start.dominates(end.block))
                if any(value and ir.source_of(value).name in ("value", "n") for value in results):
                    return True
        return False

    def _uses(self, check: Check) -> Iterator[Check]:
        """Yield the same check, for each text that it is applied to."""
        uses: dict[object, Subject] = {}
        for subject in (use for use in self.subjects if use.value.body is check.test.body):
            uses.setdefault((subject.context.read, subject.context.run), subject)
        for subject in uses.values():
            if subject.context == check.context:
                yield check
            elif outcome := self.outcomes.of(check.test, subject.context):
                yield replace(check, subject=subject, outcome=outcome)

    def _default_refusal(self) -> Check | None:
        """Return the `generic_visit`, or the first of some tests, that refuses all other kinds."""
        starts = [
            (body.instructions[0], subject)
            for body, subject in self.bodies.items()
            if body.scope.name == "generic_visit"
        ]
        for test, subject in self.tests.items():
            run = subject.context.run_after(test.test)
            is_dispatch = run and any(side.dominates(run.block) for side in self.matched)
            if not is_dispatch and any(map(test.leads_to, self.tests)):
                starts.append((test.test, subject))
        for start, subject in starts:
            closed = () if isinstance(start, ir.Parameter) else self.matched
            effect = self.outcomes.effect_from(start.block, subject.context, closed)
            if effect > Effect.CONDITIONAL and effect is not Effect.DROPS:
                return Check(start, subject, Outcome(False, effect))
        return None

    def _sees_every_node(self, admitted: set[str]) -> bool:
        """Return whether it uses a general walk, or goes into each field of each kind by itself."""
        if not any(map(self._mentions, _WALKS)):
            return all(self._mentions(field) for kind in admitted for field in child_fields(kind))
        # A visitor's method for one kind takes the place of the general walk.
        return all(
            method.test.body.named("generic_visit")
            or all(map(method.test.body.named, child_fields(kind)))
            for method in self.tests
            if method.is_method
            for kind in method.kinds & admitted
        )

    def _goes_deep(self) -> bool:
        """Return whether it looks below the top-level statements, which can hide anything."""
        is_recursive = any(body.named(body.scope.name) for body in self.bodies)
        is_visitor = any(body.scope.name.startswith("visit_") for body in self.bodies)
        return is_recursive or is_visitor or any(map(self._mentions, _WALKS))

    def _mentions(self, word: str) -> bool:
        return any(body.named(word) for body in self.bodies)

    def _blocks(self, refused: set[str]) -> frozenset[str]:
        if not self._goes_deep():
            return frozenset()
        by_kind = {
            "Attribute": routes.ATTRIBUTES,
            "Call": routes.BUILTINS | routes.FORMATTERS,
            "Name": routes.BUILTINS,
        }
        statement = routes.IMPORT_STATEMENT if refused >= _IMPORTS else frozenset()
        kinds = routes.union(by_kind.get(kind, ()) for kind in refused)
        return kinds | statement | blocked_names(self.names)

    def denylist(self) -> Guard | None:
        screens = [check for check in self.checks if _SCREENED & {*check.denies}]
        screens = [check for check in screens if not self._only_sorts(check)]
        if _denied(screens) & _SCREENED == {"Global"}:
            screens = []  # Alone, that is about where the code is put.
        named = next(filter(self._screens_names, self.names), None)
        if telling := list(filter(self._looks_for_danger, screens)):
            owners = [reported_at(check.test, check.context)[0] for check in telling]
            check = telling[owners.index(Counter(owners).most_common(1)[0][0])]
            kinds = _denied(screens)
            check = named if named and self._only_lists(check) else check
        elif named:
            check, kinds = named, self.kinds
        else:
            return None
        place, name, call = reported_at(check.test, check.context)
        blocks = self._blocks(self.refused)
        if _span_any_program(kinds):
            message = f"{name} screens Import, Call and Attribute, which confines nothing"
            return Guard("XEC203", place, message, blocks, [check], call)
        what = listed(sorted(kinds & _SCREENED - {UNSEEN})) or "the nodes of the code"
        message = f"{name} screens {what}, and lets through whatever it does not list"
        return Guard("XEC202", place, message, blocks, [check], call)

    def _only_sorts(self, check: Check) -> bool:
        """Return whether another filter keeps what this one drops, as when imports are moved up."""
        kept = (check for check in self.checks if check.outcome.effect is Effect.DROPS)
        return any(other.admits == frozenset(check.denies) for other in kept)

    def _looks_for_danger(self, check: Check) -> bool:
        """A test for a call of `range`, or for `import *`, is no sandbox."""
        function = check.test.scope
        if check.is_outright and check.outcome.effect is not Effect.DIVERTS:
            return True
        names = [name for name in self.names if self._is_within(name, function)]
        if not _IMPORTS & {*check.denies} or check.outcome.effect is Effect.REWRITES:
            return any(map(is_screening, names))
        forms = {*guard_list("import-forms")}
        if names:
            modules = (name for name in names if not name.denies or {*name.denies} - forms)
            return any(
                name.is_outright or name.match is Match.MEMBER or denies_dangers(name)
                for name in modules
            )
        # The name of the module may be put to a policy that cannot be read.
        modules_named = (subject for subject in self.subjects if subject.part is Part.MODULE)
        imported = (subject for subject in modules_named if _is_asked_about(subject.value))
        return any(self.outcomes.of(subject.value, subject.context) for subject in imported)

    def _is_within(self, check: Check, function: ir.Scope) -> bool:
        places = (check.test, check.context.read, *check.context.calls)
        return any(function in place.scope.outwards() for place in places)

    def _only_lists(self, check: Check) -> bool:
        """Return whether it gathers names, and leaves the judging of them to another function."""
        function, body = check.test.scope, check.test.body
        if not check.context.calls or not isinstance(function, ir.Function):
            return False
        has_messages = any(isinstance(value, ir.Format) for value in body.instructions)
        is_judge = any(
            function in (name.test.scope, name.context.read.scope) for name in self.names
        )
        if has_messages or is_judge or shapes.raises(self.flow, function):
            return False
        return bool(body.named("name") or body.named("id"))

    def _screens_names(self, check: Check) -> bool:
        if check.outcome.refuses_when is None or check.outcome.effect is Effect.REWRITES:
            return False
        if check.is_by_doubtful_default:
            return False
        is_list = check.admits and check.match is Match.MEMBER and self.kinds & _SCREENED
        return denies_dangers(check) or bool(is_list)
