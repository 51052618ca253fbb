import pytest
from snippets import Snippet

from execlint import ir
from execlint.flow.limits import LIMITS
from execlint.flow.objects import is_unknown
from execlint.flow.steps import LIMIT, Step


@pytest.mark.parametrize(
    ("program", "names"),
    [
        ("from os import path as p\nprobe(p.join)", ["os.path.join"]),
        ("import db\nwith db.connect() as c:\n    probe(c.run)", ["db.connect().run"]),
        ("run = eval\nprobe(run)", ["builtins.eval"]),
        ("def eval(): pass\nprobe(eval)", ["app.eval"]),
        ("class A: pass\ndef make():\n    return A()\nprobe(make())", ["app.A()"]),
        ("class A: pass\ndef f(a: A):\n    probe(a)", ["app.A()"]),
        ("import a, b\nprobe({'x': a, 'y': b}['y'])", ["b"]),
        ("import a, b\nprobe(a if x else b)", ["a", "b"]),
    ],
)
def test_what_an_expression_refers_to(program, names):
    code = Snippet(program)
    assert sorted(code.flow.names(code.probed)) == names


def test_a_type_is_followed_through_a_re_export():
    code = Snippet("from api import B\nprobe(B)", api="from core import A as B", core="class A: 0")
    (kind,) = [one for one in code.flow.types(code.probed) if isinstance(one, ir.Class)]
    assert (kind.path, kind.name) == ("core.py", "A")


def test_types_ask_no_caller_and_values_do():
    code = Snippet("class A: pass\ndef _f(a):\n    probe(a)\n_f(A())")
    assert all(map(is_unknown, code.flow.types(code.probed)))
    assert code.flow.values(code.probed) == [code.call("A")]


@pytest.mark.parametrize(
    ("program", "strings"),
    [
        ("x = 'a'\nx = 'b'\nprobe(x)", ["b"]),
        ("x = 'a'\nif c:\n    x = 'b'\nprobe(x)", ["a", "b"]),
        ("d = {'k': 'a', 'other': 'b'}\nd['k'] = d.get('k', 'c')\nprobe(d['k'])", ["a", "c"]),
        ("for x in ('a', 'b'):\n    probe(x)", ["a", "b"]),
        ("def same(x):\n    return x\nsame('a')\nprobe(same('b'))", ["b"]),
        ("def f(x='a'):\n    probe(x)\nf()\nf('b')", ["a", "b"]),
        ("probe(input())", []),
    ],
)
def test_the_strings_that_a_value_can_be(program, strings):
    code = Snippet(program)
    assert sorted(code.flow.strings(code.probed)) == strings


@pytest.mark.parametrize(("lists", "is_cut"), [(48, False), (LIMITS.side_steps, True)])
def test_a_side_question_says_where_it_stops(lists, is_cut):
    code = Snippet("probe([{}][key][0])".format(", ".join(["['a']"] * lists)))
    assert any(end.state is LIMIT for end in code.flow.ends(code.probed)) is is_cut


def test_each_reach_sees_more_callers():
    code = Snippet("def f(x):\n    probe(x)\nf('a')", other="from app import f\nf('b')")
    assert code.flow.strings(code.probed, callers=False) == []
    assert code.flow.strings(code.probed) == ["a"]
    far = code.flow.far_ends(code.probed)
    assert sorted(ir.text_of(end.value) for end in far if end.is_whole) == ["a", "b"]


def test_an_end_says_that_other_callers_may_exist():
    for name, is_open in (("public", True), ("_private", False)):
        code = Snippet(f"def {name}(x):\n    probe(x)\n{name}('a')")
        assert any(one.is_lost for one in code.flow.ends(code.probed)) is is_open


def test_edges_lead_both_ways():
    code = Snippet("def f():\n    x = made()\n    probe(x)")
    made, read = code.call("made"), code.probed
    store = read.definition
    for earlier, later in ((made, store), (store, read)):
        assert [step.value for step in code.flow.successors(Step(earlier))] == [later]
        assert [step.value for step in code.flow.predecessors(Step(later))] == [earlier]


@pytest.mark.parametrize(
    ("program", "arrives"),
    [
        ("x = made()\ny = x\nprobe(y)", True),
        ("x = made()\nx = 1\nprobe(x)", False),
        ("box = []\nbox.append(made())\nprobe(box[0])", True),
        ("box = {'a': made()}\nprobe(box['b'])", False),
        ("def f(x):\n    probe(x)\nf(made())", True),
        ("def same(x):\n    return x\nsame(made())\nprobe(same(1))", False),
        ("class A:\n def f(self):\n  self.x = made()\n def g(self):\n  probe(self.x)", True),
    ],
)
def test_where_a_value_gets_to(program, arrives):
    code = Snippet(program)
    steps = code.flow.onward(code.call("made")).steps
    assert (code.probed in [one.value for one in steps if one.is_whole]) is arrives


@pytest.mark.parametrize(
    ("user", "calls"),
    [
        ("from app import work as w\nw(1)", ["w(1)"]),
        ("import app\napp.work(1)", ["app.work(1)"]),
        ("from app import work\nT = {'a': work, 'b': id}\nT['a'](1)\nT['b'](2)", ["T['a'](1)"]),
        ("from app import work\nmap(work, xs)", ["map(work, xs)"]),
        ("from app import work\ndef each(f):\n    f(1)\neach(work)", ["f(1)"]),
        ("import app\ndef work(x): pass\nwork(1)", []),
    ],
)
def test_the_callers_of_a_function(user, calls):
    code = Snippet("def work(x): pass", user=user)
    assert code.spelt(site.call for site in code.flow.callers(code.definition("work"))) == calls


def test_a_function_that_is_handed_to_unknown_code_escapes():
    code = Snippet("import lib\ndef given(): pass\ndef kept(): pass\nlib.hook(given)\nkept()")
    assert code.flow.usage(code.definition("given")).escapes
    assert not code.flow.usage(code.definition("kept")).escapes
