"""Seeded properties over the fixtures: what must not change a finding, and what must not crash."""

import random
from collections import Counter

import pytest
from marked import FIXTURES, PROJECTS, SINGLE_FILES, analysed
from syntax import variants
from syntax.programs import host_tree
from workspace import notebook

from execlint import check
from execlint.source.decoding import decode

FILES = {
    one.relative_to(FIXTURES).as_posix(): one.read_bytes() for one in sorted(FIXTURES.rglob("*.py"))
}


def readable(data):
    """The text, if the host's parser takes it."""
    try:
        host_tree(text := decode(data))
    except SyntaxError:
        return None
    return text


TEXTS = {path: text for path, data in FILES.items() if (text := readable(data))}
SMALL = [
    path
    for one in SINGLE_FILES
    if 0 < len(TEXTS.get(path := one.relative_to(FIXTURES).as_posix(), "")) < 5000
]


def checked(root, files, **options):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return check(root, root=root, min_severity="note", no_suppressions=True, **options)


def verdicts(result, fingerprints):
    assert result.problems == ()
    return Counter(
        (one.path, one.code, one.severity.value, one.origin.value, one.leaves_open)
        + (one.fingerprint, one.remedy.id) * fingerprints
        for one in result.findings
        if one.remedy
    )


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return checked(tmp_path_factory.mktemp("original"), FILES)


def test_the_gates_drop_no_finding(original, tmp_path):
    assert len(original.findings) > len(SINGLE_FILES)
    assert checked(tmp_path, FILES, exhaustive=True).findings == original.findings


def test_workers_find_what_an_untuned_libcst_does(original):
    def described(findings):
        return Counter((one.path, one.line, one.message, one.remedy) for one in findings)

    assert described(original.findings) == described(analysed(FILES))


@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: path.name)
def test_a_file_alone_gets_the_findings_of_the_full_run(project):
    options = {"root": project, "isolated": True, "min_severity": "note"}
    full = check(project, **options).findings
    for file in project.rglob("*.py"):
        path = file.relative_to(project).as_posix()
        assert [*check(file, **options).findings] == [one for one in full if one.path == path]


@pytest.mark.parametrize("change", ["commented", "normalised", "exploded", "scattered", "renamed"])
def test_a_change_of_form_changes_no_finding(original, tmp_path, change):
    rewrite = getattr(variants, change)
    changed = {path: rewrite(text, random.Random(path)) for path, text in TEXTS.items()}
    keeps_fingerprints = change != "renamed"
    before = verdicts(original, keeps_fingerprints)
    after = verdicts(checked(tmp_path, FILES | changed), keeps_fingerprints)
    assert ([*before - after], [*after - before]) == ([], [])


def mutants(count, seed):
    chance = random.Random(seed)
    for number in range(count):
        text = TEXTS[chance.choice(SMALL)]
        yield f"grafted{number}.py", variants.grafted(text, chance)
        yield f"damaged{number}.py", variants.damaged(text.encode(), chance)
        cells = ["%time " + text, *text.split("\n\n\n"), "!ls {a}", ("markdown", "eval(a)")]
        whole = notebook(*chance.sample(cells, k=min(len(cells), 5))).encode()
        yield f"cells{number}.ipynb", variants.damaged(whole, chance) if number % 2 else whole


def test_mutated_source_and_notebooks_never_fail(tmp_path):
    result = checked(tmp_path, dict(mutants(60, seed=1)), no_cache=True)
    assert result.findings
    assert result.problems
    failures = ("execlint failed", "died", "was stopped")
    assert [one for one in result.problems if any(word in one.reason for word in failures)] == []
