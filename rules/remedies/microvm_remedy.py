"""Run untrusted Python in a Firecracker microVM hosted by E2B, with no internet access.

Needs: pip install e2b, and an account's key in E2B_API_KEY. The code and data are sent to E2B.

This module is type-checked against the SDK and has not been run against the service.
"""

import math

from e2b import CommandExitException, Sandbox

from shared.guest import _GUEST, _Channel
from shared.program import SandboxError, _Host
from shared.standard_streams import _STREAM_GUEST

TEMPLATE = "base"  # sets the VM's packages, CPUs and memory
START_SECONDS = 30


def _run(host: _Host) -> None:
    host.deadline += START_SECONDS  # E2B keeps the time once it has started
    try:
        vm = Sandbox.create(
            TEMPLATE,
            timeout=math.ceil(host.timeout) + START_SECONDS,
            allow_internet_access=False,
            network={"allow_public_traffic": False},
        )
        # Leaving the block destroys the VM. If this process dies first, its timeout does.
        with vm:
            vm.files.write("/tmp/main.py", _STREAM_GUEST + _GUEST if host.request else host.code)
            command = vm.commands.run(
                "python3 -I /tmp/main.py",
                background=True,
                stdin=bool(host.request),
                timeout=host.timeout,
            )
            channel = _Channel(host, command.send_stdin)
            if host.request:
                command.send_stdin(channel.request())
            command.wait(
                on_stdout=lambda text: channel.feed("stdout", text.encode()),
                on_stderr=lambda text: channel.feed("stderr", text.encode()),
            )
            channel.close()
    except CommandExitException as error:
        raise SandboxError(f"exit status {error.exit_code}: {error.stderr}") from error
    except Exception as error:  # the SDK's errors share no base class
        raise SandboxError(str(error)) from error
