"""From a project's imports to the sinks of its packages, and an account of what was read."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from execlint.catalog.learnt import Entry, learnt_models
from execlint.catalog.models import Models
from execlint.config import Settings
from execlint.engine.dependencies.environment import Environment
from execlint.engine.dependencies.imported_packages import project_imports
from execlint.engine.dependencies.installed import Installed, installed_packages, normalised
from execlint.engine.dependencies.package_store import PackageStore
from execlint.engine.survey import Files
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


def package_sinks(
    environment: Environment,
    tree: Files,
    files: Sequence[str],
    settings: Settings,
    progress: Callable[[int, int], None] | None,
) -> PackageSinks:
    """`files` are all of the project's."""
    store = PackageStore() if settings.no_cache or settings.exhaustive else PackageStore.opened()
    every = installed_packages(environment.sites)
    installed = [one for one in _without_the_project(every, tree.root, files) if one.roots]
    imported = project_imports(tree, files, store)
    provided = {name for one in every for name in one.top_names}
    key = ("overview", every, installed, sorted(imported & provided))
    known = store.get(*key)
    by_name = {one.name: one for one in installed}
    if not known or any(by_name[name].contents().stamp != stamp for name, stamp in known["stamps"]):
        from execlint.engine.dependencies.reading import Reader
        from execlint.engine.workers import Pool

        with Pool(settings.jobs) as pool:
            reader = Reader(pool, store, progress)
            known = _summary(reader.read(installed, imported), imported, every)
        if reader.is_repeatable:
            store.put(known, *key)
            store.trim()
    own = {part.removesuffix(".py") for path in files for part in path.split("/")}
    missing = sorted(imported - provided - own - {Path(tree.root).name})
    unread = (
        *(UnreadPackage(name, "", "missing", "imported, but not installed") for name in missing),
        *(
            UnreadPackage(*one)
            for one in known["unread"]
            if one[2] != "missing" or one[0] not in missing
        ),
    )
    read = tuple(
        Package(
            name,
            version,
            tuple(Related("sink", at[0], at[1], at[2], snippet=at[3]) for at in sinks),
        )
        for name, version, sinks in known["read"]
    )
    models = learnt_models((Entry(*one) for one in known["entries"]), anywhere=True)
    return PackageSinks(models, Packages(str(environment.folder), read, unread))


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


def _summary(readings: list[Reading], imported: set[str], every: list[Installed]) -> dict[str, Any]:
    """As it is kept in the store."""
    direct = [one for one in readings if one.package.top_names & imported]
    present = {normalised(one.name) for one in every}
    needers = {name: one.package.name for one in readings for name in one.package.requirements()}
    return {
        "stamps": [(one.package.name, one.contents.stamp) for one in readings],
        "entries": [entry for one in direct for entry in one.learnt.entries],
        "read": [(*one.package[:2], one.learnt.sinks) for one in readings if one.survey.files],
        "unread": [
            *((*one.package[:2], *gap) for one in readings for gap in _gaps(one)),
            *(
                (name, "", "missing", f"required by {needer}, but not installed")
                for name, needer in sorted(needers.items())
                if normalised(name) not in present
            ),
        ],
    }


def _gaps(reading: Reading) -> Iterator[tuple[str, str]]:
    closed = [f"{path}: cannot be listed" for path in reading.contents.closed]
    causes = {
        "compiled": reading.contents.compiled,
        "unparsable": [*closed, *reading.survey.unread, *reading.learnt.unread],
    }
    for why, files in causes.items():
        if files:
            yield why, files[0] + f", and {len(files) - 1:,} more" * (len(files) > 1)
