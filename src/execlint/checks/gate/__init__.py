"""Which rules a file triggers, and which of its words could be a sink.

A gate only saves work, so it may err only towards yes. Nothing here imports libcst.
"""

from execlint.checks.gate.sink_words import Gate, OpenGate
from execlint.checks.gate.watched import REFLECTION, Watched

__all__ = ["REFLECTION", "Gate", "OpenGate", "Watched"]
