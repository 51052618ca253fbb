"""What the workers do with a package: survey its files, and learn from those that hold sinks."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from execlint.engine.cache.facts import lent_members
from execlint.engine.dependencies.imported_packages import imported_by
from execlint.engine.dependencies.installed import Installed
from execlint.engine.dependencies.lessons import Lesson, Task, package_gate
from execlint.engine.dependencies.package_store import PackageStore
from execlint.engine.running.survey import survey
from execlint.engine.running.worker import load_analyser
from execlint.source.text import SourceError


class Survey(NamedTuple):
    digest: str
    """Of all that was read."""
    files: dict[str, list[str]]
    """The fields of each file's `Imports`."""
    candidates: list[str]
    imported: list[str]
    unread: list[str]


def surveying(store: PackageStore) -> Callable[[tuple[Installed, list[str]]], Survey]:
    return lambda item: _survey(store, *item)


def _survey(store: PackageStore, package: Installed, paths: list[str]) -> Survey:
    contents, unread, whole = {}, [], sha256()
    for path in paths:
        try:
            contents[path] = data = package.read(path)
            whole.update(ascii((path, len(data))).encode())
            whole.update(data)
        except SourceError as error:
            unread.append(f"{path}: {error.reason}")
    digest = whole.hexdigest()
    if known := store.get("survey", digest):
        return Survey(*known)._replace(unread=unread)
    gate = package_gate()
    facts = {path: survey(gate, path, data, "") for path, data in contents.items()}
    imported = {name for data in contents.values() for name in imported_by(data.decode("latin-1"))}
    files = {path: [*one.imports] for path, one in facts.items()}
    # Of what files lend each other, only imported names are followed: packages are large.
    lent = {member.removesuffix("=") for member in lent_members(facts)}
    to_analyse = [
        path
        for path in sorted(facts)
        if facts[path].is_candidate or lent & {*facts[path].names.split()}
    ]
    found = Survey(digest, files, to_analyse, sorted(imported), unread)
    store.put(found, "survey", digest)
    return found


def learning() -> Callable[[Task], Lesson]:
    load_analyser()
    from execlint.engine.dependencies.learner import lesson_of

    return lesson_of
