"""What holds for every remedy, whatever it does."""

import ast
import json
import shutil
import subprocess
import sys
import sysconfig
from string import Formatter

import pytest

from execlint.catalog.models import REMEDY_IDS
from execlint.catalog.remedies import remedies, remedy_module
from execlint.errors import UsageError
from remedies.support import WASM_PYTHON, require_libraries, require_package, save

LIBRARIES = {
    "arithmetic": {"simpleeval"},
    "condition": {"cel_expr_python"},
    "dataframe": {"pandas"},
    "symbolic": {"sympy"},
    "template": {"jinja2"},
    "microvm": {"e2b"},
    "wasm": {"eryx"},
    "monty": {"pydantic_monty"},
}


def run(tool, *arguments, cwd):
    command = [shutil.which(tool, path=sysconfig.get_path("scripts")), *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def test_remedies_come_in_the_order_of_their_ids():
    assert tuple(remedies()) == REMEDY_IDS


def test_an_unknown_id_names_the_nearest():
    with pytest.raises(UsageError, match="unknown remedy 'contaner'; did you mean 'container'"):
        remedy_module("contaner")


@pytest.mark.parametrize("id", REMEDY_IDS)
def test_it_imports_only_the_standard_library_and_its_own_library(id):
    imported = set()
    for node in ast.walk(ast.parse(remedy_module(id))):
        if isinstance(node, ast.Import):
            imported.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    libraries = imported - sys.stdlib_module_names
    assert libraries == LIBRARIES.get(id, set())
    assert len(remedies()[id].requires) == len(libraries)


def test_only_trusted_has_nothing_to_call():
    assert [id for id in REMEDY_IDS if not remedies()[id].module] == ["trusted"]
    assert len(ast.parse(remedy_module("trusted")).body) == 1


@pytest.mark.parametrize("id", REMEDY_IDS)
def test_joining_the_shared_parts_defines_no_name_twice(id):
    names = []
    for node in ast.parse(remedy_module(id)).body:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            names.append(ast.unparse(getattr(node, "target", None) or node.targets[0]))
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.decorator_list:
            names.append(node.name)
    assert len(names) == len(set(names))


@pytest.mark.parametrize("id", [id for id in REMEDY_IDS if remedies()[id].call])
def test_the_advised_call_fits_the_function(id):
    name, _, arguments = remedies()[id].call.partition("(")
    *_, function = (
        node for node in ast.parse(remedy_module(id)).body if getattr(node, "name", "") == name
    )
    fields = [field for _, field, _, _ in Formatter().parse(arguments) if field]
    assert "text" in fields
    assert set(fields) <= {"text", "names", "table"}
    parameters = function.args
    assert len(parameters.args) - len(parameters.defaults) <= len(fields) <= len(parameters.args)


def test_the_command_prints_the_text_that_is_tested(tmp_path):
    printed = run("execlint", "remedy", "gvisor", cwd=tmp_path)
    assert (printed.returncode, printed.stdout) == (0, remedy_module("gvisor"))


def test_execlint_finds_nothing_in_them(tmp_path):
    for id in REMEDY_IDS:
        save(id, tmp_path)
    flags = ["--isolated", "--no-cache", "--exhaustive", "--no-suppressions", "--min-severity=note"]
    checked = run("execlint", "check", "--format=json", *flags, cwd=tmp_path)
    report = json.loads(checked.stdout)
    assert (report["findings"], report["problems"]) == ([], [])
    assert (report["files"], checked.returncode) == (len(REMEDY_IDS), 0)


@pytest.mark.parametrize(
    ("ids", "python"),
    [([id for id in REMEDY_IDS if id != "wasm"], sys.executable), (["wasm"], WASM_PYTHON)],
    ids=["the rest", "wasm"],
)
def test_they_type_check_against_the_real_libraries(ids, python, tmp_path, pytestconfig):
    require_package("mypy")
    for id in ids:
        require_libraries(id)
    if "dataframe" in ids:
        require_package("pandas-stubs")
    paths = [save(id, tmp_path) for id in ids]
    # Nearly all the time goes on the libraries' own types, which the next run can reuse.
    cache = pytestconfig.rootpath / ".mypy_cache" / f"remedy-{ids[0]}"
    flags = ["--strict", "--python-executable", python, "--cache-dir", cache]
    checked = run("mypy", *flags, *paths, cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr
