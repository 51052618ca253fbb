import random

import pytest

from execlint.project.store import Store


class Graph:
    """Asks which nodes each one leads to. A node's edges are a file of its own."""

    def __init__(self, **edges):
        self.store, self.edges, self.worked_out = Store(), edges, []

    def reach(self, node):
        return self.store.query(self._reach, (node,), frozenset())

    def _reach(self, node):
        self.worked_out.append(node)
        self.store.note(("file", node))
        return frozenset(node).union(*map(self.reach, self.edges[node]))

    def files_read(self):
        return {fact[1] for fact in self.store.facts_read()}


def test_an_answer_is_worked_out_once_and_outlives_its_file():
    graph = Graph(a="bc", b="c", c="")
    assert graph.reach("a") == {*"abc"}
    graph.store.begin()
    assert graph.reach("b") == {*"bc"}
    assert graph.worked_out == [*"abc"]


def test_a_kept_answer_still_tells_what_it_read():
    graph = Graph(a="b", b="c", c="")
    graph.reach("a")
    assert graph.files_read() == {*"abc"}
    graph.store.begin()
    assert graph.files_read() == set()
    graph.reach("b")
    assert graph.files_read() == {*"bc"}
    assert graph.store.has_read(("file", "c"))
    assert not graph.store.has_read(("file", "a"))


def test_no_partial_answer_is_kept_from_a_cycle():
    graph = Graph(a="bd", b="c", c="a", d="")
    assert [graph.reach(node) for node in "abc"] == [{*"abcd"}] * 3
    assert graph.worked_out.count("d") == 1


def test_an_answer_from_a_cycle_does_not_outlive_its_file():
    graph = Graph(a="b", b="a")
    graph.reach("a")
    graph.store.begin()
    graph.reach("a")
    assert graph.worked_out == [*"abab"]


def test_a_question_that_raises_leaves_nothing_behind():
    graph = Graph(a="b")
    with pytest.raises(KeyError):
        graph.reach("a")
    graph.edges["b"] = ""
    assert graph.reach("a") == {*"ab"}


def test_forgetting_a_file_drops_the_answers_that_rest_on_it_and_no_others():
    graph = Graph(a="bc", b="d", c="", d="", e="")
    graph.reach("a")
    graph.edges["d"] = "e"
    assert graph.store.forget(("file", "d").__eq__) == {("file", "d")}
    graph.worked_out.clear()
    assert graph.reach("a") == {*"abcde"}
    assert graph.worked_out == [*"abde"]


@pytest.mark.parametrize("seed", range(5))
def test_after_any_edits_answers_are_those_of_a_fresh_store(seed):
    chance, nodes = random.Random(seed), "abcdefg"
    graph = Graph(**dict.fromkeys(nodes, ""))
    for _ in range(200):
        edited, asked = chance.choices(nodes, k=2)
        graph.edges[edited] = chance.sample(nodes, chance.randrange(3))
        graph.store.forget(("file", edited).__eq__)
        graph.store.begin()
        assert graph.reach(asked) == graph.files_read() == Graph(**graph.edges).reach(asked)


def test_exactly_the_answers_that_read_a_changed_file_are_worked_out_again():
    chance, store = random.Random(0), Store()
    files, known, worked_out = "abcde", set(), []

    def read(names):
        worked_out.append(names)
        for name in names:
            store.note(("file", name))
        return names

    for _ in range(500):
        names = tuple(sorted(chance.sample(files, 2)))
        worked_out.clear()
        store.begin()
        store.query(read, (names,), ())
        assert worked_out == ([] if names in known else [names])
        known.add(names)
        if chance.random() < 0.3:
            changed = ("file", chance.choice("aaaa" + files))
            store.forget(changed.__eq__)
            known = {one for one in known if changed[1] not in one}
