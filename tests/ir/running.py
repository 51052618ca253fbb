"""Runs a generated program with random outcomes, and records facts about its numbered calls.

("runs", call)             the call was made
("follows", first, call)   it was made after `first` had been
("skips", first, call)     it was made although `first` had not yet returned
("sees", call, origin)     it read the value of this call, or else `CAUGHT` or `OUTER`
"""

import builtins
from collections import defaultdict
from contextlib import suppress
from random import Random

from ir.generating import VARIABLES

CAUGHT = "an exception"
OUTER = "a builtin"


class Value:
    """Whatever Python asks of it, it answers at random, or raises."""

    def __init__(self, runner, origin):
        self.runner, self.origin = runner, origin

    def __bool__(self):
        self.runner.perhaps_raise()
        return self.runner.random.random() < 0.5

    def __eq__(self, other):
        return bool(self)

    def __iter__(self):
        self.runner.perhaps_raise()
        return self

    def __next__(self):
        if self:
            return self
        raise StopIteration

    def __enter__(self):
        self.runner.perhaps_raise()
        return self

    def __exit__(self, *exception):
        return bool(self)

    def __add__(self, other):
        self.runner.perhaps_raise()
        return other

    def __radd__(self, other):
        return self

    def __call__(self, decorated):
        self.runner.perhaps_raise()
        return self


class Pair(tuple):
    @property
    def origin(self):
        return self[0].origin


class Values:
    """The module that a program imports from."""

    def __init__(self, runner):
        self.runner = runner

    def __getattr__(self, name):
        self.runner.perhaps_raise()
        return Value(self.runner, int(name.removeprefix("number")))


class Runner:
    def __init__(self, text):
        self.code, self.random = compile(text, "generated", "exec"), Random(0)
        self.seen = set()
        self.ever_before = defaultdict(set)
        self.always_before = {}
        functions = [
            self.step,
            self.read,
            self.pair,
            self.kind,
            self.error,
            self.later,
            self.resume,
        ]
        outer = {
            **vars(builtins),
            **{function.__name__: function for function in functions},
            **dict.fromkeys(VARIABLES, Value(self, OUTER)),
            "__import__": lambda *arguments: Values(self),
        }
        self.names = {"__builtins__": outer, "__name__": "generated"}

    def run(self, chance_of_raising):
        self.chance_of_raising = chance_of_raising
        self.started, self.returned, self.waiting = set(), set(), []
        with suppress(KeyError, OSError, ExceptionGroup, AssertionError, NameError):
            exec(self.code, dict(self.names))  # execlint: ignore[XEC102] written by generating.py

    def facts(self, calls):
        facts = set(self.seen)
        for call, earlier in self.ever_before.items():
            facts.add(("runs", call))
            facts.update(("follows", first, call) for first in earlier)
            facts.update(("skips", first, call) for first in calls - self.always_before[call])
        return facts

    def perhaps_raise(self):
        if self.random.random() < self.chance_of_raising:
            raise self.any_error()

    def any_error(self):
        errors = [KeyError(), OSError()]
        return self.random.choice([*errors, ExceptionGroup("both", errors)])

    def step(self, call, *arguments):
        self.ever_before[call] |= self.started
        self.always_before[call] = self.always_before.get(call, self.returned) & self.returned
        self.started.add(call)
        self.perhaps_raise()
        self.returned.add(call)
        return Value(self, call)

    def read(self, call, value):
        self.seen.add(("sees", call, CAUGHT if isinstance(value, Exception) else value.origin))
        return self.step(call)

    def pair(self, call):
        value = self.step(call)
        return Pair([value, value])

    def kind(self, call):
        self.step(call)
        return self.random.choice([KeyError, OSError, (KeyError, OSError, NameError)])

    def error(self, call):
        self.step(call)
        return self.any_error()

    def later(self, call, work):
        """Keep a function or a generator for `resume`."""
        self.waiting.append(work if callable(work) else lambda: next(work, None))
        return self.step(call)

    def resume(self, call):
        self.step(call)
        for work in self.waiting:
            work()
