"""Reads the `# expect:` marks of fixtures, and analyses fixtures in this process."""

import re
from functools import cache
from pathlib import Path

from execlint.config import Settings
from execlint.engine.cache.facts import lent_members
from execlint.engine.dependencies.environment import find_environment
from execlint.engine.dependencies.package_sinks import package_sinks
from execlint.engine.discovery.reader import Files
from execlint.engine.running.analyser import Analyser
from execlint.engine.running.scan import ScanOptions, merged
from execlint.engine.running.survey import gate_for, survey_source
from execlint.project.index import Index
from execlint.source.loading import load_source
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.words import imports

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
PROJECTS = sorted(one for one in (FIXTURES / "projects").glob("*") if one.is_dir())
SINGLE_FILES = sorted(one for one in FIXTURES.glob("*/*.py") if one.parent.name != "projects")
SITE = FIXTURES / "dependencies" / "site-packages"


@cache
def learnt_from_site():
    """The sinks of the packages that XEC106's examples call."""
    tree = Files(str(FIXTURES), {"app.py": b"import pricing"})
    return package_sinks(find_environment(SITE, ()), tree, ["app.py"], Settings(), None).models


def files_of(fixture):
    """A file alone, or a folder as one project: bytes by path."""
    if fixture.is_file():
        return {fixture.name: fixture.read_bytes()}
    return {one.relative_to(fixture).as_posix(): one.read_bytes() for one in fixture.rglob("*.py")}


def analysed(files, **options):
    """Every finding, notes included, with no gate in front of the files."""
    sources = {path: load_source(path, data) for path, data in files.items()}
    index = Index({path: imports(source.text) for path, source in sources.items()})
    if any(taken.mentions("pricing") for taken in index.files.values()):
        options["learnt"] = learnt_from_site()
    gate = gate_for(ScanOptions(**options))
    lent = lent_members({path: survey_source(gate, source) for path, source in sources.items()})
    analyser = Analyser(index, sources.__getitem__, ScanOptions(**options, lent=lent))
    outcomes = with_deep_stack(lambda: [analyser.outcome(path) for path in sorted(sources)])
    assert [problem for outcome in outcomes for problem in outcome.problems] == []
    return merged(found for outcome in outcomes for found in outcome.findings)


def expected(files):
    """(path, line, code, the words that must describe the finding) for each mark."""
    return sorted(
        (path, number, entry.split()[0], entry.split()[1:])
        for path, data in files.items()
        for number, line in enumerate(load_source(path, data).text.split("\n"), 1)
        if (mark := re.search(r"# expect: (.*)", line))
        for entry in mark[1].split(",")
    )


def words_for(finding):
    return {
        finding.severity.value,
        finding.origin.value,
        f"use={finding.remedy.id}",
        "fixable" if finding.remedy.fixable else "unfixable",
        f"open={'+'.join(finding.leaves_open)}",
    }
