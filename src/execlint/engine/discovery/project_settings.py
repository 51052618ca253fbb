"""A project: its root, and the settings that hold at each place below it."""

from __future__ import annotations

import glob
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from execlint.config import Settings, read_settings
from execlint.engine.discovery.path_patterns import PathPatterns
from execlint.engine.discovery.roots import (
    StrPath,
    common_folder,
    find_root,
    is_outside,
    is_within,
    relative,
)
from execlint.errors import UsageError

_EXCLUDES = ("exclude", "extend_exclude")


class _Layer:
    """One settings file. Its patterns are relative to `folder`."""

    def __init__(self, folder: str, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        self._prefix = f"{folder}/" if folder else ""
        self.has_excludes = bool(settings.exclude or settings.extend_exclude)
        self._exclude = _patterns([*settings.exclude, *settings.extend_exclude])
        self._ignores = [(_patterns([one]), codes) for one, codes in settings.per_path_ignores]

    def excludes(self, path: str, is_folder: bool) -> bool:
        return bool(self._exclude.verdict(path.removeprefix(self._prefix), is_folder))

    def covers(self, file: str) -> bool:
        return self._exclude.covers(file.removeprefix(self._prefix))

    def ignores(self, file: str, code: str) -> bool:
        below = file.removeprefix(self._prefix)
        return any(code.startswith(codes) and paths.covers(below) for paths, codes in self._ignores)


def _patterns(globs: Sequence[str]) -> PathPatterns:
    return PathPatterns(one[1:] if one.startswith("./") else one for one in globs)


class _Folder(NamedTuple):
    layers: tuple[_Layer, ...]
    """Outermost first."""
    excluded: bool = False

    def excludes(self, path: str, is_folder: bool) -> bool:
        for layer in self.layers:
            if layer.has_excludes and layer.excludes(path, is_folder):
                return True
        return self.excluded


class ProjectSettings:
    """Settings depend on where a file lies, never on how it was named.

    `flags` are values for the fields of `Settings`, and win over every settings file.
    `copy` is a copy of the project, whose settings files are read in place of the root's.
    """

    def __init__(
        self,
        root: Path,
        *,
        config: StrPath | None = None,
        isolated: bool = False,
        flags: Mapping[str, Any] = {},
        copy: Path | None = None,
    ) -> None:
        if isolated and config is not None:
            raise UsageError("--config and --isolated cannot be used together")
        self.root, self._home = root, copy or root
        self._config, self._isolated = config, isolated
        self.flags = {"ignore": (), **flags} if "select" in flags else dict(flags)
        typed = [pattern for key in _EXCLUDES for pattern in flags.get(key, ())]
        # Patterns on the command line make a layer of their own, relative to the root.
        self._given = _Layer("", Settings(exclude=_from_root(root, typed)))
        self._flags = {key: value for key, value in self.flags.items() if key not in _EXCLUDES}
        if "exclude" in flags:
            self._flags["exclude"] = ()
        self._read: dict[str, tuple[str, Settings]] = {}
        self._searches = not isolated and config is None
        self._files: dict[str, Settings] = {}
        if config is not None:
            self._add_config(Path(config))
        top = self._layer_at("") or _Layer("", Settings(**self._flags))
        self._folders = {"": _Folder((self._given, top))}

    def read_from(self, copy: Path) -> ProjectSettings:
        """Return the settings that a copy of the project has, under the same flags."""
        return ProjectSettings(
            self.root, config=self._config, isolated=self._isolated, flags=self.flags, copy=copy
        )

    def settings_in(self, folder: str) -> Settings:
        return self._folder(folder).layers[-1].settings

    def settings_for(self, file: str) -> Settings:
        return self.settings_in(_parent(file))

    def settings_file_for(self, file: str) -> str | None:
        """Return the path of the settings file that governs a file, if there is one."""
        folder = self._folder(_parent(file)).layers[-1].folder
        read = self._read.get(folder) or self._read.get("")
        return read[0] if read else None

    def excludes(self, path: str, is_folder: bool = False) -> bool:
        if not path or is_outside(path):
            return False
        return self._folder(_parent(path)).excludes(path, is_folder)

    def exclusion_in(self, folder: str) -> Callable[[str, bool], bool]:
        """`excludes`, but faster, for the entries of one folder."""
        if is_outside(folder):
            return self.excludes
        return self._folder(folder).excludes

    def selects(self, file: str, code: str) -> bool:
        """Whether a rule is on in a file."""
        return self.key_that_turns_off(file, code) is None

    def key_that_turns_off(self, file: str, code: str) -> str | None:
        """Return the setting under which a rule is off in a file, or None if it is on."""
        layer = self._folder(_parent(file)).layers[-1]
        if not is_selected(layer.settings, code):
            return "ignore" if code.startswith(layer.settings.ignore) else "select"
        if layer.settings.no_suppressions or is_outside(file) or not layer.ignores(file, code):
            return None
        return "per-path-ignores"

    def is_excluded_by_flag(self, file: str) -> bool:
        return self._given.has_excludes and not is_outside(file) and self._given.covers(file)

    def baselines_in(self, folder: str) -> dict[Path, str]:
        """The baselines named at and above a folder, each with the folder of its settings."""
        layers = reversed(self._folder(folder).layers)
        return {one.settings.baseline: one.folder for one in layers if one.settings.baseline}

    def files_read(self) -> list[tuple[str, Settings]]:
        """The settings files met so far, by their path from the root, as they are written."""
        return [self._read[folder] for folder in sorted(self._read)]

    def files_below(self, run: Settings) -> list[tuple[str, Settings]]:
        """Of those, the ones in folders below the one that `run` comes from."""
        layers = (one.layers[-1] for one in self._folders.values())
        top = next(layer.folder for layer in layers if layer.settings is run)
        below = (
            folder for folder in sorted(self._read) if folder != top and is_within(folder, top)
        )
        return [self._read[folder] for folder in below]

    def _add_config(self, file: Path) -> None:
        """The named file holds everywhere. Only a pyproject.toml anchors patterns at its folder."""
        path, folder = relative(self.root, file), relative(self.root, file.parent)
        if self._home != self.root and not is_outside(path):
            file = self._home / path
            if not os.path.exists(file):
                return
        settings = read_settings(file, required=True) or Settings()
        self._read[""] = path, settings
        if file.name == "pyproject.toml" and folder and not is_outside(folder):
            self._files[""] = settings._replace(exclude=(), extend_exclude=(), per_path_ignores=())
            self._files[folder] = settings
        else:
            self._files[""] = settings

    def _layer_at(self, folder: str) -> _Layer | None:
        file = f"{self._home}/{folder}/pyproject.toml"
        found = self._searches and os.path.isfile(file)
        settings = read_settings(Path(file)) if found else self._files.get(folder)
        if found and settings:
            self._read[folder] = f"{folder}/pyproject.toml".lstrip("/"), settings
        return _Layer(folder, settings._replace(**self._flags)) if settings else None

    def _folder(self, folder: str) -> _Folder:
        if is_outside(folder):
            return self._folders[""]
        unseen = []
        above = folder
        while above not in self._folders:
            unseen.append(above)
            above = _parent(above)
        for one in reversed(unseen):
            layers = self._folders[_parent(one)].layers
            excluded = self.excludes(one, is_folder=True)
            layer = None if excluded else self._layer_at(one)
            self._folders[one] = _Folder((*layers, layer) if layer else layers, excluded)
        return self._folders[folder]


def locate(
    paths: Sequence[str], root: StrPath | None, supplied: Collection[str] = ()
) -> tuple[Path, str]:
    """The root, and below it the folder whose settings govern the run as a whole."""
    folder = common_folder([path for path in paths if path in supplied or os.path.exists(path)])
    if root is not None and not os.path.isdir(root):
        raise UsageError(f"the root {os.fspath(root)} is not a folder")
    top = find_root(folder) if root is None else Path(os.path.realpath(root))
    return top, relative(top, folder)


def is_selected(settings: Settings, code: str) -> bool:
    """The longer prefix decides, and `ignore` wins a tie."""
    return _longest(settings.select or ("X",), code) > _longest(settings.ignore, code)


def _from_root(root: Path, patterns: Sequence[str]) -> tuple[str, ...]:
    """Typed patterns start at the current folder, or at the root if that leads outside it."""

    def anchored(pattern: str) -> str:
        body = pattern.removeprefix("!").replace(os.sep, "/")
        sign, end = "!" * pattern.startswith("!"), "/" * body.endswith("/")
        if "/" not in body.rstrip("/") or body.startswith("**/"):
            return sign + body
        folders, _, name = body.rstrip("/").rpartition("/")
        plain = "/".join(takewhile(lambda one: not glob.has_magic(one), folders.split("/")))
        start = Path(os.path.realpath(plain or ("/" if body[0] == "/" else ".")))
        if not start.is_relative_to(root):
            return sign + body
        rest = f"{folders.removeprefix(plain)}/{name}".lstrip("/")
        return f"{sign}/{'/'.join([*map(glob.escape, start.relative_to(root).parts), rest])}{end}"

    return tuple(map(anchored, patterns))


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _longest(prefixes: Sequence[str], code: str) -> int:
    return max((len(prefix) for prefix in prefixes if code.startswith(prefix)), default=0)
