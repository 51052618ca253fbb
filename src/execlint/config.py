"""Settings: `[tool.execlint]`, read and validated."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from execlint.catalog.models import MODEL_KINDS, Models, parse_models
from execlint.errors import UsageError, unknown
from execlint.finding import Severity

# These write files or choose the settings, which a scanned tree must not be able to ask for.
_FLAGS_ONLY = ("output", "write-baseline", "fix", "diff", "root", "config", "isolated", "remedy")


class Settings(NamedTuple):
    """None means that the user has not said. Code lists hold whole codes or their prefixes."""

    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    extend_exclude: tuple[str, ...] = ()
    per_path_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    require_reason: bool = False
    evaluator: str = ""
    remedy: str = ""
    models: Models = Models()
    format: str = "full"
    min_severity: Severity | None = None
    fail_on: Severity | None = None
    baseline: Path | None = None
    since: str | None = None
    no_suppressions: bool = False
    jobs: int | None = None
    no_cache: bool = False
    exhaustive: bool = False
    dependencies: bool = False
    environment: Path | None = None


def read_settings(file: Path, *, required: bool = False) -> Settings | None:
    """The settings in a TOML file. None if it has none and was not asked for by name."""
    try:
        table = _table_in(file, required)
        if table is None:
            return None
        values = parse_values({key: table[key] for key in table if key not in MODEL_KINDS})
        for key in values.keys() & {"baseline", "environment"}:
            values[key] = file.parent / values[key]
        return Settings(**values, models=parse_models(table))
    except OSError as error:
        raise UsageError(f"cannot read the settings in {file}: {error.strerror}") from error
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from error


def parse_values(given: Mapping[str, object]) -> dict[str, Any]:
    """Validate settings or flags, and key them by their fields in `Settings`."""
    values = {}
    for key, value in given.items():
        if key in _FLAGS_ONLY:
            raise UsageError(f"{key} is not a setting; give --{key} on the command line")
        if key not in _PARSERS:
            raise unknown("setting", key, [*_PARSERS, *MODEL_KINDS])
        try:
            values[key.replace("-", "_")] = _PARSERS[key](value)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from error
    return values


def _table_in(file: Path, required: bool) -> dict[str, object] | None:
    data = file.read_bytes()
    if not required and b"execlint" not in data.replace(b"\0", b""):
        return None
    document = _parse_toml(data)
    match document:
        case {"tool": {"execlint": dict(table)}}:
            return table
        case {"tool": {"execlint": _}}:
            raise UsageError("tool.execlint must be a table")
    if file.name == "pyproject.toml" or "tool" in document:
        return {} if required else None
    return document


def _parse_toml(data: bytes) -> dict[str, Any]:
    import tomllib

    from execlint.source.decoding import with_lf

    if b"\0" in data:
        raise UsageError("it contains a NUL byte, as UTF-16 does, and TOML must be UTF-8")
    try:
        return tomllib.loads(with_lf(data.decode("utf-8-sig")))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"line {line} is not UTF-8, the encoding of TOML") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"invalid TOML: {error}") from error


def _strings(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return (value,)
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        items = tuple(value)
        if all(isinstance(item, str) for item in items):
            return items
    raise UsageError(f"expected a list of strings, not {value!r}")


def _codes(value: object) -> tuple[str, ...]:
    from execlint.catalog.rules import find_rule, rule_codes

    def code(word: str) -> str:
        prefix = word.upper()
        known = prefix.startswith("XEC") and any(one.startswith(prefix) for one in rule_codes())
        return prefix if known else find_rule(word).code

    return tuple(code(word) for text in _strings(value) for word in re.findall(r"[^,\s]+", text))


def _selection(value: object) -> tuple[str, ...]:
    if codes := _codes(value):
        return codes
    raise UsageError("it names no rule, so nothing would be checked")


def _per_path(value: object) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if not isinstance(value, dict):
        raise UsageError('expected a table, such as {"tests/" = ["XEC101"]}')
    return tuple((pattern, _codes(codes)) for pattern, codes in value.items())


def _text(value: object) -> str:
    if isinstance(value, str) and value.strip() and "\0" not in value:
        return value
    raise UsageError(f"expected text, not {value!r}")


def _severity(value: object) -> Severity:
    name = _text(value).strip().lower()
    if name not in list(Severity):
        raise unknown("severity", name, map(str, Severity))
    return Severity(name)


def _switch(value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise UsageError(f"expected true or false, not {value!r}")


def _count(value: object) -> int:
    if type(value) is int and value > 0:
        return value
    raise UsageError(f"expected a whole number above 0, not {value!r}")


def _dotted_name(value: object) -> str:
    name = _text(value)
    if all(part.isidentifier() for part in name.split(".")):
        return name
    raise UsageError(f"expected a dotted name, such as 'app.rules.evaluate', not {name!r}")


_PARSERS: dict[str, Callable[[object], object]] = {
    "select": _selection,
    "ignore": _codes,
    "exclude": _strings,
    "extend-exclude": _strings,
    "per-path-ignores": _per_path,
    "require-reason": _switch,
    "evaluator": _dotted_name,
    "format": _text,
    "min-severity": _severity,
    "fail-on": _severity,
    "baseline": _text,
    "since": _text,
    "no-suppressions": _switch,
    "jobs": _count,
    "no-cache": _switch,
    "exhaustive": _switch,
    "dependencies": _switch,
    "environment": lambda value: Path(os.path.expanduser(_text(value))),
}
