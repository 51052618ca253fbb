"""Which words in a file could be a sink, and whether a file needs parsing at all.

Nothing here imports libcst.
"""

from execlint.checks.gate.guards import may_hold_guard
from execlint.checks.gate.libraries import Gate
from execlint.checks.gate.watched import INTERPRETER_WORDS, NODE_FIELD, REFLECTION, Watched

__all__ = ["INTERPRETER_WORDS", "NODE_FIELD", "REFLECTION", "Gate", "Watched", "may_hold_guard"]
