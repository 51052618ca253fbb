"""The first, cheap look at each file: its digest, its imports and whether it needs parsing."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache

from execlint.catalog.models import shipped_models
from execlint.catalog.remedy_copies import HEAD_BYTES, may_be_copy
from execlint.checks.gate import Gate, OpenGate, Watched
from execlint.checks.registry import registered_rules
from execlint.engine.cache.facts import Facts
from execlint.engine.discovery.reader import Files, digest_of
from execlint.engine.outcome import ScanOptions
from execlint.finding import Problem
from execlint.source.decoding import encoding_of
from execlint.source.loading import is_databricks, is_notebook, load_source
from execlint.source.text import Source, SourceError
from execlint.syntax.limits import MAX_CHARACTERS
from execlint.syntax.words import (
    Imports,
    as_python_reads,
    imports,
    searchable,
    searchable_bytes,
    source_modules,
)

_MARK = re.compile(r"#\s*+(?i:execlint|noqa.{0,400}?\bxec)")


@cache
def gate_for(options: ScanOptions) -> Gate:
    triggers = (one for rule in registered_rules() for one in rule.triggers)
    gate = OpenGate if options.exhaustive else Gate
    sinks = shipped_models("sinks").sinks + options.learnt.sinks
    return gate(triggers, sinks, options.models.sinks)


def surveyor(files: Files, options: ScanOptions) -> Callable[[list[str]], list[Facts | Problem]]:
    def one(path: str) -> Facts | Problem:
        try:
            data = files.read(path)
        except SourceError as error:
            return Problem(path, None, error.reason)
        facts = survey(gate, path, data, digest_of(data) if options.cache else "")
        return facts._replace(is_remedy=True) if may_be_copy(data[:HEAD_BYTES]) else facts

    gate = gate_for(options)
    return lambda paths: [*map(one, paths)]


def survey(gate: Gate, path: str, data: bytes, digest: str) -> Facts:
    try:
        text = _rough_text(path, data)
        if text is None:
            return survey_source(gate, load_source(path, data), digest)
        taken = imports(text)
        watched = gate.watched_alone(text, taken)
        # What reads as prose in a notebook can be a magic and its code.
        if watched and is_notebook(path):
            return survey_source(gate, load_source(path, data), digest)
        is_candidate = watched.may_occur() and _holds(watched, load_source(path, data))
        return _facts(gate, text, taken, digest, is_candidate)
    except SourceError:
        return _undecoded(gate, data, digest)


def _holds(watched: Watched, source: Source) -> bool:
    if watched.is_open or len(source.text) > MAX_CHARACTERS:
        return True
    return replace(watched, text=searchable(source.text)).occurs_in(source.text)


def _facts(gate: Gate, text: str, taken: Imports, digest: str, is_candidate: bool) -> Facts:
    spelt = " ".join(sorted(gate.lending.spelt_in(text, taken)))
    lends = " ".join(map(":".join, gate.lending.lent_by(text, taken)))
    sources = " ".join(dict.fromkeys(source_modules(text)))
    return Facts(digest, is_candidate, bool(_MARK.search(text)), *taken, spelt, lends, sources)


def _rough_text(path: str, data: bytes) -> str | None:
    """For a file that is slow to load, a quicker text with all of its names."""
    if is_notebook(path):
        from execlint.source.notebook import rough_python

        return searchable(rough_python(data))
    is_loaded = data.isascii() or is_databricks(data)
    if is_loaded or b"\r" in data or b"\0" in data or encoding_of(data) != "utf-8":
        return None
    return searchable_bytes(data)


def _undecoded(gate: Gate, data: bytes, digest: str) -> Facts:
    """It is ruled out only if any word would be seen in its bytes.

    Its imports are kept, so that it can be named as a caller that could not be read.
    """
    has_coding_line = any(b"coding" in line for line in data.split(b"\n", 2)[:2])
    is_obscure = has_coding_line or b"\0" in data or re.search(rb"\\u(?:00[5-7]|[fF]{2})", data)
    # UTF-16 and UTF-32 spell ASCII with NULs between.
    text = as_python_reads(data.replace(b"\0", b"").decode(errors="replace"))
    text = text.replace("\\n", "\n").replace("\\t", " ")
    taken = imports(text)
    return Facts(digest, bool(is_obscure or gate.watched_alone(text, taken)), False, *taken)


def survey_source(gate: Gate, source: Source, digest: str = "") -> Facts:
    text = searchable(source.text)
    taken = imports(text)
    watched = gate.watched_alone(text, taken)
    is_candidate = watched.may_occur() and _holds(watched, source)
    return _facts(gate, text, taken, digest, is_candidate)
