"""Works out in memory what `execlint replace` does: the rewritten calls, and their modules."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from execlint.catalog.remedies import remedies, remedy_module
from execlint.catalog.remedy_copies import read_copy, renewed
from execlint.engine.discovery.reader import Files
from execlint.engine.discovery.roots import relative
from execlint.engine.editing.patching import Change, compatible, diff_of, open_change, write_all
from execlint.engine.editing.remedy_home import home_for
from execlint.engine.ordering import place_order
from execlint.finding import Edit, Finding, Replacement
from execlint.source.text import SourceError


class Needed(NamedTuple):
    id: str
    names: frozenset[str]


@dataclass
class ReplacementPlan:
    root: Path
    changes: dict[str, Change] = field(default_factory=dict)
    replaced: list[Finding] = field(default_factory=list)
    left: list[tuple[Finding, str]] = field(default_factory=list)
    """Each with what is in its way."""
    modules: dict[str, Needed] = field(default_factory=dict)
    """What the calls need of each module, by its path."""

    @property
    def used(self) -> list[str]:
        """The remedies whose modules the rewritten calls import."""
        return list(dict.fromkeys(needed.id for needed in self.modules.values()))

    @property
    def requires(self) -> list[str]:
        return sorted({package for id in self.used for package in remedies()[id].requires})

    def diff(self, new_files: bool = True) -> bytes:
        """Without `new_files`, the remedies' modules are left out."""
        paths = [path for path in self.changes if new_files or path not in self.modules]
        return diff_of(self.root, {path: self.changes[path] for path in paths})

    def write(self) -> None:
        write_all(self.changes.values())


def plan_replacements(
    root: str,
    findings: Iterable[Finding],
    contents: Mapping[str, bytes] | None = None,
    named: Collection[str] = (),
    tables: bool = True,
) -> ReplacementPlan:
    """`contents` stand in for files. A link that leaves the root is followed if it is `named`.

    Without `tables`, a sandbox's module carries arrays and frames only if a call is seen to.
    """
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
            _plan_file(plan, path, open_change(files, path, named), sinks, tables)
        except SourceError as error:
            plan.left += [(sink, error.reason) for sink in sinks]
    plan.left.sort(key=lambda left: place_order(left[0]))
    return plan


def replacement_of(finding: Finding) -> Replacement:
    assert finding.remedy
    assert finding.remedy.replacement
    return finding.remedy.replacement


def _plan_file(
    plan: ReplacementPlan, path: str, change: Change, sinks: list[Finding], tables: bool
) -> None:
    lines = change.lines(sinks)
    change.applied, overlapping = compatible(sinks, lambda sink: replacement_of(sink).edits)
    edits = [edit for finding in change.applied for edit in replacement_of(finding).edits]
    importing = [finding for finding in change.applied if replacement_of(finding).imports]
    imports: dict[str, set[str]] = defaultdict(set)
    for finding in importing:
        imports[finding.remedy.id if finding.remedy else ""].update(replacement_of(finding).imports)
    modules: dict[str, Needed] = {}
    if importing:
        line = min(replacement_of(finding).import_line for finding in importing)
        home, statements = home_for(plan.root, change.file, lines, line), ""
        has_tables = tables or any(replacement_of(finding).packages for finding in importing)
        for id in sorted(imports):
            names = {name.split()[0] for name in imports[id]} | (
                {"tables"} if has_tables else set()
            )
            file = _module_file(home.folder, Needed(id, frozenset(names)))
            modules[relative(plan.root, file)] = Needed(id, frozenset(names))
            statements += home.statement(file.stem, ", ".join(sorted(imports[id])))
        is_spaced = any((edit.line, edit.end_column) == (line, 1) for edit in edits)
        edits.append(Edit(line, 1, line, 1, statements + ("" if is_spaced else _gap(lines, line))))
    change.apply(edits)
    for module, needed in modules.items():
        _add_module(plan, module, needed)
    plan.changes[path] = change
    plan.replaced += change.applied
    plan.left += [
        (sink, "it is inside another call that is replaced; run this again") for sink in overlapping
    ]


def _gap(lines: Sequence[str], line: int) -> str:
    following = next((text for text in lines[line - 1 :] if not text.startswith("#")), "")
    if not lines[line - 1].strip() or following.startswith(("import ", "from ")):
        return ""
    return "\n\n" if following.startswith(("def ", "async ", "class ", "@")) else "\n"


def _module_file(folder: Path, needed: Needed) -> Path:
    """Return the remedy's module in a folder: a copy that can be made to do, or a free name."""
    stem = remedies()[needed.id].module
    for number in count(1):
        file = folder / (f"{stem}.py" if number == 1 else f"{stem}_{number}.py")
        is_free = not os.path.lexists(file) and not os.path.lexists(file.with_suffix(""))
        if is_free or _can_serve(file, needed):
            break
    return file


def _can_serve(file: Path, needed: Needed) -> bool:
    """Return whether it is a copy that has what is needed, or can get it with no edit lost."""
    try:
        copy = read_copy(file.read_bytes().decode()) if file.is_file() else None
    except (OSError, UnicodeError):
        return False
    if copy is None or copy.id != needed.id:
        return False
    return copy.offers(needed.names) or not copy.is_edited


def _add_module(plan: ReplacementPlan, path: str, needed: Needed) -> None:
    """Note what one more file needs of a module, and write as much of it as they all need."""
    names = needed.names | plan.modules.get(path, needed).names
    plan.modules[path], file = Needed(needed.id, names), plan.root / path
    if not os.path.lexists(file):
        plan.changes[path] = Change(file, None, remedy_module(needed.id, names).encode())
        return
    data = file.read_bytes()
    copy = read_copy(data.decode())
    if copy and not copy.offers(names):
        plan.changes[path] = Change(file, data, renewed(data.decode(), names).encode())
