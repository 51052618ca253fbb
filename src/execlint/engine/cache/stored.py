"""What earlier runs learnt, kept as JSON outside the scanned tree. It never changes a result."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from execlint.catalog.location import RULES
from execlint.engine.atomic import write_whole
from execlint.engine.cache.facts import Facts
from execlint.engine.discovery.reader import Files, digest_of
from execlint.engine.outcome import Outcome, ScanOptions
from execlint.errors import UsageError
from execlint.finding import (
    Dependency,
    Finding,
    Origin,
    OutsideSource,
    Problem,
    Related,
    Remedy,
    Severity,
)
from execlint.source.text import SourceError
from execlint.syntax.words import find_word

MAX_PROJECTS = 64
_HAS_CHANGE_TIMES = os.name == "posix"
"""Unlike the time of modification, no program can put that of the last change back."""
_PACKAGE = Path(__file__).resolve().parents[2]

Basis = Callable[[list[str], list[tuple[str, ...]]], str]
"""Digests the present content of some files, and the present answers to some questions."""


def cache_folder() -> Path:
    if chosen := os.environ.get("EXECLINT_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(base or os.path.expanduser("~/.cache"), "execlint")


class Cache:
    """One file for each root and set of models. Its first line is the digest of the rest."""

    def __init__(self, root: Path, options: ScanOptions) -> None:
        settings = (options.models, options.evaluator, options.remedy, options.learnt)
        key = digest_of(ascii((str(root), settings)).encode())
        self._file = cache_folder() / f"{key}.json"
        self._version = tool_version()
        self.facts: dict[str, Facts] = {}
        self._stored_stamps: dict[str, int] = {}
        self._stamps: dict[str, int] = {}
        """Each was taken before its file was read."""
        self._outcomes: dict[str, Any] = {}
        self._current: set[str] = set()
        """The outcomes that are known to hold for `facts`."""
        self._changed = False
        with suppress(OSError, ValueError, TypeError, KeyError):
            seal, _, body = self._file.read_bytes().partition(b"\n")
            if seal == self._seal(body):
                stored = json.loads(body)
                self.facts = {path: Facts(*row) for path, row in stored["facts"].items()}
                self._outcomes, self._current = stored["outcomes"], set(stored["current"])
                self._stored_stamps = stored["stamps"]

    def _seal(self, body: bytes) -> bytes:
        return digest_of(self._version + body).encode()

    def unchanged(self, files: Files, paths: Sequence[str]) -> dict[str, Facts]:
        """The facts that still hold. Call it before the other files are read."""
        on_disk = (path for path in paths if _HAS_CHANGE_TIMES and path not in files.overlay)
        earlier = self._stored_stamps
        self._stamps = {path: stamp for path in on_disk if (stamp := files.stamp(path))}
        self._changed |= self._stamps != earlier

        def is_same(path: str) -> bool:
            if path in earlier and earlier[path] == self._stamps.get(path):
                return True
            with suppress(SourceError):
                return self.facts[path].digest == digest_of(files.read(path))
            return False

        return {path: self.facts[path] for path in paths if path in self.facts and is_same(path)}

    def update(self, facts: dict[str, Facts], text_of: Callable[[str], str]) -> None:
        """Take the project as it is now."""
        if facts != self.facts:
            changed = (path for path, one in facts.items() if self.facts.get(path) != one)
            words = {word for one in self._outcomes.values() for word in one["words"]}
            texts = map(text_of, changed if words else ())
            met = {word for text in texts for word in words if find_word(text, word) >= 0}
            kept = (one for one in self._outcomes.items() if met.isdisjoint(one[1]["words"]))
            self._outcomes = dict(kept)
            self.facts, self._changed = facts, True
            self._current.clear()

    def outcome(self, path: str, basis: Basis) -> Outcome | None:
        stored = self._outcomes.get(path)
        if stored is None:
            return None
        if path not in self._current:
            if stored["basis"] != basis(stored["read"], [*map(tuple, stored["asked"])]):
                return None
            self._current.add(path)
            self._changed = True
        problems = [Problem(**one) for one in stored["problems"]]
        return Outcome([_finding(one) for one in stored["findings"]], problems)

    def keep(self, path: str, outcome: Outcome, basis: Basis) -> None:
        # A crash or a timeout names no line, and may not happen again.
        if all(problem.line for problem in outcome.problems):
            self._outcomes[path] = {**asdict(outcome), "basis": basis(outcome.read, outcome.asked)}
            self._current.add(path)
            self._changed = True

    def save(self) -> None:
        if not self._changed:
            return
        outcomes = {path: one for path, one in self._outcomes.items() if path in self.facts}
        stored = {
            "facts": self.facts,
            "stamps": self._stamps,
            "outcomes": outcomes,
            "current": sorted(self._current),
        }
        body = json.dumps(stored, separators=(",", ":")).encode()
        with suppress(OSError, UsageError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._file, self._seal(body) + b"\n" + body)
            ours = self._file.parent.glob("[0-9a-f]" * len(self._file.stem) + ".json")
            for old in sorted(ours, key=os.path.getmtime)[:-MAX_PROJECTS]:
                old.unlink()


@cache
def tool_version() -> bytes:
    """Covers execlint's code and rules by content, and the parsers by their versions."""
    from importlib.util import find_spec

    libcst = find_spec("libcst")
    own = [*_contents(_PACKAGE, ".py"), *_contents(RULES, ".toml")]
    parser = Path(libcst.origin).parent.glob("_version.py") if libcst and libcst.origin else ()
    return digest_of(b"".join([sys.version.encode(), *own, *map(Path.read_bytes, parser)])).encode()


def _contents(top: Path, suffix: str) -> Iterator[bytes]:
    """Without `pathlib`, which takes three times as long."""
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(one for one in folders if one != "__pycache__")
        reader = Files(folder, {})
        yield from (reader.read(name) for name in sorted(names) if name.endswith(suffix))


def _finding(stored: dict[str, Any]) -> Finding:
    restored: dict[str, Any] = {
        "severity": Severity(stored["severity"]),
        "origin": Origin(stored["origin"]),
        "remedy": Remedy.from_dict(stored["remedy"]),
        "related": tuple(Related(**one) for one in stored["related"]),
        "leaves_open": tuple(stored["leaves_open"]),
        "routes": tuple(stored["routes"]),
        "aliases": tuple(stored["aliases"]),
        "sources": tuple(
            OutsideSource(**one | {"origin": Origin(one["origin"])}) for one in stored["sources"]
        ),
        "dependency": stored["dependency"] and Dependency.from_dict(stored["dependency"]),
    }
    return Finding(**stored | restored)
