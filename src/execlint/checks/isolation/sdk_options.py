"""Reads the arguments of the Docker and podman SDKs, and of llm-sandbox, which passes them on."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import libcst as cst

from execlint.catalog.knowledge import Knowledge
from execlint.checks.isolation.host_access import is_each_variable
from execlint.checks.isolation.walls import Options
from execlint.flow.calls import CallSite, Given, direct
from execlint.flow.questions import Flow
from execlint.flow.selectors import EACH, Item
from execlint.flow.strings import texts
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax import nodes

SDK = Knowledge("isolation/containers", "sdk")
SESSION = Knowledge("isolation/containers", "session")

_Lookup = Callable[[str], list[Given]]


def call_options(flow: Flow, site: CallSite) -> Options:
    """Those of `run`, `create` or `exec_run`, or of the low-level client and its `host_config`."""
    sites, config = [site], site.keyword("host_config")
    made = [end.node for end in flow.ends(config)] if config else []
    sites += [direct(one) for one in made if isinstance(one, cst.Call)]
    found = _options(flow, lambda key: [one for at in sites for one in at.argument(None, key)])
    found.is_complete = all(
        SDK.lists("host-config", flow.names(getattr(one, "func", None))) for one in made
    )
    return found


def session_options(flow: Flow, site: CallSite, name: str) -> Options | None:
    """None where llm-sandbox starts no Docker or podman container of its own."""
    ends = (end for one in site.argument(0, "backend") if not one.path for end in flow.ends(*one))
    passed = [one.node for end in ends for one in end.trail()]
    backends = [nodes.string_value(one) or nodes.last_name(one) for one in passed]
    is_other = backends and not any(SESSION.fits("container-backend", one) for one in backends)
    if is_other or site.keyword(*SESSION["borrowing"]):
        return None
    configs = site.argument(None, "runtime_configs")
    found = _options(flow, lambda key: [one.part(Item(key)) for one in configs])
    found.add("mem_limit", [HOLE] * SESSION.lists("limits-memory", [name]))
    return found


def _options(flow: Flow, lookup: _Lookup) -> Options:
    def items(*keys: str) -> list[Given]:
        return [one.part(EACH) for key in keys for one in lookup(key)]

    sources = items("volumes", "binds")
    sources += [at for one in items("mounts") for at in _sources(flow, one)]
    given = {name: lookup(name) for name in SDK["single"]}
    given |= {name: items(name) for name in SDK["listed"]} | {"volumes": sources}
    given["network_mode"] += lookup("network")
    found = Options(mounted=[at for one in sources for at in _folders(flow, one)])
    for name, values in given.items():
        found.add(name, (text for one in values for text in texts(flow, one)))
    found.add("env_host", ("true" for one in items("environment") if is_each_variable(flow, one)))
    return found


def _folders(flow: Flow, source: Given) -> Iterator[Given]:
    """The expression that stands in the list of mounts, or the start of its `source:target`."""
    for end in flow.ends(*source):
        for node in [step.node for step in end.trail() if not step.path][-1:]:
            if isinstance(node, cst.BaseExpression):
                yield from holes(template(flow, node) or [])[:1] or [Given(node)]


def _sources(flow: Flow, mounts: Given) -> Iterator[Given]:
    for mount in flow.values(*mounts):
        if isinstance(mount, cst.Call):
            yield from direct(mount).argument(1, "source")
        elif isinstance(mount, cst.Dict):
            yield from (Given(mount, (Item(key),)) for key in ("source", "Source"))
