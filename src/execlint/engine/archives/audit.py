"""Checks an archive on the auditor's terms, and joins the results of several projects."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from execlint.engine.archives.members import RefusedError
from execlint.engine.archives.unpacking import Unpacked, unpack
from execlint.engine.discovery.project_settings import ProjectSettings
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import StrPath, relative
from execlint.engine.focus import paths_of
from execlint.engine.ordering import report_order
from execlint.engine.run import Run
from execlint.engine.running.configured_scan import Progress
from execlint.engine.scope import scope_of
from execlint.engine.thresholds import thresholds
from execlint.errors import UsageError
from execlint.finding import Accepted, Finding, Problem, Result

_MOST_NAMED = 3


@dataclass(frozen=True)
class Audit:
    """The auditor's terms: flags, and the settings file that one of them names."""

    root: Path
    config: StrPath | None
    flags: Mapping[str, Any]
    write_baseline: Path | None = None
    progress: Progress | None = None

    def check(self, name: str, data: bytes | None = None) -> Result:
        """Return the result for the archive in a file, or in `data` if that stands in for it."""
        archive = relative(self.root, name)
        try:
            with tempfile.TemporaryDirectory(prefix="execlint-") as folder:
                # The project's root is an empty folder, so it has no settings and no ignore files.
                empty = Path(folder).resolve() / "no-files"
                (empty / ".git").mkdir(parents=True)
                project = self._project(empty)
                try:
                    unpacked = _unpack(name, data, empty.with_name("spool"))
                except RefusedError as error:
                    _, fail_on = thresholds(project.settings_in(""))
                    refusal = Problem(archive, None, str(error))
                    return self._as_archive(Result("", 0, (), (refusal,), fail_on=fail_on), archive)
                tree, named = Files(str(empty), unpacked.files), ["", *unpacked.files]
                result = Run(project, "", tree, named, self.write_baseline, self.progress).result()
                return self._as_archive(_with_members(result, archive, unpacked), archive)
        except OSError as error:
            raise UsageError(f"cannot unpack {archive} to a temporary folder: {error}") from error

    def _project(self, root: Path) -> ProjectSettings:
        fixed = {"no_suppressions": True, "no_cache": True, "since": None}
        flags = {"baseline": None, **self.flags, **fixed}
        return ProjectSettings(root, config=self.config, isolated=self.config is None, flags=flags)

    def _as_archive(self, result: Result, archive: str) -> Result:
        """Return the result as seen from the auditor's root, in place of the temporary one."""
        project = self._project(self.root)
        scope = scope_of(project, project.settings_in(""), [archive])
        config = None if self.config is None else relative(self.root, self.config)
        silenced = (replace(entry, file=entry.file and config) for entry in result.silenced)
        return replace(
            result, root=str(self.root), scope=replace(scope, commit=None), silenced=tuple(silenced)
        )


def _unpack(name: str, data: bytes | None, spool: Path) -> Unpacked:
    try:
        file: IO[bytes] = open(name, "rb") if data is None else io.BytesIO(data)  # noqa: SIM115
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from error
    with file:
        return unpack(name, file, spool)


def _with_members(result: Result, archive: str, unpacked: Unpacked) -> Result:
    """Return the result with paths that start at the archive, and with what was left out of it."""
    prefix = f"{archive}/{unpacked.top}"

    def moved(entries: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(replace(entry, finding=_moved(entry.finding, prefix)) for entry in entries)

    shown = [*result.findings, *(entry.finding for entry in result.accepted)]
    quoted = sorted({path for finding in shown for path in paths_of(finding)})
    faults = (
        Problem(archive, None, f"the member {member} {fault}") for member, fault in unpacked.faults
    )
    return replace(
        result,
        findings=tuple(_moved(finding, prefix) for finding in result.findings),
        hidden_findings=tuple(_moved(finding, prefix) for finding in result.hidden_findings),
        accepted=moved(result.accepted),
        hidden_accepted=moved(result.hidden_accepted),
        silenced=moved(result.silenced),
        problems=(*faults, *_prefixed(result.problems, prefix)),
        skipped=_prefixed(result.skipped, prefix),
        warnings=(*result.warnings, *_unread_warning(archive, unpacked.unread)),
        archived=tuple(
            (prefix + path, unpacked.files[path]) for path in quoted if path in unpacked.files
        ),
    )


def _moved(finding: Finding, prefix: str) -> Finding:
    """Its fingerprint stays, so that a baseline holds for a package's next release."""
    remedy = finding.remedy
    if remedy and (remedy.fixable or remedy.replaceable):
        remedy = replace(remedy, fix=None, replacement=None, obstacle="it is inside an archive")
    return replace(
        finding,
        path=prefix + finding.path,
        related=_prefixed(finding.related, prefix),
        sources=_prefixed(finding.sources, prefix),
        remedy=remedy,
    )


def _prefixed(places: Sequence[Any], prefix: str) -> tuple[Any, ...]:
    return tuple(replace(place, path=prefix + place.path) for place in places)


def _unread_warning(archive: str, unread: Sequence[str]) -> list[str]:
    if not unread:
        return []
    names = ", ".join(unread[:_MOST_NAMED])
    if len(unread) > _MOST_NAMED:
        names += f" and {len(unread) - _MOST_NAMED:,} more"
    return [f"{archive} also has members that may hold code, and are no Python source: {names}"]


def joined(results: Sequence[Result]) -> Result:
    """Return one result for projects that were checked under one root and the same thresholds."""

    def every(field: str) -> list[Any]:
        return [item for result in results for item in getattr(result, field)]

    def total(field: str) -> int:
        return sum(getattr(result, field) for result in results)

    def in_order(field: str) -> tuple[Any, ...]:
        entries: list[Accepted] = every(field)
        return tuple(sorted(entries, key=lambda entry: report_order(entry.finding)))

    first = results[0]
    scope = replace(
        first.scope, paths=tuple(path for result in results for path in result.scope.paths)
    )
    return replace(
        first,
        scope=scope,
        files=total("files"),
        hidden=total("hidden"),
        deselected=total("deselected"),
        stale_baseline_entries=total("stale_baseline_entries"),
        findings=tuple(sorted(every("findings"), key=report_order)),
        hidden_findings=tuple(sorted(every("hidden_findings"), key=report_order)),
        accepted=in_order("accepted"),
        hidden_accepted=in_order("hidden_accepted"),
        silenced=in_order("silenced"),
        problems=tuple(every("problems")),
        skipped=tuple(every("skipped")),
        warnings=tuple(dict.fromkeys(every("warnings"))),
        archived=tuple(every("archived")),
    )
