"""`rule` and `arithmetic` give Python's answer, or Python's error, or refuse.

For a long run: EXECLINT_EXPRESSIONS=200000 pytest -s tests/remedies/test_against_python.py
"""

import os
from collections import Counter
from functools import partial
from random import Random

import pytest

from remedies.expressions import ARITHMETIC, DATA, NUMBERS, RULE, expression

COUNT = int(os.environ.get("EXECLINT_EXPRESSIONS", "1500"))


def python(text, names):
    return eval(text, dict(names))  # execlint: ignore[XEC101] the texts are generated here


def outcome(evaluate, text, names):
    try:
        return "answer", repr(evaluate(text, names))  # a repr tells 1 from 1.0 and True
    except Exception as error:
        return type(error).__name__, str(error)


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("id", ["rule", "arithmetic"])
def test_never_another_answer(load, id):
    if id == "rule":
        evaluate, grammar, names = load(id).evaluate_rule, RULE, DATA
    else:
        evaluate, grammar, names = partial(load(id).calculate, like_eval=True), ARITHMETIC, NUMBERS
    random, seen, texts = Random(11), Counter(), set()
    while len(texts) < COUNT:
        if (text := expression(grammar, random)) in texts:
            continue
        texts.add(text)
        kind, _ = ours = outcome(evaluate, text, names)
        if kind != "Refused":
            assert ours == outcome(python, text, names), text
        seen[kind if kind in ("answer", "Refused") else "error"] += 1
    print(id, dict(seen))
    assert seen["answer"] > COUNT * 0.25
    assert seen["Refused"] < COUNT * 0.1
