"""A project as it was at a git commit, copied to a temporary folder as far as it is needed."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from execlint.catalog.models import Models
from execlint.config import Settings
from execlint.engine.discovery.files import ENVIRONMENT_MARKS, discover
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import is_outside
from execlint.engine.git import objects as git
from execlint.engine.running.configured_scan import ConfiguredScan, scan_as_configured
from execlint.errors import UsageError
from execlint.source.scripts import may_be_python

_LARGEST_SCRIPT = 1 << 20
_LARGEST_FILE = 64 << 20


@contextmanager
def project_at(
    commit: str, project: ProjectSettings, run: Settings, learnt: Models | None
) -> Iterator[PastProject]:
    try:
        with tempfile.TemporaryDirectory(prefix="execlint-") as folder:
            # The project's own folder name can be the start of its imports.
            copy = Path(folder).resolve() / project.root.name
            # `.git` makes the copy its own top level, whatever lies above the temporary folder.
            (copy / ".git").mkdir(parents=True)
            yield PastProject(commit, project, run, learnt, copy)
    except OSError as error:
        raise UsageError(f"cannot copy the revision to a temporary folder: {error}") from error


class PastProject:
    def __init__(
        self,
        commit: str,
        today: ProjectSettings,
        run: Settings,
        learnt: Models | None,
        copy: Path,
    ) -> None:
        self._commit, self._today, self._copy = commit, today, copy
        self._run, self._learnt = run._replace(no_cache=True), learnt
        self._scans: dict[ProjectSettings, ConfiguredScan] = {}

    @cached_property
    def tree(self) -> Files:
        self._export(_is_source)
        return Files(str(self._copy), {})

    def settings(self) -> ProjectSettings:
        """Return the commit's settings files, with this run's flags."""
        names = {"pyproject.toml", *(Path(file).name for file, _ in self._today.files_read())}
        self._export(lambda name, _: name in names)
        return self._today.read_from(self._copy)

    def baseline(self, file: Path) -> Path:
        """Return where the commit's version of a baseline is. There may be no such file."""
        self._export(lambda name, _: name == file.name)
        file = Path(os.path.realpath(file))
        if file.is_relative_to(self._today.root) and not file.is_relative_to(self._copy):
            return self._copy / file.relative_to(self._today.root)
        return file

    def files(self, project: ProjectSettings) -> list[str]:
        return discover(project, [""], root=Path(self.tree.root)).files

    def has_file(self, path: str) -> bool:
        return not is_outside(path) and os.path.isfile(os.path.join(self.tree.root, path))

    def scan(self, project: ProjectSettings, named: Collection[str]) -> ConfiguredScan:
        """Return the commit's findings under the given settings. Callers must not change it."""
        if project not in self._scans:
            # A named file is checked even in a folder that a walk would skip.
            named = [path for path in named if self.has_file(path) and not project.excludes(path)]
            files = sorted({*self.files(project), *named})
            self._scans[project] = scan_as_configured(
                project, self._run, self.tree, files, learnt=self._learnt
            )
        return self._scans[project]

    def _export(self, wanted: Callable[[str, int], bool]) -> None:
        git.export(self._today.root, self._commit, self._copy, wanted)


def _is_source(name: str, size: int) -> bool:
    limit = _LARGEST_FILE if "." in name else _LARGEST_SCRIPT
    return size <= limit and (may_be_python(name) or name in ENVIRONMENT_MARKS)
