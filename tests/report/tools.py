"""Programs that some tests need. A developer may lack them; CI may not."""

import os
import shutil

import pytest


def missing(what):
    if os.environ.get("CI") == "true":
        pytest.fail(f"{what} must be installed in CI")
    pytest.skip(f"{what} is not installed")


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(names[0])
