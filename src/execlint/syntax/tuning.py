"""Speed-ups that change the whole process, and so are only for execlint's own workers."""

import abc
import dataclasses
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

_dataclass = dataclasses.dataclass
_NEVER_READ = (
    *("SimpleWhitespace", "ParenthesizedWhitespace", "TrailingWhitespace", "EmptyLine"),
    *("Newline", "Comment", "Comma", "Colon", "Dot"),
)
_SAMPLE = "# a\nb(\n    c=d[e:],\n)\n"


class _Plain:
    """In place of `ABC`, whose metaclass makes each `isinstance` several times slower."""

    __slots__ = ()


def _light_dataclass(kind: type | None = None, /, **options: Any) -> Any:
    """Nodes are compared by identity and never changed, and the parser's need no validation."""
    if kind is None:
        return partial(_light_dataclass, **options)
    if not kind.__module__.startswith("libcst._nodes."):
        return _dataclass(kind, **options)
    if kind.__name__ == "CSTNode":
        for name in {"__eq__", "__hash__", "__post_init__"} & vars(kind).keys():
            delattr(kind, name)
    return _dataclass(kind, **options | {"frozen": False, "eq": False, "repr": False})


@contextmanager
def _replaced(module: object, name: str, value: object) -> Iterator[None]:
    usual = getattr(module, name)
    setattr(module, name, value)
    try:
        yield
    finally:
        setattr(module, name, usual)


def load_light_libcst() -> None:
    """Import libcst with plainer classes, which halves the cost of loading and of making them."""
    if "libcst" in sys.modules:
        return  # Forked with the usual classes, which refuse what the quick parser makes.
    try:
        with _replaced(abc, "ABC", _Plain), _replaced(dataclasses, "dataclass", _light_dataclass):
            import_module("libcst")
    except Exception:
        # A version that needs the real ones is imported in the usual way, when it is first used.
        for name in [one for one in sys.modules if one.partition(".")[0] == "libcst"]:
            del sys.modules[name]
    else:
        _quicken_parser(sys.modules["libcst"])


def _quicken_parser(libcst: ModuleType) -> None:
    """Four nodes in five are white space or punctuation, which no check reads."""
    usual = vars(libcst).copy()
    try:
        from execlint.syntax.native import parse_module

        vars(libcst).update(dict.fromkeys(_NEVER_READ, "".format), parse_module=parse_module)
        parse_module(_SAMPLE)
    except Exception:
        vars(libcst).update(usual)


def collect_rarely() -> None:
    """Parsing allocates much and frees little, so frequent collections are wasted."""
    gc.freeze()
    gc.set_threshold(6_000_000, 2, 2)
    gc.enable()
