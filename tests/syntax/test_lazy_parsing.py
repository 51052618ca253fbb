"""Parsing a definition only when it is asked for gives the results of a whole parse."""

import libcst as cst
import pytest
from marked import SINGLE_FILES, analysed, files_of
from syntax.programs import programs

from execlint.source.text import Source
from execlint.syntax import blocks, limits
from execlint.syntax.lazy import LazySuite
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
def every_definition_is_lazy(monkeypatch):
    monkeypatch.setattr(blocks, "MIN_LAZY_CHARACTERS", 0)


@pytest.fixture(scope="module")
def texts():
    plain = (one.read_text(errors="replace") for one in SINGLE_FILES[::10])
    return [BINDINGS, BINDINGS.replace("match", "if").replace("case", "#"), *programs(150), *plain]


def parsed(text, whole):
    tree = Tree(whole)
    module = tree.add(Source("a.py", text))
    return tree, module


def all_nodes(module):
    return [node for statement in module.statements(module.outline) for node in walk(statement)]


def names_in(module):
    return [node.value for node in all_nodes(module) if isinstance(node, cst.Name)]


def described(module, node):
    """A block may start at an `async` or a star, which its first statement leaves out."""
    start, end = module.span(node)
    return ("block" if isinstance(node, cst.IndentedBlock) else (type(node), start)), end


def ancestries(text, whole):
    _, module = parsed(text, whole)
    return [
        [described(module, outer) for outer in module.outwards_from(node)]
        for node in all_nodes(module)
        if isinstance(node, cst.Name)
    ]


def test_each_name_has_the_same_ancestors(texts):
    for text in texts:
        assert ancestries(text, whole=False) == ancestries(text, whole=True), text


def test_a_method_is_parsed_without_the_bodies_of_its_neighbours():
    text = "class A:\n    def f():\n        a = = 1\n    def g():\n        b()\n"
    tree, module = parsed(text, whole=False)
    [definition] = module.statements(module.outline)
    broken, sound = definition.body.body
    assert isinstance(broken.body, LazySuite)
    assert [text[slice(*module.span(line))] for line in sound.body.body] == ["b()"]
    assert tree.failures == []


def test_a_broken_statement_is_named_at_its_line_and_costs_no_other():
    text = "def f():\n    a = 1\n    if b:\n        c = = 1\n    d = 2\n"
    tree, module = parsed(text, whole=False)
    assert names_in(module) == ["f", "a", "d"]
    assert [failure.line for _, failure in tree.failures] == [4]


@pytest.mark.parametrize("fixture", SINGLE_FILES[::3], ids=lambda path: path.name)
def test_the_findings_are_those_of_a_whole_parse(fixture):
    files = files_of(fixture)
    assert analysed(files) == analysed(files, exhaustive=True)


@pytest.mark.parametrize(("head", "is_refused"), [("def f():", True), ("class F:", False)])
def test_a_function_is_held_to_the_size_limit_as_a_whole(monkeypatch, head, is_refused):
    monkeypatch.setattr(limits, "MAX_STATEMENT", 100)
    tree, module = parsed(head + "\n    a = 1" * 2000 + "\n    b()\n", whole=False)
    assert ("b" not in names_in(module), bool(tree.failures)) == (is_refused, is_refused)
