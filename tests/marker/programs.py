"""Small programs that move a marker from `input()` to `eval`, put together from moves.toml."""

import builtins
import itertools
import re
import sys
import textwrap
import tomllib
import types
import warnings
from pathlib import Path
from typing import NamedTuple
from unittest import mock

PIECES = tomllib.loads(Path(__file__).with_name("moves.toml").read_text())
WORD = "the_marker"
MARKER = f"{WORD}'{WORD}\"{WORD}"
"""Pasted bare or between quotes of either kind, it leaves its word outside every string."""
STRING = re.compile(r"""(['"])(?:\\.|(?!\1)[^\\\n])*\1""")
HOMES = ("app", "from_lib", "import_lib", "from_hub")
"""Where a piece's definitions stand, and how the main module gets at them."""
FRAMES = {
    "module": "BODY",
    "function": "def _main():\n    BODY\n_main()",
    "method": "class _App:\n    def _run(self):\n        BODY\n_App()._run()",
}


class Piece(NamedTuple):
    name: str
    """Its dotted key in moves.toml."""
    home: str = HOMES[0]

    @property
    def template(self):
        table = PIECES
        for key in self.name.split("."):
            table = table[key]
        return table


class Stored(NamedTuple):
    """The value goes into a holder, and comes out again."""

    make: Piece
    write: Piece
    read: Piece
    setting: Piece = Piece("setting.here")
    to_writer: tuple = ()
    """The moves of the holder itself, to the name that it is written by."""
    to_reader: tuple = ()
    is_read_name_early: bool = False


class Program(NamedTuple):
    moves: tuple = ()
    sink_moves: tuple = ()
    """The moves of `eval` itself."""
    setting: Piece = Piece("setting.here")
    frame: str = "module"


def names_in(*keys):
    return [".".join((*keys, name)) for name in Piece(".".join(keys)).template]


def plain_programs():
    """Each piece with the plainest of the others."""
    for name in [*names_in("carry"), *names_in("text")]:
        yield name, Program((Piece(name),), frame="function")
    for name in names_in("setting"):
        yield name, Program(setting=Piece(name))
    for kind in PIECES["holder"]:
        parts = {part: names_in("holder", kind, part) for part in ("make", "write", "read")}
        plainest = Stored(*(Piece(names[0]) for names in parts.values()))
        for part, names in parts.items():
            for name in names:
                yield name, Program((plainest._replace(**{part: Piece(name)}),))


def random_program(chance):
    def piece(*keys):
        return Piece(chance.choice(names_in(*keys)), chance.choices(HOMES, [3, 1, 1, 1])[0])

    def setting():
        return piece("setting") if chance.random() < 0.5 else Piece("setting.here")

    def moves(counts, depth):
        return tuple(move(depth) for _ in range(chance.choice(counts)))

    def move(depth):
        roll = chance.random()
        if roll < 0.5 / (1 + 2 * depth) and depth < 2:
            kind = chance.choice(list(PIECES["holder"]))
            parts = [piece("holder", kind, part) for part in ("make", "write", "read")]
            aliases = [moves([0, 0, 1, 1, 2], depth + 1) for _ in range(2)]
            return Stored(*parts, setting(), *aliases, chance.random() < 0.5)
        return piece("text" if roll > 0.85 and not depth else "carry")

    frame = chance.choice(list(FRAMES))
    return Program(moves([1, 1, 2, 3], 0), moves([0] * 7 + [1], 1), setting(), frame)


def files_of(program):
    """The text of each module, in the order in which they can be imported."""
    return _Writer().files(program)


