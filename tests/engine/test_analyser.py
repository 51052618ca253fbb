import gc
import weakref

from marked import analysed

from execlint.syntax.module import Module

FILLER = "        count += 1\n" * 400
BRANCHING = f"""
def run(text, count):
    if not text.isdigit():
{FILLER}
        return None
    elif text.startswith("_"):
{FILLER}
        raise ValueError(text)
    return eval(text)

run(input(), 0)
"""


def test_nothing_keeps_a_parsed_file_once_its_analysis_is_dropped(monkeypatch):
    made, make = [], Module.__init__

    def recorded(self, *arguments):
        make(self, *arguments)
        made.append(weakref.ref(self))

    monkeypatch.setattr(Module, "__init__", recorded)
    assert analysed({"app.py": BRANCHING.encode()})
    gc.collect()
    assert made
    assert [one() for one in made] == [None] * len(made)
