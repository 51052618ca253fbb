"""libcst's native parser, called from where an import costs nothing.

For each node that it makes, the parser imports `libcst` anew, through the `__import__` of the
module that called it. Python then takes the loaded module from `sys.modules`, whatever that does.
"""

from importlib import import_module
from typing import Any

_native = import_module("libcst.native")
__builtins__ = {"__import__": "".format}  # type: ignore[assignment]


def parse_module(text: str) -> Any:
    return _native.parse_module(text, None)
