"""The files and notebooks that are open in the editor."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from lsprotocol import types

from execlint.engine.discovery.buffers import Buffer
from execlint.server.versioned_text import Text


class Document(NamedTuple):
    """One version of a file, or of a notebook."""

    uri: str
    texts: tuple[Text | None, ...]
    """A file's one text, or a notebook's cells, with None for each that is not Python."""
    is_notebook: bool = False

    @property
    def buffer(self) -> Buffer:
        texts = tuple(one.text if one else None for one in self.texts)
        return texts if self.is_notebook else texts[0] or ""

    def text_of(self, cell: int | None) -> Text | None:
        """With no cell, the first text."""
        return self.texts[cell - 1] if cell else next(filter(None, self.texts), None)


@dataclass
class _Notebook:
    cells: list[types.NotebookCell]
    texts: dict[str, Text] = field(default_factory=dict)


class Documents:
    """A message about something that is not open is passed over: editors close in any order."""

    def __init__(self) -> None:
        self.encoding = "utf-16"
        self._files: dict[str, Text] = {}
        self._notebooks: dict[str, _Notebook] = {}

    def snapshot(self) -> dict[str, Document]:
        """Those that hold Python."""
        found = {uri: Document(uri, (one,)) for uri, one in self._files.items() if _is_python(one)}
        for uri, notebook in self._notebooks.items():
            texts = (
                notebook.texts.get(cell.document)
                if cell.kind == types.NotebookCellKind.Code
                else None
                for cell in notebook.cells
            )
            cells = tuple(one if one and _is_python(one) else None for one in texts)
            found[uri] = Document(uri, cells, is_notebook=True)
        return found

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._holder(params.text_document.uri).update(self._texts([params.text_document]))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._apply(params.text_document, params.content_changes)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._holder(params.text_document.uri).pop(params.text_document.uri, None)

    def open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        given, texts = params.notebook_document, self._texts(params.cell_text_documents)
        self._notebooks[given.uri] = _Notebook(list(given.cells), texts)
        for uri in texts:
            self._files.pop(uri, None)

    def change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        notebook, change = self._notebooks.get(params.notebook_document.uri), params.change.cells
        if notebook is None or change is None:
            return
        if structure := change.structure:
            array = structure.array
            notebook.cells[array.start : array.start + array.delete_count] = array.cells or ()
            for closed in structure.did_close or ():
                notebook.texts.pop(closed.uri, None)
            notebook.texts |= self._texts(structure.did_open or ())
        renewed = {cell.document: cell for cell in change.data or ()}
        notebook.cells = [renewed.get(cell.document, cell) for cell in notebook.cells]
        for edited in change.text_content or ():
            self._apply(edited.document, edited.changes)

    def close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._notebooks.pop(params.notebook_document.uri, None)

    def _holder(self, uri: str) -> dict[str, Text]:
        for notebook in self._notebooks.values():
            if uri in notebook.texts or any(cell.document == uri for cell in notebook.cells):
                return notebook.texts
        return self._files

    def _texts(self, items: Iterable[types.TextDocumentItem]) -> dict[str, Text]:
        return {
            one.uri: Text(one.uri, one.text, self.encoding, one.version, one.language_id)
            for one in items
        }

    def _apply(
        self,
        which: types.VersionedTextDocumentIdentifier,
        changes: Iterable[types.TextDocumentContentChangeEvent],
    ) -> None:
        texts = self._holder(which.uri)
        for change in changes if which.uri in texts else ():
            texts[which.uri] = texts[which.uri].changed(change, which.version)


def _is_python(text: Text) -> bool:
    """Editors differ in what they call the language, and some do not say."""
    language = text.language.lower()
    return "python" in language or not language or text.uri.endswith((".py", ".pyi", ".pyw"))
