"""`execlint check ARCHIVE`, on archives that these tests build."""

import gzip
import io
import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
import warnings
import zipfile

import pytest
from workspace import CLEAN, EVAL, EXEC, HIGH, LOOKUP, notebook, places, posix_only

from execlint import UsageError, check
from execlint.engine.archives import members
from execlint.report import FORMATS

MB = 2**20
PROJECT = {
    "agent/__init__.py": "",
    "agent/core.py": 'def _run(t):\n    # beside the sink\n    return eval(t)\n_run("1")\n',
    "web.py": "from flask import request\nfrom agent.core import _run\n_run(request.args['q'])\n",
    "agent/find.py": LOOKUP,
    "bin/tool": "#!/usr/bin/env python3\n" + EXEC,
    "bin/start": "#!/bin/sh\nexec python3\n",
    "tests/test_a.py": EVAL,
    "demo.ipynb": notebook("x = input()", "eval(x)"),
}


def pairs(files):
    items = files.items() if isinstance(files, dict) else files
    return [(name, data.encode() if isinstance(data, str) else data) for name, data in items]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(buffer, "w", method) as archive:
        for name, data in pairs(files):
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, compression="gz", links=()):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, kind, target in links:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, target
            archive.addfile(link)
        for name, data in pairs(files):
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def under(top, files):
    return {top + name: data for name, data in files.items()}


ARCHIVES = {
    "a.whl/": lambda files: zipped(files),
    "A.ZIP/a-main/": lambda files: zipped(under("a-main/", files), zipfile.ZIP_STORED),
    "bzip2.zip/": lambda files: zipped(files, zipfile.ZIP_BZIP2),
    "lzma.zip/": lambda files: zipped(files, zipfile.ZIP_LZMA),
    "a.tar.gz/a-1.0/": lambda files: tarred(under("a-1.0/", files)),
    "a.tar.bz2/": lambda files: tarred(under("./", files), "bz2"),
    "a.tar.xz/": lambda files: tarred(files, "xz"),
    "a.tar/": lambda files: tarred(files, ""),
}
every_kind = pytest.mark.parametrize("prefix", ARCHIVES)


def build(workspace, prefix, files):
    name = prefix.partition("/")[0]
    workspace.write({name: ARCHIVES[prefix](files)})
    return name


@every_kind
def test_an_archive_gives_the_findings_of_its_unpacked_tree(workspace, prefix):
    def verdicts(result, prefix):
        return [
            (
                (finding.line, finding.severity, finding.fingerprint),
                [prefix + place.path for place in (finding, *finding.related, *finding.sources)],
            )
            for finding in result.findings
        ]

    workspace.write(under("tree/", PROJECT))
    tree, archive = check("tree"), check(build(workspace, prefix, PROJECT))
    assert verdicts(archive, "") == verdicts(tree, prefix)
    assert (len(archive.findings), archive.files, archive.problems) == (5, tree.files, ())


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_names_the_members_and_offers_no_rewrite(workspace, format):
    done = workspace.cli("check", build(workspace, "a.whl/", PROJECT), "--format", format)
    assert done.status == 1
    assert "a.whl/agent/core.py" in done.out.replace("<wbr>", "")
    assert "execlint replace a.whl" not in done.out
    assert ("beside the sink" in done.out) == (format == "html")


def test_a_notebooks_lines_are_those_of_its_member(workspace):
    workspace.write({"demo.ipynb": PROJECT["demo.ipynb"]})
    name = build(workspace, "a.whl/", {"demo.ipynb": PROJECT["demo.ipynb"]})
    reports = (workspace.cli("check", path, "--format=gitlab").out for path in (name, "demo.ipynb"))
    packed, plain = (json.loads(report)[0]["location"]["lines"] for report in reports)
    assert packed == plain != {"begin": 1}


@every_kind
def test_nothing_in_the_archive_or_round_it_decides_what_is_shown(workspace, prefix):
    workspace.configure("ignore = ['XEC']\nformat = 'json'")
    hiding = {
        "pyproject.toml": "[tool.execlint]\nexclude = ['*']\nbaseline = 'missing.json'",
        ".gitignore": "*",
        "env/pyvenv.cfg": "",
        "a.py": HIGH.rstrip() + "  # execlint: ignore[XEC101] fine\n",
        **dict.fromkeys(["env/b.py", "node_modules/c.py", "__pycache__/d.py", ".git/e.py"], HIGH),
    }
    done = workspace.cli("check", build(workspace, prefix, hiding))
    assert done.status == 1
    assert "5 findings in 5 files" in done.out


def test_each_archive_is_its_own_project(workspace):
    core, web = ({name: PROJECT[name]} for name in ("agent/core.py", "web.py"))
    workspace.write({"core.whl": zipped(core), "web.whl": zipped(web), "own.py": EVAL, **web})
    result = check(["core.whl", "web.whl", "own.py"], min_severity="note")
    assert [(finding.path, finding.severity) for finding in result.findings] == [
        ("own.py", "medium"),
        ("core.whl/agent/core.py", "note"),
    ]
    assert (result.files, result.scope.paths) == (3, ("own.py", "core.whl", "web.whl"))


