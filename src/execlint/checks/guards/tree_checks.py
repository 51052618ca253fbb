"""XEC201, XEC202 and XEC203: walks of the syntax tree that stand in front of a sink."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import libcst as cst

from execlint.checks.guards import routes
from execlint.checks.guards.carriers import Context
from execlint.checks.guards.coverage import NOT_TOTAL, is_total
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.kinds import UNSEEN, KindTest, child_fields, kind_tests
from execlint.checks.guards.name_lists import NameLists, NameTest, name_tests
from execlint.checks.guards.refusals import COLLECTS
from execlint.checks.guards.screens import Screen, screen
from execlint.checks.guards.verdicts import Verdicts
from execlint.checks.prose import listed
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, find

Place = tuple[cst.CSTNode, Context]

_IMPORTS = {"Import", "ImportFrom"}
_ANY_KIND = {UNSEEN, "expr", "AST"}
_REACHING = {"Name", "Attribute", "Call", "Subscript", *_ANY_KIND, *_IMPORTS}
_SCREENED = {"Name", "Attribute", "Call", "Lambda", "Global", UNSEEN, *_IMPORTS}
_HARMLESS = {
    *("Expression", "Module", "Expr", "Constant", "Num", "Str", "BinOp", "UnaryOp", "Load"),
    *("Compare", "BoolOp", "List", "Tuple", "Dict"),
}
_WALKS = ("walk", "generic_visit", "iter_child_nodes", "super")


def tree_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    by_tree: dict[cst.CSTNode, dict[cst.CSTNode, Context]] = defaultdict(dict)
    for look in looks:
        if look.root is not None:
            by_tree[look.root].setdefault(verdicts.tree.frame(look.node), look.context)
    for functions in by_tree.values():
        walk = _Walk(verdicts, functions)
        if guard := walk.allowlist() or walk.denylist():
            yield guard


def _kinds(tests: Iterable[KindTest]) -> set[str]:
    return {kind for test in tests for kind in test.kinds}


def _is_list(one: Screen) -> bool:
    kinds = one.test.kinds
    if one.refuses_match is False:
        return UNSEEN in kinds or len(kinds) > (1 if kinds & _HARMLESS else 2)
    return one.refuses_match is None and len(kinds) > 3 and len(kinds & _HARMLESS) > 1


def _gathers_variables(tree: Tree, function: cst.CSTNode) -> bool:
    """As in `names.add(node.id)`."""
    calls = (tree.call_given(tree.reference(name)) for name in tree.names("id", function))
    return any(nodes.called_name(call) in COLLECTS for call in calls)


def _otherwise(tree: Tree, test: cst.CSTNode) -> cst.CSTNode | None:
    """What runs when neither this test nor the later ones of its block match."""
    statement = tree.statement(test)
    if isinstance(statement, cst.Match):
        last = statement.cases[-1]
        is_default = isinstance(last.pattern, cst.MatchAs) and not last.pattern.pattern
        if is_default:
            return last.body
    elif not isinstance(statement, cst.If):
        return None
    branch: cst.CSTNode | None = statement
    while isinstance(branch, cst.If):
        branch = branch.orelse
    if isinstance(branch, cst.Else):
        return branch
    is_skipped = isinstance(statement, cst.Match) or nodes.leaves(statement.body)
    block = tree.enclosing(statement, cst.IndentedBlock)
    return nodes.last_statement(block) if is_skipped else None


class _Walk:
    """The functions that look at one tree."""

    def __init__(self, verdicts: Verdicts, functions: dict[cst.CSTNode, Context]) -> None:
        self.verdicts, self.semantics, self.tree = verdicts, verdicts.semantics, verdicts.tree
        self.functions = functions
        self.tests = {
            test: context
            for function, context in functions.items()
            for test in kind_tests(self.semantics, function)
            if not test.of_child
            and (UNSEEN not in test.kinds or test.subject in verdicts.looked_at)
        }
        self.screens = [one for pair in self.tests.items() if (one := screen(verdicts, *pair))]
        self.denied = _kinds(one.test for one in self.screens if one.is_outright)

    def allowlist(self) -> Guard | None:
        lists = [(one.test.node, one.context) for one in self.screens if _is_list(one)]
        place = lists[0] if lists else self._default_refusal()
        if place is None:
            return None
        refused = _kinds(one.test for one in self.screens if one.is_outright and one.refuses_match)
        admitted = _kinds(self.tests) - refused
        if not lists and len(admitted & _HARMLESS) < 2:
            return None
        if not admitted & _REACHING and self._sees_every_node(admitted):
            return self._closed(place)
        return self._open_allowlist(place, admitted)

    def _default_refusal(self) -> Place | None:
        """The `generic_visit`, last `else` or last statement that refuses all other kinds."""
        for function, context in self.functions.items():
            if (
                isinstance(function, cst.FunctionDef)
                and function.name.value == "generic_visit"
                and self._refuses(function.body, context)
            ):
                return function, context
        for test, context in self.tests.items():
            is_method = isinstance(test.node, cst.FunctionDef)
            if not is_method and self._refuses(_otherwise(self.tree, test.node), context):
                return test.node, context
        return None

    def _refuses(self, block: cst.CSTNode | None, context: Context) -> bool:
        is_refusal = self.verdicts.refusals.is_refusal(block, context)
        holds_the_run = block and context.anchor and self.tree.contains(block, context.anchor)
        return bool(is_refusal) and not holds_the_run and self.verdicts.stops(block, context)

    def _sees_every_node(self, admitted: set[str]) -> bool:
        """It uses a general walk, or goes into each field of each kind by itself."""
        if any(self._mentions(word) for word in _WALKS):
            return True
        return all(self._mentions(field) for kind in admitted for field in child_fields(kind))

    def _mentions(self, word: str) -> bool:
        names = (name for one in self.functions for name in self.tree.names(word, one))
        return any(not isinstance(self.tree.parent(name), cst.FunctionDef) for name in names)

    def _closed(self, place: Place) -> Guard:
        node, name, call = checker(self.tree, *place)
        is_closed = is_total(self.verdicts, *place)
        message = (
            f"{name} admits no name, attribute, call or subscript; huge numbers can still"
            " exhaust time and memory, and one more kind on its list would open it"
        )
        message += "" if is_closed else NOT_TOTAL
        return Guard("XEC201", node, message, routes.ONLY_RESOURCES, is_closed, call=call)

    def _open_allowlist(self, place: Place, admitted: set[str]) -> Guard:
        node, name, call = checker(self.tree, *place)
        names = NameLists(self.semantics, self.functions)
        everything = bool(admitted & _ANY_KIND) or not admitted & _REACHING
        attributes, calls = (everything or kind in admitted for kind in ("Attribute", "Call"))
        open_routes = routes.open_routes(
            lambda one: (
                not attributes or names.blocks_attribute(one) or (not calls and "format" in one)
            ),
            lambda one: not calls or names.blocks_name(one),
            import_statements=not admitted & _IMPORTS,
        )
        if admitted & _IMPORTS and {"Call", "Attribute"} <= admitted:
            message = f"{name} admits Import, Call and Attribute, which together allow any program"
            return Guard("XEC203", node, message, open_routes, call=call)
        what = listed(sorted(admitted & _REACHING - {UNSEEN})) or "a list of node kinds"
        message = f"{name} admits {what}, and a node's kind does not say what it can reach"
        return Guard("XEC201", node, message, open_routes, call=call)

    def denylist(self) -> Guard | None:
        screens = [
            one
            for one in self.screens
            if one.test.kinds & _SCREENED
            and one.refuses_match is not False
            and not self._sorts(one)
        ]
        names = NameLists(self.semantics, self.functions)
        if telling := [one for one in screens if self._looks_for_danger(one)]:
            kinds = _kinds(one.test for one in screens)
            return self._open_denylist(self._main_screen(telling), kinds, names)
        if place := self._name_screen():
            return self._open_denylist(place, _kinds(self.tests), names)
        return None

    def _sorts(self, one: Screen) -> bool:
        """Whether another filter keeps what this one drops, as when imports are moved up."""
        dropping = self.verdicts.refusals.dropping
        return any(
            (kept := dropping(test.node)) and kept.when != test.true_on_match
            for test in self.tests
            if test.kinds == one.test.kinds
        )

    def _looks_for_danger(self, one: Screen) -> bool:
        """A test for a call of `range`, say, is no sandbox."""
        function = self._function(one)
        if one.test.kinds & _IMPORTS:
            words = {word for test in name_tests(self.semantics, function) for word in test.words}
            return words != {"__future__"}
        if one.refuses_match and one.is_outright and not _gathers_variables(self.tree, function):
            return True
        helpers = (
            helper
            for helper, context in self.functions.items()
            if any(self.tree.contains(function, call) for call in context.calls)
        )
        return NameLists(self.semantics, dict.fromkeys([function, *helpers])).is_screening

    def _function(self, one: Screen) -> cst.CSTNode:
        node = one.test.node
        return node if isinstance(node, cst.FunctionDef) else self.tree.frame(node)

    def _main_screen(self, screens: list[Screen]) -> Place:
        """The first test in the function or visitor that has most of them."""

        def owner(one: Screen) -> cst.CSTNode:
            return checker(self.tree, one.test.node, one.context)[0]

        counts = Counter(map(owner, screens))
        first = max(screens, key=lambda one: counts[owner(one)])
        place = first.test.node, first.context
        return (self._only_lists(first) and self._name_screen()) or place

    def _only_lists(self, one: Screen) -> bool:
        """Whether it gathers names, and leaves the judging of them to another function."""
        function = self._function(one)
        if not one.context.calls or any(find(function, cst.Raise, cst.FormattedString)):
            return False
        return not any(name_tests(self.semantics, function)) and bool(
            self.tree.names("name", function) or self.tree.names("id", function)
        )

    def _name_screen(self) -> Place | None:
        """A test of the names that were taken from the tree."""
        for function, context in self.functions.items():
            for test in name_tests(self.semantics, function):
                if test.subject in self.verdicts.looked_at and self._screens_names(test, context):
                    return test.node, context
        return None

    def _screens_names(self, test: NameTest, context: Context) -> bool:
        refusal = self.verdicts.refusals.of(test.node, context)
        if refusal is None or not self.verdicts.decides(test.node, context):
            return False
        if refusal.when == test.true_on_match:
            return test.names_dangers
        return test.is_list and bool(test.words) and bool(_kinds(self.tests) & _SCREENED)

    def _open_denylist(self, place: Place, kinds: set[str], names: NameLists) -> Guard:
        node, name, call = checker(self.tree, *place)
        denied = self.denied
        open_routes = routes.open_routes(
            lambda one: (
                "Attribute" in denied
                or names.blocks_attribute(one)
                or ("Call" in denied and "format" in one)
            ),
            lambda one: bool(denied & {"Call", "Name"}) or names.blocks_name(one),
            import_statements=denied >= _IMPORTS,
        )
        if kinds & _IMPORTS and {"Call", "Attribute"} <= kinds:
            message = f"{name} screens Import, Call and Attribute, which confines nothing"
            return Guard("XEC203", node, message, open_routes, call=call)
        what = listed(sorted(kinds & _SCREENED - {UNSEEN})) or "the nodes of the code"
        message = f"{name} screens {what}, and lets through whatever it does not list"
        return Guard("XEC202", node, message, open_routes, call=call)
