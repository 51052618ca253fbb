"""Raises on the host what the program raised inside."""

from __future__ import annotations

import builtins
import sys
from typing import Any

from remedy import _REMEDY

from shared.link import MAX_OUTPUT
from shared.sandbox_error import SandboxError

# Besides the builtins, the modules whose classes of error the program may name to the host.
ERROR_MODULES = "binascii csv _csv decimal json numpy pandas re statistics struct subprocess"


class ProgramError(SandboxError):
    """The program raised an exception. This one has its name, message and builtin class too."""

    message = traceback = stdout = remark = ""

    def __str__(self) -> str:
        return self.message + self.remark

    def __repr__(self) -> str:
        return Exception.__repr__(self) + self.remark


def _program_error(report: Any, passed: Exception | None) -> ProgramError:
    """Return the error that the sandbox reports. Its class is never one that would end the host.

    `passed` is the exception of a host function, if the program let that through.
    """
    try:
        classes, message, args, fields, trace = report
        classes, args = [(str(module), str(name)) for module, name in classes], tuple(args)
        name, fields, message, trace = classes[0][1], dict(fields), "" + message, "" + trace
    except (TypeError, ValueError, IndexError):
        raise SandboxError("the program sent a message that is not allowed") from None
    base = next(filter(None, (_error_class(*each) for each in classes)), Exception)
    if passed is not None:
        base, name, message, args = type(passed), type(passed).__name__, str(passed), passed.args
    members = {"__module__": base.__module__}
    name = name[:100] if name.isidentifier() else base.__name__
    error: Any
    try:
        error = _builtin_class(base).__new__(type(name, (ProgramError, base), members))
    except TypeError:  # a few classes cannot be combined
        error = type(name, (ProgramError,), members)()
    error.args = args
    for field in ("errno", "strerror", "name", "msg", "lineno", "offset", "text", "pos", "colno"):
        if type(fields.get(field)) is (int if field.endswith(("no", "pos", "set")) else str):
            setattr(error, field, fields[field])
    if isinstance(error, SyntaxError):
        error.filename, error.offset = "<string>", min(error.offset or 0, 1000)

    # These may be the sandbox's doing, and a handler may show nothing but the message.
    if passed is not None:
        vars(error).update(vars(passed))
    elif isinstance(error, ImportError) or fields.get("errno") or name == "SystemExit":
        error.remark = f" ({name} inside the {_REMEDY} remedy, apart from the host and its files)"
    elif fields.get("is_doubtful") is True:
        error.remark = f" (inside the {_REMEDY} remedy, which runs a subset of Python)"
    result: ProgramError = error
    result.message, result.traceback = message[: MAX_OUTPUT // 2], trace[-MAX_OUTPUT:]
    vars(result)["__notes__"] = [f"In the sandbox of the {_REMEDY} remedy:\n{result.traceback}"]
    return result


def _error_class(module: str, name: str) -> type[Exception] | None:
    if module != "builtins" and module.partition(".")[0] not in ERROR_MODULES.split():
        return None
    found = vars(sys.modules.get(module, builtins)).get(name)
    return found if isinstance(found, type) and _is_ordinary(found) else None


def _is_ordinary(cls: type) -> bool:
    """Whether it can be made from a message, and neither ends the host nor one of its loops."""
    names = {base.__name__ for base in cls.__mro__}
    unfit = {"StopIteration", "StopAsyncIteration", "BaseExceptionGroup"}
    return issubclass(cls, Exception) and not names & unfit


def _builtin_class(cls: type) -> type[Exception]:
    return next(base for base in cls.__mro__ if base.__module__ == "builtins")


def _error_for_guest(error: Exception) -> tuple[str, str]:
    """Return the builtin class and the argument with which to raise it again inside."""
    key = error.args[0] if isinstance(error, KeyError) and error.args else None
    cls = UnicodeError if isinstance(error, UnicodeError) else _builtin_class(type(error))
    return cls.__name__, key if isinstance(key, str) else str(error)
