import pytest_asyncio
from lsprotocol import types
from server.editor import uri_of

CODE, MARKUP = types.NotebookCellKind.Code, types.NotebookCellKind.Markup
FIRST, PROSE, SECOND = (f"vscode-notebook-cell:/n.ipynb#{name}" for name in "abc")


def change(editor, **cells):
    editor.client.notebook_document_did_change(
        types.DidChangeNotebookDocumentParams(
            types.VersionedNotebookDocumentIdentifier(2, uri_of("n.ipynb")),
            types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells)),
        )
    )


def type_at(editor, cell, line, character, text):
    at = types.Position(line, character)
    typed = types.TextDocumentContentChangePartial(types.Range(at, at), text)
    which = types.VersionedTextDocumentIdentifier(2, cell)
    change(editor, text_content=[types.NotebookDocumentCellContentChanges(which, [typed])])


def close(editor):
    which = types.NotebookDocumentIdentifier(uri_of("n.ipynb"))
    editor.client.notebook_document_did_close(types.DidCloseNotebookDocumentParams(which, []))


@pytest_asyncio.fixture(autouse=True)
async def opened(editor):
    cells = [
        (FIRST, CODE, "python", "%pip install rich\ntext = input()"),
        (PROSE, MARKUP, "markdown", "eval(text)"),
        (SECOND, CODE, "python", "# a\x0cb\n'😋'; eval(text)"),
    ]
    notebook = types.NotebookDocument(
        uri_of("n.ipynb"),
        "jupyter-notebook",
        1,
        [types.NotebookCell(one[1], one[0]) for one in cells],
    )
    items = [types.TextDocumentItem(uri, language, 1, text) for uri, _, language, text in cells]
    editor.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
    assert await editor.marks(SECOND) == [(2, "XEC101")]
    yield
    close(editor)


async def test_a_route_crosses_cells(editor):
    [found] = await editor.diagnostics(SECOND)
    source = found.related_information[0].location
    assert (source.uri, source.range.start.line) == (FIRST, 1)
    assert await editor.diagnostics(PROSE) is None


async def test_a_partial_change_lands_after_a_form_feed_and_an_emoji(editor):
    type_at(editor, SECOND, 1, 6, "x = ")
    [found] = await editor.diagnostics(SECOND)
    assert found.range.start == types.Position(1, 10)


async def test_a_half_typed_cell_keeps_its_last_findings(editor):
    assert await editor.marks(SECOND) == [(2, "XEC101")]
    type_at(editor, SECOND, 0, 0, "print(\n")
    assert await editor.marks(SECOND) == [(3, "XEC101"), (3, None)]


async def test_a_cell_that_leaves_is_cleared_with_no_close_message(editor):
    gone = types.NotebookDocumentCellChangeStructure(types.NotebookCellArrayChange(2, 1))
    change(editor, structure=gone)
    assert await editor.marks(SECOND) == []


async def test_a_cell_that_becomes_prose_is_cleared(editor):
    change(editor, data=[types.NotebookCell(MARKUP, SECOND)])
    assert await editor.marks(SECOND) == []


async def test_closing_may_come_in_any_order(editor):
    editor.close(FIRST)
    close(editor)
    editor.close(SECOND)
    type_at(editor, SECOND, 0, 0, "late")
    editor.change(SECOND, "eval(late)")
    assert await editor.marks(SECOND) == []


async def test_a_new_cell_that_does_not_parse_hides_no_other(editor):
    uri = f"{SECOND}-new"
    array = types.NotebookCellArrayChange(0, 0, [types.NotebookCell(CODE, uri)])
    item = types.TextDocumentItem(uri, "python", 1, "print(\n")
    change(editor, structure=types.NotebookDocumentCellChangeStructure(array, [item]))
    assert await editor.marks(SECOND) == [(2, "XEC101")]
    [shown] = await editor.diagnostics(uri)
    assert shown.message.startswith("not analysed: cannot be parsed")
