"""What is installed, by its metadata: each package's name, version and files."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from execlint.engine.dependencies.editable import importable_in, is_importable, linked_roots
from execlint.engine.dependencies.environment import text_of
from execlint.engine.discovery.reader import Files, digest_of
from execlint.source.kinds import is_test
from execlint.source.loading import load_source
from execlint.source.text import Source

_METADATA = (".dist-info", ".egg-info")
_LINKS = (".pth", ".egg-link")
_COMPILED = (".so", ".pyd", ".pyc")
_NOT_READ = ("__pycache__", "tests", "test")


class Contents(NamedTuple):
    sources: list[str]
    """By their import paths, such as `joblib/parallel.py`. Tests are left out."""
    compiled: list[str]
    """Those that have no source beside them."""
    closed: list[str]
    """The folders that could not be listed."""
    stamp: str
    """Changes whenever one of the files is written."""


class Installed(NamedTuple):
    name: str
    version: str
    """Empty for code that no metadata claims."""
    roots: tuple[tuple[str, str], ...]
    """The import path of each of its top folders and files, with the real one."""
    metadata: str = ""

    @property
    def top_names(self) -> set[str]:
        return {re.split(r"[/.]", path)[0] for path, _ in self.roots}

    def read(self, path: str) -> bytes:
        """Raises SourceError."""
        root, real = next(one for one in self.roots if f"{path}/".startswith(f"{one[0]}/"))
        folder, name = os.path.split(real + path.removeprefix(root))
        return Files(folder, {}).read(name)

    def load(self, path: str) -> Source:
        return load_source(path, self.read(path))

    def requirements(self) -> list[str]:
        """Those that hold on every platform and without extras."""
        head = text_of(self.metadata).partition("\n\n")[0] if self.metadata else ""
        return re.findall(r"(?m)^Requires-Dist: *([\w.-]+)[^;\n]*$", head)

    def contents(self) -> Contents:
        stamps: list[object] = []
        found = Contents([], [], [], "")
        work = [one for one in self.roots if os.path.isdir(one[1])]
        files = [one for one in self.roots if one not in work]
        for path, real in work:
            try:
                with os.scandir(real) as entries:
                    for one in entries:
                        if not one.is_dir(follow_symlinks=False):
                            files.append((f"{path}/{one.name}", one.path))
                        elif one.name not in _NOT_READ and one.name.isidentifier():
                            work.append((f"{path}/{one.name}", one.path))
            except OSError:
                found.closed.append(path)
        for path, real in sorted(files):
            if path.endswith(".py") and not ("test" in path and is_test(path.partition("/")[2])):
                found.sources.append(path)
                stamps.append(stamp_of(real))
            elif path.endswith(_COMPILED):
                found.compiled.append(path)
        sources = set(found.sources)
        compiled = [one for one in found.compiled if one.partition(".")[0] + ".py" not in sources]
        stamp = digest_of(ascii((found, stamps)).encode())
        return found._replace(compiled=compiled, stamp=stamp)


def stamp_of(file: str) -> int:
    try:
        status = os.stat(file)
    except OSError:
        return 0
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass
class _Claim:
    """What one distribution's metadata says."""

    name: str
    version: str
    metadata: str
    record: str
    tops: set[str] = field(default_factory=set)

    def files_under(self, top: str) -> list[str]:
        return re.findall(rf'(?m)^"?({re.escape(top)}/[^,"\n]+\.(?:py|so|pyd))"?,', self.record)


def installed_packages(sites: Sequence[Path]) -> list[Installed]:
    """Of two with one name, the one that Python would find first."""
    found: dict[str, Installed] = {}
    for site in sites:
        for package in _packages_in(str(site)):
            found.setdefault(normalised(package.name), package)
    return list(found.values())


def _packages_in(site: str) -> Iterator[Installed]:
    names: list[str] = []
    with suppress(OSError):
        names = sorted(os.listdir(site))
    present = {one for one in names if is_importable(one) or one.endswith(_LINKS)}
    claims = [_claim(os.path.join(site, one), present) for one in names if one.endswith(_METADATA)]
    owners = defaultdict(list)
    for claim in claims:
        for top in claim.tops:
            owners[top].append(claim)
    shared = {top: _shared_folders(top, some) for top, some in owners.items() if len(some) > 1}
    for claim in claims:
        own = (root for top in sorted(claim.tops) for root in _share(top, claim, shared.get(top)))
        roots = [(one, os.path.join(site, one)) for one in own if not one.endswith(_LINKS)]
        roots += linked_roots(site, sorted(one for one in claim.tops if one.endswith(_LINKS)))
        yield Installed(claim.name, claim.version, tuple(dict(roots).items()), claim.metadata)
    unclaimed = sorted(present - owners.keys())
    loose = [(one, os.path.join(site, one)) for one in unclaimed if not one.endswith(_LINKS)]
    linked = linked_roots(site, (one for one in unclaimed if one.endswith(_LINKS)))
    yield from (_unclaimed(root) for root in (*loose, *linked))


def _claim(folder: str, present: set[str]) -> _Claim:
    file = "METADATA" if folder.endswith(".dist-info") else "PKG-INFO"
    metadata = os.path.join(folder, file) if os.path.isdir(folder) else folder
    head = text_of(metadata)[:4096]
    spelt = [*os.path.basename(folder).rpartition(".")[0].split("-"), ""]
    name, version = (
        found[1] if (found := re.search(rf"(?m)^{key}: *(\S+)", head)) else otherwise
        for key, otherwise in zip(("Name", "Version"), spelt, strict=False)
    )
    record = text_of(os.path.join(folder, "RECORD"))
    tops = present.intersection(re.findall(r'\n"?([^/,"\n]+)', f"\n{record}"))
    if not tops:
        listed = text_of(os.path.join(folder, "top_level.txt")).split()
        stems = {*listed} or {normalised(name).replace("-", "_")}
        tops = {one for one in present if one.partition(".")[0] in stems}
    return _Claim(name, version, metadata, record, tops)


def _shared_folders(top: str, owners: list[_Claim]) -> set[str]:
    """Those of a namespace package in which several distributions have files."""
    holders = Counter[str]()
    for claim in owners:
        files = claim.files_under(top)
        holders.update({folder for file in files for folder in _from_the_top(file)[:-1]})
    return {folder for folder, count in holders.items() if count > 1}


def _share(top: str, claim: _Claim, shared: set[str] | None) -> list[str]:
    """Its part of a namespace package: the highest folders that hold nothing of another's."""
    if shared is None or "." in top or not claim.record:
        return [top]
    files = claim.files_under(top)
    own = (next(one for one in _from_the_top(file) if one not in shared) for file in files)
    return sorted(set(own))


def _from_the_top(file: str) -> list[str]:
    parts = file.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def _unclaimed(root: tuple[str, str]) -> Installed:
    """An old-style editable install keeps its metadata beside its code."""
    folder, stem = os.path.dirname(root[1]), root[0].partition(".")[0]
    for beside in sorted(Path(folder).glob("*.egg-info")):
        claim = _claim(str(beside), set(importable_in(folder)))
        if root[0] in claim.tops:
            return Installed(claim.name, claim.version, (root,), claim.metadata)
    return Installed(stem, "", (root,))
