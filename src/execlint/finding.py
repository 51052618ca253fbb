"""What a check produces: plain frozen data. Lines, columns and cells count from 1."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal


class Severity(StrEnum):
    NOTE = "note"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return _SEVERITIES.index(self)


class Origin(StrEnum):
    """Where a sink's text comes from, worst first."""

    MODEL = "model"
    TOOL_ARGUMENT = "tool-argument"
    HTTP = "http"
    NETWORK = "network"
    CLI = "cli"
    STDIN = "stdin"
    ENVIRONMENT = "environment"
    DATABASE = "database"
    FILE = "file"
    UNKNOWN = "unknown"
    OWN = "own"

    @property
    def order(self) -> int:
        """Lower is worse."""
        return _ORIGINS.index(self)

    @property
    def severity(self) -> Severity:
        if self in (Origin.MODEL, Origin.TOOL_ARGUMENT, Origin.HTTP, Origin.NETWORK):
            return Severity.CRITICAL
        if self is Origin.UNKNOWN:
            return Severity.MEDIUM
        return Severity.NOTE if self is Origin.OWN else Severity.HIGH


_SEVERITIES, _ORIGINS = tuple(Severity), tuple(Origin)

Role = Literal["source", "step", "guard", "sink"]
Context = Literal["production", "example", "test"]
Certainty = Literal["sure", "likely"]

ROUTE_FAMILIES = {
    "object-graph": "the object graph",
    "frames": "frames and tracebacks",
    "format-strings": "format strings",
    "imports": "imports",
    "builtins": "builtins",
    "resources": "time and memory",
}
"""The ids that `Finding.leaves_open` holds, with their names in prose."""


@dataclass(frozen=True, slots=True)
class Related:
    """A place on a finding's route. A guard's or sink's is where its own finding stands."""

    role: Role
    path: str
    line: int
    label: str
    cell: int | None = None
    snippet: str = ""


@dataclass(frozen=True, slots=True)
class OutsideSource:
    """A place where text that the program does not control enters it."""

    origin: Origin
    path: str
    line: int
    cell: int | None = None
    label: str = ""
    snippet: str = ""


@dataclass(frozen=True, slots=True)
class Dependency:
    """The installed package that runs a call's text, and the place where it does."""

    name: str
    version: str
    path: str
    """From the folder that it is installed in, as are the paths of `route`."""
    line: int
    route: tuple[Related, ...] = ()
    """The steps and guards from the call to that place, which is the last of them."""

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Dependency:
        """The inverse of `asdict`, after a trip through JSON."""
        restored: dict[str, Any] = {"route": tuple(Related(**step) for step in stored["route"])}
        return cls(**stored | restored)


@dataclass(frozen=True, slots=True)
class Package:
    """An installed package whose source was read."""

    name: str
    version: str
    unreached: tuple[Related, ...] = ()
    """Where it runs text that no finding leads to."""


@dataclass(frozen=True, slots=True)
class UnreadPackage:
    """One that the project's imports lead to, and that could not be read, or not all of it."""

    name: str
    version: str
    why: Literal["compiled", "missing", "unparsable"]
    detail: str


@dataclass(frozen=True, slots=True)
class Packages:
    """What `--dependencies` covered."""

    environment: str
    read: tuple[Package, ...] = ()
    unread: tuple[UnreadPackage, ...] = ()


@dataclass(frozen=True, slots=True)
class Edit:
    """Replace a span of a file's decoded text. The end is exclusive; `text` uses LF."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    """A rewrite of one sink. Fixes in one file that need one import hold equal edits for it."""

    edits: tuple[Edit, ...]
    narrows: str
    """What the rewritten code no longer accepts."""


@dataclass(frozen=True, slots=True)
class Replacement:
    """A rewrite of one sink to a call into its remedy's module, which has yet to be placed."""

    edits: tuple[Edit, ...]
    narrows: str
    imports: tuple[str, ...] = ()
    """What it takes from the module, as after `import`. Empty where it needs no module."""
    import_line: int = 1
    """The line above which that import can go."""
    partners: tuple[int, ...] = ()
    """The lines of the calls that share its namespace. The edits rewrite those too."""
    packages: tuple[str, ...] = ()
    """The third-party modules that an isolated program is handed, by their import names."""


