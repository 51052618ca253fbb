"""What a file's path says about it."""

import re
from functools import lru_cache

from execlint.finding import Context

_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?/|testing/|test_[^/]*$|[^/]*_tests?\.py$|(?:conftest|tests?)\.py$)",
    re.IGNORECASE,
)
_EXAMPLE_PATH = re.compile(
    r"(?:^|/)(?:examples?|samples?|demos?|cookbooks?|tutorials?|docs?|docs_src)/", re.IGNORECASE
)


@lru_cache(maxsize=2**14)
def is_test(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


@lru_cache(maxsize=2**14)
def context_of(path: str) -> Context:
    if is_test(path):
        return "test"
    return "example" if _EXAMPLE_PATH.search(path) else "production"
