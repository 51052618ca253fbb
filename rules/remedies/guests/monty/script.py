"""For Monty: the code inside that runs one script."""

_SCRIPT_GUEST = """
import json, sys

def _failed(kind, message, args, trace):
    if kind == "SystemExit" and not message:
        _write(_token + "M0\\n")
    else:
        print(f"The {_REMEDY} remedy ran this in a subset of Python.", file=sys.stderr)
        print(trace, end="", file=sys.stderr)
        _write(_token + "M1\\n")

_write(_token + "M\\n")
_request = json.loads(_read())
_code = _request["code"]
if _request.get("is_bytes"):
    _code = bytes([ord(character) for character in _code]).decode()
_remember(_code)
if _request.get("input") or _request.get("argv", [])[1:] or "O" in _request.get("flags", ""):
    raise NotImplementedError("Monty has no standard input, arguments or -O")
exec(_code, {"__name__": "__main__"})
_write(_token + "M0\\n")
"""
