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
    if any(one.severity.value != "note" for one in findings):
        return ""
    return "note" if findings else "silence"


def listing(program):
    return "".join(f"# {path}\n{text}" for path, text in files_of(program).items())
