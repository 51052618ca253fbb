"""What earlier runs learnt, kept as JSON outside the scanned tree. It never changes a result."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from execlint.catalog.location import RULES
from execlint.engine.atomic import write_whole
from execlint.engine.cache.facts import Facts, borrowers, index_of, lent_members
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
from execlint.project.changes import Change
from execlint.project.store import Fact
from execlint.source.text import SourceError

MAX_PROJECTS = 64
_HAS_CHANGE_TIMES = os.name == "posix"
"""Unlike the time of modification, no program can put that of the last change back."""
_PACKAGE = Path(__file__).resolve().parents[2]


def cache_folder() -> Path:
    if chosen := os.environ.get("EXECLINT_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return Path(base or os.path.expanduser("~/.cache"), "execlint")


class Cache:
    """One file for each root and set of models.

    Its first line is the digest of the rest. The second has what every run needs, and the third
    what each outcome rests on, which matters only after a change.
    """

    def __init__(self, root: Path, options: ScanOptions) -> None:
        settings = (options.models, options.evaluator, options.remedy, options.learnt)
        key = digest_of(ascii((str(root), settings)).encode())
        self._file = cache_folder() / f"{key}.json"
        self._root, self._version = root, tool_version()
        self.facts: dict[str, Facts] = {}
        self._stored_stamps: dict[str, int] = {}
        self._stamps: dict[str, int] = {}
        """Each was taken before its file was read."""
        self._outcomes: dict[str, Any] = {}
        """They all hold for `facts`."""
        self._stored_grounds = b"{}"
        self._changed = self._grounds_changed = False
        with suppress(OSError, ValueError, TypeError, KeyError):
            seal, _, body = self._file.read_bytes().partition(b"\n")
            if seal == self._seal(body):
                results, self._stored_grounds = body.split(b"\n")
                stored = json.loads(results)
                self.facts = {path: Facts(*row) for path, row in stored["facts"].items()}
                self._outcomes, self._stored_stamps = stored["outcomes"], stored["stamps"]

    @cached_property
    def _grounds(self) -> dict[str, tuple[list[str], list[Fact]]]:
        """For each outcome, the files that it read and its other facts."""
        grounds: dict[str, Any] = json.loads(self._stored_grounds)
        return grounds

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
        """Take the project as it is now, and drop the outcomes that no longer hold."""
        if facts == self.facts:
            return
        if self._outcomes:
            change = self._change_to(facts, text_of)
            borrowing = borrowers(facts, lent_members(self.facts) ^ lent_members(facts))
            for path, (read, asked) in list(self._grounds.items()):
                if path in borrowing or change.outdates_any(read, map(tuple, asked)):
                    del self._outcomes[path], self._grounds[path]
                    self._grounds_changed = True
        self.facts, self._changed = facts, True

    def _change_to(self, facts: dict[str, Facts], text_of: Callable[[str], str]) -> Change:
        paths = {path for path in {*self.facts, *facts} if self.facts.get(path) != facts.get(path)}
        before = after = index_of(facts, self._root)
        earlier = {path: self.facts[path].imports for path in paths & self.facts.keys()}
        if earlier != {path: facts[path].imports for path in paths & facts.keys()}:
            before = index_of(self.facts, self._root)
        return Change(paths, text_of, before, after)

    def outcome(self, path: str) -> Outcome | None:
        stored = self._outcomes.get(path)
        if stored is None:
            return None
        problems = [Problem(**one) for one in stored["problems"]]
        return Outcome([_finding(one) for one in stored["findings"]], problems)

    def keep(self, path: str, outcome: Outcome) -> None:
        # A crash or a timeout names no line, and may not happen again.
        if all(problem.line for problem in outcome.problems):
            self._outcomes[path] = {
                "findings": [asdict(finding) for finding in outcome.findings],
                "problems": [asdict(problem) for problem in outcome.problems],
            }
            self._grounds[path] = outcome.read, outcome.asked
            self._changed = self._grounds_changed = True

    def save(self) -> None:
        if not self._changed:
            return
        stored = {"facts": self.facts, "stamps": self._stamps, "outcomes": self._outcomes}
        grounds = _line(self._grounds) if self._grounds_changed else self._stored_grounds
        body = _line(stored) + b"\n" + grounds
        with suppress(OSError, UsageError):
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._file, self._seal(body) + b"\n" + body)
            ours = self._file.parent.glob("[0-9a-f]" * len(self._file.stem) + ".json")
            for old in sorted(ours, key=os.path.getmtime)[:-MAX_PROJECTS]:
                old.unlink()


def _line(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), check_circular=False).encode()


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
