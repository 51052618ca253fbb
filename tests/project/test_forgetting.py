import random

from execlint.project.store import Store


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
