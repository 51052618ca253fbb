"""The Python API."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from execlint.catalog.models import REMEDY_IDS
from execlint.config import parse_values
from execlint.engine.archives.names import is_archive
from execlint.engine.discovery.project_settings import ProjectSettings, locate
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import StrPath, by_relative_path, relative
from execlint.engine.run import Run
from execlint.errors import UsageError, unknown
from execlint.finding import Result


def check(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    select: str | Iterable[str] | None = None,
    ignore: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    extend_exclude: str | Iterable[str] | None = None,
    min_severity: str | None = None,
    fail_on: str | None = None,
    root: StrPath | None = None,
    config: StrPath | None = None,
    isolated: bool = False,
    baseline: StrPath | None = None,
    write_baseline: StrPath | None = None,
    since: str | None = None,
    as_hook: bool = False,
    no_suppressions: bool | None = None,
    jobs: int | None = None,
    no_cache: bool | None = None,
    exhaustive: bool | None = None,
    dependencies: bool | None = None,
    environment: StrPath | None = None,
    remedy: str | None = None,
    contents: Mapping[str, bytes] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Result:
    """Check files, folders and archives, as `execlint check` does.

    The keywords are the command's flags; None leaves the choice to the project's settings.
    `remedy` gives every sink that one, as `execlint replace --remedy` does.
    `contents` maps paths to bytes that stand in for those files, which need not exist.
    `progress` is called with the number of files done and their total; with `dependencies`, first
    with those of the work on packages.

    Raises `UsageError` for a wrong argument, setting, baseline or revision. A path that is missing
    or cannot be analysed is listed in `Result.problems`.
    """
    if write_baseline is not None and since is not None:
        raise UsageError("--write-baseline records every finding, so it cannot go with --since")
    given = {
        "select": select,
        "ignore": ignore,
        "exclude": exclude,
        "extend-exclude": extend_exclude,
        "min-severity": min_severity,
        "fail-on": fail_on,
        "since": since,
        "no-suppressions": no_suppressions,
        "jobs": jobs,
        "no-cache": no_cache,
        "exhaustive": exhaustive,
        "dependencies": dependencies,
        "environment": None if environment is None else os.fspath(environment),
    }
    flags = parse_values({key: value for key, value in given.items() if value is not None})
    if remedy is not None:
        if remedy.lower() not in REMEDY_IDS:
            raise unknown("remedy", remedy, REMEDY_IDS)
        flags["remedy"] = remedy.lower()
    if baseline is not None or no_suppressions:
        flags["baseline"] = None if baseline is None else Path(baseline)

    names = [os.fspath(one) for one in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    if any(not name or "\0" in name for name in names):
        raise UsageError("a path is empty or contains a NUL character")
    contents = contents or {}
    top, folder = locate(names, root, contents)
    archives = list(dict.fromkeys(name for name in names if is_archive(name, contents)))
    others = [name for name in names if name not in archives]
    if archives and since is not None:
        raise UsageError("an archive has no history, so it cannot go with --since")
    if archives and write_baseline is not None and len(names) > 1:
        raise UsageError("a baseline holds one project, so give --write-baseline one archive alone")
    if archives and others:
        _, folder = locate(others, top, contents)
    # An archive is checked on the auditor's terms, wherever it lies.
    isolated |= bool(archives) and not others and config is None
    project = ProjectSettings(top, config=config, isolated=isolated, flags=flags)
    settings = project.settings_in(folder)
    if environment is not None and not settings.dependencies:
        raise UsageError("--environment says where --dependencies looks; give both")
    new_baseline = None if write_baseline is None else Path(write_baseline)
    tree = Files(str(top), by_relative_path(top, contents))
    named = [relative(top, name) for name in others]
    run = Run(project, folder, tree, named, new_baseline, progress, as_hook)
    if not archives:
        return run.result()
    from execlint.engine.archives.audit import Audit, joined

    limits = {"min_severity": settings.min_severity, "fail_on": settings.fail_on}
    audit = Audit(top, config, flags | limits if others else flags, new_baseline, progress)
    results = [run.result()] if others else []
    return joined(results + [audit.check(name, contents.get(name)) for name in archives])
