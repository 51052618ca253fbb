"""What the files in and round `.git` say. git is started only where they do not."""

from __future__ import annotations

import os
import re
from pathlib import Path

_COMMIT = re.compile(r"[0-9a-f]{40,64}")


def nearest_with(folder: Path, name: str) -> Path | None:
    """The first folder, from this one upwards, that holds `name`."""
    return next((one for one in (folder, *folder.parents) if os.path.exists(one / name)), None)


def superproject(top: Path) -> Path | None:
    """The top level of the repository that has this one as a submodule."""
    above = nearest_with(top.parent, ".git") if top != top.parent else None
    if above is None:
        return None
    path = top.relative_to(above).as_posix()
    if re.search(rf'(?m)^\s*path\s*=\s*"?{re.escape(path)}/?"?\s*$', _read(above / ".gitmodules")):
        return above
    from execlint.engine.git.objects import tracks_as_submodule

    return above if tracks_as_submodule(above, path) else None


def is_worktree_of(folder: Path, root: Path) -> bool:
    """Whether a folder is another checkout of the root's repository, made by `git worktree`."""
    top = nearest_with(root, ".git")
    return top is not None and top != folder and _common_folder(folder) == _common_folder(top)


def head_commit(folder: Path) -> str | None:
    top = nearest_with(folder, ".git")
    if top is None:
        return None
    head = _read(_git_folder(top) / "HEAD")
    if not head:
        return None
    if head.startswith("ref: refs/") and ".." not in head:
        head = _target_of(head.removeprefix("ref: "), _common_folder(top))
    if _COMMIT.fullmatch(head):
        return head
    from execlint.engine.git.objects import commit_at_head

    return commit_at_head(top)


def _target_of(ref: str, common: Path) -> str:
    """A ref's own file is newer than its line in `packed-refs`."""
    if loose := _read(common / ref):
        return loose
    before, found, _ = f"{_read(common / 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""


def _git_folder(top: Path) -> Path:
    pointer = _read(top / ".git")
    return top / (pointer.removeprefix("gitdir: ") if pointer else ".git")


def _common_folder(top: Path) -> Path:
    """The folder that all of a repository's worktrees share."""
    own = _git_folder(top)
    return Path(os.path.realpath(own / _read(own / "commondir")))


def _read(file: Path) -> str:
    try:
        if os.path.isfile(file):
            with open(file, "rb") as opened:
                return opened.read(1 << 20).replace(b"\0", b"").decode(errors="replace").strip()
    except OSError:
        return ""
    return ""
