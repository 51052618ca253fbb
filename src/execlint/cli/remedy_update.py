"""`execlint remedy --update`: renews a project's copies of remedies."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from execlint.catalog.remedy_copies import Copy, EditedCopy, read_copy, renewed
from execlint.cli import streams
from execlint.engine.atomic import write_whole
from execlint.engine.discovery.files import discover
from execlint.engine.discovery.project_settings import ProjectSettings, locate
from execlint.engine.discovery.roots import relative
from execlint.engine.editing.patching import links_out
from execlint.engine.outdated_remedies import possible_copies
from execlint.errors import UsageError
from execlint.report.escaping import printable
from execlint.version import VERSION


def run_update(paths: Sequence[str], parts: Sequence[str]) -> int:
    """Return 1 if a copy that needs renewing was left, and otherwise 0."""
    root, _ = locate(paths, None)
    named = [relative(root, path) for path in paths]
    # A copy is often excluded from checks, so the settings are not read.
    listing = discover(ProjectSettings(root, isolated=True), named)
    for problem in listing.problems:
        raise UsageError(f"{problem.path}: {problem.reason}")

    lines, status = [], 0
    for path, text in possible_copies(root, listing.files):
        copy = read_copy(text)
        if copy is None:
            continue
        try:
            outcome = _update(root, path, text, copy, parts, is_named=path in named)
        except UsageError as error:
            outcome, status = f"left, because {error}", 1
            if isinstance(error, EditedCopy):
                outcome += f"; compare it with `execlint remedy {copy.id}`"
        lines.append(f"{path}: {outcome}")
    streams.show(
        "".join(f"{printable(line)}\n" for line in lines) or "No copy of a remedy found.\n"
    )
    return status


def _update(
    root: Path, path: str, text: str, copy: Copy, parts: Sequence[str], *, is_named: bool
) -> str:
    """Renew one copy if it needs that, and return what happened."""
    if copy.offers(parts):
        return f"the {copy.id} remedy is up to date"
    if links_out(root, path) and not is_named:
        raise UsageError("it links out of the project; name it to have it changed")
    write_whole(root / path, renewed(text, parts).encode())
    return f"renewed the {copy.id} remedy, from execlint {copy.release} to {VERSION}"
