"""The stand-in for LangChain's PythonREPL."""

from __future__ import annotations

import contextlib
import io
import string
from typing import Any

from shared.link import _TimedOut
from shared.scopes import run_in_scope


class PythonREPL:
    """Runs commands in one lasting sandbox, and answers as LangChain's class of this name does."""

    def __init__(
        self, *, _globals: dict[str, Any] | None = None, _locals: dict[str, Any] | None = None
    ) -> None:
        self.globals, self.locals = dict(_globals or {}), dict(_locals or {})

    @staticmethod
    def sanitize_input(query: str) -> str:
        """Return the command without the code fence that a model may put round it."""
        fence = string.whitespace + "`"
        query = query.lstrip(fence)
        if query.lower().startswith("python"):
            query = query[len("python") :].lstrip()
        return query.rstrip(fence)

    def run(self, command: str, timeout: float | None = None) -> str:
        """Return what the command prints, or the repr of its error."""
        printed = io.StringIO()
        scopes = [self.globals, self.locals]
        if timeout is not None:  # LangChain then runs it in a process whose variables are lost
            scopes = [dict(scope) for scope in scopes]
        try:
            with contextlib.redirect_stdout(printed):
                code = self.sanitize_input(command)
                run_in_scope(code, *scopes, mode="exec", timeout=timeout or 10)
        except Exception as error:
            is_late = timeout is not None and isinstance(error, _TimedOut)
            return "Execution timed out" if is_late else repr(error)
        return printed.getvalue()
