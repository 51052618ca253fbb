"""Writes random programs in which each call has a number. `running.py` defines what they call."""

from itertools import count
from random import Random
from typing import NamedTuple

VARIABLES = ("a", "b", "c")
FORMS = ("function", "module", "class")


class Place(NamedTuple):
    """What Python allows where a statement stands."""

    depth: int
    can_break: bool = False
    can_return: bool = False
    handles_group: bool = False

    def inner(self, **changes):
        return self._replace(depth=self.depth - 1, **changes)


def indented(lines):
    return [f"    {line}" for line in lines]


class PlainWriter:
    """Writes programs in which some run takes each path of the control-flow graph."""

    depth = 2

    def __init__(self, seed, form):
        self.random, self.form, self.numbers = Random(f"{form} {seed}"), form, count(1)

    def program(self):
        place = Place(self.depth, can_return=self.form == "function")
        lines = self.opening()
        for _ in range(self.depth):
            lines += self.statement(place)
        lines += [self.call("read", name) for name in VARIABLES]
        if self.form == "function":
            lines = ["def main():", *indented(lines), "main()"]
        elif self.form == "class":
            lines = ["class main:", *indented(lines)]
        return "\n".join(lines) + "\n"

    def opening(self):
        return [f"{name} = {self.call('step')}" for name in VARIABLES]

    def call(self, function, *arguments):
        return f"{function}({', '.join([str(next(self.numbers)), *arguments])})"

    def variable(self):
        return self.random.choice(VARIABLES)

    def maybe(self, chance=0.5):
        return self.random.random() < chance

    def atom(self, can_bind=True):
        made = self.call("read", self.variable()) if self.maybe() else self.call("step")
        return f"({self.variable()} := {made})" if can_bind and self.maybe(0.25) else made

    def condition(self, can_bind=True, depth=2):
        if depth == 0 or self.maybe(0.65):
            return self.atom(can_bind)
        left, right = (self.condition(can_bind, depth - 1) for _ in range(2))
        shape = self.random.choice(["({} and {})", "({} or {})", "(not {} or {})"])
        return shape.format(left, right)

    def value(self):
        if self.maybe(0.6):
            return self.atom()
        return self.random.choice(self.compound_values())()

    def compound_values(self):
        return [self.short_circuit, self.conditional, self.comprehension]

    def short_circuit(self):
        return f"({self.atom()} {self.random.choice(['and', 'or'])} {self.atom()})"

    def conditional(self):
        return f"({self.atom()} if {self.condition()} else {self.atom()})"

    def comprehension(self, brackets="[]", function="step"):
        # `:=` cannot bind the variable of the loop, nor anything from a class body.
        target, other = self.random.sample(VARIABLES, 2)
        element = self.atom(can_bind=False)
        if self.form != "class" and self.maybe():
            element = f"({other} := {element})"
        clauses = f"for {target} in {self.atom(can_bind=False)}"
        if self.maybe(0.3):
            clauses += f" if {self.condition(can_bind=False, depth=1)}"
        if self.maybe(0.2):
            clauses += f" for _ in {self.atom(can_bind=False)}"
        return self.call(function, f"{brackets[0]}{element} {clauses}{brackets[1]}")

    def suite(self, header, place):
        lines = []
        for _ in range(self.random.randint(1, 2)):
            lines += self.statement(place)
        if self.maybe(0.3):
            lines.append(self.jump(place))
        return [f"{header}:", *indented(lines)]

    def optional_suite(self, header, place):
        return self.suite(header, place) if self.maybe() else []

    def jump(self, place):
        jumps = [f"raise {self.call('error')}"]
        if place.can_break:
            jumps += ["break", "break", "continue", "continue"]
        if place.can_return:
            jumps += ["return", f"return {self.atom()}"]
        return self.random.choice(jumps)

    def statement(self, place):
        if place.depth > 0 and self.maybe(0.6):
            return self.random.choice(self.compound_statements())(place)
        return self.random.choice(self.simple_statements())

    def simple_statements(self):
        name, other = self.random.sample(VARIABLES, 2)
        return [
            [f"{name} = {self.value()}"],
            [f"{name} = {self.call('step')}"],
            [f"{name} = {other} = {self.atom()}"],
            [f"{name}, {other} = {self.call('pair')}"],
            [f"{name} += {self.call('step')}"],
            [self.call("read", name)],
            [self.value()],
            [f"assert {self.condition()}, {self.atom()}"],
            [f"from values import number{next(self.numbers)} as {name}"],
            [f"@{self.call('step')}", f"def {name}(): pass"],
        ]

    def compound_statements(self):
        return [self.if_statement, self.while_loop, self.for_loop, self.match_statement]

    def if_statement(self, place):
        lines = self.suite(f"if {self.condition()}", place.inner())
        if self.maybe(0.3):
            lines += self.suite(f"elif {self.condition()}", place.inner())
        return lines + self.optional_suite("else", place.inner())

    def while_loop(self, place):
        if self.maybe(0.25):
            lines = self.suite("while True", place.inner(can_break=True))
            lines.insert(1, f"    if {self.atom()}: break")
        else:
            lines = self.suite(f"while {self.condition(depth=1)}", place.inner(can_break=True))
        return lines + self.optional_suite("else", place.inner())

    def for_loop(self, place):
        lines = self.suite(f"for {self.variable()} in {self.atom()}", place.inner(can_break=True))
        return lines + self.optional_suite("else", place.inner())

    def match_statement(self, place):
        subject, patterns = self.subject_and_patterns()
        cases = []
        for pattern in self.random.sample(patterns, 2):
            guard = f" if {self.condition()}" if pattern in VARIABLES or self.maybe(0.3) else ""
            cases += self.suite(f"case {pattern}{guard}", place.inner())
        if self.maybe(0.3):
            cases += self.suite(f"case {self.random.choice(['_', *VARIABLES])}", place.inner())
        return [f"match {subject}:", *indented(cases)]

    def subject_and_patterns(self):
        name = self.variable()
        return self.call("step"), ["1", "1 | 2", f"1 as {name}", self.variable()]


