"""Seeded properties over the fixtures: what must not change a finding, and what must not crash."""

import ast
import builtins
import random
import re
from collections import Counter
from pathlib import Path

import pytest
from marked import FIXTURES, PROJECTS, SINGLE_FILES, analysed
from syntax import variants
from syntax.programs import host_tree
from workspace import notebook

from execlint import check
from execlint.catalog.models import shipped_models
from execlint.catalog.patterns import Patterns
from execlint.source.decoding import decode

FILES = {
    path: one.read_bytes()
    for one in sorted(FIXTURES.rglob("*.py"))
    # Those need `--dependencies`, and an environment to read.
    if not re.match("dependencies/|examples/XEC106", path := one.relative_to(FIXTURES).as_posix())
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


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def checked(root, files, **options):
    write(root, files)
    return check(root, root=root, min_severity="note", no_suppressions=True, **options)


def verdict(one, fingerprints):
    kind = (one.path, one.code, one.severity.value, one.origin.value, one.leaves_open)
    return kind + (one.fingerprint, one.remedy and one.remedy.id) * fingerprints


def verdicts(result, fingerprints):
    assert result.problems == ()
    return Counter(verdict(one, fingerprints) for one in result.findings if one.remedy)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return checked(tmp_path_factory.mktemp("original"), FILES)


def test_the_gates_drop_no_finding(original, tmp_path):
    assert len(original.findings) > len(SINGLE_FILES)
    assert checked(tmp_path, FILES, exhaustive=True).findings == original.findings


@pytest.mark.parametrize(
    ("broken", "severity"),
    [
        ("def other():\n" + "    x = 1\n" * 50 + "    print 'a'", "note"),
        ("def other():\n" + "    x = 1\n" * 50 + "    print _run()", "medium"),
        ("print 'a'", "medium"),
    ],
    ids=["in another function", "in a caller", "beside the call"],
)
def test_a_broken_statement_counts_only_if_it_is_needed(tmp_path, broken, severity):
    files = {
        "sink.py": "def _run(text):\n    eval(text)\n",
        "old.py": f"from sink import _run\n_run('1')\n{broken}\n",
    }
    found = checked(tmp_path, files).findings
    assert [one.severity.value for one in found] == [severity]
    assert checked(tmp_path, files, exhaustive=True).findings == found


def test_workers_find_what_an_untuned_libcst_does(original):
    def described(findings):
        return Counter((one.path, one.line, one.message, one.remedy) for one in findings)

    assert described(original.findings) == described(analysed(FILES))


def files_named_by(finding):
    """Those of the finding itself, of its outside sources, and of its guards or sinks."""
    ends = [place for place in finding.related if place.role != "step"]
    return {place.path for place in (finding, *finding.sources, *ends)}


def sinks_of(guard):
    return {(place.path, place.line) for place in guard.related if place.role == "sink"}


@pytest.mark.parametrize("project", PROJECTS, ids=lambda path: path.name)
def test_a_file_alone_gets_the_findings_of_the_full_run(project):
    options = {"root": project, "isolated": True, "min_severity": "note"}
    full = check(project, **options).findings
    for file in project.rglob("*.py"):
        path = file.relative_to(project).as_posix()
        fed = {(one.path, one.line) for one in full if path in (at.path for at in one.sources)}
        wanted = [one for one in full if path in files_named_by(one) or fed & sinks_of(one)]
        assert [*check(file, **options).findings] == wanted


def assert_alike(original, changed, fingerprints):
    before, after = (verdicts(one, fingerprints) for one in (original, changed))
    differences = sorted(
        f"{one.path} {sign}{one.line} {one.code} {one.severity.value}: {one.snippet.strip()[:90]}"
        for sign, result, only in (("-", original, before - after), ("+", changed, after - before))
        for one in result.findings
        if verdict(one, fingerprints) in only
    )
    if differences:
        pytest.fail("\n".join(differences))


@pytest.mark.parametrize(
    "changes", ["normalised bracketed commented", "exploded scattered", "joined"]
)
def test_a_change_of_form_changes_no_finding(original, tmp_path, changes):
    changed = TEXTS
    for rewrite in (getattr(variants, name) for name in changes.split()):
        changed = {path: rewrite(text, random.Random(path)) for path, text in changed.items()}
    assert_alike(original, checked(tmp_path, FILES | changed), fingerprints=True)


def test_the_names_of_functions_and_variables_change_no_finding(original, tmp_path):
    models = shipped_models("sinks") + shipped_models("sources")
    names = [name for one in (*models.sinks, *models.sources, *models.passes) for name in one.names]
    known = {part for name in names for part in re.findall(r"\*?\w[\w*]*", name)}
    known.update(*map(dir, (builtins, ast, ast.NodeVisitor, re, str, dict, list, set, Path)))
    changed = {}
    for fixture in SINGLE_FILES + PROJECTS:
        name = fixture.relative_to(FIXTURES).as_posix()
        paths = [one for one in FILES if one == name or one.startswith(f"{name}/")]
        if TEXTS.keys() >= {*paths}:
            texts = {path: variants.renamed(TEXTS[path], None) for path in paths}
            changed |= variants.functions_renamed(texts, Patterns(known).match, random.Random(name))
    assert_alike(original, checked(tmp_path, FILES | changed), fingerprints=False)


def test_a_guard_moved_to_its_own_file_is_found_when_only_that_file_is_named(original, tmp_path):
    wanted, files = Counter(), {}
    for path in (one for one in TEXTS if one.startswith("guards/")):
        found = [one for one in original.findings if one.path == path]
        guards = [one for one in found if one.code.startswith("XEC2")]
        sinks = [one.line for one in found if one not in guards]
        sinks += [at.line for one in guards for at in one.related if at.role == "sink"]
        sinks += [one.line for one in guards if one.code in ("XEC207", "XEC209")]
        parts, moved = variants.guards_moved(TEXTS[path], [one.line for one in guards], sinks)
        folder = path.removesuffix(".py")
        files |= {f"{folder}/{name}": text for name, text in parts.items()}
        wanted.update((f"{folder}/moved.py", one.code) for one in guards if one.line in moved)
    write(tmp_path, files)
    named = check([*tmp_path.rglob("moved.py")], root=tmp_path, no_suppressions=True)
    assert wanted.total() > 30
    assert wanted - Counter((one.path, one.code) for one in named.findings) == Counter()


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
