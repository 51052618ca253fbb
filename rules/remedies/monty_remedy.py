"""Run untrusted Python in Monty, a separate interpreter with no files, network or environment.

Needs: pip install pydantic-monty

Monty runs a subset of Python and no third-party packages. Its limits are off unless they are set.
"""

from pydantic_monty import CollectStreams, Monty, MontyError, ResourceLimits

MAX_LENGTH = 1_000_000
MAX_MEMORY = 256 * 2**20
MAX_OUTPUT = 1_000_000  # bytes, on stdout and stderr together


class SandboxError(Exception):
    """The program failed, hit a limit, or could not be started. It never runs on the host."""


def run_python(code: str, *, timeout: float = 10) -> str:
    """Return what `code` prints, or raise SandboxError."""
    if len(code) > MAX_LENGTH:
        raise SandboxError(f"the program is longer than {MAX_LENGTH} characters")
    printed = CollectStreams(max_bytes=MAX_OUTPUT)
    # Sleep has a clock of its own, and request_timeout kills a worker that ignores both.
    limits = ResourceLimits(
        max_feed_duration_secs=timeout, max_total_sleep_secs=timeout, max_memory=MAX_MEMORY
    )
    try:
        with Monty(request_timeout=timeout + 1) as pool, pool.checkout(limits=limits) as session:
            # The last expression's value is copied to the host, whatever its size: make it None.
            session.feed_run(code + "\n\nNone", print_callback=printed)
    except (MontyError, OSError, RuntimeError, UnicodeError) as error:
        raise SandboxError(f"{type(error).__name__}: {error}"[:MAX_OUTPUT]) from error
    return "".join(text for stream, text in printed.output if stream == "stdout")
