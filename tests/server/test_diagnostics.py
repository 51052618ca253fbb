import pytest
from lsprotocol import types
from server.editor import marks, neovim, started, uri_of
from workspace import CLEAN, EVAL, HIGH, NOTE

from execlint import check

CALLS = "from runner import run\n\nrun({})\n"
GUARD = """\
def is_safe(code):
    for word in ("import", "__", "open", "eval"):
        if word in code:
            return False
    return True
"""
GUARDED = "from guard import is_safe\n\ndef run(code):\n    if is_safe(code):\n        exec(code)\n"
ERROR, WARNING = types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Warning


async def test_it_pushes_and_asks_for_whole_texts(editor):
    assert editor.server.diagnostic_provider is None
    assert editor.server.text_document_sync.change == types.TextDocumentSyncKind.Full
    assert not editor.server.code_action_provider.resolve_provider


async def test_a_file_is_checked_when_it_is_opened(editor, workspace):
    workspace.write({"a.py": EVAL})
    editor.open("a.py")
    [found] = await editor.diagnostics("a.py")
    assert (found.code, found.source, found.severity) == ("XEC101", "execlint", WARNING)
    assert editor.text("a.py", found.range) == "eval(text)"
    assert check("a.py").findings[0].message in found.message


async def test_marks_follow_unsaved_text_and_go_when_it_is_closed(editor, workspace):
    workspace.write({"a.py": CLEAN})
    editor.open("a.py")
    assert await editor.marks("a.py") == []
    editor.change("a.py", "\n\n" + EVAL)
    assert await editor.marks("a.py") == [(4, "XEC101")]
    editor.close("a.py")
    assert await editor.marks("a.py") == []
    assert workspace.read("a.py") == CLEAN.encode()


async def test_each_result_belongs_to_its_version(editor):
    editor.open("a.py", EVAL)
    for version in range(2, 40):
        editor.change("a.py", "\n" * (version - 1) + EVAL)
    assert await editor.marks("a.py") == [(40, "XEC101")]
    versions = [one.version for one in editor.published]
    assert versions == sorted(set(versions))
    assert all(marks(one.diagnostics) == [(one.version + 1, "XEC101")] for one in editor.published)


async def test_an_unsaved_source_changes_the_sink_and_is_on_its_route(editor, workspace):
    workspace.write({"runner.py": EVAL, "main.py": CALLS.format("len")})
    editor.open("runner.py")
    editor.open("main.py")
    assert (await editor.diagnostics("runner.py"))[0].severity == WARNING
    editor.change("main.py", "\n" + CALLS.format("input()"))
    [found] = await editor.diagnostics("runner.py")
    source = found.related_information[0]
    assert (found.severity, source.location.uri) == (ERROR, uri_of("main.py"))
    assert editor.text("main.py", source.location.range) == "run(input())"
    editor.close("main.py")
    assert (await editor.diagnostics("runner.py"))[0].severity == WARNING


async def test_a_route_leads_into_files_that_are_not_open(editor, workspace):
    workspace.write({"runner.py": EVAL, "two words.py": CALLS.format("input()")})
    editor.open("runner.py")
    [found] = await editor.diagnostics("runner.py")
    place = found.related_information[0].location
    assert (place.uri, place.range.start.line) == (uri_of("two words.py"), 2)


async def test_a_guard_is_found_from_a_sink_that_is_not_open(editor, workspace):
    workspace.write({"guard.py": GUARD, "runner.py": GUARDED})
    editor.open("guard.py")
    [expected] = [finding for finding in check().findings if finding.path == "guard.py"]
    assert await editor.marks("guard.py") == [(expected.line, expected.code)]
    assert len(editor.published) == 1


async def test_in_a_large_project_the_open_file_comes_first(editor, workspace):
    workspace.write({f"sink{number}.py": EVAL for number in range(30)} | {"runner.py": GUARDED})
    editor.open("guard.py", GUARD + EVAL)
    await editor.diagnostics("guard.py")
    while len(editor.published) < 2:
        await editor.diagnostics("guard.py")
    first, second = ({one.code[:4] for one in sent.diagnostics} for sent in editor.published)
    assert (first, second) == ({"XEC1"}, {"XEC1", "XEC2"})


