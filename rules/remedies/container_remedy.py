"""Run untrusted Python in a container with no network, host files, secrets or privileges.

Needs: Docker or podman, and IMAGE already pulled. The container shares the host's kernel.
"""

import contextlib
import shutil
import subprocess
import tempfile
import uuid

from shared.guest import _GUEST, _Channel
from shared.process import _Pipes
from shared.program import MAX_OUTPUT, SandboxError, _Host
from shared.standard_streams import _STREAM_GUEST

ENGINE = "podman" if shutil.which("podman") else "docker"
IMAGE = "docker.io/library/python:3.13-slim"  # any image with python3; best pinned by digest
# podman would otherwise copy the host's proxy variables, passwords and all, and add writable
# folders at /run and /var/tmp.
_PODMAN_FLAGS = ["--http-proxy=false", "--read-only-tmpfs=false"]


def _run(host: _Host) -> None:
    """The timeout includes the start."""
    name, status = f"sandbox-{uuid.uuid4().hex}", None
    # When memory runs out, podman's monitor leaves a file named `oom` in its working folder.
    scratch = tempfile.TemporaryDirectory() if ENGINE == "podman" else contextlib.nullcontext()
    with scratch as folder:
        pipes = _Pipes(_start(name, host, folder), host)
        try:
            channel = _Channel(host, pipes.send)
            script = host.code.encode(errors="surrogatepass")
            pipes.send(channel.request() if host.request else script, last=not host.request)
            status = pipes.relay(channel)
        finally:
            # Killing the client leaves the container running, despite --rm.
            pipes.close(lambda: None if status == 0 else _remove(name))
    if status != 0:
        cause = "killed, probably for its use of memory" if status == 137 else host.text("stderr")
        raise SandboxError(f"exit status {status}: {cause}"[:MAX_OUTPUT])


def _start(name: str, host: _Host, folder: str | None) -> subprocess.Popen[bytes]:
    command = [
        ENGINE,
        "run",
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
        "--ipc=none",  # or /dev/shm is writable; multiprocessing needs it
        "--tmpfs=/tmp:rw,noexec,nosuid,size=16m,mode=1777",
        "--workdir=/tmp",
        "--user=65534:65534",
        "--cap-drop=ALL",
        "--security-opt=no-new-privileges",
        "--memory=256m",
        "--memory-swap=256m",
        "--cpus=1",
        "--pids-limit=64",
        "--ulimit=nofile=256:256",
        "--ulimit=msgqueue=0:0",  # or /dev/mqueue is writable
        "--ulimit=nproc=256:256",
        f"--ulimit=cpu={int(host.timeout) + 5}",  # ends a busy loop even if this process dies
        "--log-driver=none",
        "--stop-timeout=0",
        f"--name={name}",
        *(_PODMAN_FLAGS if ENGINE == "podman" else []),
        IMAGE,
        "python3",
        "-I",
        *(["-c", _STREAM_GUEST + _GUEST] if host.request else ["-"]),
    ]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder)
    except OSError as error:
        raise SandboxError(f"cannot start {ENGINE}: {error}") from error


def _remove(name: str) -> None:
    try:
        subprocess.run([ENGINE, "rm", "--force", name], capture_output=True, timeout=30)
    except subprocess.TimeoutExpired:
        raise SandboxError(f"{ENGINE} did not remove the container {name}") from None
