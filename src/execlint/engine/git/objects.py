"""Reads git's objects and index.

A scanned repository's configuration can name programs: filters, hooks, a file monitor, a way to
fetch. Only plumbing that runs none of them is used, and fetching is switched off.
"""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from execlint.errors import UsageError

# Set inside a git hook, where they would override `-C`.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_BATCH_BYTES = 32 << 20
_LONGEST_CHAIN = 8


class _Blob(NamedTuple):
    identity: bytes
    size: int
    path: PurePath


class _GitError(UsageError):
    pass


def find_commit(folder: Path, ref: str) -> str:
    try:
        shallow = _git(folder, "rev-parse", "--is-shallow-repository").strip() == b"true"
    except _GitError as error:
        raise UsageError(f"--since needs a git repository at {folder}: {error}") from error
    except UsageError as error:
        raise UsageError(f"--since needs git: {error}") from error
    if not ref.startswith("-"):
        with suppress(_GitError):
            return _git(folder, "rev-parse", "--verify", f"{ref}^{{commit}}").decode().strip()
    if shallow:
        raise UsageError(
            f"the revision {ref!r} is not in this shallow clone; run `git fetch --unshallow`, or "
            "check out with `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab"
        )
    raise UsageError(f"unknown git revision {ref!r}; check its spelling, or `git fetch` it first")


def merge_base(folder: Path, commit: str) -> str | None:
    """Return the newest commit that the working tree shares with `commit`, if the clone has one."""
    # While a merge is being made, the working tree has the other side's changes too.
    for heads in (["HEAD", "MERGE_HEAD"], ["HEAD"]):
        with suppress(_GitError):
            return _git(folder, "merge-base", commit, *heads).decode().strip()
    return None


def read_files(folder: Path, commit: str, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """Return the content of a commit's regular files below `folder`, if their path is `wanted`."""
    blobs = [
        blob
        for mode, blob in _tree_entries(folder, commit)
        if mode.startswith(b"100") and wanted(blob.path.as_posix())
    ]
    return {blob.path.as_posix(): data for blob, data in _contents(folder, blobs)}


def tracked_files(top: Path) -> list[str]:
    """Raises `UsageError` where git is missing or refuses the repository."""
    return os.fsdecode(_git(top, "ls-files", "-z")).split("\0")[:-1]


def tracks_as_submodule(top: Path, path: str) -> bool:
    with suppress(UsageError):
        listed = _git(top, "--literal-pathspecs", "ls-files", "-sz", "--", path)
        return listed.startswith(b"160000 ") and listed.endswith(b"\t%s\0" % os.fsencode(path))
    return False


def commit_at_head(top: Path) -> str | None:
    with suppress(UsageError):
        return _git(top, "rev-parse", "--verify", "HEAD").decode().strip()
    return None


def export(folder: Path, commit: str, target: Path, wanted: Callable[[str, int], bool]) -> None:
    """Copy a commit's files below `folder`, if their name and size are `wanted`."""
    files: dict[PurePath, _Blob] = {}
    links: dict[PurePath, _Blob] = {}
    for mode, blob in _tree_entries(folder, commit):
        path = blob.path
        if mode == b"160000" and os.path.exists(folder / path / ".git"):
            with suppress(_GitError):  # Without a submodule's history, all in it is new.
                export(folder / path, blob.identity.decode(), target / path, wanted)
        elif mode != b"160000":
            (links if mode == b"120000" else files)[path] = blob
    ends = _link_ends(folder, links) if any(wanted(path.name, 0) for path in links) else {}
    ends = {link: end for link, end in ends.items() if wanted(link.name, 0)}
    named = {path: path.name for path in files} | {end: link.name for link, end in ends.items()}
    chosen = [
        blob
        for path, blob in files.items()
        if wanted(path.name, blob.size) or wanted(named[path], blob.size)
    ]
    for blob, data in _contents(folder, chosen):
        (target / blob.path).parent.mkdir(parents=True, exist_ok=True)
        # An earlier export to this folder may have left a link here, which must not be followed.
        with suppress(FileExistsError), open(target / blob.path, "xb") as copy:
            copy.write(data)
    # Last, and only to files, so that nothing is written through one. What git does not hold,
    # such as a file outside the repository, has no past, and is taken as it is today.
    for link, end in ends.items():
        pointee = (target if end in files else folder) / end
        with suppress(OSError):
            if pointee.is_file():
                (target / link).parent.mkdir(parents=True, exist_ok=True)
                (target / link).symlink_to(pointee)


def _tree_entries(folder: Path, commit: str) -> Iterator[tuple[bytes, _Blob]]:
    """Yield each file, link and submodule of a commit, with its mode."""
    for line in _git(folder, "ls-tree", "-rlz", commit).split(b"\0")[:-1]:
        header, _, name = line.partition(b"\t")
        mode, _, identity, size = header.split()
        path = PurePath(os.fsdecode(name))
        if not (path.anchor or ".." in path.parts or ".git" in path.parts):
            yield mode, _Blob(identity, int(size) if size.isdigit() else 0, path)


def _link_ends(folder: Path, links: dict[PurePath, _Blob]) -> dict[PurePath, PurePath]:
    """Where each link leads, through any others."""
    step = {
        blob.path: PurePath(os.path.normpath(blob.path.parent / os.fsdecode(data)))
        for blob, data in _contents(folder, links.values())
    }
    ends = dict(step)
    for _ in range(_LONGEST_CHAIN):
        ends = {link: step.get(end, end) for link, end in ends.items()}
    return ends


def _contents(folder: Path, blobs: Iterable[_Blob]) -> Iterator[tuple[_Blob, bytes]]:
    batch, size = [], 0
    for blob in blobs:
        batch.append(blob)
        size += blob.size
        if size > _BATCH_BYTES:
            yield from _read_batch(folder, batch)
            batch, size = [], 0
    yield from _read_batch(folder, batch)


def _read_batch(folder: Path, blobs: list[_Blob]) -> Iterator[tuple[_Blob, bytes]]:
    asked = b"".join(blob.identity + b"\n" for blob in blobs)
    output = _git(folder, "cat-file", "--batch", given=asked)
    position = 0
    for blob in blobs:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise _GitError(f"git lacks the revision's {blob.path.name}; clone without --filter")
        yield blob, output[start : start + int(size)]
        position = start + int(size) + 1


def _program() -> str:
    """From PATH alone. Windows, and `shutil.which` there, would try the current folder first."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, (one.strip('"') for one in os.get_exec_path())):
        program = os.path.join(folder, name)
        if os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise UsageError("git is not on PATH")


def _git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
    command = [_program(), "-C", str(folder), "-c", "core.fsmonitor=", *arguments]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment)
    except OSError as error:
        raise UsageError(f"git cannot be run: {error.strerror}") from error
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())
        if "promisor" in said:
            said += "; this partial clone lacks the revision's files, so clone without --filter"
        raise _GitError(f"git says: {said}")
    return done.stdout
