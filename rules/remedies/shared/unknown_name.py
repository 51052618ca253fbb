"""The error for a name that is not on offer."""

import builtins

from remedy import _REMEDY


def _unknown_name(name: str) -> NameError:
    """Return eval's own error, unless eval would have known the name."""
    remark = f"the {_REMEDY} remedy knows only the names that it is given"
    message = f"name {name!r} is not defined"
    error = NameError(f"{message}: {remark}" if name in vars(builtins) else message)
    setattr(error, "name", name)  # noqa: B010  (Python 3.9 has neither attribute)
    vars(error)["__notes__"] = [remark]
    return error
