"""For Monty: the code inside that serves one request after another."""

from __future__ import annotations

import ast
import builtins
import traceback
from typing import Any

from shared.program_error import _program_error
from shared.sandbox_error import SandboxError
from shared.serving import _SERVING_GUEST

MAX_PARSED = 200_000  # characters: the host parses a program, to find its last expression


_GUEST_HAS_PROXIES = False
_GUEST_IMPORTS = """
from typing import Any
import base64, collections, datetime, decimal, json, sys
"""
_SERVER_GUEST = (
    """
def _describe(value):
    name = type(value).__name__
    role = {"type": "class", "function": "function", "module": "module"}.get(name, "instance")
    if role == "instance" and "function" not in name and "method" not in name:
        methods = [method for method in _METHODS if method != "__call__" or hasattr(value, method)]
    else:
        methods = [] if role == "module" else ["__call__"]
    return [role, name, tuple(methods), (("builtins", name),)]

def _proxy(name, is_callable, path):
    if path:
        module, member = path
        scope = {}
        try:
            if module == "builtins":
                return eval(member, scope)
            source = f"from {module} import {member}" if member else f"import {module}"
            exec(source + " as found", scope)
            return scope["found"]
        except (ImportError, AttributeError, NameError):
            if not is_callable:
                _refuse(f"{module} cannot be imported in Monty")
    def function(*args, **keywords):
        return _call(function, args, keywords)
    return function

def _execute(program, scope, local_scope, offered, is_stand_in):
    code, statements, expression, prints = program
    _remember(code)
    exec(statements, scope, local_scope)
    value = eval(expression, scope, local_scope)
    if prints and value is not None:
        print(repr(value))
    return None if prints else value

# Monty gives a traceback only to the host, which calls this with it.
def _failed(kind, message, args, trace):
    is_passed = type(_passed[0]).__name__ == kind and str(_passed[0]) == message
    may_be_montys = kind[:-5] in ("Attribute", "Name", "NotImplemented", "Runtime", "Type")
    report = ((("builtins", kind),), message, args, (("is_doubtful", may_be_montys),), trace)
    _send(("passed" if is_passed else "failed", report, ()))
    _loop()

def _loop():
    while True:
        _send(("done", _answer(_receive()), ()))

def _serve():
    _write(_token + "M\\n")
    _loop()

def _ask(message):
    _send(message)
    return _receive()
"""
    + _SERVING_GUEST
)


def _for_guest(code: str, mode: str | None, offered: Any) -> tuple[Any, ...]:
    """Return the code, its statements, its last expression and whether that is printed."""
    if len(code) > MAX_PARSED:
        raise SandboxError(f"the program is longer than {MAX_PARSED} characters")
    try:
        tree: Any = ast.parse(code, "<string>", mode or "exec")
    except SyntaxError as error:
        raise _syntax_error(error) from None
    except (ValueError, MemoryError, RecursionError) as error:
        raise SandboxError(f"cannot parse the program: {error}") from None
    if offered is not None:
        _check_builtins(tree, offered)
    if mode == "eval":
        return code, "", code, False
    last = tree.body[-1] if tree.body else None
    if mode == "exec" or not isinstance(last, ast.Expr):
        return code, code, "None", False
    lines = code.encode().splitlines(keepends=True)
    start = sum(map(len, lines[: last.lineno - 1])) + last.col_offset
    # The blank lines keep the expression's line number for a traceback.
    expression = "(" + "\n" * (last.lineno - 1) + f"{ast.get_source_segment(code, last)})"
    return code, code.encode()[:start].decode(), expression, mode == "single"


def _syntax_error(error: SyntaxError) -> Exception:
    fields = [(name, getattr(error, name)) for name in ("msg", "lineno", "offset", "text")]
    trace = "".join(traceback.format_exception_only(type(error), error))
    classes = [("builtins", type(error).__name__)]
    return _program_error((classes, str(error), error.args, fields, trace), None)


def _check_builtins(tree: ast.AST, offered: Any) -> None:
    """Monty always has all its builtins, so a program that names a withheld one is refused."""
    real, others = offered
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    used = {node.id for node in names} - {n.id for n in names if isinstance(n.ctx, ast.Store)}
    if any(isinstance(node, (ast.Import, ast.ImportFrom)) for node in ast.walk(tree)):
        used.add("__import__")
    for name in sorted(used):
        if name in dict(others) or (name in vars(builtins) and name not in real):
            raise SandboxError(f"Monty cannot withhold or replace the builtin {name}")
