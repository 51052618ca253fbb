"""This repository's own files, for the tests that read them."""

from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def page(name):
    """The text of a file under docs/."""
    return (CHECKOUT / "docs" / name).read_text(encoding="utf-8")
