"""Where the shipped data lies."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the data inside the package; an editable install reads the checkout.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent.parent

RULES = _DATA / "rules"
EXAMPLES = _DATA / "fixtures" / "examples"
