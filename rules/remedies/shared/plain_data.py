"""Plain data as JSON, on both sides of a sandbox."""

import json
from typing import Any

_KINDS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}


# Runs inside the sandbox. The names are private, since in Monty the program shares them.
_GUEST_DATA = """
from json import dumps as _dumps
_SCALARS, _LIST, _BYTES, _repr = (bool, int, float, str), list, bytes, repr
_HUGE = 2**4096
_KINDS = {"tuple": tuple, "set": set, "frozenset": frozenset, "dict": dict}

def _pack(value):
    if isinstance(value, _SCALARS[1]) and not -_HUGE < value < _HUGE:
        return {"int": f"{value:x}"}
    if value is None or isinstance(value, _SCALARS):
        return value
    if isinstance(value, _LIST):
        return [_pack(item) for item in value]
    if isinstance(value, _BYTES):
        return {"bytes": value.hex()}
    for tag, kind in _KINDS.items():
        if isinstance(value, kind):
            items = [[k, v] for k, v in value.items()] if tag == "dict" else value
            return {tag: [_pack(item) for item in items]}
    raise TypeError("only plain data can leave the sandbox")

def _packed(value):
    try:
        return _dumps(_pack(value))
    except (TypeError, ValueError, RecursionError):
        return None

def _outcome(value, found, before):
    kept = []
    for name, each in found.items():
        text = _packed(each)
        if before is None or text != before.get(name):
            kept.append("[" + _dumps(name) + "," + (text or _dumps(_repr(each))) + "]")
    return '["done",' + (_packed(value) or _dumps(_repr(value))) + ",[" + ",".join(kept) + "]]"
"""


def _pack(value: Any) -> Any:
    """`value` in the shapes that JSON has. Raises TypeError unless it is plain data."""
    if isinstance(value, int) and value.bit_length() > 4096:  # too long to be read in decimal
        return {"int": f"{value:x}"}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_pack(item) for item in value]
    if isinstance(value, bytes):
        return {"bytes": value.hex()}
    for tag, kind in _KINDS.items():
        if isinstance(value, kind):
            return {tag: [*map(_pack, map(list, value.items()) if kind is dict else value)]}
    raise TypeError(f"a {type(value).__name__} is not plain data")


def _unpack(text: str | bytes) -> Any:
    """Whoever wrote `text`, the result holds nothing but plain data."""
    return json.loads(text, object_hook=_untagged)


def _untagged(tagged: dict[str, Any]) -> object:
    ((tag, items),) = tagged.items()
    if tag in ("bytes", "int"):
        return bytes.fromhex(items) if tag == "bytes" else int(items, 16)
    if tag != "tuple":
        hashes = [hash(item[0] if tag == "dict" else item) for item in items]
        if len(hashes) > len(set(hashes)) + 100:  # building it would take quadratic time
            raise ValueError("too many keys have the same hash")
    return _KINDS[tag](items)
