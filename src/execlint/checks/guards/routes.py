"""Which families of routes out of a sandbox a guard leaves open. It names them and builds none."""

from __future__ import annotations

from collections.abc import Callable

Blocks = Callable[[str], bool]

_ATTRIBUTES = {
    "object-graph": (
        *("__class__", "__subclasses__", "__globals__", "__dict__"),
        *("__self__", "__getattribute__"),
    ),
    "frames": ("gi_frame", "tb_frame", "cr_frame", "ag_frame"),
    "format-strings": ("format", "format_map"),
}
_BUILTINS = ("getattr", "open", "eval", "exec", "compile", "globals", "vars")
_SHOWN = 3


def nothing(_: str) -> bool:
    return False


def everything(_: str) -> bool:
    return True


def open_routes(
    attribute: Blocks = nothing, builtin: Blocks = nothing, import_statements: bool = False
) -> dict[str, tuple[str, ...]]:
    """The arguments say what the guard blocks."""
    found = {
        family: tuple(name for name in names if not attribute(name))[:_SHOWN]
        for family, names in _ATTRIBUTES.items()
    }
    found["imports"] = ("import",) * (not import_statements) + ("__import__",) * (
        not builtin("__import__")
    )
    found["builtins"] = tuple(name for name in _BUILTINS if not builtin(name))[:_SHOWN]
    return {family: names for family, names in found.items() if names} | {"resources": ()}


ONLY_RESOURCES = open_routes(everything, everything, import_statements=True)
