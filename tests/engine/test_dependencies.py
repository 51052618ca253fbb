"""`--dependencies`: the environment, what is installed in it, the cache, and accepted findings."""

import os
import shutil

import pytest
from workspace import codes, places, posix_only

import execlint
from execlint.engine.dependencies.installed import installed_packages
from execlint.engine.dependencies.reading import Reader

RUNS = "def run(text):\n    return eval(text)\n"
SAFE = "def run(text):\n    return len(text)\n"
APP = "import calc\ncalc.run(input())\n"
FOUND = [("app.py", 2, "XEC106")]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def install(site, name, files, version="1.0", more=""):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    record = "".join(f"{one},sha256=,1\n" for one in files)
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}"
    write(site, {**files, f"{info}/RECORD": record, f"{info}/METADATA": metadata})


def virtual_environment(folder, code=RUNS, layout="lib/python3.12/site-packages"):
    write(folder, {"pyvenv.cfg": "home = /nowhere\n"})
    install(folder / layout, "calc", {"calc/__init__.py": code})
    return folder


@pytest.fixture(autouse=True)
def no_active_environment(monkeypatch, workspace):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    monkeypatch.delenv("CONDA_PREFIX", raising=False)
    workspace.write({"app.py": APP})


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site-packages"


def check(environment=None, **flags):
    return execlint.check(dependencies=True, environment=environment, **flags)


def unread(result):
    return [(one.name, one.why) for one in result.packages.unread]


def test_without_the_flag_no_package_is_read(workspace):
    virtual_environment(workspace.root / ".venv")
    result = execlint.check()
    assert (result.findings, result.packages) == ((), None)


def test_the_named_environment_wins_then_the_active_one(workspace, tmp_path, monkeypatch):
    virtual_environment(workspace.root / ".venv")
    assert places(check()) == FOUND
    for variable in ("CONDA_PREFIX", "VIRTUAL_ENV"):
        monkeypatch.setenv(variable, str(virtual_environment(tmp_path / variable, SAFE)))
        assert check().packages.environment == str((tmp_path / variable).resolve())
    assert places(check()) == []
    assert places(check(virtual_environment(tmp_path / "win", layout="Lib/site-packages"))) == FOUND


def test_both_are_settings(workspace, monkeypatch):
    virtual_environment(workspace.root / "env")
    workspace.configure('dependencies = true\nenvironment = "env"')
    monkeypatch.chdir(workspace.root.parent)
    assert places(execlint.check(workspace.root)) == FOUND
    assert workspace.cli("check", "--no-dependencies", str(workspace.root)).status == 0


def test_the_base_interpreters_packages_count_where_the_environment_says_so(tmp_path):
    virtual_environment(tmp_path / "base")
    settings = (
        f"home = {tmp_path}/base/bin\nversion = 3.12.1\ninclude-system-site-packages = true\n"
    )
    write(tmp_path / "env", {"pyvenv.cfg": settings})
    assert places(check(tmp_path / "env")) == FOUND


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--dependencies"], "no active environment and no .venv"),
        (["--dependencies", "--environment", "gone"], "gone is not a folder"),
        (["--dependencies", "--environment", "."], "has no installed packages"),
        (["--environment", "."], "give both"),
    ],
)
def test_no_environment_is_a_usage_error(workspace, flags, cause):
    done = workspace.cli("check", *flags)
    assert done.status == 2
    assert cause in done.err
    assert "--environment" in done.err


@posix_only
def test_nothing_in_the_environment_is_run(tmp_path):
    marker, environment = tmp_path / "marker", tmp_path / "env"
    code = f"import os; os.mkdir({str(marker)!r})\n"
    site = virtual_environment(environment, code + RUNS) / "lib/python3.12/site-packages"
    write(site, {"hook.pth": code, "sitecustomize.py": code})
    write(environment, {"bin/python": f"#!/bin/sh\nmkdir {marker}\n"})
    (environment / "bin/python").chmod(0o755)
    os.mkfifo(site / "waiting.pth")
    os.mkfifo(site / "calc/waiting.py")
    (site / "calc/loop").symlink_to(site / "calc")
    result = check(environment)
    assert (places(result), unread(result)) == (FOUND, [("calc", "unparsable")])
    assert not marker.exists()


