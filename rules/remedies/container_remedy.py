"""Run untrusted Python in a container with no network, host files, secrets or privileges.

Needs: Docker or podman, and IMAGE already pulled. The container shares the host's kernel.
"""

import shutil
import subprocess
import tempfile
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import IO

ENGINE = "podman" if shutil.which("podman") else "docker"
IMAGE = "docker.io/library/python:3.13-slim"  # any image with python3; best pinned by digest
MAX_LENGTH = 1_000_000
MAX_OUTPUT = 1_000_000  # bytes, on each of stdout and stderr

# podman would otherwise copy the host's proxy variables, passwords and all.
_PODMAN_FLAGS = ["--http-proxy=false"]


class SandboxError(Exception):
    """The program failed, hit a limit, or could not be started. It never runs on the host."""


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError. The timeout includes the start."""
    if len(code) > MAX_LENGTH:
        raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
    name = f"sandbox-{uuid.uuid4().hex}"
    with _start(name, code, timeout) as client, ThreadPoolExecutor(2) as pool:
        try:
            reads = [pool.submit(_read, client, pipe) for pipe in (client.stdout, client.stderr)]
            status = client.wait(timeout)
        except subprocess.TimeoutExpired:
            raise SandboxError(f"the program ran for more than {timeout} seconds") from None
        finally:
            # Killing the client leaves the container running, despite --rm.
            client.kill()
            _remove(name)
    stdout, stderr = (read.result() for read in reads)
    if status != 0:
        cause = "killed, probably for its use of memory" if status == 137 else stderr
        raise SandboxError(f"exit status {status}: {cause}")
    return stdout


def _start(name: str, code: str, timeout: float) -> subprocess.Popen[bytes]:
    command = [
        ENGINE,
        "run",
        "--rm",
        "--interactive",
        "--pull=never",
        "--network=none",
        "--read-only",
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
        "--ulimit=nproc=256:256",
        f"--ulimit=cpu={int(timeout) + 5}",  # ends a busy loop even if this process is killed
        "--log-driver=none",
        "--stop-timeout=0",
        f"--name={name}",
        *(_PODMAN_FLAGS if ENGINE == "podman" else []),
        IMAGE,
        "python3",
        "-I",
        "-",
    ]
    try:
        with tempfile.TemporaryFile() as program:  # unlike a pipe, a file never blocks the writer
            program.write(code.encode())
            program.seek(0)
            return subprocess.Popen(
                command, stdin=program, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
    except (OSError, UnicodeError) as error:
        raise SandboxError(f"cannot start {ENGINE}: {error}") from error


def _read(client: subprocess.Popen[bytes], pipe: IO[bytes] | None) -> str:
    output = pipe.read(MAX_OUTPUT + 1) if pipe else b""
    if len(output) > MAX_OUTPUT:
        client.kill()
        raise SandboxError(f"the program printed more than {MAX_OUTPUT} bytes")
    return output.decode(errors="replace")


def _remove(name: str) -> None:
    try:
        subprocess.run([ENGINE, "rm", "--force", name], capture_output=True, timeout=30)
    except subprocess.TimeoutExpired:
        raise SandboxError(f"{ENGINE} did not remove the container {name}") from None
