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
GAP = "\0"
ARITHMETIC = frozenset(string.digits + string.whitespace + "+-*/%().,<>=!^&|~")


def _matched_by(atom: str) -> set[str]:
    with warnings.catch_warnings(action="ignore"):
        try:
            return set(re.findall(atom, _SAMPLE))
        except re.error:
            return set(_SAMPLE)


def characters(pattern: str) -> set[str]:
    """Return every character that a match can hold."""
    atoms = (atom for atom in _ATOM.findall(pattern) if not _SYNTAX.fullmatch(atom))
    return {character for atom in set(atoms) for character in _matched_by(atom)}


def characters_left(pattern: str) -> frozenset[str] | None:
    """Return what passes a search for one character outside a set, or for any letter."""
    atoms = [atom for atom in _ATOM.findall(pattern) if atom not in "+()"]
    if len(atoms) != 1 or not atoms[0].startswith(("[", "\\W", "\\D")):
        return None
    matched = _matched_by(atoms[0])
    is_wide = atoms[0].startswith(("[^", "\\")) or set(string.ascii_lowercase) <= matched
    return frozenset(_SAMPLE) - matched if is_wide else None


def _opens(atom: str) -> int:
    """Return 1 if it opens a group, and -1 if it closes one."""
    if atom == ")":
        return -1
    return 1 if atom.startswith("(") and not atom.endswith(")") else 0


def spans_everything(pattern: str, method: str) -> bool:
    """Return whether a match must cover the whole text."""
    atoms, depth = _ATOM.findall(pattern), 0
    for atom in atoms:
        depth += _opens(atom)
        if (atom == "|" and not depth and method != "fullmatch") or atom == "(?m)":
            return False
    starts = method == "match" or atoms[:1] in (["^"], ["\\A"])
    return method == "fullmatch" or (starts and atoms[-1:] in (["$"], ["\\Z"]))


def needles(pattern: str) -> list[str]:
    """Return the literal words of each alternative, with `GAP` between them.

    Each member of a set of a few punctuation marks is one too.
    """
    found, words, word, depth = [], [], "", 0
    for atom in [*_ATOM.findall(pattern), "|"]:
        if depth or atom in ("(?!", "(?<!"):
            # What must not follow is an exception to the search.
            depth += _opens(atom)
            continue
        if atom[0] == "[" and len(members := _matched_by(atom)) < 12:
            found += sorted(members & set(string.punctuation))
        is_escaped = atom[0] == "\\" and not atom[-1].isalnum()
        if is_escaped or (len(atom) == 1 and atom not in "().|*+?^$"):
            word += atom[-1]
        elif atom not in ("\\s", "*") or not word:
            if word:
                words.append(word)
            word = ""
        if atom == "|" and words:
            found.append(GAP.join(words))
            words = []
    return found


def finds(needle: str, text: str) -> bool:
    return all(word in text for word in needle.split(GAP))
