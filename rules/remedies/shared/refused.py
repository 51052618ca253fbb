"""The error of every remedy that is too narrow to run code."""

from remedy import _REMEDY


class Refused(SyntaxError, ValueError):
    """Text that Python might run and this module will not. Handlers of bad input catch it."""

    def __init__(self, cause: object) -> None:
        ending = f" (refused by the {_REMEDY} remedy)"
        super().__init__(str(cause).replace(ending, "") + ending)
