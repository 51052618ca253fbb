import pytest
from snippets import Snippet

from execlint import ir


def in_function(body):
    return Snippet("def f():\n" + "".join(f"    {line}\n" for line in body.split("\n")))


@pytest.mark.parametrize(
    ("body", "precedes", "dominates"),
    [
        ("first()\nsecond()", True, True),
        ("first(); second()", True, True),
        ("second()\nfirst()", False, False),
        ("while x:\n    second()\n    first()", True, False),
        ("first()\nif x:\n    second()", True, True),
        ("if x:\n    first()\nsecond()", True, False),
        ("if first():\n    pass\nsecond()", True, True),
        ("x and first()\nsecond()", True, False),
        ("for x in y:\n    first()\nsecond()", True, False),
        ("try:\n    first()\nexcept E:\n    pass\nsecond()", True, False),
        ("try:\n    first()\nexcept E:\n    return\nsecond()", True, True),
        ("try:\n    first()\nexcept E:\n    second()", True, False),
        ("try:\n    first()\nexcept E:\n    pass\nelse:\n    second()", True, True),
        ("try:\n    first()\nfinally:\n    second()", True, False),
        ("try:\n    pass\nfinally:\n    first()\nsecond()", True, True),
        # Which managers swallow an exception is not known until names are resolved.
        ("with open(x):\n    first()\nsecond()", True, False),
        ("with suppress(E):\n    first()\nsecond()", True, False),
    ],
)
def test_order(body, precedes, dominates):
    code = in_function(body)
    first, second = code.call("first"), code.call("second")
    assert (first.may_precede(second), first.dominates(second)) == (precedes, dominates)


@pytest.mark.parametrize(
    ("body", "is_dead"),
    [
        ("return\nprobe()", True),
        ("raise E\nprobe()", True),
        ("for x in y:\n    continue\n    probe()", True),
        ("if False:\n    probe()", True),
        ("if 1:\n    pass\nelse:\n    probe()", True),
        ("while 0:\n    probe()", True),
        ("return probe()", False),
        ("if x:\n    return\nprobe()", False),
        ("for x in y:\n    break\nprobe()", False),
        ("while 0:\n    pass\nelse:\n    probe()", False),
        ("try:\n    return\nfinally:\n    probe()", False),
    ],
)
def test_dead_code(body, is_dead):
    code = in_function(body)
    assert code.flow.is_dead(code.call("probe")) is is_dead


@pytest.mark.parametrize(
    ("body", "conditions"),
    [
        ("if a and not b:\n    probe()", {"a": True, "b": False}),
        ("if a or b:\n    pass\nelse:\n    probe()", {"a": False, "b": False}),
        ("if a:\n    return\nassert b\nprobe()", {"a": False, "b": True}),
        ("a or probe()", {"a": False}),
        ("[probe() for x in y if a]", {"a": True}),
        ("if a:\n    print()\nprobe()", {}),
        ("probe()\nassert a", {}),
    ],
)
def test_what_must_hold_to_get_somewhere(body, conditions):
    code = in_function(body)
    probe = code.call("probe")
    passed = [one for one in probe.body.instructions if isinstance(one, ir.Assume)]
    held = {one.test.name: one.outcome for one in passed if one.dominates(probe) and one.test.name}
    assert held == conditions
