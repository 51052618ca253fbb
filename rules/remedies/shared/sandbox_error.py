"""The error of every isolation remedy."""

from remedy import _REMEDY


class SandboxError(Exception):
    """A limit was hit, a thing cannot cross, or no sandbox starts. Nothing runs on the host."""

    def __str__(self) -> str:
        return f"the {_REMEDY} remedy: {super().__str__()}"

    def __repr__(self) -> str:
        return f"SandboxError({str(self)!r})"
