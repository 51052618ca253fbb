"""For engines that run CPython: the code inside that serves one request after another."""

from __future__ import annotations

from typing import Any

import guest.values  # noqa: F401

from shared.serving import _SERVING_GUEST

_GUEST_HAS_PROXIES = True
_GUEST_IMPORTS = """
from typing import Any
import ast, base64, builtins, collections, datetime, decimal, io, json, linecache
import math, re, sys, types, _thread
from importlib import import_module
"""
_SERVER_GUEST = (
    """
_turn = _thread.RLock()  # held by the thread that talks to the host
_sources = []

class _Stderr(io.RawIOBase):
    def writable(self):
        return True
    def fileno(self):
        return 2
    def write(self, data):
        for start in range(0, len(data), 1000):
            _write(_token + "E" + bytes(data[start : start + 1000]).hex() + "\\n")
        return len(data)

sys.stderr = io.TextIOWrapper(_Stderr(), "utf-8", "backslashreplace", write_through=True)

def _describe(value):
    cls = type(value)
    roles = {"class": type, "function": types.FunctionType, "module": types.ModuleType}
    role = next((role for role in roles if issubclass(cls, roles[role])), "instance")
    methods = [name for name in [*_METHODS, "__await__"]
               if any(vars(base).get(name) for base in cls.__mro__)]
    is_made_here = lambda base: base.__flags__ & 512 and base.__module__ in ("builtins", "__main__")
    bases = [(str(base.__module__), base.__name__)
             for base in cls.__mro__[:-1] if not is_made_here(base)]
    return [role, cls.__name__, tuple(methods), tuple(bases)]

def _proxy(name, is_callable, path):
    if path:
        try:
            module = import_module(path[0])
            return getattr(module, path[1]) if path[1] else module
        except (ImportError, AttributeError):
            pass
    def refuse(proxy, *args, **keywords):
        _ask(("needs", proxy))
    members = dict.fromkeys([*_METHODS, "__enter__", "__exit__", "__reduce_ex__"], refuse)
    members["__class__"] = property(refuse)
    members["__instancecheck__"] = members["__mro_entries__"] = refuse
    members["__call__"] = lambda proxy, /, *args, **keywords: _call(proxy, args, keywords)
    if not is_callable:
        del members["__call__"]
    return type(name, (), members)()

def _execute(program, scope, local_scope, offered, is_stand_in):
    code, mode = program
    if offered is None:
        scope["__builtins__"] = vars(builtins)
    else:
        real, others = offered
        own = {name: value for name, value in vars(builtins).items() if name in real}
        scope["__builtins__"] = {**own, **dict(others)}
    if scope.get("__name__") == "__main__":  # where pickle and dataclasses look for its classes
        sys.modules.setdefault("__guest__", sys.modules["__main__"])
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        main.__getattr__ = lambda name: _main(scope, name)
    filename = f"<program {len(_sources) + 1}>" if _sources else "<program>"
    _sources.append(filename)
    linecache.cache[filename] = (len(code), None, code.splitlines(True), filename)
    tree = ast.parse(code, "<string>", mode or "exec")
    steps = [(tree, mode or "exec")]
    if mode is None and tree.body and isinstance(tree.body[-1], ast.Expr):
        steps.append((ast.Expression(tree.body.pop().value), "eval"))
    value = None
    try:
        for step in [compile(tree, filename, kind, dont_inherit=True) for tree, kind in steps]:
            value = eval(step, scope, local_scope)
    except SystemExit as ending:
        if is_stand_in or ending.code:
            raise
    return value

def _main(scope, name):
    if name not in scope:
        raise AttributeError(name)
    return scope[name]

def _report(error):
    import traceback
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith("<program"):
        frames = frames.tb_next
    trace = "".join(traceback.format_exception(type(error), error, frames))
    if isinstance(error, SyntaxError) and error.filename in _sources:
        error.filename = "<string>"
    classes = tuple((str(base.__module__), base.__name__) for base in type(error).__mro__)
    args = error.args if _is_value(error.args) and len(repr(error.args)) < 50000 else ()
    fields = [(name, getattr(error, name, None))
              for name in "errno strerror name msg lineno offset text pos colno".split()]
    fields = tuple(field for field in fields if type(field[1]) in (int, str))
    return classes, str(error)[:50000], args, fields, trace[-50000:]

def _figures():
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None or not pyplot.get_fignums():
        return ()
    figures = tuple(map(pyplot.figure, pyplot.get_fignums()))
    pyplot.close("all")
    if _kind_of(type(figures[0])) is None:
        _refuse("a figure cannot leave the sandbox: this copy does not have the part `tables`")
    return figures

def _serve():
    _write(_token + "M\\n")
    streams = sys.stdout, sys.stderr
    _turn.acquire()
    while True:
        request = _receive()
        _turn.release()
        sys.stdout, sys.stderr = streams  # the last program may have left them redirected
        try:
            outcome = "done", _answer(request)
        except BaseException as error:
            outcome = "passed" if error is _passed[0] else "failed", _report(error)
        _turn.acquire()
        request = None
        _send((*outcome, _figures()))
        outcome = None

def _ask(message):
    with _turn:
        _send(message)
        return _receive()
"""
    + _SERVING_GUEST
)


def _for_guest(code: str, mode: str | None, builtins: Any) -> tuple[Any, ...]:
    return code, mode
