"""What a test does when the machine lacks a program or library that it needs."""

import os
import shutil

import pytest


def missing(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason} (with CI=true this test may not skip)", pytrace=False)
    pytest.skip(reason)


def program(*names):
    """The first of them that is on PATH."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not installed")
