"""The search knows nothing of Python, so letters stand for nodes here."""

from execlint.flow.ref import Mode, Ref
from execlint.flow.search import MAX_PATH, search
from execlint.flow.selectors import EACH

DIAMOND = {"a": "bc", "b": "d", "c": "de"}


def searched(graph, **options):
    def edges(ref):
        return map(ref.to, graph[ref.node]) if ref.node in graph else None

    return search([Ref("a")], edges, **options)


def letters(refs):
    return "".join(one.node for one in refs)


def test_each_value_is_reached_once_and_the_nearest_first():
    steps, ends, complete = searched(DIAMOND)
    assert (letters(steps), letters(ends), complete) == ("abcde", "de", True)


def test_an_end_keeps_the_trail_by_which_it_was_first_reached():
    assert [letters(one.trail()) for one in searched(DIAMOND).ends] == ["dba", "eca"]


def test_a_lower_rank_goes_first():
    assert letters(searched(DIAMOND, rank=lambda ref: ref.node == "b").steps) == "acdeb"


def test_neither_a_cycle_nor_a_value_with_no_edges_is_an_end():
    steps, ends, complete = searched({"a": "b", "b": "ac", "c": ""})
    assert (letters(steps), ends, complete) == ("abc", [], True)


def test_a_spent_budget_is_told_with_the_place():
    _, (end,), complete = searched(DIAMOND, budget=2)
    assert (end.node, end.mode, complete) == ("c", Mode.LOST | Mode.CUT, False)
    assert searched(DIAMOND, budget=5).complete


def test_a_path_that_grows_without_end_is_cut():
    def deeper(ref):
        return None if Mode.LOST in ref.mode else [ref.to(ref.node, (EACH, *ref.path))]

    answer = search([Ref("a")], deeper)
    assert max(len(one.path) for one in answer.steps) == MAX_PATH
    assert not answer.complete


def test_a_second_guess_on_one_route_is_only_a_doubt():
    once = Ref("a").to("b", mode=Mode.GUESS)
    assert Mode.DOUBT not in once.to("c").mode
    assert Mode.DOUBT in once.to("c", mode=Mode.GUESS).mode
