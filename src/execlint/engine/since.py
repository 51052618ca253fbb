"""What is new against a git revision."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from execlint.config import Settings
from execlint.engine import git
from execlint.engine.configured_scan import scan_as_configured
from execlint.engine.discovery import ENVIRONMENT_MARKS, discover, may_be_python
from execlint.engine.new_findings import KnownFinding, split_new
from execlint.engine.project_settings import ProjectSettings
from execlint.engine.roots import is_outside
from execlint.engine.survey import Files
from execlint.errors import UsageError
from execlint.finding import Finding
from execlint.source.text import SourceError

_LAYOUT_FILES = ("pyproject.toml", *ENVIRONMENT_MARKS)
_LARGEST_SCRIPT = 1 << 20
_LARGEST_FILE = 64 << 20
_SIMILAR = 0.5  # git's own threshold for a rename


def new_since(
    findings: Sequence[Finding], project: ProjectSettings, run: Settings, tree: Files, commit: str
) -> list[Finding]:
    """The findings that the commit lacks, when judged by today's settings."""
    try:
        with tempfile.TemporaryDirectory(prefix="execlint-") as folder:
            root = Path(folder).resolve()
            # Makes the copy its own top level, whatever lies above the temporary folder.
            (root / ".git").mkdir()
            git.export(project.root, commit, root, _is_wanted)
            past = Files(str(root), {})
            added = {path for one in findings for path in _paths_of(one) if not _is_in(past, path)}
            renames = _renames(past, discover(project, [""], root=root).files, tree, added)
            paths = {finding.path for finding in findings}
            reported = [*(paths - added), *(old for old, new in renames.items() if new in paths)]
            before = scan_as_configured(
                project, replace(run, no_cache=True), past, sorted(reported)
            ).findings
    except OSError as error:
        raise UsageError(f"cannot copy the revision to a temporary folder: {error}") from error
    return _compare(findings, before, renames)


def _is_wanted(name: str, size: int) -> bool:
    limit = _LARGEST_FILE if "." in name else _LARGEST_SCRIPT
    return size <= limit and (may_be_python(name) or name in _LAYOUT_FILES)


def _is_in(past: Files, path: str) -> bool:
    return not is_outside(path) and os.path.isfile(os.path.join(past.root, path))


def _paths_of(finding: Finding) -> set[str]:
    return {finding.path, *(place.path for place in finding.related)}


def _compare(
    findings: Sequence[Finding], before: Sequence[Finding], renames: Mapping[str, str]
) -> list[Finding]:
    moved = set(renames.values())

    def key(finding: Finding) -> str:
        path = renames.get(finding.path, finding.path)
        if path not in moved:
            return finding.fingerprint
        # A fingerprint includes the path, so a renamed file's findings go by their line's text.
        return f"{finding.code} {path} {''.join(finding.snippet.split())}"

    known = (
        KnownFinding(
            key(one), one.severity, frozenset(one.routes), bool(_paths_of(one) & renames.keys())
        )
        for one in before
    )
    return split_new(findings, known, key)[0]


def _renames(
    past: Files, files: Sequence[str], now: Files, added: Collection[str]
) -> dict[str, str]:
    """Pair files that are gone with the added files most like them, by old name.

    `git diff` would run the repository's filters, and cannot see a move that is not staged.
    """
    if not added:
        return {}
    new = {path: _lines(now, path) for path in added}
    pairs = []
    for gone in (path for path in files if not os.path.lexists(os.path.join(now.root, path))):
        old = _lines(past, gone)
        for path, lines in new.items():
            likeness = len(old & lines) / max(len(old), len(lines), 1)
            if likeness >= _SIMILAR:
                pairs.append((-likeness, Path(gone).name != Path(path).name, gone, path))
    renames: dict[str, str] = {}
    for *_, gone, path in sorted(pairs):
        if gone not in renames and path in new:
            renames[gone] = path
            del new[path]
    return renames


def _lines(tree: Files, path: str) -> set[bytes]:
    try:
        return {line.strip() for line in tree.read(path).splitlines()} - {b""}
    except SourceError:
        return set()
