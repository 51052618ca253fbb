"""Which files are archives. Every run asks, so this loads no reader."""

import os
from collections.abc import Container

ZIP_SUFFIXES = (".whl", ".zip", ".egg", ".pyz")
TAR_SUFFIXES = (".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tar.xz", ".txz", ".tar")


def is_archive(path: str, supplied: Container[str] = ()) -> bool:
    """`supplied` files need not exist."""
    return has_archive_name(path) and (path in supplied or os.path.isfile(path))


def has_archive_name(path: str) -> bool:
    return path.lower().endswith(ZIP_SUFFIXES + TAR_SUFFIXES)
