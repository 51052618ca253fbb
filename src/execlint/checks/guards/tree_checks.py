"""XEC201, XEC202 and XEC203: walks of the syntax tree that stand in front of a sink."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import libcst as cst

from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import escape_routes as routes
from execlint.checks.guards.comparisons import Match
from execlint.checks.guards.effects import SUITES, Effect
from execlint.checks.guards.guard import Check, Guard, function_of, reported_at
from execlint.checks.guards.inserted_checks import inserted_checks
from execlint.checks.guards.name_checks import (
    blocked_names,
    denies_dangers,
    is_screening,
    name_checks,
)
from execlint.checks.guards.node_kinds import UNSEEN, KindTest, child_fields, kind_tests
from execlint.checks.guards.outcomes import Outcome
from execlint.checks.guards.subjects import Part, Subject
from execlint.checks.guards.totality import Totality
from execlint.checks.sentences import listed
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, find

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
    by_tree: dict[cst.CSTNode, list[Subject]] = defaultdict(list)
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


def _otherwise(tree: Tree, test: cst.CSTNode) -> cst.CSTNode | None:
    """What runs when neither this test nor the later ones of its block match."""
    statement = tree.statement(test)
    if isinstance(statement, cst.Match):
        last = statement.cases[-1]
        if isinstance(last.pattern, cst.MatchAs) and not last.pattern.pattern:
            return last.body
    elif not isinstance(statement, cst.If):
        return None
    branch: cst.CSTNode | None = statement
    while isinstance(branch, cst.If):
        branch = branch.orelse
    if isinstance(branch, cst.Else):
        return branch
    is_skipped = isinstance(statement, cst.Match) or nodes.leaves(statement.body)
    return nodes.last_statement(tree.enclosing(statement, *SUITES)) if is_skipped else None


class _Walk:
    """The functions that look at one tree."""

    def __init__(self, totality: Totality, subjects: list[Subject]) -> None:
        self.totality, self.outcomes, self.tree = totality, totality.outcomes, totality.tree
        self.subjects = subjects
        self.functions: dict[cst.CSTNode, Subject] = {}
        for subject in subjects:
            self.functions.setdefault(self.tree.frame(subject.node), subject)
        self.tests = {
            test: subject
            for function, subject in self.functions.items()
            for test in kind_tests(totality.flow, function)
            if not test.of_child and (UNSEEN not in test.kinds or test.subject in totality.seen)
        }
        self.kinds = {kind for test in self.tests for kind in test.kinds}
        self.names = list(name_checks(self.outcomes, subjects))
        self.checks = [one for pair in self.tests.items() if (one := self._check(*pair))]
        self.refused = _denied(one for one in self.checks if one.is_outright)

    def _check(self, test: KindTest, subject: Subject) -> Check | None:
        if isinstance(test.node, cst.FunctionDef):
            effect = self.outcomes.effects.of(test.node.body, subject.context)
            if self.outcomes.effects.is_in_transformer(test.node.body):
                effect = self._transformed(test.node, effect)
            outcome = Outcome(True, effect) if effect else None
        else:
            outcome = self.outcomes.of(test.node, subject.context)
        if outcome and outcome.refuses_when is (not test.true_on_match):
            return Check(test.node, subject, outcome, admits=test.kinds)
        return Check(test.node, subject, outcome, denies=tuple(test.kinds)) if outcome else None

    def _transformed(self, method: cst.FunctionDef, effect: Effect) -> Effect:
        if not any(find(method, cst.Return, nested=False)):
            return max(effect, Effect.DROPS)
        inserted = list(inserted_checks(self.totality.flow, self.totality.exposure, method))
        self.names += inserted
        return max(effect, Effect.CONDITIONAL) if inserted else effect

    def allowlist(self) -> Guard | None:
        lists = list(filter(_is_allowlist, self.checks))
        check = lists[0] if lists else self._default_refusal()
        admitted = self.kinds - self.refused
        if check is None or (not lists and (len(admitted & _HARMLESS) < 2 or self._evaluates())):
            return None
        node, name, call = reported_at(self.tree, check.test, check.context)
        check = replace(check, admits=frozenset(admitted))
        if not admitted & _REACHING and self._sees_every_node(admitted):
            message = (
                f"{name} admits no name, attribute, call or subscript; huge numbers can still"
                " exhaust time and memory, and one more kind on its list would let code through"
            )
            its_list = {one.node for one in self.tests}
            checks = [self.totality.judged(one, its_list) for one in self._uses(check)]
            guard = Guard("XEC201", node, message, routes.EVERY_ROUTE, checks, call)
            return replace(guard, admits_only_arithmetic=True)
        # A list that cannot be read, or that is not applied to every node, refuses nothing surely.
        is_open = admitted & _ANY_KIND or not admitted & _REACHING
        blocks = self._blocks(set() if is_open else _REACHING - admitted)
        if _span_any_program(admitted):
            message = f"{name} admits Import, Call and Attribute, which together allow any program"
            return Guard("XEC203", node, message, blocks, [check], call)
        what = listed(sorted(admitted & _REACHING - {UNSEEN})) or "a list of node kinds"
        message = f"{name} admits {what}, and a node's kind does not say what it can reach"
        return Guard("XEC201", node, message, blocks, [check], call)

    def _evaluates(self) -> bool:
        """Whether it returns the values of constants, as an evaluator does and no check."""
        tree, scopes = self.tree, self.totality.flow.scopes
        tests = (one.node for one in self.tests if one.kinds <= {"Constant", "Num", "Str"})
        cases = (tree.enclosing(one, cst.MatchCase) or tree.statement(one) for one in tests)
        ends = (nodes.last_statement(getattr(one, "body", None)) for one in cases)
        for result in (one.value for one in ends if isinstance(one, cst.Return)):
            bindings = scopes.seen_by(result)
            is_field = isinstance(result, cst.Attribute) and result.attr.value in ("value", "n")
            if is_field or any(isinstance(one.owner, cst.MatchAs) for one in bindings):
                return True
        return False

    def _uses(self, check: Check) -> Iterator[Check]:
        """The same check, for each text that it is applied to."""
        frame = function_of(self.tree, check.test)
        uses: dict[object, Subject] = {}
        for subject in (one for one in self.subjects if self.tree.frame(one.node) is frame):
            uses.setdefault((subject.context.read, subject.context.run), subject)
        for subject in uses.values():
            if subject.context == check.context:
                yield check
            elif isinstance(check.test, cst.FunctionDef | cst.BaseSuite | cst.BaseSmallStatement):
                yield replace(check, subject=subject)
            elif outcome := self.outcomes.of(check.test, subject.context):
                yield replace(check, subject=subject, outcome=outcome)

    def _default_refusal(self) -> Check | None:
        """The `generic_visit`, last `else` or last statement that refuses all other kinds."""
        blocks: list[tuple[cst.CSTNode, cst.CSTNode | None, Subject]] = [
            (function, function.body, subject)
            for function, subject in self.functions.items()
            if isinstance(function, cst.FunctionDef) and function.name.value == "generic_visit"
        ]
        for test, subject in self.tests.items():
            if not isinstance(test.node, cst.FunctionDef):
                blocks.append((test.node, _otherwise(self.tree, test.node), subject))
        for place, block, subject in blocks:
            if block is None or self.outcomes.effects.holds_any_run(block):
                continue
            if (effect := self.outcomes.effects.of(block, subject.context)) > Effect.CONDITIONAL:
                return Check(place, subject, Outcome(False, effect))
        return None

    def _sees_every_node(self, admitted: set[str]) -> bool:
        """It uses a general walk, or goes into each field of each kind by itself."""
        if not any(map(self._mentions, _WALKS)):
            return all(self._mentions(field) for kind in admitted for field in child_fields(kind))
        # A visitor's method for one kind takes the place of the general walk.
        methods = [one for one in self.tests if isinstance(one.node, cst.FunctionDef)]
        return all(
            self.tree.names("generic_visit", method.node)
            or all(self.tree.names(field, method.node) for field in child_fields(kind))
            for method in methods
            for kind in method.kinds & admitted
        )

    def _goes_deep(self) -> bool:
        """Whether it looks below the top-level statements, in which code can hide anything."""
        functions = [one for one in self.functions if isinstance(one, cst.FunctionDef)]
        names = [one.name.value for one in functions]
        is_recursive = any(len(self.tree.names(one.name.value, one)) > 1 for one in functions)
        is_visitor = any(name.startswith("visit_") for name in names)
        return is_recursive or is_visitor or any(map(self._mentions, _WALKS))

    def _mentions(self, word: str) -> bool:
        names = (name for one in self.functions for name in self.tree.names(word, one))
        return any(not isinstance(self.tree.parent(name), cst.FunctionDef) for name in names)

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
        screens = [one for one in self.checks if _SCREENED & {*one.denies}]
        screens = [one for one in screens if not self._only_sorts(one)]
        if _denied(screens) & _SCREENED == {"Global"}:
            screens = []  # Alone, that is about where the code is put.
        named = next(filter(self._screens_names, self.names), None)
        if telling := list(filter(self._looks_for_danger, screens)):
            owners = [reported_at(self.tree, one.test, one.context)[0] for one in telling]
            check = telling[owners.index(Counter(owners).most_common(1)[0][0])]
            kinds = _denied(screens)
            check = named if named and self._only_lists(check) else check
        elif named:
            check, kinds = named, self.kinds
        else:
            return None
        node, name, call = reported_at(self.tree, check.test, check.context)
        blocks = self._blocks(self.refused)
        if _span_any_program(kinds):
            message = f"{name} screens Import, Call and Attribute, which confines nothing"
            return Guard("XEC203", node, message, blocks, [check], call)
        what = listed(sorted(kinds & _SCREENED - {UNSEEN})) or "the nodes of the code"
        message = f"{name} screens {what}, and lets through whatever it does not list"
        return Guard("XEC202", node, message, blocks, [check], call)

    def _only_sorts(self, check: Check) -> bool:
        """Whether another filter keeps what this one drops, as when imports are moved up."""
        kept = (one for one in self.checks if one.outcome.effect is Effect.DROPS)
        return any(one.admits == frozenset(check.denies) for one in kept)

    def _looks_for_danger(self, check: Check) -> bool:
        """A test for a call of `range`, or for `import *`, is no sandbox."""
        function = function_of(self.tree, check.test)
        if check.is_outright and check.outcome.effect is not Effect.DIVERTS:
            return True
        names = [one for one in self.names if self._is_within(one, function)]
        if not _IMPORTS & {*check.denies} or check.outcome.effect is Effect.REWRITES:
            return any(map(is_screening, names))
        forms = {*guard_list("import-forms")}
        if names:
            modules = (one for one in names if not one.denies or {*one.denies} - forms)
            return any(
                one.is_outright or one.match is Match.MEMBER or denies_dangers(one)
                for one in modules
            )
        imported = (one for one in self.subjects if one.part is Part.MODULE)
        return any(self.outcomes.of(one.node, one.context) for one in imported)

    def _is_within(self, check: Check, function: cst.CSTNode) -> bool:
        places = (check.test, check.context.read, *check.context.calls)
        return any(self.tree.contains(function, one) for one in places)

    def _only_lists(self, check: Check) -> bool:
        """Whether it gathers names, and leaves the judging of them to another function."""
        function = function_of(self.tree, check.test)
        if not check.context.calls or any(find(function, cst.Raise, cst.FormattedString)):
            return False
        judges = ((function_of(self.tree, one.test), one.context.read) for one in self.names)
        is_judge = any(function in places for places in judges)
        return not is_judge and any(self.tree.names(word, function) for word in ("name", "id"))

    def _screens_names(self, check: Check) -> bool:
        if check.outcome.refuses_when is None or check.outcome.effect is Effect.REWRITES:
            return False
        if check.is_by_doubtful_default:
            return False
        is_list = check.admits and check.match is Match.MEMBER and self.kinds & _SCREENED
        return denies_dangers(check) or bool(is_list)
