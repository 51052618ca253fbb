"""Which of a container's walls its options remove, and which they never put up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from execlint.checks.isolation.grants import host_path
from execlint.flow.calls import Given
from execlint.flow.templates import HOLE


@dataclass
class Options:
    """A container's options, by the SDK's names. `HOLE` is a value that cannot be seen."""

    values: dict[str, list[str]] = field(default_factory=dict)
    mounted: list[Given] = field(default_factory=list)
    """The expressions that name what is mounted."""
    has_environment: bool = False
    is_complete: bool = True

    def add(self, name: str, values: list[str]) -> None:
        self.values.setdefault(name, []).extend(values)

    def get(self, name: str) -> list[str]:
        return self.values.get(name, [])


class Gap(NamedTuple):
    what: str
    flag: str
    """What to drop from a command line, or to add to it."""
    argument: str
    """The same for the SDK."""


_BROAD_CAPABILITY = re.compile(r"ALL|SYS_(?:ADMIN|MODULE|RAWIO)|DAC_READ_SEARCH")
_UNCONFINED = re.compile(r"(seccomp|apparmor|systempaths)[=:]unconfined|(label)[=:]disable")
_NAMESPACES = {"network": "network", "pid": "processes", "ipc": "shared memory"}
_OPEN_NETWORK = re.compile(r"bridge|default|private|(?:slirp4netns|pasta).*|None|")
_ROOT = re.compile(r"(?:root|0)(?::.*)?|None|")
_UNLIMITED = re.compile(r"0[bkmg]?|-1|None|")


def removed(options: Options) -> list[Gap]:
    return list(dict.fromkeys(_removed(options)))


def _removed(options: Options) -> Iterator[Gap]:
    if {"True", "true", "1"} & {*options.get("privileged")}:
        yield Gap("is privileged", "--privileged", "privileged=True")
    for path in filter(None, map(host_path, options.get("volumes"))):
        yield Gap(f"mounts {path}", f"the mount of {path}", f"the mount of {path}")
    for name in ",".join(options.get("cap_add")).upper().replace("CAP_", "").split(","):
        if _BROAD_CAPABILITY.fullmatch(name):
            held = "every capability" if name == "ALL" else f"the {name} capability"
            yield Gap(f"has {held}", f"--cap-add={name}", f"{name} from cap_add")
    for name, shared in _NAMESPACES.items():
        if "host" in options.get(f"{name}_mode"):
            yield Gap(f"shares the host's {shared}", f"--{name}=host", f'{name}_mode="host"')
    for found in filter(None, map(_UNCONFINED.fullmatch, options.get("security_opt"))):
        what = f"has {found[1]} unconfined" if found[1] else "has SELinux labels off"
        yield Gap(what, f"--security-opt {found[0]}", f"{found[0]} from security_opt")
    if options.has_environment:
        yield Gap("gets the host's environment", "the copied variables", "the copy of os.environ")


def missing(options: Options) -> list[Gap]:
    """A wall that is put up on some path, or by options that cannot be seen, is not missing."""
    return list(_missing(options)) if options.is_complete else []


def _missing(options: Options) -> Iterator[Gap]:
    def is_only(name: str, weak: re.Pattern[str]) -> bool:
        return all(map(weak.fullmatch, options.get(name)))

    is_offline = {"True", HOLE} & {*options.get("network_disabled")}
    networks = [one for one in options.get("network_mode") if one != "host"]
    if not is_offline and all(map(_OPEN_NETWORK.fullmatch, networks)):
        is_host = "host" in options.get("network_mode")
        yield Gap("" if is_host else "has the network on", "--network=none", 'network_mode="none"')
    if is_only("user", _ROOT) and is_only("userns_mode", re.compile("host|None|")):
        yield Gap("has no unprivileged user", "--user=65534:65534", 'user="65534:65534"')
    if is_only("mem_limit", _UNLIMITED):
        yield Gap("has no memory limit", "--memory=256m", 'mem_limit="256m"')
    if is_only("pids_limit", _UNLIMITED):
        yield Gap("has no process limit", "--pids-limit=64", "pids_limit=64")
