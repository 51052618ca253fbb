"""Reads the arguments of the Docker and podman SDKs, and of llm-sandbox, which passes them on."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.checks.isolation.host_access import is_each_variable
from execlint.checks.isolation.walls import Options
from execlint.flow.calls import Given, Site, direct
from execlint.flow.paths import EACH, Item
from execlint.flow.questions import Flow
from execlint.flow.strings import texts
from execlint.flow.templates import HOLE, holes, template

SDK = Knowledge("isolation/containers", "sdk")
SESSION = Knowledge("isolation/containers", "session")

_Lookup = Callable[[str], list[Given]]


def call_options(flow: Flow, site: Site) -> Options:
    """Return the options of `run`, `create` or `exec_run`, with those of a `host_config`."""
    sites, config = [site], site.keyword("host_config")
    made = [end.value for end in flow.ends(config)] if config else []
    sites += [direct(call) for call in made if isinstance(call, ir.Call)]
    found = _options(flow, lambda key: [given for at in sites for given in at.argument(None, key)])
    found.is_complete = all(
        isinstance(call, ir.Call) and SDK.lists("host-config", flow.names(call.callee))
        for call in made
    )
    return found


def session_options(flow: Flow, site: Site, name: str) -> Options | None:
    """Return None where llm-sandbox starts no Docker or podman container of its own."""
    chosen = (given.value for given in site.argument(0, "backend") if not given.path)
    passed = [step.value for value in chosen for end in flow.ends(value) for step in end.trail()]
    # A backend is a string, or a member of the library's enumeration.
    backends = [ir.text_of(value) or " ".join(flow.names(value)) for value in passed]
    is_other = backends and not any(SESSION.fits("container-backend", text) for text in backends)
    if is_other or site.keyword(*SESSION["borrowing"]):
        return None
    configs = site.argument(None, "runtime_configs")
    found = _options(flow, lambda key: [config.part(Item(key)) for config in configs])
    if SESSION.lists("limits-memory", [name]):
        found.add("mem_limit", [HOLE])
    return found


def _options(flow: Flow, lookup: _Lookup) -> Options:
    def items(*keys: str) -> list[Given]:
        return [given.part(EACH) for key in keys for given in lookup(key)]

    sources = items("volumes", "binds")
    sources += [at for mount in items("mounts") for at in _sources(flow, mount)]
    given = {name: lookup(name) for name in SDK["single"]}
    given |= {name: items(name) for name in SDK["listed"]} | {"volumes": sources}
    given["network_mode"] += lookup("network")
    found = Options(mounted=[at for source in sources for at in _folders(flow, source)])
    for name, values in given.items():
        found.add(name, (text for value in values for text in texts(flow, value)))
    found.add("env_host", ("true" for pair in items("environment") if is_each_variable(flow, pair)))
    return found


def _folders(flow: Flow, source: Given) -> Iterator[Given]:
    """Yield the value that stands in the list of mounts, or the start of its `source:target`."""
    for end in flow.ends(*source):
        if wholes := [step.value for step in end.trail() if not step.path]:
            first_holes = holes(template(flow, wholes[-1]) or [])[:1]
            yield first_holes[0].given if first_holes else Given(wholes[-1])


def _sources(flow: Flow, mounts: Given) -> Iterator[Given]:
    for mount in flow.values(*mounts):
        if isinstance(mount, ir.Call):
            yield from direct(mount).argument(1, "source")
        elif isinstance(mount, ir.Build):
            yield from (Given(mount, (Item(key),)) for key in ("source", "Source"))
