"""For engines that run CPython: the script inside, and the messages within its output."""

import json
import secrets
from collections.abc import Callable

from shared.plain_data import _GUEST_DATA
from shared.program import MAX_DATA, _Host

_TOKEN_BYTES = 16


# Runs inside the sandbox, after an engine has defined _read() and _write(text). It is no boundary:
# the program can replace any of it, and the host checks whatever comes out.
_GUEST = (
    _GUEST_DATA
    + """
import ast, builtins, importlib, json, linecache, sys, types, _thread

def _untagged(tagged):
    (tag, items), = tagged.items()
    if tag == "int":
        return int(items, 16)
    return bytes.fromhex(items) if tag == "bytes" else _KINDS[tag](items)

def _host_function(name):
    def call(*args, **keywords):
        message = _dumps(_pack(["call", name, list(args), keywords]))
        with _turn:
            _write(_token + message + "\\n")
            failure, value = json.loads(_read(), object_hook=_untagged)
        if failure:
            raise getattr(builtins, failure, Exception)(value)
        return value
    call.__name__ = call.__qualname__ = name
    return call

def _failure(error):
    import traceback
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != "<program>":
        frames = frames.tb_next
    trace = "".join(traceback.format_exception(type(error), error, frames))
    kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
    args = list(error.args) if 0 < len(_packed(error.args) or "") < 50000 else []
    names = [kind.__name__, type(error).__name__]
    return _dumps(_pack(["failed", *names, str(error)[:50000], args, trace[-50000:]]))

def _main(code, data, modules, functions, variables):
    main = types.ModuleType("__main__")
    sys.modules["__guest__"], sys.modules["__main__"] = sys.modules["__main__"], main
    scope, value = vars(main), None
    scope.update(data)
    scope.update((name, _host_function(name)) for name in functions)
    before = {name: _packed(each) for name, each in data} if variables is None else None
    linecache.cache["<program>"] = (len(code), None, code.splitlines(True), "<program>")
    try:
        scope.update((name, importlib.import_module(module)) for name, module in modules)
        tree = ast.parse(code, "<string>")
        last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        ending = last and compile(ast.Expression(last.value), "<program>", "eval")
        exec(compile(tree, "<program>", "exec"), scope)
        value = ending and eval(ending, scope)
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            return _failure(error)
    wanted = [name for name in scope if name[:2] != "__"] if variables is None else variables
    return _outcome(value, {name: scope[name] for name in wanted if name in scope}, before)

_turn = _thread.allocate_lock()
_token, *_request = json.loads(_read(), object_hook=_untagged)
_write(_token + _main(*_request) + "\\n")
"""
)


class _Channel:
    """Tells the guest's messages from what the program prints: a message follows a token."""

    def __init__(self, host: _Host, send: Callable[[bytes], object]) -> None:
        self.host, self.send = host, send
        self.token, self.pending = secrets.token_hex(_TOKEN_BYTES).encode(), b""

    def request(self) -> bytes:
        """The first line that the guest reads."""
        parts = [self.token.decode(), self.host.code, *self.host.request.values()]
        return json.dumps(parts).encode() + b"\n"

    def feed(self, stream: str, chunk: bytes) -> None:
        if stream == "stderr" or not self.host.request:
            self.host.printed(stream, chunk)
            return
        self.pending += chunk
        while (start := self.pending.find(self.token)) >= 0:
            self._print(start)
            message, ended, rest = self.pending[len(self.token) :].partition(b"\n")
            if not ended and len(message) <= MAX_DATA:
                return
            self.pending = rest
            if reply := self.host.receive(message):
                self.send(reply.encode() + b"\n")
        whole_lines = self.pending.rfind(b"\n") + 1  # the rest may be the start of a token
        self._print(max(whole_lines, len(self.pending) - len(self.token)))

    def close(self) -> None:
        self._print(len(self.pending.partition(self.token)[0]))

    def _print(self, end: int) -> None:
        self.host.printed("stdout", self.pending[:end])
        self.pending = self.pending[end:]
