"""How library calls move values: into and out of containers, and into callbacks."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from execlint.catalog.location import RULES
from execlint.catalog.models import Model
from execlint.catalog.patterns import expand

_PART = re.compile(r"\[([^\]]*)\]")


class Port(NamedTuple):
    """A part of something that a call is given or returns. `rules/flow/moves.toml` has the form."""

    places: tuple[str, ...]
    parts: tuple[str, ...]


@dataclass(frozen=True)
class MoveModel(Model):
    flows: tuple[tuple[Port, Port], ...] = ()
    holds: bool = False
    """Its result is a new object that can be filled."""
    shifts: bool = False
    """It changes the positions of its receiver's items."""
    overrides: bool = False
    """A keyword replaces the field of its name."""
    calls: Port | None = None
    arguments: str = ""
    returns: Port | None = None
    sent_by: tuple[str, ...] = ()
    """The methods of its receiver that run the function, which it only registers."""

    @property
    def takes_any_keyword(self) -> bool:
        return any("**" in source.places for source, _ in self.flows)

    @property
    def has_receiver(self) -> bool:
        ports = [self.calls, *(port for flow in self.flows for port in flow)]
        return any(port and "self" in port.places for port in ports)


def _port(text: str) -> Port:
    return Port(tuple(text.strip().partition("[")[0].split("|")), tuple(_PART.findall(text)))


def _model(entry: dict[str, Any]) -> MoveModel:
    flows = tuple(tuple(map(_port, flow.split("->"))) for flow in entry.get("flows", ()))
    ports: dict[str, Port] = {
        key: _port(entry[key]) for key in ("calls", "returns") if key in entry
    }
    names = tuple(name for pattern in entry["names"] for name in expand(pattern))
    given: dict[str, Any] = {**entry, **ports, "names": names, "flows": flows}
    given["sent_by"] = tuple(given.pop("sent-by", ()))
    return MoveModel(**given)


@cache
def _by_last_name() -> dict[str, list[MoveModel]]:
    found: dict[str, list[MoveModel]] = {}
    for model in map(_model, _read("moves")["moves"]):
        for last in {name.rpartition(".")[2] for name in model.names}:
            found.setdefault(last, []).append(model)
    return found


def move_model(names: list[str]) -> MoveModel | None:
    """The first that applies to a callee with these dotted names."""
    for name in names:
        for model in _by_last_name().get(name.rpartition(".")[2], ()):
            if model.matches([name]):
                return model
    return None


@cache
def spelling(kind: str) -> re.Pattern[str]:
    """One of the few things that must be told by a name, from `rules/flow/spellings.toml`."""
    return re.compile(_read("spellings")[kind], re.VERBOSE)


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((RULES / "flow" / f"{name}.toml").read_text(encoding="utf-8"))
