"""From a project's imports to the sinks of its packages, and an account of what was read."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from execlint.catalog.learnt import NamedEntryPoint, learnt_models
from execlint.catalog.models import Models
from execlint.config import Settings
from execlint.engine.dependencies.environment import Environment
from execlint.engine.dependencies.imported_packages import project_imports
from execlint.engine.dependencies.installed import Installed, installed_packages, normalised
from execlint.engine.dependencies.package_store import PackageStore
from execlint.engine.discovery.reader import Files
from execlint.engine.running.configured_scan import Progress
from execlint.finding import Finding, Package, Packages, Related, Severity, UnreadPackage

if TYPE_CHECKING:
    from execlint.engine.dependencies.reading import Reading


class PackageSinks(NamedTuple):
    models: Models
    packages: Packages

    def without_reached(self, findings: Iterable[Finding]) -> Packages:
        """Leaves each package the sinks that no finding leads to."""
        ends = (one.dependency for one in findings if one.severity is not Severity.NOTE)
        reached = {(one.name, one.path, one.line) for one in ends if one}

        def unreached(package: Package) -> tuple[Related, ...]:
            sinks = package.unreached
            return tuple(one for one in sinks if (package.name, one.path, one.line) not in reached)

        read = tuple(replace(one, unreached=unreached(one)) for one in self.packages.read)
        return replace(self.packages, read=read)


class _Summary(NamedTuple):
    """Of all the packages that some imports lead to, as it is kept in the store."""

    stamps: list[tuple[str, str]]
    entries: list[NamedEntryPoint]
    read: list[tuple[str, str, list[tuple[str, int, str, str]]]]
    """Each package's name and version, with the sinks of its `Lesson`."""
    unread: list[tuple[Any, ...]]
    """The fields of each `UnreadPackage`."""

    def is_current(self, installed: list[Installed]) -> bool:
        by_name = {one.name: one for one in installed}
        return all(by_name[name].contents().stamp == stamp for name, stamp in self.stamps)


def package_sinks(
    environment: Environment,
    tree: Files,
    files: Sequence[str],
    settings: Settings,
    progress: Progress | None,
) -> PackageSinks:
    """`files` are all of the project's."""
    store = PackageStore() if settings.no_cache or settings.exhaustive else PackageStore.opened()
    every = installed_packages(environment.sites)
    installed = [one for one in _without_the_project(every, tree.root, files) if one.roots]
    imported = project_imports(tree, files, store)
    provided = {name for one in every for name in one.top_names}
    key = ("summary", every, installed, sorted(imported & provided))
    kept = store.get(*key)
    if not kept or not (summary := _Summary(*kept)).is_current(installed):
        from execlint.engine.dependencies.reading import Reader
        from execlint.engine.running.workers import Pool

        with Pool(settings.jobs) as pool:
            reader = Reader(pool, store, progress)
            summary = _summary(reader.read(installed, imported), imported, every)
        if reader.is_repeatable:
            store.put(summary, *key)
            store.trim()
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    missing = sorted(imported - provided - own - {Path(tree.root).name})
    packages = Packages(str(environment.folder), _read(summary), _unread(summary, missing))
    models = learnt_models((NamedEntryPoint(*one) for one in summary.entries), anywhere=True)
    return PackageSinks(models, packages)


def _read(summary: _Summary) -> tuple[Package, ...]:
    def related(path: str, line: int, label: str, snippet: str) -> Related:
        return Related("sink", path, line, label, snippet=snippet)

    return tuple(
        Package(name, version, tuple(starmap(related, sinks)))
        for name, version, sinks in summary.read
    )


def _unread(summary: _Summary, missing: list[str]) -> tuple[UnreadPackage, ...]:
    """`missing`: what the project imports, and is not installed."""
    others = (UnreadPackage(*one) for one in summary.unread)
    return (
        *(UnreadPackage(name, "", "missing", "imported, but not installed") for name in missing),
        *(one for one in others if one.why != "missing" or one.name not in missing),
    )


def _without_the_project(
    installed: list[Installed], root: str, files: Sequence[str]
) -> Iterator[Installed]:
    """A project is often installed in its own environment, and its code is checked as such."""

    def is_checked(real: str) -> bool:
        path = os.path.relpath(real, root).replace(os.sep, "/")
        return path in files or any(one.startswith(f"{path}/") for one in files)

    for package in installed:
        site = os.path.dirname(os.path.dirname(package.metadata))
        linked = {
            real for _, real in package.roots if not real.startswith(site + os.sep) or not site
        }
        inside = (one for one in linked if os.path.realpath(one).startswith(root + os.sep))
        own = {one for one in inside if is_checked(os.path.realpath(one))}
        yield package._replace(roots=tuple(one for one in package.roots if one[1] not in own))


def _summary(readings: list[Reading], imported: set[str], every: list[Installed]) -> _Summary:
    direct = [one for one in readings if one.package.top_names & imported]
    present = {normalised(one.name) for one in every}
    needers = {name: one.package.name for one in readings for name in one.package.requirements()}
    return _Summary(
        stamps=[(one.package.name, one.contents.stamp) for one in readings],
        entries=[entry for one in direct for entry in one.learnt.entries],
        read=[(*one.package[:2], one.learnt.sinks) for one in readings if one.survey.files],
        unread=[
            *((*one.package[:2], *gap) for one in readings for gap in _gaps(one)),
            *(
                (name, "", "missing", f"required by {needer}, but not installed")
                for name, needer in sorted(needers.items())
                if normalised(name) not in present
            ),
        ],
    )


def _gaps(reading: Reading) -> Iterator[tuple[str, str]]:
    closed = [f"{path}: cannot be listed" for path in reading.contents.closed]
    causes = {
        "compiled": reading.contents.compiled,
        "unparsable": [*closed, *reading.survey.unread, *reading.learnt.unread],
    }
    for why, files in causes.items():
        if files:
            yield why, f"{files[0]}, and {len(files) - 1:,} more" if files[1:] else files[0]
