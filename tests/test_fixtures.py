"""Every fixture gives exactly the findings that are marked in it."""

import pytest
from marked import FIXTURES, PROJECTS, SINGLE_FILES, analysed, expected, files_of, words_for

every_fixture = pytest.mark.parametrize(
    "fixture", SINGLE_FILES + PROJECTS, ids=lambda path: path.relative_to(FIXTURES).as_posix()
)


@every_fixture
def test_findings_are_as_marked(fixture):
    files = files_of(fixture)
    marks = expected(files)
    wanted = {(path, line, code): words for path, line, code, words in marks}
    found = []
    for finding in analysed(files):
        place = (finding.path, finding.line, finding.code)
        actual = words_for(finding)
        words = wanted.get(place, sorted(actual))
        # A note must be marked as one, so that a bare mark always means an alarm.
        as_marked = set(words) <= actual and ("note" in words) == ("note" in actual)
        found.append((*place, words if as_marked else sorted(actual)))
    assert sorted(found) == marks


@every_fixture
def test_whole_file_parsing_gives_the_same_findings(fixture):
    files = files_of(fixture)
    assert analysed(files, exhaustive=True) == analysed(files)
