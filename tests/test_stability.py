"""Seeded properties: names, further code and the way of running it must not hide a finding."""

import ast
import builtins
import random
import re
from collections import Counter
from functools import cache

import pytest
from marked import FIXTURES, PROJECTS, SINGLE_FILES, analysed, files_of
from marker import programs
from syntax.programs import host_tree

from execlint import check
from execlint.catalog.models import shipped_models
from execlint.catalog.patterns import expand

MISLEADING = [
    *("flags", "encoding", "errors", "status_code", "count", "index", "size", "version"),
    *("temp", "tmp_dir", "template_path", "safe", "trusted", "sanitized", "is_valid", "abort"),
    *("fail", "die", "load_module", "exec_module", "suppress", "escape", "quote", "log"),
    *("request", "prompt", "response", "reply", "df", "frame", "chain", "sandbox", "config"),
    *("python_path", "interpreter", "docker_bin", "podman"),
]
MODULE_NAMES = ["config", "loader", "plugins", "version", "sandbox", "constants", "views", "cli"]
CALLED_BY_NAME = re.compile(r"__|test|lambda_handler$|application$")
"""Python, pytest, AWS Lambda and WSGI servers find these by their names."""
FILLED_BY_NAME = {
    name
    for model in shipped_models("sources").sources
    for pattern in (*model.parameters, *model.signature)
    for name in expand(str(pattern))
}
"""The parameters that a framework's models know by their names."""
CUSTOMARY = re.compile(r"(?:\w+_)?df|llm|sock|update|router")
"""Where the class of a parameter cannot be seen, a few models go by these names."""
SEEDS = range(40)
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


def generated(seed):
    return programs.files_of(programs.random_program(random.Random(seed)))


def readable_fixtures():
    """Yield the name and texts of each fixture that the host's parser takes."""
    for fixture in SINGLE_FILES + PROJECTS:
        try:
            trees = {path: host_tree(data.decode()) for path, data in files_of(fixture).items()}
        except (SyntaxError, UnicodeDecodeError):
            continue
        texts = {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}
        yield fixture.relative_to(FIXTURES).as_posix(), texts


TEXTS = dict(readable_fixtures())
EVERY = TEXTS | {f"seed {seed}": generated(seed) for seed in SEEDS}


def findings_in(texts):
    return analysed({path: text.encode() for path, text in texts.items()})


@cache
def original(name):
    return findings_in(EVERY[name])


def verdict(found):
    return found.line, found.code, found.severity.value, found.origin.value, found.leaves_open


def assert_same_verdicts(name, changed, new_paths):
    before = Counter((new_paths[found.path], verdict(found)) for found in original(name))
    after = Counter((found.path, verdict(found)) for found in findings_in(changed))
    assert after == before, "".join(changed.values())


def words_in(texts):
    return set(re.findall(r"\w+", " ".join([*texts, *texts.values()])))


def new_names(names, choices, taken, chance):
    """Return another name for each. It keeps its leading underscore, and says nothing true."""
    unused = [name for name in choices if name not in taken and f"_{name}" not in taken]
    unused += [f"n{number}x" for number in range(len(names) - len(unused))]
    pairs = zip(sorted(names), chance.sample(unused, len(names)), strict=True)
    return {old: f"_{new}" if old.startswith("_") else new for old, new in pairs}


def is_event_handler(function):
    """Return whether its name is what shows that a cloud platform calls it."""
    first = [parameter.arg for parameter in function.args.args[:1]]
    return function.name.endswith("handler") and first == ["event"]


def own_names(nodes):
    """Return the names that it binds and that no attribute, keyword, import or string can mean."""
    bound, kept = set(), set(vars(builtins))
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                is_method = isinstance(member, FUNCTIONS)
                kept.update([member.name] if is_method else re.findall(r"\w+", ast.unparse(member)))
        if isinstance(node, FUNCTIONS):
            (kept if is_event_handler(node) else bound).add(node.name)
        elif isinstance(node, ast.arg):
            is_known = node.arg.lstrip("_") in FILLED_BY_NAME or CUSTOMARY.fullmatch(node.arg)
            (kept if is_known else bound).add(node.arg)
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                bound.add(node.id)
        elif not isinstance(node, ast.Global | ast.Nonlocal):
            for _, value in ast.iter_fields(node):
                for item in value if isinstance(value, list) else [value]:
                    kept.update(re.findall(r"\w+", item) if isinstance(item, str) else [])
    return {name for name in bound - kept if not CALLED_BY_NAME.match(name)}


