"""Where the marker arrives at `eval`, execlint must show a finding."""

from marked import analysed
from marker.programs import files_of, marker_arrives


def fault(program):
    """What execlint gets wrong about a program: `note`, `silence`, `problem` or nothing."""
    files = files_of(program)
    if not marker_arrives(files):
        return ""
    try:
        findings = analysed({path: text.encode() for path, text in files.items()})
    except AssertionError:
        return "problem"
    # A finding about a check, or about a piece's own `exec`, does not show the `eval`.
    severities = {finding.severity.value for finding in findings if finding.code == "XEC101"}
    if severities - {"note"}:
        return ""
    return "note" if severities else "silence"


def listing(program):
    return "".join(f"# {path}\n{text}" for path, text in files_of(program).items())
