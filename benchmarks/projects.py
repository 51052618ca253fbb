"""The public projects that speed is measured on. Their code is only ever read."""

from __future__ import annotations

import io
import subprocess
import tarfile
from pathlib import Path

import click

SIX = {
    "yolov5": ("ultralytics/yolov5", "5081342f04fb287fc2e5f2b5a4e06752b7937b1c"),
    "calibre": ("kovidgoyal/calibre", "ea9ccaf487197d70a9dc354a547dea6ff2ca29b6"),
    "DB-GPT": ("eosphoros-ai/DB-GPT", "651fc13e6152d6a8d2f05d2ccfea08467f97a3ee"),
    "web2py": ("web2py/web2py", "e2df4a3ba4b07ef638f4abb45621f35c9eff5c16"),
    "sphinx": ("sphinx-doc/sphinx", "e44a40eb2f810558ccd9da1425421270ccb81351"),
    "autogen": ("microsoft/autogen", "027ecf0a379bcc1d09956d46d12d44a3ad9cee14"),
}
LARGE = "PraisonAI"
PROJECTS = {**SIX, LARGE: ("MervinPraison/PraisonAI", "52e3e37b1c0ede378426e764fff38834f8e209c2")}
_FURTHER = {
    "OpenBMB/AgentVerse": "f90c4bd9680fdd3bcff8c52c9170911a59b23478",
    "FireBird-Technologies/Auto-Analyst": "aa80dbeb7d7e3b576e3d08eba7873c918f4684a1",
    "AVADSA25/codec": "432398afd22cbdcadd8ca56acc283e3053b7ff18",
    "Flexget/Flexget": "05b661f561b55147735538c0898abe966eb7525b",
    "AuraFriday/Fusion-360-MCP-Server": "515e9010c2c41b2caf6faafd4ec6721270436691",
    "llm-agent-x/llm-agent-x": "2a63a77ffbe32ec840ab18685024555095d57842",
    "blackholll/loonflow": "8364109e399fdedc036f222bac28b0c7cafba1e7",
    "Fatal1ty/mashumaro": "22cf57636213d961dd89d2c5c85327f009ef4ce5",
    "binux/pyspider": "897891cafb21ea5b4ac08e728ad2ea212879f7fa",
    "brokermr810/QuantDinger": "23b1aad65c87ef9c5e5424830e99794075a0e632",
    "openspug/spug": "a2193479d2c39b69da19abfde8ae42c9f91c58c4",
    "veusz/veusz": "d9401b33aeb608d2c2f9b504cd768b82547282ee",
    "saulpw/visidata": "3e10140963a62a5f78fc6b60ebd2ac9264ef2772",
}
THIRTEEN = {name.partition("/")[2]: (name, commit) for name, commit in _FURTHER.items()}
"""Smaller projects with many sinks, on which other tools that follow values are timed."""
EVERY = PROJECTS | THIRTEEN

# No settings, so that both tools read the same files.
_KEPT = (".py", ".pyi", ".pyw", ".ipynb")


def export(name: str, clones: Path, target: Path) -> None:
    """Copy a project's Python files, at its commit, from its clone to a new folder."""
    repository, commit = EVERY[name]
    clone = clones / repository.replace("/", "+")
    clone = clone / "repo" if (clone / "repo").is_dir() else clone
    if not clone.is_dir():
        raise click.ClickException(f"clone {repository} into {clone}")
    git = ["git", "-C", str(clone), "--literal-pathspecs"]
    listed = subprocess.run([*git, "ls-tree", "-rz", "--name-only", commit], capture_output=True)
    if listed.returncode:
        raise click.ClickException(f"{clone} lacks the commit {commit}")
    paths = [one for one in listed.stdout.decode().split("\0") if one.endswith(_KEPT)]
    partial = target.with_name(f"{target.name}.part")
    # This marks the folder as the project's root.
    (partial / ".git").mkdir(parents=True, exist_ok=True)
    for first in range(0, len(paths), 1000):
        command = [*git, "archive", commit, *paths[first : first + 1000]]
        packed = subprocess.run(command, capture_output=True)
        if packed.returncode:
            raise click.ClickException(f"git cannot export {name}: {packed.stderr.decode()}")
        with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
            archive.extractall(partial, filter="data")
    partial.rename(target)
