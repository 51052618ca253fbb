"""Drives `execlint server` as an editor would."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from timing import processor_seconds

SECONDS_TO_WAIT = 600


class Editor:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._client = LanguageClient("benchmark", "1")
        self._sent: dict[str, int] = {}
        self._received: dict[str, types.PublishDiagnosticsParams] = {}
        self._arrival = asyncio.Event()

        @self._client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params: types.PublishDiagnosticsParams) -> None:
            self._received[params.uri] = params
            self._arrival.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Editor]:
        await self._client.start_io("execlint", "server", cwd=self._folder)
        await self._client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        try:
            yield self
        finally:
            await self._client.shutdown_async(None)
            self._client.exit(None)
            await self._client.stop()

    @property
    def process(self) -> int:
        return self._client._server.pid

    def saved(self, path: str) -> str:
        return (self._folder / path).read_text(encoding="utf-8", errors="replace")

    def diagnostics(self, path: str) -> Sequence[types.Diagnostic]:
        return self._received[self._uri(path)].diagnostics

    async def set_text(self, path: str, text: str) -> float:
        """Opens the file if need be. Returns the seconds until this text's diagnostics came."""
        uri, start = self._uri(path), time.perf_counter()
        version = self._sent[uri] = self._sent.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "python", version, text)
            self._client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            which = types.VersionedTextDocumentIdentifier(version, uri)
            whole = types.TextDocumentContentChangeWholeDocument(text)
            self._client.text_document_did_change(types.DidChangeTextDocumentParams(which, [whole]))
        while uri not in self._received or self._received[uri].version != version:
            self._arrival.clear()
            await asyncio.wait_for(self._arrival.wait(), SECONDS_TO_WAIT)
        return time.perf_counter() - start

    def close(self, path: str) -> None:
        which = types.TextDocumentIdentifier(self._uri(path))
        self._client.text_document_did_close(types.DidCloseTextDocumentParams(which))
        del self._sent[which.uri]

    async def settle(self) -> None:
        """Until the server has spent no processor time for a second."""
        before = -1.0
        while (used := processor_seconds(self.process)) > before + 0.01:
            before = used
            await asyncio.sleep(1)

    def _uri(self, path: str) -> str:
        return (self._folder / path).as_uri()
