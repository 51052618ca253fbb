"""Sinks that one file of a project makes available to files that do not import their library.

`repl = PythonREPL()` can be imported, returned or passed anywhere. So once a file *lends* the
member `run`, every file that spells `run` is analysed.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from execlint.catalog.models import SinkModel
from execlint.checks.gate.watched import is_prose, may_be_borrowed, may_unpack
from execlint.syntax.mask import mask
from execlint.syntax.words import Imports, find_word, member_words, word_offsets

_FIRST_CALL = re.compile(r"([\w*]+)\(\)")
_NO_ARGUMENTS = re.compile(r"\(\s*+\)")
_REACH = 200


class Loan(NamedTuple):
    member: str
    """A name that is a sink where it is given text.

    With `=KEYWORD` after it, it is one where it is given that; with only `=`, wherever it is used.
    """
    maker: str = ""
    """The class, function or module that makes its object, which some file must then spell."""


class Lending:
    def __init__(self, sinks: Iterable[SinkModel]) -> None:
        self._methods: dict[str, set[Loan]] = {}
        self._functions: dict[str, set[Loan]] = {}
        self._keywords: dict[str, set[str]] = {}
        """Every member and maker, with the keywords that can switch it on."""
        self.text_keywords: dict[str, set[str]] = {}
        """Those by which each member can be given its text."""
        self._makers: set[str] = set()
        self._modules: dict[str, set[str]] = {}
        """Each library's modules that have such functions, itself included."""
        for model in sinks:
            for name in model.names:
                self._add(name, model)

    def _add(self, name: str, model: SinkModel) -> None:
        library, _, rest = name.partition(".")
        holder, _, member = rest.removesuffix("()").rpartition(".")
        if not library.isidentifier() or member == "*":
            return  # These are looked for in every file, or in each that imports the library.
        made = _FIRST_CALL.search(holder)
        maker = made[1] if made and "*" not in made[1] else ""
        if module := re.fullmatch(r"(\w+)\.\*", holder):
            maker = module[1]  # Many files import `concurrent`, and few its `interpreters`.
        # A `*` can stand for a call too.
        loans = self._methods if made or "*" in holder else self._functions
        keywords = self._keywords.setdefault(member, set())
        # Where an instance is the sink, its class is called with no text.
        if model.when or not model.needs_text or name.endswith("()"):
            keyword = re.split(r"[. ]", model.when)[0]
            keywords.add(keyword)
            loans.setdefault(library, set()).add(Loan(f"{member}={keyword}", maker))
        else:
            self.text_keywords.setdefault(member, set()).update(model.keywords)
            loans.setdefault(library, set()).add(Loan(member, maker))
        if loans is self._functions:
            self._modules.setdefault(library, {library}).add(name.rpartition(".")[0])
        if maker:
            self._makers.add(maker)
            self._keywords.setdefault(maker, set())

    def spelt_in(self, text: str, imports: Imports) -> set[str]:
        """Return the members and makers that a file could take from another."""
        if imports.takes("*"):
            words = given_text = self._keywords.keys() & re.findall(r"\w+", text)
        else:
            attributes = self._keywords.keys() & member_words(text)
            given_text = (attributes & self._makers) | (
                self._keywords.keys() & imports.names.split()
            )
            words = set(given_text)
            for word in attributes - given_text:
                for end in _borrowable_uses(text, word, imports):
                    words.add(word)
                    if not _NO_ARGUMENTS.match(text, end):
                        given_text.add(word)
                        break
        switched_on = {
            f"{word}={keyword}"
            for word in words
            for keyword in self._keywords[word]
            if keyword in text or _may_be_given_keywords(text, word)
        }
        return given_text | switched_on

    def lent_by(self, text: str, imports: Imports) -> Iterator[Loan]:
        for library in sorted(set(imports.words())):
            yield from sorted(self._methods.get(library, ()))
            functions = sorted(self._functions.get(library, ()))
            # Nearly every project imports `os` or `subprocess`, and few hand the module on.
            held = (_is_held(module, text) for module in self._modules.get(library, ()))
            if library in sys.stdlib_module_names and not any(held):
                functions = [loan for loan in functions if _takes(imports, library, loan.member)]
            yield from functions


def _borrowable_uses(text: str, word: str, imports: Imports) -> Iterator[int]:
    """Yield the end of each mention that may be the member of another file's object."""
    offset = -1
    while (offset := find_word(text, word, offset + 1)) >= 0:
        if may_be_borrowed(text, offset, offset + len(word), imports):
            yield offset + len(word)


def _may_be_given_keywords(text: str, word: str) -> bool:
    """Return whether `**` can bring a keyword from another file into a call of the word."""
    if "**" not in text:
        return False
    code = mask(text).code
    ends = (offset + len(word) for offset in word_offsets(code, word))
    return any(code.startswith(" as ", end) or may_unpack(code, end) for end in ends)


def _takes(imports: Imports, library: str, member: str) -> bool:
    return library in imports.packages.split() and (imports.takes(member) or imports.takes("*"))


def _is_held(library: str, text: str) -> bool:
    """Return whether a module is given another name, or is used as a value."""
    # Masking is slow, and only ever takes mentions away.
    uses = [at for at in _bare_uses(library, text) if not is_prose(text, at, at + len(library))]
    if not uses:
        return False
    code = mask(text, uses[-1] + _REACH).code
    return not set(uses).isdisjoint(_bare_uses(library, code))


def _bare_uses(library: str, code: str) -> Iterator[int]:
    for offset in word_offsets(code, library):
        after = code[offset + len(library) : offset + len(library) + len(" as ")]
        if after.startswith((".", "=", " =")):
            continue
        line = code[max(offset - _REACH, 0) : offset].rpartition("\n")[2].lstrip()
        if after == " as " or not line.startswith(("import ", "from ")):
            yield offset
