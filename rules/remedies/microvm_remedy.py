"""Run untrusted Python in a Firecracker microVM hosted by E2B, with no internet access.

Needs: pip install e2b, and an account's key in E2B_API_KEY. The code is sent to E2B.

This module is type-checked against the SDK and has not been run against the service.
"""

import math

from e2b import CommandExitException, Sandbox

TEMPLATE = "base"  # sets the VM's packages, CPUs and memory
MAX_LENGTH = 1_000_000
MAX_OUTPUT = 1_000_000  # characters, on stdout and stderr together
START_SECONDS = 30


class SandboxError(Exception):
    """The program failed, hit a limit, or could not be started. It never runs on the host."""


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError."""
    if len(code) > MAX_LENGTH:
        raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
    if timeout <= 0:  # which the SDK would take as no limit
        raise SandboxError("the timeout must be positive")
    printed = 0

    def count(chunk: str) -> None:
        nonlocal printed
        if (printed := printed + len(chunk)) > MAX_OUTPUT:
            raise SandboxError(f"the program printed more than {MAX_OUTPUT} characters")

    try:
        vm = Sandbox.create(
            TEMPLATE,
            timeout=math.ceil(timeout) + START_SECONDS,
            allow_internet_access=False,
            network={"allow_public_traffic": False},
        )
        # Leaving the block destroys the VM. If this process dies first, its timeout does.
        with vm:
            vm.files.write("/tmp/main.py", code)
            result = vm.commands.run(
                "python3 -I /tmp/main.py", on_stdout=count, on_stderr=count, timeout=timeout
            )
    except CommandExitException as error:
        raise SandboxError(f"exit status {error.exit_code}: {error.stderr}") from error
    except Exception as error:  # the SDK's errors share no base class
        raise SandboxError(str(error)) from error
    return result.stdout
