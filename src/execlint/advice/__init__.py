"""What to use in place of a sink: clues give a purpose, and the purpose gives advice and a fix."""

from __future__ import annotations

from execlint.advice.clues import Clues
from execlint.advice.purpose import Purpose
from execlint.advice.purposes import purpose_of
from execlint.advice.rewrites import fix_for
from execlint.advice.wording import advice_for
from execlint.checks.exposure import Exposure
from execlint.finding import Remedy
from execlint.flow.semantics import Semantics


def advise(semantics: Semantics, exposure: Exposure, evaluator: str, remedy: str = "") -> Remedy:
    clues = Clues(semantics, exposure)
    purpose = Purpose(remedy) if remedy else purpose_of(clues)
    return Remedy(purpose.remedy, advice_for(clues, purpose, evaluator), fix_for(clues, purpose))
