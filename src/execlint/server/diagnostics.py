"""Findings as diagnostics, and which of them the editor has yet to be sent."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import from_fs_path

from execlint.finding import Finding, Problem, Related, Severity
from execlint.report import prose
from execlint.report.escaping import printable
from execlint.server.checker import Snapshot
from execlint.server.documents import Document
from execlint.server.sessions import Place
from execlint.server.versioned_text import Text, length_in_units

SOURCE = "execlint"
_OUTDATED = "until this is mended, the findings are those of the last text that could be read"
_LEVELS = {
    Severity.CRITICAL: types.DiagnosticSeverity.Error,
    Severity.HIGH: types.DiagnosticSeverity.Error,
    Severity.MEDIUM: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}


class Shown(NamedTuple):
    """A finding in the text that it was found in."""

    finding: Finding
    text: Text
    place: Place

    @property
    def range(self) -> types.Range:
        one = self.finding
        return self.text.range(one.line, one.column, one.end_line, one.end_column)


def shown_in(snapshot: Snapshot, uri: str) -> Iterator[Shown]:
    """The findings in a file, or in a notebook's cell."""
    for document in snapshot.documents.values():
        if any(one and one.uri == uri for one in document.texts):
            place, checked = snapshot.reports[document.uri]
            for finding in checked.findings:
                if (text := document.text_of(finding.cell)) and text.uri == uri:
                    yield Shown(finding, text, place)


def document_at(snapshot: Snapshot, place: Place) -> Document | None:
    uris = (uri for uri, report in snapshot.reports.items() if report.place == place)
    return snapshot.documents.get(next(uris, ""))


def uri_of(place: Place) -> str:
    return from_fs_path(str(place.root / place.path)) or ""


def diagnostic(snapshot: Snapshot, shown: Shown) -> types.Diagnostic:
    finding = shown.finding
    advice = prose.labelled_advice(finding)
    lines = [f"{finding.severity}: {finding.message}", finding.reopened]
    lines += [prose.LIKELY * (finding.certainty == "likely"), prose.dependency(finding), advice]
    return types.Diagnostic(
        range=shown.range,
        message="\n".join(map(printable, filter(None, lines))),
        severity=_LEVELS[finding.severity],
        code=finding.code,
        source=SOURCE,
        related_information=[_related(snapshot, shown, one) for one in finding.related] or None,
    )


def _related(snapshot: Snapshot, shown: Shown, step: Related) -> types.DiagnosticRelatedInformation:
    place, label = shown.place._replace(path=step.path), f"{step.role}: {step.label}"
    document = document_at(snapshot, place)
    if text := document and document.text_of(step.cell):
        location = types.Location(text.uri, text.whole_line(step.line))
    else:
        line, end = step.line - 1, length_in_units(step.snippet, shown.text.encoding)
        if step.cell:  # The lines of a notebook's file are those of its JSON.
            line, end, label = 0, 0, f"{label} (cell {step.cell}, line {step.line})"
        where = types.Range(types.Position(line, 0), types.Position(line, end))
        location = types.Location(uri_of(place), where)
    return types.DiagnosticRelatedInformation(location, printable(label))


def _diagnostics(snapshot: Snapshot, document: Document, text: Text) -> list[types.Diagnostic]:
    def about(problem: Problem, message: str, level: Severity) -> types.Diagnostic:
        where = text.whole_line(problem.line or 1)
        return types.Diagnostic(where, printable(message), _LEVELS[level], source=SOURCE)

    def here(problems: list[Problem]) -> list[Problem]:
        return [one for one in problems if document.text_of(one.cell) is text]

    checked = snapshot.reports[document.uri].checked
    return [
        *(diagnostic(snapshot, one) for one in shown_in(snapshot, text.uri)),
        *(
            about(one, f"not analysed: {one.reason}", Severity.MEDIUM)
            for one in here(checked.problems)
        ),
        *(
            about(one, f"{one.reason}; {_OUTDATED}", Severity.NOTE)
            for one in here(checked.outdated)
        ),
    ]


class Publisher:
    def __init__(self, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._send = send
        self._sent: dict[str, types.PublishDiagnosticsParams | None] = {}

    def publish(self, snapshot: Snapshot) -> None:
        """For each text that has a new version or other diagnostics."""
        for document in snapshot.documents.values():
            for text in filter(None, document.texts):
                found = _diagnostics(snapshot, document, text)
                params = types.PublishDiagnosticsParams(text.uri, found, text.version)
                if self._sent.get(text.uri) != params:
                    self._sent[text.uri] = params
                    self._send(params)

    def repeat(self, uri: str) -> None:
        """Send a text's next diagnostics even if they are the same."""
        if uri in self._sent:
            self._sent[uri] = None

    def clear_all_but(self, documents: Mapping[str, Document]) -> None:
        kept = {text.uri for one in documents.values() for text in one.texts if text}
        for uri in self._sent.keys() - kept:
            del self._sent[uri]
            self._send(types.PublishDiagnosticsParams(uri, []))
