"""An editor for the tests: pytest-lsp's client, with buffers that it can apply edits to."""

import asyncio
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import attrs
import pytest_lsp
from lsprotocol import types
from pygls.uris import to_fs_path

COMMAND = [sys.executable, "-m", "execlint", "server"]
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def neovim(encoding="utf-16"):
    capabilities = pytest_lsp.client_capabilities("neovim")
    return attrs.evolve(
        capabilities,
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
        notebook_document=types.NotebookDocumentClientCapabilities(
            types.NotebookDocumentSyncClientCapabilities()
        ),
    )


@asynccontextmanager
async def started(capabilities, env=None, **params):
    client = await pytest_lsp.ClientServerConfig(COMMAND, server_env=env).start()
    editor = Editor(client)
    try:
        initialize = types.InitializeParams(capabilities, **params)
        editor.server = (await client.initialize_session(initialize)).capabilities
        yield editor
    finally:
        if editor.process.returncode is None:
            await asyncio.wait_for(client.shutdown_session(), 60)
        await client.stop()


def uri_of(file):
    return file if ":" in str(file) else Path(file).absolute().as_uri()


def marks(diagnostics):
    return [(one.range.start.line + 1, one.code) for one in diagnostics]


class Editor:
    def __init__(self, client):
        self.client, self.process = client, client._server
        self.texts, self.versions, self.published, self.registered = {}, {}, [], []
        features = client.protocol.fm.features

        def receive(params):
            self.published.append(params)
            client.diagnostics[params.uri] = list(params.diagnostics)

        features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = receive
        features[types.CLIENT_REGISTER_CAPABILITY] = self.registered.append

    async def diagnostics(self, file):
        """The server answers a hover only once it has published for all that it was sent."""
        await self.hover(file, 1, 1)
        return self.client.diagnostics.get(uri_of(file))

    async def marks(self, file):
        return marks(await self.diagnostics(file))

    def open(self, file, text=None, language="python"):
        uri = uri_of(file)
        self.texts[uri] = Path(file).read_bytes().decode() if text is None else text
        self.versions[uri] = 1
        item = types.TextDocumentItem(uri, language, 1, self.texts[uri])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, file, text):
        uri = uri_of(file)
        self.texts[uri], self.versions[uri] = text, self.versions.get(uri, 1) + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.versions[uri], uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )

    def save(self, file):
        Path(file).write_bytes(self.texts[uri_of(file)].encode())
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(_named(file)))

    def close(self, file):
        self.texts.pop(uri_of(file), None)
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(_named(file)))

    async def hover(self, file, line, column):
        params = types.HoverParams(_named(file), types.Position(line - 1, column - 1))
        return await asyncio.wait_for(self.client.text_document_hover_async(params), 120)

    async def actions(self, file, line, only=None):
        """By the first word of their titles."""
        at = types.Position(line - 1, 0)
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(_named(file), types.Range(at, at), context)
        offered = await self.client.text_document_code_action_async(params)
        return {one.title.split()[0]: one for one in offered}

    def apply(self, action):
        """A file that is not open is edited on disk."""
        changes = list((action.edit.changes or {}).items())
        for one in action.edit.document_changes or ():
            if isinstance(one, types.CreateFile):
                Path(to_fs_path(one.uri)).touch(exist_ok=False)
            else:
                uri = one.text_document.uri
                assert one.text_document.version == (
                    self.versions[uri] if uri in self.texts else None
                )
                changes.append((uri, one.edits))
        for uri, edits in changes:
            file = Path(to_fs_path(uri) or "")
            text = self.texts[uri] if uri in self.texts else file.read_bytes().decode()
            for edit in sorted(edits, key=lambda one: one.range.start)[::-1]:
                start, end = (self._offset(text, at) for at in (edit.range.start, edit.range.end))
                text = text[:start] + edit.new_text + text[end:]
            if uri in self.texts:
                self.change(uri, text)
            else:
                file.write_bytes(text.encode())

    def text(self, file, where=None):
        text = self.texts[uri_of(file)]
        return (
            text[self._offset(text, where.start) : self._offset(text, where.end)] if where else text
        )

    def _offset(self, text, position):
        codec, size = CODECS[self.server.position_encoding]
        start = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))][position.line]
        return start + len(text[start:].encode(codec)[: position.character * size].decode(codec))


def _named(file):
    return types.TextDocumentIdentifier(uri_of(file))
