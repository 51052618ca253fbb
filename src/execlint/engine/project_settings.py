"""A project: its root, and the settings that hold at each place below it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from execlint.config import Settings, read_settings
from execlint.engine.path_patterns import PathPatterns
from execlint.engine.roots import StrPath, common_folder, find_root, is_outside, relative
from execlint.errors import UsageError


class _Layer:
    """One settings file. Its patterns are relative to `folder`."""

    def __init__(self, folder: str, settings: Settings) -> None:
        self.settings = settings
        self._prefix = f"{folder}/" if folder else ""
        self._exclude = _patterns(settings.exclude)
        self._ignores = [(_patterns([glob]), codes) for glob, codes in settings.per_path_ignores]

    def excludes(self, path: str, is_folder: bool) -> bool:
        return bool(self._exclude.verdict(path.removeprefix(self._prefix), is_folder))

    def ignores(self, file: str, code: str) -> bool:
        below = file.removeprefix(self._prefix)
        return any(code.startswith(codes) and paths.covers(below) for paths, codes in self._ignores)


def _patterns(globs: Sequence[str]) -> PathPatterns:
    return PathPatterns(glob[1:] if glob.startswith("./") else glob for glob in globs)


class _Folder(NamedTuple):
    layers: tuple[_Layer, ...]
    """Outermost first."""
    excluded: bool = False

    def excludes(self, path: str, is_folder: bool) -> bool:
        for layer in self.layers:
            if layer.settings.exclude and layer.excludes(path, is_folder):
                return True
        return self.excluded


class ProjectSettings:
    """Settings depend on where a file lies, never on how it was named.

    `flags` are values for the fields of `Settings`, and win over every settings file.
    """

    def __init__(
        self,
        root: Path,
        *,
        config: StrPath | None = None,
        isolated: bool = False,
        flags: Mapping[str, Any] = {},
    ) -> None:
        if isolated and config is not None:
            raise UsageError("--config and --isolated cannot be used together")
        self.root = root
        self._flags = {"ignore": (), **flags} if "select" in flags else flags
        self._searches = not isolated and config is None
        self._files: dict[str, Settings] = {}
        if config is not None:
            self._add_config(Path(config))
        top = self._layer_at("") or _Layer("", replace(Settings(), **self._flags))
        self._folders = {"": _Folder((top,))}

    def settings_in(self, folder: str) -> Settings:
        return self._folder(folder).layers[-1].settings

    def settings_for(self, file: str) -> Settings:
        return self.settings_in(_parent(file))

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
        """Whether a rule is on in a file. The longer prefix decides; `ignore` wins a tie."""
        layer = self._folder(_parent(file)).layers[-1]
        settings = layer.settings
        if _longest(settings.select or ("X",), code) <= _longest(settings.ignore, code):
            return False
        return settings.no_suppressions or is_outside(file) or not layer.ignores(file, code)

    def _add_config(self, file: Path) -> None:
        """The named file holds everywhere. Only a pyproject.toml anchors patterns at its folder."""
        settings = read_settings(file, required=True) or Settings()
        folder = relative(self.root, file.parent)
        if file.name == "pyproject.toml" and folder and not is_outside(folder):
            self._files[""] = replace(settings, exclude=(), per_path_ignores=())
            self._files[folder] = settings
        else:
            self._files[""] = settings

    def _layer_at(self, folder: str) -> _Layer | None:
        file = f"{self.root}/{folder}/pyproject.toml"
        found = self._searches and os.path.isfile(file)
        settings = read_settings(Path(file)) if found else self._files.get(folder)
        return _Layer(folder, replace(settings, **self._flags)) if settings else None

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


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _longest(prefixes: Sequence[str], code: str) -> int:
    return max((len(prefix) for prefix in prefixes if code.startswith(prefix)), default=0)
