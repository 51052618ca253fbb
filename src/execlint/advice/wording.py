"""Puts a purpose and its rewrites into the sentences that follow "use instead: "."""

from __future__ import annotations

from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft
from execlint.advice.purposes import Purpose
from execlint.catalog.remedies import remedies
from execlint.finding import Origin

MAX_CODE = 90


def advice_for(
    clues: Clues, purpose: Purpose, evaluator: str, fix: Draft | None, replacement: Draft | None
) -> str:
    if clues.origin is Origin.OWN:
        is_file = clues.trace.loads_file
        kept = "only people you trust can write that file" if is_file else "the text stays your own"
        way = (
            "" if purpose.remedy == "trusted" else f" Otherwise {remedies()[purpose.remedy].title}."
        )
        return f"nothing, while {kept}.{way}"
    if purpose.remedy == "trusted" and clues.host_application:
        return (
            f"keep it, since the code drives {clues.host_application} and no sandbox reaches that. "
            "Offer fixed tools in place of code, or have a person approve each program, and run "
            f"{clues.host_application} in a virtual machine that holds no secrets."
        )
    codes = dict.fromkeys(f"`{_short(draft.code)}`" for draft in (fix, replacement) if draft)
    calls = " or the stricter ".join(codes)
    way = own_evaluator(evaluator) if evaluator else way_with(purpose.remedy, calls)
    if not purpose.certainty:
        return f"{way}. If it has to run any Python, {remedies()['container'].title}."
    if purpose.remedy == "container" and clues.origin is Origin.HTTP:
        return f"{way}. For code from strangers, {remedies()['gvisor'].title}."
    return f"{way}."


def way_with(id: str, calls: str) -> str:
    return f"{remedies()[id].title}, with {calls}" if calls else remedies()[id].title


def own_evaluator(evaluator: str, text: str = "") -> str:
    return f"give it to your own evaluator, `{evaluator}{f'({text})' if text else ''}`"


def _short(code: str) -> str:
    if len(code) <= MAX_CODE and code.isprintable():
        return code
    return f"{code.partition('(')[0][:MAX_CODE]}(...)" if "(" in code else "..."
