"""Whether this process is execlint's own, and so may be tuned and forked. A caller's is not."""

import atexit
import gc

_claims: list[bool] = []


def claim_process() -> None:
    _claims.append(True)
    # Collections are wasted while modules load, which frees little, and at the end.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def owns_process() -> bool:
    return bool(_claims)
