"""Run untrusted Python in a container with no network, host files, secrets or privileges.

Needs: Docker or podman, and IMAGE already pulled. The container shares the host's kernel.
"""

from __future__ import annotations

import contextlib
import shutil
import subprocess
import time
import uuid

from shared.process import _Process
from shared.sandbox_error import SandboxError
from shared.standard_streams import _STREAM_GUEST

ENGINE = "podman" if shutil.which("podman") else "docker"
IMAGE = "docker.io/library/python:3.13-slim"  # any image with python3; best pinned by digest
MEMORY = "768m"


_REMEDY = "container"
# Each engine copies the host's proxy settings into a container, passwords and all. Docker leaves
# out those that are given, even if empty. podman would also add writable folders, such as /run.
_PODMAN_FLAGS = ["--http-proxy=false", "--read-only-tmpfs=false"]
_DOCKER_FLAGS = [
    f"--env={name}="
    for scheme in ("http", "https", "ftp", "all", "no")
    for name in (f"{scheme}_proxy", f"{scheme.upper()}_PROXY")
]


class _Engine(_Process):
    def __init__(self, script: str, seconds: float, keeps_files: bool) -> None:
        self.name = f"sandbox-{uuid.uuid4().hex}"
        # Where the host may expect a file that the program saves, saving it fails aloud.
        super().__init__(_command(self.name, seconds, "/tmp" if keeps_files else "/"), script)

    def close(self, is_busy: bool) -> None:
        super().close(is_busy)
        if self.child.returncode != 0:  # killing the client leaves the container, despite --rm
            _remove(self.name)


def _remove(name: str) -> None:
    """Docker fails at once if the removal has begun by itself, so ask until nothing is left."""
    removal = [ENGINE, "rm", "--force", name]
    listing = [ENGINE, "ps", "--all", "--quiet", f"--filter=name={name}"]
    with contextlib.suppress(subprocess.TimeoutExpired):
        for _ in range(100):
            if subprocess.run(removal, capture_output=True, timeout=30).returncode == 0:
                return
            if not subprocess.run(listing, capture_output=True, timeout=30).stdout:
                return
            time.sleep(0.1)
    raise SandboxError(f"{ENGINE} did not remove the container {name}")


def _command(name: str, seconds: float, folder: str) -> list[str]:
    return [
        ENGINE,
        "run",
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
        "--ipc=none",  # or /dev/shm is writable; multiprocessing needs it
        "--tmpfs=/tmp:rw,noexec,nosuid,size=16m,mode=1777",
        f"--workdir={folder}",
        "--user=65534:65534",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        f"--memory={MEMORY}",
        f"--memory-swap={MEMORY}",
        "--cpus=1",
        "--pids-limit=64",
        "--ulimit=nofile=256:256",
        "--ulimit=msgqueue=0:0",  # or /dev/mqueue is writable
        "--ulimit=nproc=256:256",
        f"--ulimit=cpu={int(seconds) + 1}",  # ends a busy loop even if this process dies
        "--log-driver=none",
        "--stop-timeout=0",
        "--env=HOME=/tmp",
        "--env=MPLBACKEND=agg",
        "--env=OPENBLAS_NUM_THREADS=1",  # or NumPy starts a thread for each of the host's cores
        f"--name={name}",
        *(_PODMAN_FLAGS if ENGINE == "podman" else _DOCKER_FLAGS),
        IMAGE,
        "python3",
        "-I",
        "-c",
        _STREAM_GUEST,
    ]
