"""The words that people screen code for."""

SCREENED_WORD = (
    r"__|\bimport|\bexec\b|\beval\b|\bos\b|\bsys\b|subprocess|\bopen\b|\blambda\b|shutil"
    r"|\bsocket\b|[gs]etattr|globals|builtins|\bcompile\b|\brm\b"
)
SCREENED_LITERAL = rf"""["'](?:\\b|\W)?(?!__main__)(?:{SCREENED_WORD}|_["']|0123456789)"""
"""A superset of the literals that a text filter with no loop or pattern can be made of."""
