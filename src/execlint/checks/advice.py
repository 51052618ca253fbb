"""What to use in place of a sink."""

from __future__ import annotations

from execlint.catalog.remedies import remedies
from execlint.checks.exposure import Exposure
from execlint.finding import Remedy
from execlint.flow.semantics import Semantics


def advise(semantics: Semantics, exposure: Exposure, evaluator: str) -> Remedy:
    model = exposure.sink.model
    remedy = remedies()[model.remedy or ("literal" if model.rule == "XEC101" else "container")]
    return Remedy(remedy.id, f"{remedy.title} (execlint remedy {remedy.id})")
