"""Says what a run checked, so that a narrowed run cannot pass for a whole one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from execlint.catalog.models import MODEL_KINDS
from execlint.catalog.rules import rule_codes
from execlint.config import Settings
from execlint.engine.discovery.project_settings import ProjectSettings, is_selected
from execlint.engine.discovery.roots import relative
from execlint.engine.git.repository import head_commit
from execlint.engine.thresholds import thresholds
from execlint.finding import Scope, Setting

_PER_FILE = ("select", "ignore", "exclude", "extend_exclude", "per_path_ignores", "no_suppressions")
_PER_RUN = ("min_severity", "fail_on", "since", "dependencies", "environment")
_DEFAULTS = Settings()


def scope_of(project: ProjectSettings, run: Settings, named: Sequence[str]) -> Scope:
    flags = {key: value for key, value in project.flags.items() if key not in MODEL_KINDS}
    given = list(_described(project.root, Settings(**flags), None))
    replaced = {key.replace("_", "-") for key in flags} - {"extend-exclude"}
    for file, settings in project.files_read():
        given += [
            one for one in _described(project.root, settings, file) if one.key not in replaced
        ]
    return Scope(
        paths=tuple(dict.fromkeys(path or "." for path in named)),
        rules_off=tuple(code for code in rule_codes() if not is_selected(run, code)),
        min_severity=thresholds(run)[0],
        settings=tuple(given),
        commit=head_commit(project.root),
    )


def unapplied_settings(project: ProjectSettings, run: Settings) -> Iterator[str]:
    """A warning for each package whose own threshold or revision is not this run's."""
    for file, settings in project.files_below(run):
        for key in _PER_RUN:
            if key not in project.flags and getattr(settings, key) not in (
                getattr(_DEFAULTS, key),
                getattr(run, key),
            ):
                yield (
                    f"{key.replace('_', '-')} in {file} was not used, since this run reaches "
                    "beyond its folder; check that folder alone, or set it in the root's settings"
                )


def _described(root: Path, settings: Settings, file: str | None) -> Iterator[Setting]:
    """Those that bear on what is reported."""
    for key in (*_PER_FILE, *_PER_RUN, "baseline", "require_reason"):
        if (value := getattr(settings, key)) != getattr(_DEFAULTS, key):
            yield Setting(key.replace("_", "-"), _text(root, value), file)
    for kind in MODEL_KINDS:
        if models := getattr(settings.models, kind):
            yield Setting(kind, f"{len(models)} of the project's own", file)


def _text(root: Path, value: object) -> str:
    match value:
        case Path():
            return relative(root, value)
        case (str(pattern), tuple(codes)):
            return f"{pattern} ({' '.join(codes)})"
        case tuple():
            return ", ".join(_text(root, one) for one in value)
    return "true" if value is True else str(value)
