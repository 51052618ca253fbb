"""Seeded random expressions, mostly well typed, with a share of mistakes."""

import math
import re

NUMBERS = {"a": 3, "b": -7, "x": 2.5, "zero": 0, "yes": True, "xs": [4, -1, 2.5], "math": math}
NUMBERS["half"] = lambda number: number / 2
DATA = {
    **NUMBERS,
    "s": " Ada L ",
    "t": "",
    "no": None,
    "n": 9,
    "words": ["b", "A", "cc"],
    "pair": (1, "a"),
    "d": {"k": 1, "name": "é", 2: [1, 2]},
    "rows": [{"k": 1}, {"k": 0}],
}

# <N> is a number, <B> a test, <L> a list, <S> a string, <A> anything. Leaves come first.
# Powers and shifts have small right sides, so that Python itself always finishes.
_ARITHMETIC = {
    "N": (
        "0; 1; 2; 7; 10; 0.5; 1e3; 1e308; 0.0; 0x1f; 10000000000000000000001; True; a; b; x; zero;"
        "yes; math.pi; math.e",
        "(<N> + <N>); (<N> - <N>); (<N> * <N>); (<N> / <N>); (<N> // <N>); (<N> % <N>); -<N>; +<N>;"
        "<N> + <N> * <N>; <N> - <N> - <N>; (<N> ** 2); (<N> ** -1); (<N> ** 0.5); (<N> ** b); ~<N>;"
        "(<N> & <N>); (<N> | <N>); (<N> ^ <N>); (<N> << 3); (<N> >> a); (<N> if <B> else <N>);"
        "(<N> and <N>); (<N> or <N> or <N>); abs(<N>); round(<N>); round(<N>, 2); int(<N>);"
        "round(<N>, ndigits=-1); float(<N>); min(<N>, <N>); max(<L>); sum(<L>); sum(<L>, <N>);"
        "len(<L>); <L>[<N>]; pow(<N>, 3); pow(<N>, 2, 5); divmod(<N>, <N>)[1]; half(<N>); (<B>);"
        "math.sqrt(<N>); math.log(<N>); math.floor(<N>); math.gcd(<N>, <N>); math.prod(<L>);"
        "math.exp(<N>); math.fsum(<L>); math.hypot(<N>, <N>); math.factorial(a)",
    ),
    "B": (
        "True; False; yes",
        "<N> < <N>; <N> == <N>; <N> != <N>; <N> >= <N>; <N> < <N> <= <N>; (not <A>);"
        "(<B> and <B>); (<B> or <B>); <B> and <B> or <B>; math.isclose(<N>, <N>)",
    ),
    "L": ("xs; []; [1, 2]; (3,)", "[<N>, <N>]; (<N>, <N>, <N>)"),
    "A": ("missing; math.nothing; abs(); a(1); 1 2; (<N>, <N>)", "<N>; <B>; <L>"),
}
_RULE = {
    "N": (
        "n; d['k']",
        "len(<S>); <S>.count(<S>); <S>.find(<S>); <L>.index(<N>); int(<S>); d.get(<A>, <N>);"
        "sum(n * <N> for n in <L> if <B>); max(<L>, default=<N>); len({<A>, <A>}); d[<A>];"
        "sum(r['k'] for r in rows); len(set(<L>) & set(<L>)); min(<L>, key=abs); len(d.keys())",
    ),
    "B": (
        "no is None; s is not None",
        "<A> in <L>; <A> not in <L>; <S> in <S>; <A> in d; <A> == <A>; <S> < <S>; <L> <= <L>;"
        "<A> is None; (<B>) is True; <S>.startswith(<S>); <S>.isdigit(); any(<B> for n in <L>);"
        "all(n > <N> for n in <L>); all(<L>); bool(<A>); isinstance(<A>, (int, str));"
        "<N> in range(a); <N> in {1, 2, 3}; set(<L>).issubset(<L>); <N> < <N> in <L>",
    ),
    "L": (
        "words; pair; d[2]",
        "[<A>, <A>]; (<L> + <L>); (<L> * 2); <L>[<N>:]; <L>[::-1]; sorted(<L>); list(<S>);"
        "sorted(<L>, reverse=<B>); tuple(<L>); <S>.split(); <S>.split(<S>); list(range(b, a));"
        "[<A> for n in <L>]; [n for n in <L> if <B> if <B>]; [n + a for n in <L> for a in <L>];"
        "[k for k, v in d.items() if <B>]; [v for k, v in <L>]; sorted({n for n in <L>});"
        "list({n: <A> for n in <L>}.values()); list(d.values()); list({<A>: <A>, <A>: <A>})",
    ),
    "S": (
        "s; t; 'a'; '12'; 'a,b'; d['name']",
        "(<S> + <S>); (<S> * 2); <S>[<N>]; <S>[1:<N>]; <S>.lower(); <S>.strip(); <S>.title();"
        "<S>.replace(<S>, <S>); <S>.join(<L>); <S>.join(str(n) for n in <L>); str(<A>);"
        "(<S> or <S>); f'''{(<N>):.2f} {s!r:>{a}}'''; f'''{xs}{a=}'''; words[<N>]",
    ),
    "A": ("None; no; d; s.nothing; b'a'", "<S>; {<S>: <A>}; (<A> if <A> else <A>); dict(k=<A>)"),
}


def _grammar(*parts):
    grammar = {}
    for part in parts:
        for kind, forms in part.items():
            for known, new in zip(grammar.setdefault(kind, ([], [])), forms):
                known += [form.strip() for form in new.split(";")]
    return grammar


ARITHMETIC, RULE = _grammar(_ARITHMETIC), _grammar(_ARITHMETIC, _RULE)


def expression(grammar, random, kind="A", depth=4):
    if random.random() < 0.03:
        kind = random.choice(list(grammar))
    leaves, branches = grammar[kind]
    is_leaf = random.random() < (0.05 if kind == "A" else 0.25) or depth <= 0
    below = depth if kind == "A" else depth - 1
    if kind == "A" and depth <= 0 and random.random() < 0.9:
        return expression(grammar, random, random.choice(list(grammar)), depth)
    form = random.choice(leaves if is_leaf else branches)
    return re.sub(r"<([A-Z])>", lambda hole: expression(grammar, random, hole[1], below), form)
