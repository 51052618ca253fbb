"""Programs that some tests need. A developer may lack them; CI may not."""

import shutil

from requirements import missing


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not installed")
