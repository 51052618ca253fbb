"""The hand-written scanners agree with Python's own tokenizer and parser."""

import ast
import io
import random
import re
import tokenize
from itertools import accumulate, pairwise

import libcst as cst
import pytest
from marked import SINGLE_FILES
from syntax.programs import host_tree, offsets_in, programs

from execlint.source.loading import load_source
from execlint.source.text import Source
from execlint.syntax.mask import CLOSE, OPEN, mask
from execlint.syntax.outline import class_members, pieces
from execlint.syntax.tree import Tree, walk
from execlint.syntax.words import (
    as_python_reads,
    find_word,
    imports,
    other_spellings,
    searchable_bytes,
    word_offsets,
)

SAME_SPANS = {
    ast.Call: cst.Call,
    ast.Attribute: cst.Attribute,
    ast.Subscript: cst.Subscript,
    ast.Lambda: cst.Lambda,
    ast.IfExp: cst.IfExp,
    ast.ListComp: cst.ListComp,
    ast.Dict: cst.Dict,
    ast.Import: cst.Import,
}


@pytest.fixture(scope="module")
def texts():
    fixtures = (load_source(one.name, one.read_bytes()).text for one in SINGLE_FILES[::8])
    return [*programs(150), *(text for text in fixtures if suits_host(text))]


def suits_host(text):
    try:
        host_tree(text)
    except SyntaxError:
        return False
    return True


def tokens(text):
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    # In brackets, since `tokenize` measures indentation after a backslash unlike the interpreter.
    for kind, word, (line, column), *_ in tokenize.generate_tokens(
        io.StringIO(f"(\n{text}\n)").readline
    ):
        if kind in (tokenize.NAME, tokenize.NUMBER, tokenize.STRING, tokenize.COMMENT):
            yield tokenize.tok_name[kind], starts[line - 2] + column, word


def outside_format_strings(node):
    """Python 3.11 gives the nodes inside an f-string no true positions."""
    yield node
    if not isinstance(node, ast.JoinedStr):
        for child in ast.iter_child_nodes(node):
            yield from outside_format_strings(child)


def compare_mask(text):
    code, comments = mask(text)
    assert len(code) == len(text)
    assert comments == [(at, word) for kind, at, word in tokens(text) if kind == "COMMENT"]
    for kind, at, word in tokens(text):
        masked = code[at : at + len(word)]
        if kind in ("NAME", "NUMBER"):
            assert masked == word
        elif kind == "STRING":
            prefix = re.match(r"\w*", word)[0]
            inside = ".*" if "f" in prefix.lower() else r"\?*"
            assert re.fullmatch(f"{prefix}{OPEN}{inside}{CLOSE}", masked, re.DOTALL)


def compare_outline(text):
    code, offset = mask(text).code, offsets_in(text)

    def compare(block, statements):
        assert all(one.end == following.start for one, following in pairwise(block))
        held = {piece: [] for piece in block}
        for node in statements:
            first = min([node, *getattr(node, "decorator_list", ())], key=lambda one: one.lineno)
            start = offset(first.lineno, first.col_offset)
            [piece] = [one for one in block if one.start <= start < one.end]
            assert offset(node.end_lineno, node.end_col_offset) <= piece.end
            held[piece].append(node)
        for piece in (one for one in block if one.keyword):
            [node] = held[piece]
            assert as_python_reads(text[piece.name : piece.name + 200]).startswith(node.name)
            assert isinstance(node, ast.ClassDef) == (piece.keyword == "class")
        return held

    block = pieces(code, 0, len(code))
    assert (block[0].start, block[-1].end) == (0, len(text))
    for piece, nodes in compare(block, host_tree(text).body).items():
        if piece.keyword == "class" and (members := class_members(code, piece)):
            compare(members, nodes[0].body)


