"""Seeded generators of awkward but valid Python, for the scanners to be compared on."""

import ast
import random
import warnings

NAMES = ["a", "b", "eval", "f", "rb", "é", "if_", "match", "type", "elsewhere", "_1"]
TEXTS = ["", "a", "#", "eval(x)", "(", "]", "\\\\", "\\\n", "é", "def f():", "{{", "}}", ":", "\f"]
GAPS = ["", "", " ", "\t", " \\\n", " \\\n   ", "\f"]
GAPS_IN_BRACKETS = ["", " ", "\n", "\n    ", " # it's ) \\\n", '# """\n\t']
EXPRESSIONS = [
    *("E~+~E", "E ~if E else~ E", "not ~E", "-~E", "E or E", "E < E <= E", "N~.~N", "1if E else 2"),
    *("(^E^)", "[^E^,^*N^]", "{^E^:^E^,^**N}", "{^E^}", "(^E^,^)", "(^)", "N~(^E^,^N^=^E^,^*N)"),
    *("N~[^E^:^E^]", "N[^E,^::^]", "[^E for N in^(E) if N^]", "N(^E for N in N^)", "(N := E)"),
    *("(lambda N, *k, q=E: E)", "{E: E for N in N}", "(^S^ S^)", "(^(E)^)^", "S~.~N"),
]
SIMPLE = [
    *("E", "N~=~E", "N~+=~E", "N: E = E", "(N): E", "N, *N = E", "del N, N[E]", "assert E, E"),
    *("import N~.~N as N", "from ~.N import~(^N^,^N as N^)", "raise E from E", "pass"),
]
COMPOUND = [
    *(["if E", "elif E", "else"], ["while E", "else"], ["for N in E"], ["with E as N, E"]),
    *(["try", "except E as N", "else", "finally"], ["try", "except* E"], ["class N"]),
    *(["def ~N~(^p: E^=^E^,^*q^)"], ["async ~def N() -> E"], ["class ~N(^N, k=E^)"]),
]


class Writer:
    """In a template, E, N and S are an expression, a name and a string; ~ and ^ are gaps."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice

    def fill(self, template, depth=2):
        makers = {
            "E": lambda: self.expression(depth - 1),
            "N": lambda: self.pick(NAMES),
            "S": self.string,
            "~": lambda: self.pick(GAPS),
            "^": lambda: self.pick(GAPS_IN_BRACKETS),
        }
        return "".join(makers[one]() if one in makers else one for one in template)

    def expression(self, depth):
        if depth < 0 or self.random.random() < 0.3:
            return self.fill(self.pick(["N", "N", "S", "1", "2.5", "...", "0x1f"]))
        return self.fill(self.pick(EXPRESSIONS), depth)

    def string(self):
        prefix = self.pick(["", "", "r", "u", "f", "F", "rf", "fR"])
        quote = self.pick(["'", '"', "'''", '"""'])
        other = '"' if "'" in quote else "'"
        parts = [*TEXTS, other, "\\" + quote[0], "\\N{BULLET}" * ("r" not in prefix.lower())]
        parts += ["{eval}", "{a!r:>{b}}", f"{{a[{other}#}}{other}]}}", "{a != b}", "{(a, b)=}"]
        if len(quote) == 3:
            parts += ["\n", "\nclass a:\n", "\n# ", quote[:2] + " "]
        return prefix + quote + "".join(self.random.choices(parts, k=self.pick(range(4)))) + quote

    def line(self):
        simple = [self.fill(self.pick(SIMPLE)) for _ in range(self.pick([1, 1, 1, 2]))]
        return "; ".join(simple) + self.pick(["", "", ";", "  # don't (", " #\\"]) + "\n"

    def start(self, indent):
        before = self.pick([""] * 9 + ["\n", "# else:\n", "\f\n", "   # '\n", "\f", "\\\n"])
        return before + indent + self.pick([""] * 20 + ["\\\n"])

    def statement(self, indent, depth):
        if not depth or self.random.random() < 0.4:
            return self.start(indent) + self.line()
        clauses, text = self.pick(COMPOUND), ""
        if "def" in clauses[0] or "class" in clauses[0]:
            for _ in range(self.pick([0, 0, 1, 2])):
                text += self.start(indent) + self.fill("@~E\n")
        for clause in clauses:
            text += self.start(indent) + self.fill(clause + "~:")
            if self.random.random() < 0.25:
                text += " " + self.line()
            else:
                inner = indent + self.pick(["    ", " ", "\t"])
                text += self.pick(["\n", "  # :\n"]) + self.block(inner, depth - 1)
        return text

    def block(self, indent, depth):
        return "".join(self.statement(indent, depth) for _ in range(self.pick([1, 2, 3])))


def host_tree(text):
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def programs(count, first_seed=0):
    """`count` different programs that the host's parser takes."""
    seed = first_seed
    while count:
        text = Writer(seed := seed + 1).block("", 2)
        try:
            host_tree(text)
        except SyntaxError:
            continue
        count -= 1
        yield text


def offsets_in(text):
    """Turns the line and byte column of `ast` into an offset."""
    lines = text.split("\n")
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    return lambda line, column: starts[line - 1] + len(lines[line - 1].encode()[:column].decode())