def test_the_auditors_flags_and_settings_hold(workspace):
    name = build(workspace, "a.tar.gz/a-1.0/", PROJECT)
    workspace.write({"audit.toml": "ignore = ['exec']"})
    result = check(name, config="audit.toml", exclude=["tests", "agent/find.py", "*.ipynb"])
    assert places(result) == [("a.tar.gz/a-1.0/agent/core.py", 3, "XEC101")]
    assert [entry.file for entry in result.silenced] == ["audit.toml"]


def test_a_baseline_of_one_release_shows_what_the_next_adds(workspace):
    workspace.write({"a-1.tar.gz": tarred(under("a-1/", PROJECT))})
    workspace.write({"a-2.tar.gz": tarred(under("a-2/", {**PROJECT, "new.py": EVAL}))})
    check("a-1.tar.gz", write_baseline="known.json")
    result = check("a-2.tar.gz", baseline="known.json")
    assert places(result) == [("a-2.tar.gz/a-2/new.py", 2, "XEC101")]


def test_an_archive_can_be_given_as_bytes(workspace):
    result = check("a.whl", contents={"a.whl": zipped({"a.py": EVAL})})
    assert places(result) == [("a.whl/a.py", 2, "XEC101")]


def test_what_cannot_apply_to_an_archive_is_refused(workspace):
    name = build(workspace, "a.whl/", PROJECT)
    before = workspace.contents()
    for flag in ("--fix", "--diff", "--since=HEAD"):
        done = workspace.cli("check", name, flag)
        assert (done.status, "archive" in done.err) == (2, True)
    assert "inside an archive" in workspace.cli("replace", name).out
    with pytest.raises(UsageError, match="one archive alone"):
        check([name, "."], write_baseline="known.json")
    assert workspace.contents() == before


def test_code_that_is_no_python_source_is_named(workspace):
    files = dict.fromkeys(["a.so", "start.pth", "inner.zip", "README.md"], "")
    [warning] = check(build(workspace, "a.whl/", files)).warnings
    assert warning.endswith("a.so, start.pth, inner.zip")


@pytest.mark.parametrize("prefix", ["a.whl/", "a.tar/"])
def test_no_name_writes_anything_and_nothing_runs(workspace, monkeypatch, tmp_path, prefix):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.setenv("EXECLINT_CACHE_DIR", str(tmp_path / "cache"))
    outward = ["../up.py", "a/../../../up.txt", "..\\up.py", f"{tmp_path}/whole.py", "C:/up.py"]
    marks = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = {**dict.fromkeys(outward, EVAL), "setup.py": marks, "sitecustomize.py": marks}
    name = build(workspace, prefix, {**files, "a.py": EVAL, "a.py/b.py": EVAL, "A.py": EVAL})
    before = set(tmp_path.rglob("*"))
    result = check(name)
    assert set(tmp_path.rglob("*")) == before
    assert len(result.findings) == 3
    assert [problem.reason.split()[2] for problem in result.problems] == outward


def test_a_link_is_followed_only_inside_the_archive(workspace):
    workspace.write({"outside.py": EXEC})
    links = [
        ("pkg/text.py", tarfile.SYMTYPE, "../hop"),
        ("hop", tarfile.SYMTYPE, "data.txt"),
        ("hard.py", tarfile.LNKTYPE, "data.txt"),
        ("twin.py", tarfile.SYMTYPE, "real.py"),
        ("out.py", tarfile.SYMTYPE, str(workspace.root / "outside.py")),
        ("loop.py", tarfile.SYMTYPE, "loop.py"),
        ("pipe.py", tarfile.FIFOTYPE, ""),
    ]
    workspace.write({"a.tgz": tarred({"data.txt": EVAL, "real.py": EVAL}, links=links)})
    result = check("a.tgz")
    paths = [finding.path for finding in result.findings]
    assert paths == ["a.tgz/hard.py", "a.tgz/pkg/text.py", "a.tgz/real.py"]
    assert result.warnings[0].endswith("out.py, loop.py")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_second_member_of_one_name_cannot_hide_the_first(workspace, pack):
    name = "a.whl" if pack is zipped else "a.tgz"
    workspace.write({name: pack([("a.py", HIGH), ("a.py", CLEAN)])})
    done = workspace.cli("check", name)
    assert (done.status, "a.py is there twice" in done.err) == (2, True)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0xFF]) + data[at + 1 :]


