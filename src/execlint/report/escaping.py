"""Text from the scanned tree, made safe for a terminal and a CI log."""

import unicodedata

# Controls, format characters (bidi overrides, zero widths), surrogates and line separators.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def printable(text: str) -> str:
    """One line that neither a terminal nor a CI runner takes for a command.

    Whatever they would act on is spelt as a Python escape, so it can still be read.
    """
    if not text.isprintable():
        text = "".join(
            _escape(character) if unicodedata.category(character) in _UNPRINTABLE else character
            for character in text
        )
    if text.lstrip().startswith("::"):
        text = text.replace(":", r"\x3a", 1)
    return escape_log_commands(text, r"\x5b")


def _escape(character: str) -> str:
    return character.encode("unicode_escape").decode("ascii")


def escape_log_commands(text: str, bracket: str) -> str:
    """Respell the bracket of `##[` and `##vso[`, which CI runners obey anywhere in a line."""
    return text.replace("##[", f"##{bracket}").replace("##vso[", f"##vso{bracket}")