def with_own_names_changed(texts, chance):
    trees = {path: host_tree(text) for path, text in texts.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    new = new_names(own_names(nodes), MISLEADING, words_in(texts), chance)
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = new.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = new.get(node.arg, node.arg)
        elif isinstance(node, FUNCTIONS):
            node.name = new.get(node.name, node.name)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [new.get(name, name) for name in node.names]
    return {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}


@pytest.mark.parametrize("name", TEXTS)
def test_renaming_in_a_fixture_changes_no_finding(name):
    texts, chance = TEXTS[name], random.Random(name)
    new_paths = {path: path for path in texts}
    if len(texts) == 1 and "test" not in name:
        stems = new_names(texts, MODULE_NAMES, words_in(texts), chance)
        new_paths = {path: f"{stem}.py" for path, stem in stems.items()}
    changed = with_own_names_changed(texts, chance)
    assert_same_verdicts(name, {new_paths[path]: changed[path] for path in texts}, new_paths)


@pytest.mark.parametrize("seed", SEEDS)
def test_renaming_all_of_a_generated_program_changes_no_finding(seed):
    """Its names are unique, so methods, imports and names in strings can be changed too."""
    texts, chance = generated(seed), random.Random(seed)
    words = words_in(texts)
    own = {word for word in words if re.fullmatch(r"_[a-zA-Z]+\d+w?|v\d+|_main|_run|text", word)}
    new = new_names(own, MISLEADING, words, chance)
    modules = {path.removesuffix(".py") for path in texts}
    new |= new_names(modules, MODULE_NAMES, words | set(new.values()), chance)

    def renamed(text):
        return re.sub(r"\w+", lambda word: new.get(word[0], word[0]), text)

    changed = {renamed(path): renamed(text) for path, text in texts.items()}
    assert programs.marker_arrives(changed) == programs.marker_arrives(texts)
    assert_same_verdicts(f"seed {seed}", changed, {path: renamed(path) for path in texts})


def call_with_constants(function, is_method=False):
    count = len(function.args.posonlyargs + function.args.args) - int(is_method)
    keywords = [f"{parameter.arg}='1'" for parameter in function.args.kwonlyargs]
    return f"{function.name}({', '.join([repr('1')] * count + keywords)})"


def harmless_calls(texts):
    """Return statements that call each function and method of a project with constants."""
    lines = []
    for path, text in texts.items():
        module = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        if not all(map(str.isidentifier, module.split("."))):
            continue
        lines.append(f"import {module}")
        for node in host_tree(text).body:
            if isinstance(node, FUNCTIONS):
                lines.append(f"{module}.{call_with_constants(node)}")
            elif isinstance(node, ast.ClassDef):
                methods = (member for member in node.body if isinstance(member, FUNCTIONS))
                calls = (call_with_constants(method, is_method=True) for method in methods)
                lines += [f"{module}.{node.name}().{call}" for call in calls]
    return lines


def callers(texts, chance):
    """They sort before and after the project's files, for a search that would stop early."""
    lines = harmless_calls(texts)
    return {
        f"{letter}_caller.py": "\n".join(lines * chance.choice([1, 1, 12])) + "\n"
        for letter in "az"
    }


def namesakes(texts, chance):
    """Return modules that have nothing to do with a project, but define and call its names."""
    nodes = [node for text in texts.values() for node in ast.walk(host_tree(text))]
    names = {node.name for node in nodes if isinstance(node, FUNCTIONS)}
    names |= {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names = sorted(name for name in names if not name.startswith("__"))
    modules = {}
    for letter in "abyz":
        lines = ["class Other:", "    pass"]
        chosen = chance.sample(names, min(len(names), 25))
        lines += [f"    def {name}(self, value):\n        return value" for name in chosen]
        lines += [f"Other().{name}('1')" for name in chosen]
        modules[f"{letter}_namesakes.py"] = "\n".join(lines) + "\n"
    return modules


def has_outside_source(found):
    return found.origin.value not in ("own", "unknown")


@pytest.mark.parametrize("name", EVERY)
def test_more_code_never_removes_or_lowers_a_finding_with_an_outside_source(name):
    texts, chance = EVERY[name], random.Random(name)
    added = callers(texts, chance) | namesakes(texts, chance)
    after = {}
    for found in findings_in(texts | added):
        place = (found.path, found.line, found.column, found.code)
        after[place] = max(after.get(place, 0), found.severity.rank)
    lowered = [
        (found.path, found.snippet)
        for found in original(name)
        if has_outside_source(found)
        and after.get((found.path, found.line, found.column, found.code), -1) < found.severity.rank
    ]
    assert lowered == []


def write(root, texts):
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def checked(root, **options):
    result = check(root, root=root, min_severity="note", no_suppressions=True, **options)
    assert result.problems == ()
    return result.findings


@pytest.fixture
def many_projects(tmp_path):
    """Generated programs and the fixtures of several files, each in a folder of its own."""
    for number, (name, texts) in enumerate(EVERY.items()):
        if name.startswith(("seed", "projects/")):
            write(tmp_path / f"part{number}", texts)
    return tmp_path


def test_jobs_the_cache_and_exhaustive_change_no_finding(many_projects):
    plain = checked(many_projects, jobs=1, no_cache=True)
    assert len(plain) > len(SEEDS)
    assert checked(many_projects, jobs=3, no_cache=True) == plain
    assert checked(many_projects, exhaustive=True, no_cache=True) == plain
    assert checked(many_projects, jobs=2) == plain, "with an empty cache"
    assert checked(many_projects, jobs=1) == plain, "with a full cache"


def test_the_cache_changes_no_finding_after_edits(many_projects):
    chance, before = random.Random(0), checked(many_projects)
    for path in sorted(many_projects.rglob("*.py")):
        text, roll = path.read_text(encoding="utf-8"), chance.random()
        if roll < 0.1:
            path.unlink()
        elif roll < 0.3:
            path.write_text(text.replace("input()", "'1'"), encoding="utf-8")
        elif roll < 0.5:
            path.write_text(text.replace("'1'", "input()"), encoding="utf-8")
        elif roll < 0.6:
            path.with_name(f"calls_{path.name}").write_text(
                "\n".join(harmless_calls({path.name: text})).replace("'1'", "input()") + "\n"
            )
    after = checked(many_projects)
    assert after != before
    assert after == checked(many_projects, no_cache=True)
