"""What a test does when the machine lacks a program or library that it needs."""

import os

import pytest


def missing(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(f"{reason} (with CI=true this test may not skip)", pytrace=False)
    pytest.skip(reason)
