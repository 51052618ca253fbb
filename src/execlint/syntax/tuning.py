"""Speed-ups that change the whole process, and so are only for execlint's own workers."""

import gc
from abc import ABCMeta

import libcst as cst


class _ConcreteMeta(ABCMeta):
    """No class is registered as a virtual libcst node, so the plain test gives the same answer."""

    __instancecheck__ = type.__instancecheck__


def tune_process() -> None:
    kinds: list[type] = [cst.CSTNode]
    for kind in kinds:
        if type(kind) is ABCMeta:
            kind.__class__ = _ConcreteMeta
            kinds += kind.__subclasses__()
    # Nodes are compared by identity, in Python code; and the parser's need no validation.
    for name, plain in (
        ("__eq__", object.__eq__),
        ("__hash__", object.__hash__),
        ("__post_init__", tuple),
    ):
        for kind in kinds:
            if name in vars(kind):
                setattr(kind, name, plain)
    # Parsing allocates much and frees little, so frequent collections are wasted.
    gc.freeze()
    gc.set_threshold(2_000_000, 2, 2)
    gc.enable()
