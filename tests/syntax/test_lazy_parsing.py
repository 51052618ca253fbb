"""Parsing a block only when it is asked for gives the tree and the bindings of a whole parse."""

import libcst as cst
import pytest
from marked import SINGLE_FILES, analysed, files_of
from syntax.programs import programs

from execlint.source.text import Source
from execlint.syntax import blocks, limits
from execlint.syntax.lazy import LazySuite
from execlint.syntax.scopes import Scopes
from execlint.syntax.tree import Tree, walk

BINDINGS = """
import a.b, c as d
def f(g, /, h=i, *j, k: l = m, **n):
    global o
    o = p(q, r=s, t=lambda u, v=w: u, x=[y for y, z in q], a=(b
        := 1))
    for(c, d) in e: del(f), g
    with(h as i, j as (k, l)): m[n], (p, [q]) = r
    match s:
        case T(u, v=w) | {1: x, **y} if z: pass
        case [a, *b] as c: pass
def K(a=(L := 1)): return L
class E(F):
    g: h = i
    def j(self): nonlocal_ = k = 1
"""


@pytest.fixture(autouse=True)
def every_block_is_lazy(monkeypatch):
    monkeypatch.setattr(blocks, "MIN_LAZY_CHARACTERS", 0)


@pytest.fixture(scope="module")
def texts():
    plain = (one.read_text(errors="replace") for one in SINGLE_FILES[::10])
    return [BINDINGS, BINDINGS.replace("match", "if").replace("case", "#"), *programs(150), *plain]


def parsed(text, whole):
    tree = Tree(whole)
    module = tree.add(Source("a.py", text))
    return tree, module


def names_of(text):
    tree, module = parsed(text, whole=True)
    nodes = (node for statement in module.loose_statements() for node in walk(statement))
    return (
        {node.value for node in nodes if isinstance(node, cst.Name)} if not tree.failures else set()
    )


def described(tree, node):
    """A block may start at an `async` or a star, which its first statement leaves out."""
    is_block = isinstance(node, cst.IndentedBlock)
    return ("block" if is_block else (type(node), tree.start(node))), tree.end(node)


def compare(text):
    words, views = sorted(names_of(text)), []
    for whole in (True, False):
        tree, module = parsed(text, whole)
        scopes = Scopes(tree)
        names = [name for word in words for name in module.names(word)]
        views.append(
            [
                (
                    [described(tree, node) for node, _ in tree.climb(name)],
                    described(tree, tree.frame(name)),
                    [tree.start(one.target) for one in scopes.reaching(name).bindings],
                )
                for name in names
            ]
        )
    assert views[1] == views[0], text


def test_each_name_has_the_same_ancestors_and_bindings(texts):
    for text in texts:
        compare(text)


@pytest.mark.parametrize("fixture", SINGLE_FILES[::3], ids=lambda path: path.name)
def test_the_findings_are_those_of_a_whole_parse(fixture):
    files = files_of(fixture)
    assert analysed(files) == analysed(files, exhaustive=True)


def test_only_the_way_to_a_name_is_parsed():
    tree, module = parsed("def f():\n    a = 1\n    if b:\n        c()\n    d = 2\n", whole=False)
    [name] = module.names("c")
    before = len(tree)
    body = tree.frame(name).body
    assert isinstance(body, LazySuite)
    assert [tree.text(one) for one in body.body] == ["a = 1", "if b:\n        c()", "d = 2"]
    assert len(tree) == before + 10


def test_a_broken_statement_is_named_at_its_line_and_costs_no_other():
    tree, module = parsed(
        "def f():\n    a = 1\n    if b:\n        c = = 1\n    d = 2\n", whole=False
    )
    assert [*module.names("c")] == []
    assert [failure.line for _, failure in tree.failures] == [4]
    assert [tree.text(name) for word in "abd" for name in module.names(word)] == ["a", "b", "d"]


@pytest.mark.parametrize(("head", "is_refused"), [("def f():", True), ("class F:", False)])
def test_a_function_is_held_to_the_size_limit_as_a_whole(monkeypatch, head, is_refused):
    monkeypatch.setattr(limits, "MAX_STATEMENT", 100)
    tree, module = parsed(head + "\n    a = 1" * 2000 + "\n    b()\n", whole=False)
    assert (not [*module.names("b")], bool(tree.failures)) == (is_refused, is_refused)
