import pytest

from execlint.report.escaping import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("café 日本語\u3000[bold] a::b #[x]", "café 日本語\u3000[bold] a::b #[x]"),
        ("\x1b[2J\x07\x7f\x9b", r"\x1b[2J\x07\x7f\x9b"),
        ("a\nb\rc\u2028", r"a\nb\rc\u2028"),
        ("a\u202eb\u2066\u200b", r"a\u202eb\u2066\u200b"),
        ("caf\udce9.py", r"caf\udce9.py"),
        ("x ##[group] ###[a] ##vso[task]", r"x ##\x5bgroup] ###\x5ba] ##vso\x5btask]"),
        ("  ::error::x", r"  \x3a:error::x"),
    ],
)
def test_printable(text, shown):
    assert printable(text) == shown
