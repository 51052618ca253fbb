"""Decide a rule written in CEL, such as `user.age >= 18 && country in ["FR", "DE"]`.

Needs: pip install cel-expr-python
"""

from __future__ import annotations

from collections.abc import Mapping

from cel_expr_python import cel  # type: ignore[import-untyped]

from shared.refused import Refused

MAX_LENGTH = 2_000
# The other macros (all, exists, map, filter) bind a name, so a short rule could double a value
# again and again. Without them, each part of a rule is worked out once.
_CONFIG = "stdlib: {include_macros: [has]}"


_REMEDY = "condition"


def holds(text: str, names: Mapping[str, object] | None = None) -> bool:
    """Return whether the rule is true of `names`, which hold plain data.

    Raises ValueError unless the rule comes out as true or false: an error is never a yes.
    """
    if len(text) > MAX_LENGTH:
        raise Refused(f"the text is longer than {MAX_LENGTH} characters")
    data = dict(names or {})
    try:
        environment = cel.NewEnv(
            config=cel.NewEnvConfigFromYaml(_CONFIG), variables=dict.fromkeys(data, cel.Type.DYN)
        )
        outcome = environment.compile(text).eval(data=data)
    except (RuntimeError, TypeError) as error:
        raise Refused(f"cannot decide the rule: {error}") from error
    # CEL returns its run-time errors as values.
    if outcome.type() == cel.Type.ERROR:
        raise Refused(f"cannot decide the rule: {outcome.value()}")
    if outcome.type() != cel.Type.BOOL:
        raise Refused(f"the rule gives {outcome.type().name()}, not true or false")
    return outcome.value() is True
