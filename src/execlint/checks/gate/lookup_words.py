"""Where a file's text may look a computed name up in a module or in its globals."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint.syntax.words import Imports, matches, word_offsets

# What can stand between two tokens: layout and comments, and brackets that change nothing.
# The bound keeps a file full of comments from taking quadratic time.
_GAP = r"(?:[\s\\]|#[^\n]*+){0,200}+"
_OPENING = r"(?:[\s\\(]|#[^\n]*+){0,200}+"
_CLOSING = r"(?:[\s\\)]|#[^\n]*+){0,200}+"
_DOT = rf"{_CLOSING}\.{_GAP}"

_CHAIN = rf"(?P<chain>\w++(?:{_GAP}\.{_GAP}\w++|\)++\.\w++)*?)"
_NO_LITERAL = rf"""{_GAP}(?!(?:"\w*"|'\w*'){_GAP}[],)])"""
_NO_STORE = r"(?![^][\n]*\] *=[^=])"
_READ = rf"(?:{_CLOSING}\[{_NO_LITERAL}{_NO_STORE}|{_DOT}get{_CLOSING}\({_NO_LITERAL})"
_READ_OR_KEPT = rf"(?:{_READ}|(?=[ \t]*[#;\r\n]))"
_GIVEN_CHAIN = rf"{_CLOSING}\({_OPENING}{_CHAIN}"
_GOES_ON = rf"(?P<goes_on>{_CLOSING}[(\[])"

_GETATTR = re.compile(rf"getattr{_GIVEN_CHAIN}(?:{_GOES_ON}|{_CLOSING},{_NO_LITERAL})")
_VARS = re.compile(rf"vars{_GIVEN_CHAIN}(?:{_GAP}\){_READ_OR_KEPT}|{_GOES_ON})")
_GLOBALS = re.compile(rf"globals{_CLOSING}\({_GAP}\){_READ_OR_KEPT}")
_BUILTINS = re.compile(rf"__builtins__{_READ_OR_KEPT}")
_DICT = re.compile(rf"__dict__{_READ_OR_KEPT}")
_CHAIN_BEFORE = re.compile(rf"\b{_CHAIN}{_DOT}\Z")
_ASSIGNED = re.compile(
    rf"{_CLOSING}(?::{_GAP}[\w.]+{_GAP})?:?={_OPENING}{_CHAIN}(?!{_DOT})(?P<rest>[^\n]*)"
)
_LAYOUT = re.compile(r"[\s\\)]|#[^\n]*")
_IMPORTERS = ("import_module", "__import__", "modules", "__builtins__")
_REACH = 100


def lookup_offsets(text: str, imports: Imports) -> Iterator[int]:
    """Yield an offset in each `getattr`, `globals()`, `vars()` or `__dict__` that may be one."""
    for word, pattern in (("globals", _GLOBALS), ("__builtins__", _BUILTINS)):
        yield from (found.start() for found in matches(pattern, word, text))
    for word, pattern in (("getattr", _GETATTR), ("vars", _VARS)):
        for found in matches(pattern, word, text):
            chain = found["chain"]
            if _imports(chain) or (not found["goes_on"] and _may_be_module(chain, text, imports)):
                yield found.start()
    for found in matches(_DICT, "__dict__", text):
        before = text[max(found.start() - _REACH, 0) : found.start()]
        holder = _CHAIN_BEFORE.search(before)
        if _imports(before) or (holder and _may_be_module(holder["chain"], text, imports)):
            yield found.start()


def _imports(code: str) -> bool:
    return any(word in code for word in _IMPORTERS)


def _may_be_module(written: str, text: str, imports: Imports) -> bool:
    """Return whether a dotted name starts with an import, or is assigned a module in the file."""
    chain = _LAYOUT.sub("", written)
    if chain.rpartition(".")[2][:1].isupper() and not imports.takes_module(chain):
        return False
    if imports.takes(chain.partition(".")[0]):
        return True
    for start in word_offsets(text, chain):
        if (found := _ASSIGNED.match(text, start + len(chain))) is None:
            continue
        first_name = _LAYOUT.sub("", found["chain"]).partition(".")[0]
        is_alias = imports.takes(first_name) and "(" not in found["rest"]
        if is_alias or _imports(chain + found[0]):
            return True
    return False
