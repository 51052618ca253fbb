"""Works out in memory what `execlint replace` does: the rewritten calls, and their modules."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from execlint.catalog.remedies import remedies, remedy_module
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import relative
from execlint.engine.editing.patching import Change, compatible, diff_of, links_out
from execlint.engine.editing.remedy_home import home_for
from execlint.engine.ordering import place_order
from execlint.finding import Edit, Finding, Replacement
from execlint.source.text import SourceError

_SIGNATURE = re.compile(rb"^def [a-z]\w*\([^)]*\)", re.MULTILINE)


@dataclass
class ReplacementPlan:
    root: Path
    changes: dict[str, Change] = field(default_factory=dict)
    replaced: list[Finding] = field(default_factory=list)
    left: list[tuple[Finding, str]] = field(default_factory=list)
    """Each with what is in its way."""
    used: list[str] = field(default_factory=list)
    """The remedies whose modules the rewritten calls import."""

    @property
    def requires(self) -> list[str]:
        return sorted({one for id in self.used for one in remedies()[id].requires})

    def diff(self, new_files: bool = True) -> bytes:
        shown = {path: one for path, one in self.changes.items() if new_files or one.before}
        return diff_of(self.root, shown)

    def write(self) -> None:
        """All the files or none. Modules come first, so that no moment has a broken import."""
        with ExitStack() as written:
            for change in sorted(self.changes.values(), key=lambda one: one.before is not None):
                change.write()
                written.callback(change.undo)
            written.pop_all()


def plan_replacements(
    root: str,
    findings: Iterable[Finding],
    contents: Mapping[str, bytes] | None = None,
    named: Collection[str] = (),
) -> ReplacementPlan:
    """`contents` stand in for files. A link that leaves the root is followed if it is `named`."""
    plan, files = ReplacementPlan(Path(root)), Files(root, contents or {})
    by_path = defaultdict(list)
    for finding in sorted(findings, key=place_order):
        if finding.remedy and finding.remedy.replaceable:
            by_path[finding.path].append(finding)
        else:
            obstacle = finding.remedy.obstacle if finding.remedy else ""
            plan.left.append((finding, obstacle or "it is no call that a remedy can stand in for"))
    for path, sinks in by_path.items():
        try:
            if links_out(plan.root, path) and path not in named:
                raise SourceError("the file links out of the project; name it to have it changed")
            data = files.read(path)
            _plan_file(plan, path, Change(plan.root / path, data, data), sinks)
        except SourceError as error:
            plan.left += [(one, error.reason) for one in sinks]
    plan.left.sort(key=lambda one: place_order(one[0]))
    return plan


def replacement_of(finding: Finding) -> Replacement:
    assert finding.remedy
    assert finding.remedy.replacement
    return finding.remedy.replacement


def _plan_file(plan: ReplacementPlan, path: str, change: Change, sinks: list[Finding]) -> None:
    lines = change.lines(sinks)
    change.applied, overlapping = compatible(sinks, lambda one: replacement_of(one).edits)
    edits = [edit for one in change.applied for edit in replacement_of(one).edits]
    importing = [one for one in change.applied if replacement_of(one).imports]
    names: dict[str, set[str]] = defaultdict(set)
    for one in importing:
        names[one.remedy.id if one.remedy else ""].update(replacement_of(one).imports)
    modules: dict[str, Change] = {}
    if importing:
        line = min(replacement_of(one).import_line for one in importing)
        home, statements = home_for(plan.root, change.file, lines, line), ""
        for id in sorted(names):
            module = _module(plan, home.folder, id, modules)
            statements += home.statement(module, ", ".join(sorted(names[id])))
        is_spaced = any((one.line, one.end_column) == (line, 1) for one in edits)
        edits.append(Edit(line, 1, line, 1, statements + ("" if is_spaced else _gap(lines, line))))
    change.apply(edits)
    plan.changes |= {**modules, path: change}
    plan.used += (id for id in names if id not in plan.used)
    plan.replaced += change.applied
    plan.left += [
        (one, "it is inside another call that is replaced; run this again") for one in overlapping
    ]


def _gap(lines: Sequence[str], line: int) -> str:
    following = next((one for one in lines[line - 1 :] if not one.startswith("#")), "")
    if not lines[line - 1].strip() or following.startswith(("import ", "from ")):
        return ""
    return "\n\n" if following.startswith(("def ", "async ", "class ", "@")) else "\n"


def _module(plan: ReplacementPlan, folder: Path, id: str, new: dict[str, Change]) -> str:
    """The name of the remedy's module in a folder, which goes into `new` unless it is there."""
    data, stem = remedy_module(id).encode(), remedies()[id].module
    for number in count(1):
        name = stem if number == 1 else f"{stem}_{number}"
        file = folder / f"{name}.py"
        path = relative(plan.root, file)
        if path in plan.changes or _is_copy(file, data):
            break
        if not os.path.lexists(file) and not os.path.lexists(folder / name):
            new[path] = Change(file, None, data)
            break
    return name


def _is_copy(file: Path, module: bytes) -> bool:
    """Its limits and tables are the user's to change, so only its title and functions count."""
    with suppress(OSError):
        found = b"".join(file.read_bytes().split()) if file.is_file() else b""
        marks = [module.partition(b"\n")[0], *_SIGNATURE.findall(module)]
        return all(b"".join(mark.split()) in found for mark in marks)
    return False
