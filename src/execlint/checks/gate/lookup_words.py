"""Where a file's text may look a computed name up in a module or in its globals."""

from __future__ import annotations

import re
from collections.abc import Iterator

from execlint.syntax.words import Imports, matches

_NO_LITERAL = r"""\s*+(?!(?:"\w*"|'\w*')\s*[],)])"""
_HOLDER = r"\s*+([\w.]++)"
_READ = rf"(?:\[{_NO_LITERAL}(?![^][\n]*\] *=[^=])|\.get\({_NO_LITERAL})"
_GETATTR = re.compile(rf"getattr\({_HOLDER}(?:(?:[(\[]|\s*\))|\s*,{_NO_LITERAL})")
_READ_OR_KEPT = rf"(?:{_READ}|(?=[ \t]*(?:#|\r?\n)))"
_GLOBALS = re.compile(rf"globals\(\s*\){_READ_OR_KEPT}")
_BUILTINS = re.compile(rf"__builtins__{_READ_OR_KEPT}")
_VARS = re.compile(rf"vars\({_HOLDER}(?:[(\[]|\s*\){_READ_OR_KEPT})")
_DICT = re.compile(rf"\.__dict__{_READ_OR_KEPT}")
_CHAIN_BEFORE = re.compile(r"[\w.]*\Z")
_IMPORTERS = ("import_module", "__import__", "modules", "__builtins__")
_REACH = 100


def lookup_offsets(text: str, imports: Imports) -> Iterator[int]:
    """Yield an offset in each `getattr`, `globals()`, `vars()` or `__dict__` that may be one."""
    for word, pattern in (("globals(", _GLOBALS), ("__builtins__", _BUILTINS)):
        yield from (found.start() for found in matches(pattern, word, text))
    for word, pattern in (("getattr(", _GETATTR), ("vars(", _VARS)):
        for found in matches(pattern, word, text):
            is_chain = text[found.end(1) : found.end(1) + 1] not in ("(", "[")
            if _imports(found[1]) or (is_chain and _may_be_module(found[1], text, imports)):
                yield found.start()
    for found in matches(_DICT, ".__dict__", text):
        before = text[max(found.start() - _REACH, 0) : found.start()].rpartition("\n")[2]
        chain = _CHAIN_BEFORE.search(before)
        if _imports(before) or (chain and chain[0] and _may_be_module(chain[0], text, imports)):
            yield found.start()


def _imports(code: str) -> bool:
    return any(word in code for word in _IMPORTERS)


def _may_be_module(chain: str, text: str, imports: Imports) -> bool:
    """Return whether a dotted name starts with an import, or is assigned a module in the file."""
    if chain.rpartition(".")[2][:1].isupper() and not imports.takes_module(chain):
        return False
    if imports.takes(chain.partition(".")[0]):
        return True
    assignment = re.compile(rf"{re.escape(chain)}(?:: *[\w.]+)? *:?= *(\w+)([^\n]*)")
    for found in matches(assignment, chain, text):
        is_alias = imports.takes(found[1]) and "(" not in found[2]
        if is_alias or _imports(found[0]):
            return True
    return False
