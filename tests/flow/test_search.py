"""The search knows nothing of Python, so letters stand for instructions here."""

from execlint.flow.limits import LIMITS
from execlint.flow.paths import EACH
from execlint.flow.steps import LIMIT, Mark, Step, search

DIAMOND = {"a": "bc", "b": "d", "c": "de"}


def searched(graph, **options):
    def edges(step):
        return map(step.to, graph[step.value]) if step.value in graph else None

    return search([Step("a")], edges, **options)


def letters(steps):
    return "".join(one.value for one in steps)


def test_each_value_is_reached_once_and_the_nearest_first():
    found = searched(DIAMOND)
    assert (letters(found.steps), letters(found.ends), found.is_complete) == ("abcde", "de", True)


def test_an_end_keeps_the_trail_by_which_it_was_first_reached():
    assert [letters(one.trail()) for one in searched(DIAMOND).ends] == ["dba", "eca"]


def test_a_lower_priority_goes_first():
    assert letters(searched(DIAMOND, priority=lambda step: (step.value == "b",)).steps) == "acdeb"


def test_neither_a_cycle_nor_a_value_with_no_edges_is_an_end():
    found = searched({"a": "b", "b": "ac", "c": ""})
    assert (letters(found.steps), found.ends, found.is_complete) == ("abc", [], True)


def test_a_spent_budget_is_told_with_the_place():
    found = searched(DIAMOND, budget=2)
    assert [(end.value, end.state) for end in found.ends] == [("c", LIMIT)]
    assert not found.is_complete
    assert searched(DIAMOND, budget=5).is_complete


def test_a_path_that_grows_without_end_is_cut():
    def deeper(step):
        return None if step.is_lost else [step.to(step.value, (EACH, *step.path))]

    answer = search([Step("a")], deeper)
    assert max(len(one.path) for one in answer.steps) == LIMITS.path
    assert not answer.is_complete


def test_a_third_guess_on_one_route_is_only_a_doubt():
    twice = Step("a").to("b", marks=Mark.GUESS).to("c", marks=Mark.GUESS)
    assert not twice.to("d").marks & Mark.DOUBT
    assert twice.to("d", marks=Mark.GUESS).marks & Mark.DOUBT
