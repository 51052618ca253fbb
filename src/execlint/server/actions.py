"""Code actions: the fix, the replacement and the suppression. Each carries its whole edit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lsprotocol import types

from execlint.engine.discovery.buffers import as_saved
from execlint.engine.editing.patching import in_order
from execlint.engine.editing.replacement_plan import plan_replacements, replacement_of
from execlint.engine.suppressions.comments import REASON_TO_FILL_IN
from execlint.finding import Edit
from execlint.report.escaping import printable
from execlint.server.checker import Snapshot
from execlint.server.diagnostics import Shown, diagnostic, shown_in, uri_of
from execlint.server.suppressing import suppression_edit
from execlint.server.versioned_text import Text
from execlint.source.decoding import with_lf

_KIND = types.CodeActionKind.QuickFix
_Abilities = types.WorkspaceEditClientCapabilities
_Offer = tuple[str, types.WorkspaceEdit]
"""A title, and what choosing it does."""


def code_actions(
    snapshot: Snapshot, params: types.CodeActionParams, client: types.ClientCapabilities
) -> list[types.CodeAction]:
    """For the findings on the lines asked about, wherever in a line the cursor is."""
    if params.context.only and _KIND not in params.context.only:
        return []
    abilities = (client.workspace and client.workspace.workspace_edit) or _Abilities()
    first, last = params.range.start.line + 1, params.range.end.line + 1
    return [
        types.CodeAction(
            printable(title),
            _KIND,
            [diagnostic(snapshot, shown)],
            is_preferred=offer is _fix or None,
            edit=edit,
        )
        for shown in shown_in(snapshot, params.text_document.uri)
        if shown.finding.line <= last and first <= shown.finding.end_line
        for offer in (_fix, _replacement, _suppression)
        for title, edit in offer(snapshot, shown, abilities)
    ]


def _fix(_: Snapshot, shown: Shown, abilities: _Abilities) -> Iterator[_Offer]:
    finding = shown.finding
    if finding.remedy and (fix := finding.remedy.fix) and not finding.cell:
        edit = _workspace_edit(abilities, [_document_edit(shown.text, in_order(fix.edits))])
        yield f"Fix {finding.code}: {fix.narrows}", edit


def _replacement(_: Snapshot, shown: Shown, abilities: _Abilities) -> Iterator[_Offer]:
    finding, text, place = shown
    if not (finding.remedy and finding.remedy.replaceable):
        return
    plan = plan_replacements(str(place.root), [finding], {place.path: as_saved(text.text)})
    if not plan.replaced or set(plan.changes[place.path].edits) == set(finding.remedy.edits):
        return
    modules = {path: change.after for path, change in plan.changes.items() if change.before is None}
    if plan.changes.keys() - {place.path, *modules}:
        return  # A copy of the module has to be renewed, which the command does.
    can_create = types.ResourceOperationKind.Create in (abilities.resource_operations or ())
    if modules and not (can_create and place.is_on_disk):
        return
    changes: list[types.TextDocumentEdit | types.CreateFile] = []
    for path, data in modules.items():
        empty = Text(uri_of(place._replace(path=path)), "", text.encoding)
        changes += (
            types.CreateFile(empty.uri),
            _document_edit(empty, [Edit(1, 1, 1, 1, data.decode())]),
        )
    changes.append(_document_edit(text, plan.changes[place.path].edits))
    notes = [
        *(f"adds {path}" for path in modules),
        *(f"needs {package}" for package in plan.requires),
    ]
    title = f"Replace {finding.code} with the {finding.remedy.id} remedy"
    title += f" ({', '.join(notes)})" if notes else ""
    yield f"{title}: {replacement_of(finding).narrows}", _workspace_edit(abilities, changes)


def _suppression(snapshot: Snapshot, shown: Shown, abilities: _Abilities) -> Iterator[_Offer]:
    finding, text = shown.finding, with_lf(shown.text.text.removeprefix("\ufeff"))
    counts = any(
        report.checked.can_suppress
        for report in snapshot.reports.values()
        if report.place == shown.place
    )
    # A finding with no remedy is a faulty suppression, which is to be mended.
    if finding.remedy is None or not counts or not (edit := suppression_edit(text, finding)):
        return
    change = _document_edit(shown.text, [edit])
    if abilities.snippet_edit_support and abilities.document_changes:
        plain = shown.text.text_edit(edit)
        snippet = plain.new_text.replace(REASON_TO_FILL_IN, f"${{1:{REASON_TO_FILL_IN}}}")
        change.edits = [types.SnippetTextEdit(plain.range, types.StringValue(snippet))]
    yield f"Suppress {finding.code} here, and give a reason", _workspace_edit(abilities, [change])


def _document_edit(text: Text, edits: Sequence[Edit]) -> types.TextDocumentEdit:
    which = types.OptionalVersionedTextDocumentIdentifier(text.uri, text.version)
    return types.TextDocumentEdit(which, [*map(text.text_edit, edits)])


def _workspace_edit(
    abilities: _Abilities, changes: Sequence[types.TextDocumentEdit | types.CreateFile]
) -> types.WorkspaceEdit:
    if abilities.document_changes or abilities.resource_operations:
        return types.WorkspaceEdit(document_changes=changes)
    return types.WorkspaceEdit(
        {
            change.text_document.uri: [
                edit for edit in change.edits if isinstance(edit, types.TextEdit)
            ]
            for change in changes
            if isinstance(change, types.TextDocumentEdit)
        }
    )
