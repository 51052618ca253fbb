"""The recipe of an image for the container and gvisor remedies."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from execlint.catalog.remedies import parts_for, remedy_module
from execlint.errors import UsageError

_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w.,-]+\])?([<>=!~]=?=?[\w.*+!-]+,?)*", re.ASCII)


def containerfile(id: str, packages: Sequence[str]) -> str:
    """Return a Containerfile that adds these pip requirements to the remedy's default image."""
    base = re.search(r'^IMAGE = "(.+?)"', remedy_module(id, parts_for(id)[:1]), re.MULTILINE)
    if base is None:
        raise UsageError(
            f"the {id} remedy has no image; --containerfile is for container and gvisor"
        )
    for package in packages:
        if not _REQUIREMENT.fullmatch(package):
            raise UsageError(f"{package!r} is not a requirement, such as pandas or 'pandas==2.3.*'")
    lines = [
        "# Save this as Containerfile, and build it with podman or docker:",
        "#     podman build --tag localhost/sandbox --file Containerfile .",
        f'# Then set IMAGE = "localhost/sandbox" in your copy of the {id} remedy.',
        "# Programs behave most alike with the versions of Python and packages that the host has.",
        f"FROM {base[1]}",
    ]
    if packages:
        lines.append(f"RUN python3 -m pip install --no-cache-dir {shlex.join(packages)}")
    return "".join(f"{line}\n" for line in lines)
