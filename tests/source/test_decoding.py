import ast
import codecs
import contextlib
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from execlint.source.decoding import decode
from execlint.source.text import SourceError

TEXT = "name = 'café'\neval(name)\n"


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ("# coding: utf-8\n", "utf-8-sig"),
        ("# -*- coding: utf-8-unix -*-\n", "utf-8"),
        ("# coding=latin-1\n", "latin-1"),
        ("# André\n# vim: set fileencoding=cp1252 :\n", "cp1252"),
        ("\n# coding: mac_roman\n", "mac_roman"),
        ("# coding: gb18030\n", "gb18030"),
    ],
)
def test_text_is_the_same_however_it_is_saved(header, encoding, end):
    assert decode((header + TEXT).replace("\n", end).encode(encoding)) == header + TEXT


@pytest.mark.parametrize(
    "data", [b"# coding: utf-7\n+AGU-val(x)\n", b"# coding: unicode_escape\n\\x65val(x)\n"]
)
def test_an_ascii_encoding_cannot_hide_a_name(data):
    assert decode(data).endswith("\neval(x)\n")


@pytest.mark.parametrize("before", [b"x = 1\n", b"#\n#\n", b"x = 1  "])
def test_a_coding_line_counts_only_where_python_reads_it(before):
    assert decode(before + "# coding: latin-1\né".encode()).endswith("é")


@pytest.mark.parametrize(
    ("data", "cause", "line"),
    [
        (TEXT.encode("utf-16"), "UTF-16", 1),
        (TEXT.encode("utf-16-be"), "UTF-16", 1),
        (TEXT.encode("utf-32"), "UTF-32", 1),
        (b"a = 1\r\nb = 2\rc\0 = 3\n", "NUL byte", 3),
        (b"\r\n\r\n" + TEXT.encode("latin-1"), r"utf-8 \(byte 0xe9\)", 3),
        (b"#!python\n# coding: klingon\n", "unknown encoding: klingon", 2),
        (b"# coding: rot13\n", "cannot be decoded as rot13", 1),
        (b"# coding: utf-16\neval(x)\n\n", "declares utf-16", 1),
        (codecs.BOM_UTF8 + b"# coding: latin-1\n", "coding line that Python refuses", 1),
        (codecs.BOM_UTF8 + b"a\n\xe9", r"\(byte 0xe9\)", 2),
        (b"# coding: unicode_escape\n# \\r'''\n", "stray character", 2),
    ],
)
def test_a_refusal_names_cause_and_line(data, cause, line):
    with pytest.raises(SourceError, match=cause) as refusal:
        decode(data)
    assert refusal.value.line == line


PIECES = [
    b"\n",
    b"\r",
    b"\r\n",
    b"# ",
    b"# coding: latin-1",
    b"# coding: cp1251",
    b"x = '\xc3\xa9'",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.binary(max_size=2), max_size=8).map(b"".join))
def test_any_bytes_mean_what_they_mean_to_python_or_are_refused(data):
    with contextlib.suppress(SourceError), warnings.catch_warnings(action="ignore"):
        text = decode(data)
        assert "\r" not in text
        try:
            expected = ast.dump(ast.parse(data))
        except (SyntaxError, ValueError):
            return
        assert ast.dump(ast.parse(text)) == expected
