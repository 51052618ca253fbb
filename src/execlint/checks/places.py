"""Turns places in the source into the plain data of a finding."""

from __future__ import annotations

from hashlib import sha256
from typing import Any

from execlint import ir
from execlint.catalog.rules import rule
from execlint.finding import Finding, Origin, Related, Role, Severity
from execlint.ir import Placed
from execlint.source.kinds import context_of

MAX_SNIPPET = 500
MAX_QUOTED = 40
_BUILTIN_SINKS = {"XEC101": "eval", "XEC102": "exec"}


def related(role: Role, placed: Placed, label: str) -> Related:
    spot = ir.spot(placed)
    source, start = spot.file.source, spot.heading[0]
    line, _, cell = source.position(start)
    return Related(role, source.path, line, label, cell, source.line_at(start)[:MAX_SNIPPET])


def finding(placed: Placed, code: str, severity: Severity, origin: Origin, **rest: Any) -> Finding:
    spot = ir.spot(placed)
    source, (first, last) = spot.file.source, spot.heading
    start, end = source.position(first), source.position(last)
    return Finding(
        code=code,
        name=rule(code).name,
        severity=severity,
        origin=origin,
        path=source.path,
        line=start.line,
        column=start.column,
        end_line=end.line,
        end_column=end.column,
        cell=start.cell,
        fingerprint=fingerprint(spot, code),
        aliases=_aliases(placed, code),
        snippet=source.line_at(first)[:MAX_SNIPPET],
        context=context_of(source.path),
        **rest,
    )


def fingerprint(placed: Placed, kind: str) -> str:
    """Baselines store this, so what goes into it must not change."""
    spot = ir.spot(placed)
    parts = (kind, spot.path, spot.qualified_name, "" if spot.is_compound else spot.normal_form)
    return sha256("\0".join(parts).encode("utf-8", "backslashreplace")).hexdigest()[:20]


def _aliases(call: Placed, code: str) -> tuple[str, ...]:
    """Return the fingerprints that a call's sink has as a value, as in `sorted(rows, key=eval)`.

    A sink that cannot be followed to a call is reported where it is held. A baseline may have it
    from there, if it was written by a release that followed less.
    """
    builtin = _BUILTIN_SINKS.get(code)
    if not isinstance(call, ir.Call) or rule(code).role != "sink" or call.called_name == builtin:
        return ()
    held = [argument.value for argument in call.arguments if argument.value.name]
    if builtin and builtin not in (value.name for value in held):
        held += [one for one in ir.mentions(call.scope.module, builtin) if not ir.call_of(one)]
    return tuple(dict.fromkeys(fingerprint(value, code) for value in held))


def quoted(placed: Placed, otherwise: str) -> str:
    """Return the user's own expression, if it is short enough to stand in a sentence."""
    text = ir.spot(placed).text
    return text if len(text) <= MAX_QUOTED and "\n" not in text else otherwise
