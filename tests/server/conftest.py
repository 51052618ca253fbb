import pytest_asyncio
from lsprotocol import types
from server.editor import neovim, started


@pytest_asyncio.fixture(scope="session")
async def shared_editor():
    """One server does for most tests, since it finds each file's project from its path."""
    async with started(neovim()) as editor:
        yield editor


@pytest_asyncio.fixture
async def editor(shared_editor, workspace):
    workspace.write({"pyproject.toml": ""})
    shared_editor.published.clear()
    yield shared_editor
    for uri in list(shared_editor.texts):
        shared_editor.close(uri)
    await shared_editor.diagnostics("untitled:")
    shared_editor.client.diagnostics.clear()
    assert [
        one for one in shared_editor.client.messages if one.type == types.MessageType.Error
    ] == []