EDITABLE = {
    "path": {"_calc.pth": "# comment\n{src}\n"},
    "setuptools": {
        "__editable__.calc.pth": "import __editable___calc_finder; __editable___calc_finder.x()\n",
        "__editable___calc_finder.py": "MAPPING: dict[str, str] = {{'calc': {package!r}}}\n",
    },
    "editables": {
        "_calc.pth": "import _editable_impl_calc\n",
        "_editable_impl_calc.py": "F.map_module('calc', {init!r})\n",
    },
}


@pytest.mark.parametrize("kind", EDITABLE)
def test_an_editable_install_is_followed(tmp_path, site, kind):
    init = tmp_path / "src" / "calc" / "__init__.py"
    write(init.parent, {init.name: RUNS})
    where = {"src": str(tmp_path / "src"), "package": str(init.parent), "init": str(init)}
    install(
        site, "calc", {name: text.format(**where) for name, text in EDITABLE[kind].items()}, "3"
    )
    [finding] = check(site).findings
    assert (finding.dependency.version, finding.dependency.path) == ("3", "calc/__init__.py")


def test_an_egg_link_takes_its_version_from_beside_the_code(tmp_path, site):
    write(tmp_path / "src", {"calc.py": RUNS, "calc.egg-info/PKG-INFO": "Name: calc\nVersion: 7\n"})
    write(site, {"calc.egg-link": f"{tmp_path / 'src'}\n."})
    assert check(site).findings[0].dependency.version == "7"


def test_the_project_is_no_dependency_of_itself(workspace, site):
    workspace.write({"src/calc/__init__.py": RUNS})
    install(site, "calc", {"calc.pth": f"{workspace.root / 'src'}\n"})
    result = check(site)
    assert (codes(result), result.packages.read, unread(result)) == (["XEC101"], (), [])


def test_a_target_folder_in_the_project_is_not_checked_as_its_code(workspace):
    install(workspace.root / "vendor", "calc", {"calc/__init__.py": RUNS})
    result = check("vendor")
    assert (places(result), [one.path for one in result.skipped]) == (FOUND, ["vendor"])
    assert places(check("vendor", paths="app.py")) == FOUND


def test_the_projects_own_module_hides_an_installed_one(workspace, site):
    workspace.write({"calc.py": SAFE})
    install(site, "calc", {"calc.py": RUNS})
    assert places(check(site)) == []


def test_each_part_of_a_namespace_package_has_its_own_name(workspace, site):
    install(site, "acme-core", {"acme/core/__init__.py": RUNS}, "2.5")
    wrapper = "from acme.core import run\ndef go(text):\n    run(text)\n"
    install(site, "acme-tools", {"acme/tools/__init__.py": wrapper})
    workspace.write({"app.py": "from acme.tools import go\ngo(input())\n"})
    [finding] = check(site).findings
    assert (finding.dependency.name, finding.dependency.version) == ("acme-core", "2.5")


def test_a_namespace_is_divided_as_deep_as_it_is_shared(site):
    install(site, "db", {"acme/cloud/db/__init__.py": SAFE, "acme/cloud/db/rows.py": SAFE})
    install(site, "queue", {"acme/cloud/queue.py": SAFE})
    install(site, "auth", {"acme/auth/keys/rsa.py": SAFE})
    assert {one.name: list(dict(one.roots)) for one in installed_packages([site])} == {
        "auth": ["acme/auth"],
        "db": ["acme/cloud/db"],
        "queue": ["acme/cloud/queue.py"],
    }


def test_a_shared_folder_of_scripts_does_not_join_packages(site):
    install(site, "calc", {"calc.py": SAFE, "bin/calc": ""})
    install(site, "other", {"other.py": RUNS, "bin/other.py": RUNS})
    assert [(one.name, one.unreached) for one in check(site).packages.read] == [("calc", ())]


def test_a_package_may_export_its_names_by_absolute_imports(site):
    install(site, "calc", {"calc/__init__.py": "from calc.core import run\n", "calc/core.py": RUNS})
    assert places(check(site)) == FOUND


def test_packages_that_import_each_other_are_followed(site):
    front = "import back\ndef run(text):\n    back.on(text)\ndef last(code):\n    exec(code)\n"
    install(site, "calc", {"calc.py": front})
    install(site, "back", {"back.py": "import calc\ndef on(text):\n    calc.last(text)\n"})
    assert places(check(site)) == FOUND


def test_a_model_wins_over_the_source(workspace, site):
    install(site, "calc", {"calc.py": RUNS})
    workspace.configure('sinks = [{names = ["calc.run"]}]')
    assert codes(check(site)) == ["XEC103"]
    workspace.configure('runners = [{names = ["calc.run"]}]')
    assert codes(check(site)) == []