class _Writer:
    def __init__(self):
        self.numbers = itertools.count(1)
        self.tops = {"lib": [], "hub": [], "app": []}
        self.body = []

    def files(self, program):
        self.body.append("text = input()")
        text = self.moved("text", program.moves)
        if program.sink_moves:
            self.put(program.setting, "$h($x)", h=self.moved("eval", program.sink_moves), x=text)
        else:
            self.put(program.setting, "eval($x)", h="None", x=text)
        framed = _substituted(FRAMES[program.frame], "BODY", lambda _: "\n".join(self.body))
        parts = {**self.tops, "app": [*self.tops["app"], framed]}
        settings = {"settings.py": "k = '1'\n"} if "import settings" in framed else {}
        lines = {name: "\n".join(held) + "\n" for name, held in parts.items() if held}
        return settings | {f"{name}.py": text for name, text in lines.items()}

    def moved(self, value, moves):
        for move in moves:
            value = self.stored(value, move) if type(move) is Stored else self.put(move, x=value)
        return value

    def stored(self, value, move):
        holder = self.put(move.make)
        early = move.is_read_name_early and self.moved(holder, move.to_reader)
        self.put(move.setting, move.write.template, h=self.moved(holder, move.to_writer), x=value)
        return self.put(move.read, h=early or self.moved(holder, move.to_reader))

    def put(self, piece, action="", **values):
        """Write a piece out, and return the name of its result."""
        number = next(self.numbers)
        values["y"] = f"v{number}"
        own = re.sub(r"~(\w+)", rf"_\g<1>{number}w", action)
        text = _substituted(
            piece.template,
            r"DO\((.*), (.*)\)",
            lambda found: own.replace("$x", "\0").replace("$h", found[1]).replace("\0", found[2]),
        )
        text = re.sub(r"\$([hxy])\b", lambda found: values[found[1]], text)
        top, _, body = re.sub(r"~(\w+)", rf"_\g<1>{number}", text).rpartition("\n--\n")
        self.body.append(self.defined(top, body, piece.home) if top else body)
        return values["y"]

    def defined(self, top, body, home):
        """Put definitions in their module, and return the statements that use them."""
        defined = re.findall(r"(?m)^(?:async def |def |class )?(_\w+)", top)
        used = [name for name in dict.fromkeys(defined) if re.search(rf"\b{name}\b", body)]
        if home == "app" or not used:
            self.tops["app"].append(top)
            return body
        self.tops["lib"].append(top)
        self.tops["app"] += re.findall(r"(?m)^import \w+", top)
        if home == "import_lib":
            self.tops["app"].append("import lib")
            return re.sub(rf"\b(?:{'|'.join(used)})\b", r"lib.\g<0>", body)
        if home == "from_hub":
            self.tops["hub"].append(f"from lib import {', '.join(used)}")
        self.tops["app"].append(f"from {home.removeprefix('from_')} import {', '.join(used)}")
        return body


def _substituted(template, pattern, text_for):
    """A line that matches gives way to other lines, at its own depth."""

    def replacement(line):
        return textwrap.indent(text_for(re.match(pattern, line[2])), line[1])

    return re.sub(rf"(?m)^( *)({pattern})$", replacement, template)


def marker_arrives(files):
    """Run the modules, with a stand-in for `eval` that only records what it is given."""
    given = []
    stand_ins = {**vars(builtins), "eval": given.append, "input": lambda: MARKER}
    names = [path.removesuffix(".py") for path in files]
    assert not sys.modules.keys() & names
    try:
        with warnings.catch_warnings(action="ignore"), mock.patch("threading.excepthook"):
            for name, text in zip(names, files.values(), strict=True):
                module = sys.modules[name] = types.ModuleType(name)
                module.__builtins__ = stand_ins
                exec(text, vars(module))  # execlint: ignore[XEC102] made of this folder's pieces
    except Exception:
        pass  # Not every piece fits every other, and the marker may have arrived all the same.
    finally:
        for name in names:
            sys.modules.pop(name, None)
    return any(isinstance(text, str) and holds_marker_as_code(text) for text in given)


def holds_marker_as_code(text):
    """To read back a `repr` is harmless, so the marker counts only outside string literals."""
    return WORD in STRING.sub("", text)


def simpler(part):
    """Each way to make a program, or a part of it, one step smaller."""
    if type(part) is tuple:
        for at, move in enumerate(part):
            inner = [move.to_writer, move.to_reader] if type(move) is Stored else []
            for others in [(), *filter(None, inner), *((one,) for one in simpler(move))]:
                yield (*part[:at], *others, *part[at + 1 :])
    elif type(part) is Piece:
        first = names_in(*part.name.split(".")[:-1])[0]
        yield from filter(part.__ne__, (Piece(first, part.home), Piece(part.name)))
    else:
        for field, value in part._asdict().items():
            if isinstance(value, tuple):
                yield from (part._replace(**{field: one}) for one in simpler(value))
            elif value != part._field_defaults[field]:
                yield part._replace(**{field: part._field_defaults[field]})


def shrunk(program, still_fails):
    while smaller := next(filter(still_fails, simpler(program)), None):
        program = smaller
    return program


def features(part):
    """The pieces that are not the first of their table, which is the plainest, and holders."""
    if type(part) is Piece:
        is_plain = part.name == names_in(*part.name.split(".")[:-1])[0]
        named = (
            [part.name.partition(".make")[0]] * (".make" in part.name) if is_plain else [part.name]
        )
        return named + ["other_module"] * (part.home != HOMES[0])
    return [one for inner in part if isinstance(inner, tuple) for one in features(inner)]
