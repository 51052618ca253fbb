"""What a regular expression admits or looks for. The scanned pattern is read, never run."""

from __future__ import annotations

import re
import string
import warnings

_ATOM = re.compile(
    r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|\(\?(?:P<\w+>|<?[:=!]|[a-zA-Z]+\))|\{[\d,]*\}|.", re.DOTALL
)
_SYNTAX = re.compile(r"[()|*+?^$]|\\[AZzbB]|\(\?.*|\{[\d,]*\}", re.DOTALL)
_SAMPLE = string.printable + "\N{GREEK SMALL LETTER ALPHA}"
ARITHMETIC = frozenset(string.digits + string.whitespace + "+-*/%().,<>=!^&|~")


def _matched_by(atom: str) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return set(re.findall(atom, _SAMPLE))
        except re.error:
            return set(_SAMPLE)


def characters(pattern: str) -> set[str]:
    """Every character that a match can hold."""
    atoms = (one for one in _ATOM.findall(pattern) if not _SYNTAX.fullmatch(one))
    return {character for atom in set(atoms) for character in _matched_by(atom)}


def characters_left(pattern: str) -> set[str] | None:
    """For a search for one character outside a set, or for any letter, what it lets through."""
    atoms = [one for one in _ATOM.findall(pattern) if one not in "+()"]
    if len(atoms) != 1 or not atoms[0].startswith(("[", "\\W", "\\D")):
        return None
    matched = _matched_by(atoms[0])
    is_wide = atoms[0].startswith(("[^", "\\")) or set(string.ascii_lowercase) <= matched
    return set(_SAMPLE) - matched if is_wide else None


def spans_everything(pattern: str, method: str) -> bool:
    """Whether a match must cover the whole text."""
    atoms, depth = _ATOM.findall(pattern), 0
    for atom in atoms:
        depth += atom.startswith("(") - atom.endswith(")") if atom[0] in "()" else 0
        if (atom == "|" and not depth and method != "fullmatch") or atom == "(?m)":
            return False
    starts = method == "match" or atoms[:1] in (["^"], ["\\A"])
    return method == "fullmatch" or (starts and atoms[-1:] in (["$"], ["\\Z"]))


def needles(pattern: str) -> list[str]:
    """The literal words in a pattern, and the members of its sets of a few punctuation marks."""
    words, word = [], ""
    for atom in [*_ATOM.findall(pattern), "|"]:
        if atom[0] == "[" and len(members := _matched_by(atom)) < 12:
            words += sorted(members & set(string.punctuation))
        if (len(atom) == 1 and atom not in "().|*+?^$") or (
            atom[0] == "\\" and not atom[-1].isalnum()
        ):
            word += atom[-1]
        elif atom not in ("\\s", "*") or not word:
            words += [word] * bool(word)
            word = ""
    return words
