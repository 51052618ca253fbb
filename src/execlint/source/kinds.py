"""What a file's path says about it."""

import re

_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?/|testing/|test_[^/]*$|[^/]*_tests?\.py$|(?:conftest|tests?)\.py$)",
    re.IGNORECASE,
)


def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))
