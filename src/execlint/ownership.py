"""Whether this process is execlint's own, and so may be tuned and forked. A caller's is not."""

import gc

_claims: list[bool] = []


def claim_process() -> None:
    _claims.append(True)
    # Loading modules frees little, so early collections are wasted.
    gc.set_threshold(100_000)


def owns_process() -> bool:
    return bool(_claims)
