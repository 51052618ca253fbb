"""Reads the arguments of the Docker and podman SDKs, and of llm-sandbox, which passes them on."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import libcst as cst

from execlint.checks.isolation.grants import holds_environment, spellings
from execlint.checks.isolation.walls import Options
from execlint.flow.calls import Given, direct
from execlint.flow.questions import Flow
from execlint.flow.selectors import EACH, Item, Selector
from execlint.flow.templates import HOLE, holes, template
from execlint.syntax import nodes

_SINGLE = (
    *("privileged", "network_mode", "network_disabled", "pid_mode", "ipc_mode", "userns_mode"),
    *("user", "mem_limit", "pids_limit"),
)
_CONTAINER_BACKENDS = ("docker", "podman")

_Lookup = Callable[[str], list[Given]]


def call_options(flow: Flow, call: cst.Call) -> Options:
    """Those of `run`, `create` or `exec_run`, or of the low-level client and its `host_config`."""
    sites, config = [direct(call)], nodes.keyword(call, "host_config")
    made = flow.ends(config) if config else []
    sites += [direct(end.node) for end in made if isinstance(end.node, cst.Call)]
    found = _options(flow, lambda key: [one for site in sites for one in site.argument(None, key)])
    found.is_complete = all(nodes.called_name(end.node) == "create_host_config" for end in made)
    return found


def session_options(flow: Flow, call: cst.Call) -> Options | None:
    """None where llm-sandbox starts no Docker or podman container of its own."""
    site = direct(call)
    backend = nodes.argument(call, 0, "backend")
    if backend and not _may_be_container(flow, backend):
        return None
    if nodes.keyword(call, "pool", "container_id"):
        return None
    configs = site.argument(None, "runtime_configs")
    found = _options(flow, lambda key: [_part(one, Item(key)) for one in configs])
    if nodes.called_name(call).startswith("Interactive"):
        found.add("mem_limit", [HOLE])  # Its `max_memory` has a default.
    return found


def _may_be_container(flow: Flow, backend: cst.BaseExpression) -> bool:
    steps = [step for end in flow.ends(backend) for step in end.trail()]
    names = (nodes.string_value(one.node) or nodes.last_name(one.node) for one in steps)
    return any(name.lower() in _CONTAINER_BACKENDS for name in names)


def _options(flow: Flow, lookup: _Lookup) -> Options:
    def texts(givens: list[Given]) -> list[str]:
        return [text for given in givens for text in spellings(flow, given)]

    found = Options()
    for name in _SINGLE:
        found.add(name, texts(lookup(name)))
    found.add("network_mode", texts(lookup("network")))
    for name in ("cap_add", "security_opt"):
        found.add(name, texts([_part(one, EACH) for one in lookup(name)]))
    sources = [_part(one, EACH) for one in lookup("volumes") + lookup("binds")]
    sources += [source for one in lookup("mounts") for source in _sources(flow, one)]
    found.add("volumes", texts(sources))
    for node in (node for source in sources for node in _written_at(flow, source)):
        found.mounted += holes(template(flow, node) or [])[:1] or [Given(node)]
    found.has_environment = any(holds_environment(flow, one) for one in lookup("environment"))
    return found


def _part(given: Given, selector: Selector) -> Given:
    return Given(given.node, (*given.path, selector))


def _written_at(flow: Flow, given: Given) -> Iterator[cst.BaseExpression]:
    """The expressions that stand in a container for this part of it."""
    for end in flow.ends(*given):
        whole = [step.node for step in end.trail() if not step.path]
        yield from (node for node in whole[-1:] if isinstance(node, cst.BaseExpression))


def _sources(flow: Flow, mounts: Given) -> Iterator[Given]:
    for mount in flow.values(*_part(mounts, EACH)):
        if isinstance(mount, cst.Call):
            yield from direct(mount).argument(1, "source")
        elif isinstance(mount, cst.Dict):
            yield from (Given(mount, (Item(key),)) for key in ("source", "Source"))