@dataclass(frozen=True, slots=True)
class Remedy:
    id: str
    advice: str
    fix: Fix | None = None
    replacement: Replacement | None = None
    obstacle: str = ""
    """Why a sink has no replacement."""

    @property
    def fixable(self) -> bool:
        return self.fix is not None

    @property
    def replaceable(self) -> bool:
        """Whether `execlint replace` can rewrite the sink."""
        return self.replacement is not None

    @property
    def edits(self) -> tuple[Edit, ...]:
        """What `--fix` changes."""
        return self.fix.edits if self.fix else ()

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Remedy:
        """The inverse of `asdict`, after a trip through JSON."""

        def rewrite(fields: dict[str, Any]) -> dict[str, Any]:
            lists = {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
            return fields | lists | {"edits": tuple(Edit(**edit) for edit in fields["edits"])}

        fix, replacement = stored["fix"], stored["replacement"]
        restored: dict[str, Any] = {
            "fix": fix and Fix(**rewrite(fix)),
            "replacement": replacement and Replacement(**rewrite(replacement)),
        }
        return cls(**stored | restored)


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    name: str
    severity: Severity
    origin: Origin
    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    """Exclusive."""
    message: str
    fingerprint: str
    """Of the rule, path, enclosing definition and normalised code. Copies of a call share it."""
    remedy: Remedy | None = None
    """None only for XEC9xx."""
    cell: int | None = None
    related: tuple[Related, ...] = ()
    """A sink's source, steps and guards, in route order; a guard's sinks."""
    leaves_open: tuple[str, ...] = ()
    """For a guard, what it alone leaves open; for a guarded sink, what all of its guards do."""
    still_open: str = ""
    """`leaves_open` explained."""
    snippet: str = ""
    """The source line at `line`."""
    routes: tuple[str, ...] = ()
    """A key for each outside source that reaches the sink, stable when lines move."""
    context: Context = "production"
    certainty: Certainty = "sure"
    """A route is likely where one of its steps is a reasoned guess."""
    sources: tuple[OutsideSource, ...] = ()
    """Every outside source that reaches the sink, worst first."""
    dependency: Dependency | None = None
    reopened: str = ""
    """Why it is reported although a suppression, the baseline or the revision knows it."""
    aliases: tuple[str, ...] = ()
    """Other fingerprints by which a baseline may know it: those of the sink as a value."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that could hold a finding and was not analysed."""

    path: str
    line: int | None
    reason: str
    cell: int | None = None


@dataclass(frozen=True, slots=True)
class Accepted:
    """A finding that the team has chosen to live with."""

    finding: Finding
    by: Literal["suppression", "baseline", "revision", "settings"]
    """Only a newly accepted risk can be by `settings`. Its reason then names the setting."""
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Silenced:
    """A finding as it would be without a setting that hides it or lowers its severity."""

    finding: Finding
    key: str
    """`select`, `ignore` or `per-path-ignores`; or the kinds of the project's own models."""
    file: str | None = None
    """The settings file, or None for a flag."""

    @property
    def is_deselected(self) -> bool:
        """Whether its rule is turned off."""
        return self.key in ("select", "ignore", "per-path-ignores")

    @property
    def setting(self) -> str:
        return f"{self.key} in {self.file}" if self.file else f"--{self.key}"


@dataclass(frozen=True, slots=True)
class Skipped:
    """A Python file, or a folder that may hold some, which lies in the paths and was left out."""

    path: str
    why: Literal["excluded", "ignored", "environment", "worktree"]
    """By `exclude`; by git's ignore files; installed packages; another checkout of the project."""
    is_folder: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    key: str
    value: str
    file: str | None = None
    """None for a flag."""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a check was asked to cover."""

    paths: tuple[str, ...] = (".",)
    """From the root, which is "." itself."""
    rules_off: tuple[str, ...] = ()
    """The codes that `select` and `ignore` turn off."""
    min_severity: Severity = Severity.MEDIUM
    settings: tuple[Setting, ...] = ()
    """Each flag and setting that bears on what is reported."""
    commit: str | None = None
    """git's HEAD. The files are read as they are, with any changes since."""


@dataclass(frozen=True, slots=True)
class Result:
    """The outcome of one check. Every report is made from it alone."""

    root: str
    files: int
    findings: tuple[Finding, ...]
    """Worst first, production code before tests, then by place."""
    problems: tuple[Problem, ...] = ()
    accepted: tuple[Accepted, ...] = ()
    hidden: int = 0
    """How many findings are below the minimum severity."""
    stale_baseline_entries: int = 0
    fail_on: Severity = Severity.MEDIUM
    scope: Scope = Scope()
    skipped: tuple[Skipped, ...] = ()
    warnings: tuple[str, ...] = ()
    """Sentences on what the run could not do as it was asked. They change no status."""
    hidden_findings: tuple[Finding, ...] = ()
    """Those that `hidden` counts."""
    hidden_accepted: tuple[Accepted, ...] = ()
    """The accepted findings below the minimum severity."""
    deselected: int = 0
    """How many findings of medium and up `select`, `ignore` and `per-path-ignores` left out."""
    packages: Packages | None = None
    """None without `--dependencies`."""
    silenced: tuple[Silenced, ...] = ()
    """The findings of medium and up that settings hid or lowered. `deselected` counts some."""
    newly_accepted: tuple[Accepted, ...] = ()
    """With `--since`, the risks that are accepted now and were not in the revision."""
    archived: tuple[tuple[str, bytes], ...] = field(default=(), repr=False)
    """The path and content of each file in an archive that a report may quote."""

    @property
    def exit_status(self) -> int:
        if self.problems:
            return 2
        return int(any(found.severity.rank >= self.fail_on.rank for found in self.findings))
