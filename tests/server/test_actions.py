import pytest
from lsprotocol import types
from server.editor import started
from workspace import EVAL

FIXABLE = "def read(text):\n    a, b = eval(text)\n    return a\n"
FORMULA = "def calculate(formula):\n    return eval(formula)\n"
COMMENT = "# execlint: ignore[XEC101] <reason>"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
async def test_the_fix_is_the_commands(editor, workspace, line_end):
    text = FIXABLE.replace("\n", line_end)
    editor.open("a.py", text)
    editor.apply((await editor.actions("a.py", 2))["Fix"])
    workspace.write({"a.py": text})
    workspace.cli("check", "--fix")
    assert editor.text("a.py") == workspace.read("a.py").decode() != text
    assert await editor.marks("a.py") == []


@pytest.mark.parametrize("name", ["a.py", "package/a.py"])
async def test_the_replacement_is_the_commands_with_its_module(editor, workspace, name):
    workspace.write({name: "", "package/__init__.py": ""})
    before = workspace.contents()
    editor.open(name, FORMULA)
    editor.apply((await editor.actions(name, 2))["Replace"])
    editor.save(name)
    assert await editor.marks(name) == []
    by_editor = workspace.contents()
    [module] = by_editor.keys() - before.keys()
    (workspace.root / module).unlink()
    workspace.write({name: FORMULA})
    assert workspace.cli("replace", name).status == 0
    assert workspace.contents() == by_editor


async def test_no_module_is_offered_beside_a_buffer_that_is_no_file(editor):
    editor.open("untitled:1", FORMULA)
    assert list(await editor.actions("untitled:1", 2)) == ["Suppress"]


async def test_a_half_typed_file_gets_no_edit_meant_for_its_earlier_text(editor):
    editor.open("a.py", FORMULA)
    assert "Replace" in await editor.actions("a.py", 2)
    editor.change("a.py", FORMULA + "print(\n")
    assert (2, "XEC101") in await editor.marks("a.py")
    assert await editor.actions("a.py", 2) == {}


async def test_an_action_is_offered_only_where_it_changes_something(editor, workspace):
    editor.open("a.py", FIXABLE + "exec(input())\nx = 1  # execlint: ignore[XEC101]\n")
    assert await editor.actions("a.py", 1) == {}
    assert await editor.actions("a.py", 2, only=[types.CodeActionKind.SourceFixAll]) == {}
    assert "Fix" not in await editor.actions("a.py", 4)
    assert await editor.actions("a.py", 5) == {}
    workspace.configure("no-suppressions = true")
    editor.save("a.py")
    assert "Suppress" not in await editor.actions("a.py", 4)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("eval(x)\n", "eval(x)  HERE\n"),
        ("eval(x)  # type: ignore\n", "eval(x)  # type: ignore  HERE\n"),
        ("eval(x)  # why\r\n", "eval(x)  # why  HERE\r\n"),
        ("eval(\n    x\n)\n", "eval(  HERE\n    x\n)\n"),
        ('eval(x + """\n1\n""")\n', 'eval(x + """\n1\n""")  HERE\n'),
        ('eval(f"""{x\n}\n""")\n', 'eval(f"""{x\n}\n""")  HERE\n'),
        ('eval(x); y = """\n1\n"""\n', 'HERE\neval(x); y = """\n1\n"""\n'),
        ("eval(x + \\\n    y)\n", "eval(x + \\\n    y)  HERE\n"),
    ],
)
async def test_a_suppression_goes_where_a_comment_can_stand(editor, before, after):
    editor.open("a.py", before)
    editor.apply((await editor.actions("a.py", 1))["Suppress"])
    assert editor.text("a.py") == after.replace("HERE", COMMENT)
    assert await editor.marks("a.py") == []


async def test_a_required_reason_is_asked_for_until_it_is_given(editor, workspace):
    workspace.configure("require-reason = true")
    editor.open("a.py", EVAL)
    editor.apply((await editor.actions("a.py", 2))["Suppress"])
    assert await editor.marks("a.py") == [(2, "XEC101"), (2, "XEC903")]
    editor.change("a.py", editor.text("a.py").replace("<reason>", "only admins write it"))
    assert await editor.marks("a.py") == []


async def test_an_editor_that_declares_nothing_gets_plain_edits(workspace):
    async with started(types.ClientCapabilities()) as editor:
        editor.open("a.py", FIXABLE)
        action = (await editor.actions("a.py", 2))["Fix"]
        assert action.edit.document_changes is None
        editor.apply(action)
        assert await editor.marks("a.py") == []
        editor.change("a.py", FORMULA)
        assert list(await editor.actions("a.py", 2)) == ["Suppress"]


async def test_an_editor_with_snippets_selects_the_reason(workspace):
    edits = types.WorkspaceEditClientCapabilities(document_changes=True, snippet_edit_support=True)
    abilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(workspace_edit=edits))
    async with started(abilities) as editor:
        editor.open("a.py", EVAL)
        [change] = (await editor.actions("a.py", 2))["Suppress"].edit.document_changes
        assert change.edits[0].snippet.value == "  # execlint: ignore[XEC101] ${1:<reason>}"
