"""Which of the things given to a library's call can end up in its result."""

from __future__ import annotations

import re
import sys

import libcst as cst

from execlint.catalog.models import PassModel
from execlint.flow.semantics import Semantics
from execlint.flow.values import UNKNOWN, External
from execlint.syntax import nodes

_SETTING = re.compile(r"(?:encoding|charset|^flags|^co_(?:name|qualname|filename|firstlineno))$")
"""An argument that says how text is converted or labelled, and is no part of it."""


def inputs(semantics: Semantics, call: cst.Call, model: PassModel) -> list[cst.BaseExpression]:
    """For a call that opens a file, they make its path."""
    if model.effect not in ("keeps", "opens"):
        return _first_argument(call)
    is_method = model.matches([f"{UNKNOWN}.value.{nodes.called_name(call)}"])
    holder = receiving_object(semantics, call, is_method)
    given = _kept_arguments(semantics, call) if model.effect == "keeps" else _first_argument(call)
    return [holder, *given] if holder else given


def receiving_object(
    semantics: Semantics, call: cst.Call, is_method: bool
) -> cst.BaseExpression | None:
    """The receiver of a method, but not the module of a function.

    What is imported from a library could be either, and `is_method` decides.
    """
    holder = nodes.receiver(call)
    values = semantics.resolver.resolve(holder)
    names = [one.name.split(".") if isinstance(one, External) else [""] for one in values]
    is_imported = bool(names) and all(part.isidentifier() for name in names for part in name)
    if not is_imported or (is_method and not all(map(_is_module, names))):
        return holder
    sources = (one for one in semantics.models.sources if one.via == "value")
    return holder if semantics.model(sources, holder) else None


def _is_module(name: list[str]) -> bool:
    return len(name) == 1 or (name[0] in sys.stdlib_module_names and name[0] != "builtins")


def _first_argument(call: cst.Call) -> list[cst.BaseExpression]:
    """Or every argument, where all go by keyword and none is known to be the first."""
    first = nodes.argument(call, 0, "source", "file")
    return [first] if first else [arg.value for arg in call.args]


def _kept_arguments(semantics: Semantics, call: cst.Call) -> list[cst.BaseExpression]:
    if semantics.resolver.is_one_of(call.func, "ast.keyword"):
        return [*filter(None, [nodes.argument(call, 1, "value")])]
    named = ((nodes.last_name(arg.keyword or arg.value), arg.value) for arg in call.args)
    return [value for name, value in named if not _SETTING.search(name)]
