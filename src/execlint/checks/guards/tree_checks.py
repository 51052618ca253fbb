"""XEC201, XEC202 and XEC203: walks of the syntax tree that stand in front of a sink."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst

from execlint.checks.guards import routes
from execlint.checks.guards.carriers import Context
from execlint.checks.guards.guard import Guard, checker
from execlint.checks.guards.inspection import Look
from execlint.checks.guards.kinds import UNSEEN, KindTest, kind_tests
from execlint.checks.guards.name_lists import NameLists
from execlint.checks.guards.verdicts import Verdicts, refuses, refuses_when
from execlint.checks.prose import listed
from execlint.syntax import nodes
from execlint.syntax.tree import find

_IMPORTS = {"Import", "ImportFrom"}
_REACHING = {"Name", "Attribute", "Call", "Subscript", "expr", "AST", UNSEEN, *_IMPORTS}
_SCREENED = {"Name", "Attribute", "Call", "Lambda", "Global", UNSEEN, *_IMPORTS}
_HARMLESS = {
    *("Expression", "Module", "Expr", "Constant", "Num", "Str", "BinOp", "UnaryOp", "Load"),
    *("Compare", "BoolOp", "List", "Tuple", "Dict"),
}


@dataclass(frozen=True)
class _Screen:
    test: KindTest
    context: Context
    refuses_match: bool | None
    """True where a node of these kinds is refused, False where any other is."""
    is_outright: bool
    """No further condition stands between the match and the refusal."""


def tree_guards(verdicts: Verdicts, looks: list[Look]) -> Iterator[Guard]:
    by_tree: dict[cst.CSTNode, dict[cst.CSTNode, Context]] = defaultdict(dict)
    for look in looks:
        if look.root is not None:
            by_tree[look.root].setdefault(verdicts.tree.frame(look.node), look.context)
    for functions in by_tree.values():
        if guard := _Walk(verdicts, functions).guard():
            yield guard


class _Walk:
    """The functions that look at one tree."""

    def __init__(self, verdicts: Verdicts, functions: dict[cst.CSTNode, Context]) -> None:
        self.verdicts, self.semantics, self.tree = verdicts, verdicts.semantics, verdicts.tree
        self.functions = functions
        self.tests = [
            (test, context)
            for function, context in functions.items()
            for test in kind_tests(self.semantics, function)
        ]
        self.screens = [one for pair in self.tests if (one := self._screen(*pair))]

    def _screen(self, test: KindTest, context: Context) -> _Screen | None:
        node = test.node
        if isinstance(node, cst.FunctionDef):
            drops = self._transforms(node) and (_drops(node) or self._defuses(node))
            if not (drops or self.verdicts.stops(node.body, context)):
                return None
            is_outright = refuses(node.body) or self._only_delegates(node.body)
            is_outright = is_outright or (drops and not any(find(node, cst.If)))
            return _Screen(test, context, True if is_outright else None, is_outright)
        if self.verdicts.changes(node):
            kept = isinstance(self.tree.parent(node), cst.CompIf) == test.true_on_match
            return None if kept else _Screen(test, context, True, True)
        if not self.verdicts.decides(node, context):
            return None
        if (
            case := self.tree.enclosing(node, cst.MatchCase)
            if type(node) is cst.MatchClass
            else None
        ):
            is_outright = refuses(case.body) and not case.guard and not getattr(node, "kwds", ())
            return _Screen(test, context, True if is_outright else None, is_outright)
        when = refuses_when(self.tree, node, context)
        refuses_match = None if when is None else when == test.true_on_match
        parent = self.tree.parent(node)
        is_alone = not (
            isinstance(parent, cst.BooleanOperation) and type(parent.operator) is cst.And
        )
        return _Screen(test, context, refuses_match, is_alone and self._ends_there(node, when))

    def _transforms(self, method: cst.FunctionDef) -> bool:
        owner = self.tree.class_of(method)
        bases = self.semantics.classes.outside_bases(owner) if owner else []
        return any(base.name.endswith("Transformer") for base in bases)

    def _defuses(self, method: cst.FunctionDef) -> bool:
        """Whether it rewrites nodes for having a name that sandboxes screen for."""
        rewrites = any(nodes.called_name(one)[:1].isupper() for one in find(method, cst.Call))
        return rewrites and NameLists(self.semantics, [method]).names_dangers

    def _ends_there(self, test: cst.CSTNode, when: bool | None) -> bool:
        branch = self.tree.statement(test)
        if when is not None or not isinstance(branch, cst.If):
            return when is not False
        return not any(find(branch.body, cst.If, cst.For))

    def _only_delegates(self, block: cst.BaseSuite) -> bool:
        calls = [getattr(one, "value", None) for one in nodes.statements(block)]
        names = [nodes.called_name(one) for one in calls]
        return any(name and "visit" not in name for name in names) and not any(
            find(block, cst.If, cst.For)
        )

    def guard(self) -> Guard | None:
        each = [one for one in self.screens if not one.test.of_child]
        denied = {
            kind
            for one in each
            if one.is_outright and one.refuses_match is not False
            for kind in one.test.kinds
        }
        lists = [one for one in each if self._is_list(one)]
        default = self._default_refusal()
        if lists or default:
            handled = (test for test, _ in self.tests if not test.of_child)
            tests = [one.test for one in lists] + list(handled if default else ())
            refused = {
                kind
                for one in each
                if one.refuses_match and one.is_outright
                for kind in one.test.kinds
            }
            admitted = {kind for test in tests for kind in test.kinds} - refused
            if lists or len(admitted & _HARMLESS) > 1:
                return self._allowlist(admitted, lists[0] if lists else None, default)
        screens = [
            one for one in each if one.test.kinds & _SCREENED and one.refuses_match is not False
        ]
        return self._denylist(screens, denied) if screens else None

    def _is_list(self, screen: _Screen) -> bool:
        kinds = screen.test.kinds
        if screen.refuses_match is False:
            return len(kinds) > 1 or UNSEEN in kinds
        return screen.refuses_match is None and len(kinds) > 3 and len(kinds & _HARMLESS) > 1

    def _default_refusal(self) -> tuple[cst.CSTNode, Context] | None:
        """The `generic_visit`, last `else` or last statement that refuses all other kinds."""
        for function, context in self.functions.items():
            if not isinstance(function, cst.FunctionDef):
                continue
            tests = [test for test, _ in self.tests if self.tree.frame(test.node) is function]
            tests = [
                one for one in tests if not one.of_child and type(one.node) is not cst.FunctionDef
            ]
            if not tests and function.name.value != "generic_visit":
                continue
            statement = self.tree.statement(tests[0].node) if tests else None
            block = self.tree.parent(statement) if type(statement) is cst.If else function.body
            while isinstance(statement, cst.If):
                statement = statement.orelse
            if isinstance(statement, cst.Match):
                statement = statement.cases[-1].body
            last = statement or cst.IndentedBlock(nodes.statements(block)[-1:])  # type: ignore[arg-type]
            if refuses(last) and self.verdicts.stops(last, context):
                return (tests[0].node if tests else function), context
        return None

    def _allowlist(
        self,
        admitted: set[str],
        screen: _Screen | None,
        default: tuple[cst.CSTNode, Context] | None,
    ) -> Guard:
        assert screen or default
        test, context = (screen.test.node, screen.context) if screen else default  # type: ignore[misc]
        node, name, call = checker(self.tree, test, context)
        if not admitted & _REACHING and self._sees_every_node():
            message = (
                f"{name} admits no name, attribute, call or subscript; huge numbers can still"
                " exhaust time and memory, and one more kind on its list would open it"
            )
            is_closed = self.verdicts.is_total(test, context)
            message += "" if is_closed else ". Not all of the text is sure to pass it"
            return Guard("XEC201", node, message, routes.ONLY_RESOURCES, is_closed, call=call)
        names = NameLists(self.semantics, self.functions)
        everything = bool(admitted & {UNSEEN, "expr", "AST"})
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
        reaching = sorted(admitted & _REACHING - {UNSEEN})
        what = f"admits {listed(reaching)}" if reaching else "admits a list of node kinds"
        message = f"{name} {what}, and a node's kind does not say what it can reach"
        return Guard("XEC201", node, message, open_routes, call=call)

    def _sees_every_node(self) -> bool:
        walks = ("walk", "generic_visit", "iter_child_nodes")
        return any(self.tree.names(word, one) for one in self.functions for word in walks) or any(
            getattr(one, "name", None) and nodes.last_name(one.name) == "generic_visit"  # type: ignore[attr-defined]
            for one in self.functions
        )

    def _denylist(self, screens: list[_Screen], denied: set[str]) -> Guard | None:
        names = NameLists(self.semantics, self.functions)
        kinds = {kind for one in screens for kind in one.test.kinds}
        plain = {kind for one in screens if one.refuses_match for kind in one.test.kinds}
        if not (kinds & _IMPORTS or plain & denied & _SCREENED or names.is_screening):
            return None
        owners = Counter(self.tree.frame(one.test.node) for one in screens)
        first = max(screens, key=lambda one: owners[self.tree.frame(one.test.node)])
        node, name, call = checker(self.tree, first.test.node, first.context)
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
        what = listed(sorted(kinds & _SCREENED - {UNSEEN})) or "a list of node kinds"
        message = f"{name} screens {what}, and lets through whatever it does not list"
        return Guard("XEC202", node, message, open_routes, call=call)


def _drops(method: cst.FunctionDef) -> bool:
    """Whether a transformer's method removes its node."""
    returned = [one.value for one in find(method, cst.Return, nested=False)]
    return any(
        nodes.is_constant(one, "None") or nodes.called_name(one) == "Pass" for one in returned
    )
