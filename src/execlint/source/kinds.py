"""What a file's path says about it."""

import re
from functools import lru_cache

_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?/|testing/|test_[^/]*$|[^/]*_tests?\.py$|(?:conftest|tests?)\.py$)",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**14)
def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))