TWO = {"a.py": CLEAN, "b.py": HIGH}
ENCRYPTED = zipped(TWO).replace(b"PK\1\2\x14\3\x14\0\0", b"PK\1\2\x14\3\x14\0\1")
DAMAGED = {
    "empty.whl": (b"", "damaged"),
    "empty.tar.gz": (b"", "damaged"),
    "page.whl": (b"<html>Not found</html>", "not a zip file"),
    "page.tar.gz": (b"<html>Not found</html>", "damaged"),
    "cut.whl": (zipped(TWO)[:-30], "damaged"),
    "cut.tar.gz": (tarred(TWO)[:-12], "damaged"),
    "cut.tar": (tarred(TWO, "")[:1024], "after the member a.py"),
    "changed.whl": (zipped(TWO, zipfile.ZIP_STORED).replace(b"eval", b"leva"), "member b.py"),
    "changed.tar": (flipped(tarred(TWO, ""), 1030), "after the member a.py"),
    "checksum.tar.gz": (flipped(tarred(TWO), len(tarred(TWO)) - 6), "CRC"),
    "appended.tar": (tarred({"a.py": CLEAN}, "") + tarred(TWO, ""), "data after its end"),
    "locked.zip": (ENCRYPTED, "a.py is encrypted"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_archive_is_named_with_its_cause(workspace, name):
    data, cause = DAMAGED[name]
    workspace.write({name: data, "sound.whl": zipped(TWO)})
    result = check([name, "sound.whl"])
    [problem] = result.problems
    assert (problem.path, result.exit_status) == (name, 2)
    assert cause in problem.reason
    assert places(result) == [("sound.whl/b.py", 2, "XEC101")]


@every_kind
def test_no_changed_byte_crashes_the_check(workspace, prefix):
    data, name = ARCHIVES[prefix]({"a.py": CLEAN, "b": CLEAN}), prefix.partition("/")[0]
    used = range(len(data.rstrip(b"\0")))
    offsets = random.Random(0).sample(used, min(len(used), 120))
    statuses = [check(name, contents={name: flipped(data, at)}).exit_status for at in offsets]
    assert set(statuses) <= {0, 2}
    assert 2 in statuses


@pytest.mark.parametrize("prefix", ["a.whl/", "a.tar/"])
def test_the_member_past_the_limit_on_their_number_is_named(workspace, monkeypatch, prefix):
    monkeypatch.setattr(members, "MAX_MEMBERS", 2)
    assert check(build(workspace, prefix, TWO)).problems == ()
    [problem] = check(build(workspace, prefix, {**TWO, "c.txt": ""})).problems
    assert problem.reason == "at the member c.txt, it has over 2 members"


def tar_of_zeros(sizes, kind=tarfile.REGTYPE):
    """A gzip file may have many parts, so one megabyte of zeros is compressed only once."""
    megabyte, parts = gzip.compress(bytes(MB)), []
    for name, size in sizes.items():
        entry = tarfile.TarInfo(name)
        entry.size, entry.type = size * MB, kind
        parts += [gzip.compress(entry.tobuf()), megabyte * size]
    return b"".join(parts) + megabyte


def zip_of_zeros(sizes, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=9) as archive:
        for name, size in sizes.items():
            with archive.open(name, "w") as member:
                for _ in range(size):
                    member.write(bytes(MB))
    return buffer.getvalue()


def understated(data, size):
    return data.replace((size * MB).to_bytes(4, "little"), (1000).to_bytes(4, "little"))


def zip_with_a_long_directory():
    data = zipped({"a.py": ""})
    start, end = data.index(b"PK\1\2"), data.index(b"PK\5\6")
    directory = data[start:end] * 1_000_000
    size = len(directory).to_bytes(4, "little")
    return data[:start] + directory + data[end : end + 12] + size + data[end + 16 :]


TOO_LARGE = {
    "one.whl": (lambda: zip_of_zeros({"big.py": 129}), "big.py is over 128 MB"),
    "one.tgz": (lambda: tar_of_zeros({"big.py": 129}), "big.py is over 128 MB"),
    "data.tgz": (lambda: tar_of_zeros({"big.bin": 8000}), "at the member big.bin, it unpacks"),
    "many.tgz": (lambda: tar_of_zeros({f"{n}.py": 100 for n in range(6)}), "member 3.py"),
    "header.tgz": (lambda: tar_of_zeros({"a": 2000}, tarfile.XHDTYPE), "header takes over"),
    "deflate.whl": (lambda: understated(zip_of_zeros({"a.py": 100}), 100), "at the member a.py"),
    "bzip2.whl": (
        lambda: understated(zip_of_zeros({"a.py": 400}, zipfile.ZIP_BZIP2), 400),
        "Bad CRC",
    ),
    "entries.whl": (zip_with_a_long_directory, "list of members takes over 32 MB"),
    "name.whl": (lambda: zipped({"a/" * 20_000 + "b.py": ""}), "is too long"),
}


@posix_only
@pytest.mark.parametrize("name", TOO_LARGE)
def test_an_archive_past_a_limit_is_refused_under_a_cap_on_memory_and_time(workspace, name):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (300 * MB, 300 * MB))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    pack, cause = TOO_LARGE[name]
    workspace.write({name: pack()})
    command = [sys.executable, "-m", "execlint", "check", name]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    assert (done.returncode, done.stderr.split(":")[0]) == (2, name), done.stderr
    assert cause in done.stderr
    assert os.listdir() == [name]