def compare_layout(text, whole=False):
    offset, host = offsets_in(text), host_tree(text)
    tree = Tree(whole)
    module = tree.add(Source("a.py", text))
    parsed = [node for statement in module.statements(module.outline) for node in walk(statement)]
    assert tree.failures == []
    names = [node for node in parsed if isinstance(node, cst.Name)]
    assert all(as_python_reads(text[slice(*module.span(name))]) == name.value for name in names)
    assert len(names) >= sum(isinstance(node, ast.Name) for node in ast.walk(host))
    spans = {(type(node), *module.span(node)) for node in parsed}
    for node in outside_format_strings(host):
        kind = cst.Name if isinstance(node, ast.Name) else SAME_SPANS.get(type(node))
        if kind:
            start = offset(node.lineno, node.col_offset)
            assert (kind, start, offset(node.end_lineno, node.end_col_offset)) in spans


def compare_words(text):
    code = mask(text).code
    names = [(at, word) for kind, at, word in tokens(text) if kind == "NAME" and word.isascii()]
    offsets = {word: set(word_offsets(code, word)) for word in {word for _, word in names}}
    assert all(at in offsets[word] for at, word in names)
    taken = imports(as_python_reads(text))
    for node in ast.walk(host_tree(text)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert all(taken.takes(word) for one in node.names for word in one.name.split("."))
        if isinstance(node, ast.ImportFrom):
            assert taken.mentions("." if node.level else node.module.partition(".")[0])


@pytest.mark.parametrize("compare", [compare_mask, compare_outline, compare_layout, compare_words])
def test_a_scanner_agrees_with_python(texts, compare):
    for text in texts:
        try:
            compare(text)
        except Exception as error:
            error.add_note(f"in the program {text!r}")
            raise


def test_whole_files_are_laid_out_alike(texts):
    for text in texts[:60]:
        compare_layout(text, whole=True)


def test_a_mask_that_stops_early_agrees_up_to_there(texts):
    for text in texts:
        half = len(text) // 2
        assert mask(text, half).code[:half] == mask(text).code[:half]


@pytest.mark.parametrize("name", ["\N{FULLWIDTH LATIN SMALL LETTER E}val", "é", "a\N{MIDDLE DOT}b"])
def test_bytes_are_not_searched_as_they_are_where_a_name_needs_decoding(name):
    assert searchable_bytes(f"{name}(x)  # \N{ROCKET}".encode()) is None


def test_bytes_with_emoji_keep_their_names():
    text = searchable_bytes("print('\N{ROCKET}'); t\N{INFORMATION SOURCE}meit(x)".encode())
    assert text.endswith("; timeit(x)")


def test_any_text_is_masked_and_cut_without_loss():
    chance = random.Random(1)
    parts = [*"\"'{}()[]#:!\\\n\f f", "f'", 'rf"', '"""', "t'{", "class a", "def ", "\n ", "@"]
    for _ in range(3000):
        text = "".join(chance.choices(parts, k=chance.randrange(25)))
        code = mask(text).code
        assert len(code) == len(text)
        assert "".join(text[one.start : one.end] for one in pieces(code, 0, len(code))) == text


@pytest.mark.parametrize(
    ("text", "uses"),
    [
        ('f"{a["eval"]} eval {eval}"', 1),
        ('f"{f"{f"{eval}"}"}" "eval"', 1),
        ('t"{eval:{eval}eval}" Rt"\\{eval}"', 3),
        ('f"{a # eval "\n} {eval!r}" # eval', 1),
        ('f"{{eval}} \\N{eval} {"}" + eval}"', 1),
    ],
)
def test_the_fields_of_newer_strings_are_code(text, uses):
    assert len(list(word_offsets(mask(text).code, "eval"))) == uses


def test_a_name_is_found_by_its_normal_form():
    wide = "\N{FULLWIDTH LATIN SMALL LETTER E}val"
    assert other_spellings(f"a = {wide}(é) + x{wide}") == {"eval": [4], "xeval": [14]}
    assert list(word_offsets("eval\N{MIDDLE DOT}a, éeval, a1eval, eval", "eval")) == [23]


def test_the_empty_name_of_a_nameless_value_is_found_nowhere():
    assert (find_word("f(a, b)", ""), word_offsets("f(a, b)", "")) == (-1, [])