def test_the_footer_counts_what_was_and_was_not_read(workspace, site):
    files = {"calc/__init__.py": f"import fast, broken\n{RUNS}", "calc/tests/test_it.py": RUNS}
    install(site, "calc", files, more="Requires-Dist: needed>=1\nRequires-Dist: x; extra == 'x'\n")
    install(site, "fast", {"fast.cpython-312-x86_64-linux-gnu.so": ""})
    install(site, "broken", {"broken.py": "def run(text):\n    return eval(text\n"})
    install(site, "unused", {"unused.py": RUNS})
    workspace.write({"app.py": '"""\nimport quoted\n"""\nimport os, calc, absent\n'})
    flags = ("check", "--dependencies", "--environment", str(site))
    done = workspace.cli(*flags)
    footer = " ".join(done.out.split())
    assert done.status == 0
    assert "Packages: 2 read" in footer
    assert "1 runs text that the project does not reach (calc;" in footer
    assert (
        "2 missing (absent, needed); 1 compiled, wholly or in part (fast); 1 with files" in footer
    )
    assert "calc/__init__.py:3" not in footer
    verbose = workspace.cli(*flags, "--verbose").out
    assert "calc/__init__.py:3" in verbose
    assert "test_it" not in verbose


def test_what_is_learnt_is_kept_by_content_for_all_projects(workspace, tmp_path, site, monkeypatch):
    install(site, "calc", {"calc.py": RUNS})
    first = check(site)
    shutil.copytree(site, tmp_path / "copy")
    write(tmp_path / "other", {"app.py": APP})
    analysed, answers = [], Reader._answers
    monkeypatch.setattr(
        Reader, "_answers", lambda *given: analysed.extend(given[1]) or answers(*given)
    )
    assert check(tmp_path / "copy", paths=tmp_path / "other").findings == first.findings
    assert analysed == []


def test_an_edit_to_a_package_is_seen_whatever_its_size_and_time(site):
    install(site, "calc", {"calc.py": RUNS})
    assert places(check(site)) == FOUND
    before = (site / "calc.py").stat()
    (site / "calc.py").write_text(RUNS.replace("eval", "list"))
    os.utime(site / "calc.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert places(check(site)) == []


def test_a_damaged_cache_only_costs_time(site, tmp_path, monkeypatch):
    monkeypatch.setenv("EXECLINT_CACHE_DIR", str(tmp_path / "cache"))
    install(site, "calc", {"calc.py": RUNS})
    check(site, no_cache=True)
    assert not (tmp_path / "cache").exists()
    first = check(site)
    for file in (tmp_path / "cache" / "packages").iterdir():
        file.write_bytes(file.read_bytes().replace(b"calc", b"clac"))
    assert check(site) == first


def test_progress_counts_the_work_on_packages(site):
    install(site, "calc", {"calc.py": RUNS})
    calls = []
    check(site, no_cache=True, progress=lambda *counts: calls.append(counts))
    assert calls[:2] == [(1, 1), (2, 2)]


def test_a_suppression_holds_and_is_not_unused_without_the_flag(workspace, site):
    install(site, "calc", {"calc.py": RUNS})
    workspace.write({"app.py": "import calc\ncalc.run(input())  # execlint: ignore[XEC106]\n"})
    assert [one.by for one in check(site).accepted] == ["suppression"]
    assert codes(check(site)) == codes(execlint.check()) == []
    assert "XEC" not in workspace.flake8("--select=XEC").out
    install(site, "calc", {"calc.py": SAFE})
    assert len(check(site).findings) == 1


def test_a_baseline_survives_an_upgrade_and_a_run_without_the_flag(tmp_path, site):
    install(site, "calc", {"calc.py": RUNS})
    check(site, write_baseline="baseline.json")
    assert execlint.check(baseline="baseline.json").stale_baseline_entries == 0
    execlint.check(write_baseline="baseline.json")
    moved = {"calc/__init__.py": "from .core import run\n", "calc/core.py": f"\n\n{RUNS}"}
    install(tmp_path / "newer", "calc", moved, "2.0")
    result = check(tmp_path / "newer", baseline="baseline.json")
    assert (result.findings, [one.by for one in result.accepted]) == ((), ["baseline"])


def test_since_reports_only_the_new_call(workspace):
    workspace.commit({".gitignore": ".venv\n"})
    virtual_environment(workspace.root / ".venv")
    workspace.write({"new.py": APP})
    assert places(check(since="HEAD")) == [("new.py", 2, "XEC106")]