class Writer(PlainWriter):
    """Adds exceptions, deletion, and code that runs later. The IR may allow more than can run."""

    depth = 3

    def opening(self):
        has_global = self.form != "module" and self.maybe(0.2)
        return ["global c", *super().opening()] if has_global else super().opening()

    def compound_values(self):
        return [*super().compound_values(), self.generator, self.chain, self.mixed, self.function]

    def generator(self):
        return self.comprehension("()", "later")

    def chain(self):
        return self.call("step", f"{self.atom()} == {self.atom()} == {self.atom()}")

    def mixed(self):
        return f"({self.value()} and {self.value()} or {self.value()})"

    def function(self):
        return self.call("later", f"lambda: {self.call('read', self.variable())}")

    def simple_statements(self):
        name = self.random.choice(["a", "b"])
        keyword = "nonlocal" if self.form == "function" else "global"
        inner = [f"{keyword} {name}", self.call("read", name), f"{name} = {self.call('step')}"]
        return [
            *super().simple_statements(),
            [f"del {self.variable()}"],
            ["def inner():", *indented(inner), self.call("later", "inner")],
            [self.call("resume")],
        ]

    def compound_statements(self):
        tries = [self.try_except, self.try_except, self.try_finally, self.try_star]
        return [*super().compound_statements(), *tries, self.with_block, self.with_block]

    def subject_and_patterns(self):
        if self.maybe():
            return super().subject_and_patterns()
        name, other = self.random.sample(VARIABLES, 2)
        patterns = [f"[{name}, 1]", f"[{name}, {other}]", f"[{name}]", f"[1, {name}] | [{name}, 2]"]
        patterns.append(f"[(1 as {name}) | (2 as {name}), 3]")
        return self.call("pair"), patterns

    def alias(self):
        return f" as {self.variable()}" if self.maybe() else ""

    def handlers(self, keyword, place):
        lines = []
        for _ in range(self.random.randint(1, 2)):
            lines += self.suite(f"{keyword} {self.call('kind')}{self.alias()}", place)
        return lines

    def try_except(self, place):
        lines = self.suite("try", place.inner()) + self.handlers("except", place.inner())
        if self.maybe(0.3):
            lines += self.suite("except", place.inner())
        return lines + self.try_ending(place)

    def try_star(self, place):
        if place.handles_group:
            # CPython 3.11 can lose an exception from an `except*` within another.
            return self.try_except(place)
        no_jumps = place.inner(can_break=False, can_return=False, handles_group=True)
        lines = self.suite("try", place.inner()) + self.handlers("except*", no_jumps)
        return lines + self.try_ending(place)

    def try_ending(self, place):
        inner = place.inner()
        return self.optional_suite("else", inner) + self.optional_suite("finally", inner)

    def try_finally(self, place):
        return self.suite("try", place.inner()) + self.suite("finally", place.inner())

    def with_block(self, place):
        items = [self.atom() + self.alias() for _ in range(self.random.randint(1, 2))]
        return self.suite(f"with {', '.join(items)}", place.inner())