async def test_a_new_file_on_disk_counts_at_the_next_save(editor, workspace):
    editor.open("runner.py", EVAL)
    assert (await editor.diagnostics("runner.py"))[0].severity == WARNING
    workspace.write({"main.py": CALLS.format("input()")})
    editor.save("runner.py")
    assert (await editor.diagnostics("runner.py"))[0].severity == ERROR


async def test_an_editor_that_watches_files_is_asked_to(workspace):
    workspace.write({"pyproject.toml": ""})
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    abilities = types.WorkspaceClientCapabilities(did_change_watched_files=watching)
    async with started(types.ClientCapabilities(abilities)) as editor:
        editor.open("a.py", EVAL)
        assert await editor.marks("a.py") == [(2, "XEC101")]
        assert len(editor.registered) == 1
        workspace.configure('ignore = ["XEC101"]')
        event = types.FileEvent(uri_of("pyproject.toml"), types.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        assert await editor.marks("a.py") == []


@pytest.mark.parametrize(
    ("settings", "text", "expected"),
    [
        ('ignore = ["XEC101"]', EVAL, []),
        ('exclude = ["a.py"]', EVAL, []),
        ('per-path-ignores = {"a.py" = ["XEC1"]}', EVAL, []),
        ('min-severity = "high"', EVAL + HIGH, [(4, "XEC101")]),
        ("", NOTE, []),
        ('min-severity = "note"', NOTE, [(2, "XEC101")]),
        ("", "eval(input())  # execlint: ignore[XEC101]\n", []),
        ("no-suppressions = true", "eval(input())  # execlint: ignore[XEC101]\n", [(1, "XEC101")]),
        ("", "x = 1  # execlint: ignore[XEC101]\n", [(1, "XEC902")]),
    ],
)
async def test_the_commands_settings_and_suppressions_hold(
    editor, workspace, settings, text, expected
):
    workspace.configure(settings)
    editor.open("a.py", text)
    assert await editor.marks("a.py") == expected


async def test_settings_and_baseline_are_read_again_with_no_word_from_the_editor(editor, workspace):
    workspace.write({"a.py": EVAL})
    check(write_baseline="known.json")
    editor.open("a.py")
    assert await editor.marks("a.py") == [(2, "XEC101")]
    workspace.configure('baseline = "known.json"')
    editor.change("a.py", EVAL + "exec(input())\n")
    assert await editor.marks("a.py") == [(3, "XEC102")]
    workspace.write({"a.py": editor.text("a.py")})
    check(write_baseline="known.json")
    editor.change("a.py", editor.text("a.py") + "\n")
    assert await editor.marks("a.py") == []


async def test_bad_settings_are_shown_until_they_are_mended(editor, workspace):
    workspace.configure("selcet = 1")
    editor.open("a.py", EVAL)
    [shown] = await editor.diagnostics("a.py")
    assert "not analysed" in shown.message
    assert "selcet" in shown.message
    workspace.configure("")
    editor.save("a.py")
    assert await editor.marks("a.py") == [(2, "XEC101")]


async def test_each_file_is_under_its_nearest_settings(editor, workspace):
    inner = '[tool.execlint]\nignore = ["XEC101"]\n'
    workspace.commit({"inner/pyproject.toml": inner, "inner/a.py": EVAL, "a.py": EVAL})
    editor.open("inner/a.py")
    editor.open("a.py")
    assert (await editor.marks("inner/a.py"), await editor.marks("a.py")) == ([], [(2, "XEC101")])


async def test_with_no_project_a_file_is_read_alone(editor, workspace):
    (workspace.root / "pyproject.toml").unlink()
    workspace.write({"runner.py": EVAL, "main.py": CALLS.format("input()")})
    editor.open("runner.py")
    assert (await editor.diagnostics("runner.py"))[0].severity == WARNING
    workspace.configure("")
    editor.save("runner.py")
    assert (await editor.diagnostics("runner.py"))[0].severity == ERROR


async def test_a_workspace_folder_is_a_project_but_the_whole_disk_is_not(workspace):
    for folder in ("opened", "other"):
        workspace.write({f"{folder}/runner.py": EVAL, f"{folder}/main.py": CALLS.format("input()")})
    folders = [types.WorkspaceFolder(uri_of(one), one) for one in ("/", "opened")]
    async with started(neovim(), workspace_folders=folders) as editor:
        for folder, level in (("opened", ERROR), ("other", WARNING)):
            editor.open(f"{folder}/runner.py")
            assert (await editor.diagnostics(f"{folder}/runner.py"))[0].severity == level


@pytest.mark.parametrize(
    "uri",
    [
        "untitled:Untitled-1",
        "file://",
        "fugitive:///x/.git//0/a.py",
        "git:/a.py?%7B%7D",
        "file://[/a",
    ],
)
async def test_a_buffer_that_is_no_file_is_checked_alone(editor, uri):
    editor.open(uri, "text = input()\neval(text)\n")
    [found] = await editor.diagnostics(uri)
    assert (found.severity, found.related_information[0].location.uri) == (ERROR, uri)


async def test_other_languages_are_left_alone(editor):
    editor.open("a.js", "eval(input())\n", language="javascript")
    assert await editor.diagnostics("a.js") is None


WHOLE = "def run():\n    text = input()\n    return eval(text)\n"


async def test_a_half_typed_file_keeps_its_last_findings_on_their_lines(editor):
    editor.open("a.py", WHOLE)
    assert await editor.marks("a.py") == [(3, "XEC101")]
    half_typed = "import os\n" + WHOLE.replace("    return", "    print(text,\n    return")
    editor.change("a.py", half_typed)
    found, fault = await editor.diagnostics("a.py")
    assert marks([found, fault]) == [(5, "XEC101"), (4, None)]
    assert (found.severity, fault.severity) == (ERROR, types.DiagnosticSeverity.Information)
    assert editor.text("a.py", found.range) == "eval(text)"
    assert editor.text("a.py", found.related_information[0].location.range) == "text = input()"
    editor.change("a.py", "def run():\n    text = input(\n")
    assert await editor.marks("a.py") == [(2, None)]
    editor.change("a.py", "\n" + WHOLE)
    assert await editor.marks("a.py") == [(4, "XEC101")]


async def test_a_half_typed_caller_still_feeds_a_sink_in_another_file(editor):
    caller = "from a import run\nrun(input())\n"
    editor.open("a.py", "def run(text):\n    return eval(text)\n")
    editor.open("b.py", caller)
    [before] = await editor.diagnostics("a.py")
    editor.change("b.py", caller + "print(\n")
    assert (await editor.diagnostics("a.py"), before.severity) == ([before], ERROR)
    assert await editor.marks("b.py") == []


async def test_a_file_that_never_parsed_is_named_as_the_command_names_it(editor):
    editor.open("a.py", WHOLE + "print(\n")
    editor.open("b.py", "print(\n")
    [shown] = await editor.diagnostics("a.py")
    assert shown.message.startswith("not analysed: cannot be parsed")
    assert await editor.marks("b.py") == []


async def test_a_databricks_notebook_is_read_as_the_command_reads_it(editor):
    cells = ["!ls\n%time eval(input())\n", "# MAGIC %python\n# MAGIC exec(input())\n"]
    editor.open("a.py", "# Databricks notebook source\n" + "# COMMAND ----------\n".join(cells))
    assert await editor.marks("a.py") == [(3, "XEC101"), (6, "XEC102")]
    editor.apply((await editor.actions("a.py", 6))["Suppress"])
    assert await editor.marks("a.py") == [(3, "XEC101")]


async def test_hovering_explains_the_rule(editor):
    editor.open("a.py", HIGH)
    shown = (await editor.hover("a.py", 2, 14)).contents.value
    assert "XEC101" in shown
    assert "source a.py:2" in shown
    assert "CWE-" in shown
    assert await editor.hover("a.py", 2, 5) is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_places_and_edits_are_in_the_agreed_encoding(workspace, encoding):
    line = 'note = "😋é"; count = int(eval(input("😋")))'
    heads = ("\ufeff", "# a\x0cb\u2028c\r\n", "# coding: latin-1\n")
    async with started(neovim(encoding)) as editor:
        assert editor.server.position_encoding == encoding
        editor.open("a.py", "")
        for head in heads:
            editor.change("a.py", head + line)
            [found] = await editor.diagnostics("a.py")
            assert editor.text("a.py", found.range) == 'eval(input("😋"))'
            editor.apply((await editor.actions("a.py", found.range.start.line + 1))["Fix"])
            assert editor.text("a.py").endswith('"😋é"; count = int(ast.literal_eval(input("😋")))')
