"""The server: which message of the protocol does what."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import traceback
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, NoReturn

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from execlint.server import lifetime
from execlint.server.actions import code_actions
from execlint.server.checker import Checker
from execlint.server.diagnostics import Publisher
from execlint.server.documents import Documents
from execlint.server.hover import hover
from execlint.server.protocol import StrictProtocol
from execlint.version import VERSION

_WATCHED = (
    "**/*.{py,pyi,pyw,pyt,tac,wsgi,ipynb}",
    "**/pyproject.toml",
    "**/.gitignore",
    "**/*baseline*",
)
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    # Every cell, so that the cells have the numbers that they have in the file.
    [types.NotebookDocumentFilterWithNotebook(notebook="*")],
    save=True,
)


class Server(LanguageServer):
    protocol: StrictProtocol

    def __init__(self, editor_process: int | None) -> None:
        super().__init__(
            "execlint",
            VERSION,
            text_document_sync_kind=types.TextDocumentSyncKind.Full,
            notebook_document_sync=_NOTEBOOKS,
            protocol_cls=StrictProtocol,
        )
        self._documents = documents = Documents()
        self._publisher = Publisher(self.text_document_publish_diagnostics)
        self._checker = Checker(documents, self._publisher.publish)
        self._tasks: list[asyncio.Task[None]] = []
        self._editor_process = editor_process
        opening, editing = partial(self._sync, reads_disk=True), self._sync
        synchronising = {
            types.TEXT_DOCUMENT_DID_OPEN: partial(opening, documents.open),
            types.TEXT_DOCUMENT_DID_CHANGE: partial(editing, documents.change),
            types.TEXT_DOCUMENT_DID_CLOSE: partial(editing, documents.close),
            types.NOTEBOOK_DOCUMENT_DID_OPEN: partial(opening, documents.open_notebook),
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: partial(editing, documents.change_notebook),
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: partial(editing, documents.close_notebook),
        }
        # pygls's own copy of a document drifts after a form feed, and fails on a late message.
        for method in synchronising:
            del self.protocol.fm.builtin_features[method]
        handlers: dict[str, Callable[..., object]] = {
            **synchronising,
            types.INITIALIZE: self._initialise,
            types.INITIALIZED: self._watch_files,
            types.TEXT_DOCUMENT_DID_SAVE: self._saved,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: self._disk_changed,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: self._disk_changed,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._disk_changed,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._disk_changed,
            types.TEXT_DOCUMENT_HOVER: self._hover,
            types.SHUTDOWN: self._shut_down,
            types.EXIT: lambda _: self.end(0 if self.protocol.was_shut_down else 1),
        }
        # A partial, since pygls sets attributes on a handler and a method takes none.
        for method, handler in handlers.items():
            self.feature(method)(partial(handler))
        kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix])
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(partial(self._code_actions))

    def end(self, status: int) -> NoReturn:
        """At once: an orderly exit would wait for the thread that reads standard input."""
        self._checker.stop()
        os._exit(status)

    def shutdown(self) -> None:
        """pygls calls this at the end of input, and when the output is closed."""
        self.end(0)

    def _initialise(self, params: types.InitializeParams) -> None:
        self._documents.encoding = types.PositionEncodingKind(
            self.workspace.position_encoding
        ).value
        self._start(self._checker.run())
        editor = self._editor_process or params.process_id
        if editor and lifetime.can_watch(editor):
            self._start(lifetime.death_of(editor))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        """The server lasts only as long as this does."""

        def ended(task: asyncio.Task[None]) -> None:
            if task.cancelled():
                self._checker.stop()
                return
            if error := task.exception():
                traceback.print_exception(error)
            self.end(1)

        self._tasks.append(asyncio.create_task(work))
        self._tasks[-1].add_done_callback(ended)

    def _watch_files(self, _: object) -> None:
        """Where the editor can, findings follow the disk without waiting for a keystroke."""
        workspace = self.client_capabilities.workspace
        watching = workspace.did_change_watched_files if workspace else None
        if watching and watching.dynamic_registration:
            watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
            options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            registration = types.Registration("execlint-files", method, options)
            self.client_register_capability(types.RegistrationParams([registration]))

    def _shut_down(self, _: object) -> None:
        for task in self._tasks[:1]:
            task.cancel()

    def _sync(self, apply: Callable[[Any], None], params: object, reads_disk: bool = False) -> None:
        apply(params)
        self._publisher.clear_all_but(self._documents.snapshot())
        if reads_disk:
            self._disk_changed(params)
        self._checker.note_edit()

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        self._publisher.repeat(params.text_document.uri)
        self._disk_changed(params)

    def _disk_changed(self, _: object) -> None:
        uris = [one.uri for one in self.workspace.folders.values()] or [self.workspace.root_uri]
        self._checker.note_disk([path for uri in uris if uri and (path := to_fs_path(uri))])

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        return hover(await self._checker.current(), params)

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        return code_actions(await self._checker.current(), params, self.client_capabilities)


def serve(editor_process: int | None) -> NoReturn:
    """On standard input and output, until the editor is done."""
    output = lifetime.private_output()
    server = Server(editor_process)
    signal.signal(signal.SIGTERM, lambda number, _: server.end(128 + number))
    server.start_io(sys.stdin.buffer, output)
    server.end(0)
