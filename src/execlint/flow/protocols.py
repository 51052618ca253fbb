"""A model's text in the messages of a protocol that a program speaks by hand."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.knowledge import Knowledge

_PROTOCOLS = Knowledge("flow/protocols")


def protocol_field(read: ir.Instruction) -> str:
    """Return the label of the message that a value is the tool's arguments of, or nothing."""
    if isinstance(read, ir.GetItem):
        key = ir.text_of(read.key)
    elif isinstance(read, ir.Call) and read.called_name == "get":
        key = ir.text_of(read.argument(0))
    else:
        return ""
    file, module = read.scope.file, read.scope.module
    for field in _PROTOCOLS["tool-arguments"]:
        if key == field["key"] and file.find_in_strings(field["beside"], module.start, module.end):
            return str(field["label"])
    return ""
