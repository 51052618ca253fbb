"""The closed sets of names that the source shows a text to choose from."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from keyword import iskeyword
from typing import NamedTuple

import libcst as cst

from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Obstacle
from execlint.advice.variables import check_visible, is_set
from execlint.flow.templates import HOLE
from execlint.flow.values import Alias, External, Instance, ProjectClass, ProjectModule, Value
from execlint.syntax import nodes
from execlint.syntax.conditions import membership
from execlint.syntax.words import word_set

MAX_CHOICES = 40
PUT_IN_A_DICT = "put its choices in a dict"


class Holds(Enum):
    """What the names after a dot are looked up in."""

    MATHS = auto()
    OWN_OBJECT = auto()
    OWN_MODULE = auto()
    LIBRARY = auto()
    UNKNOWN = auto()


class Holder(NamedTuple):
    kind: Holds
    classes: list[cst.ClassDef]
    """For one of the project's own objects."""


def holder_named(clues: Clues, dotted: str) -> Holder:
    """Return what a dotted name in the text's fixed parts stands for at the sink."""
    root = dotted.partition(".")[0]
    check_visible(clues, root)
    scopes, home = clues.flow.scopes, clues.home(root)
    if home is None:
        return Holder(Holds.LIBRARY, [])
    places: list[cst.CSTNode] = [binding.target for binding in scopes.bindings(home, root)]
    if root == dotted:
        return holder_of(clues, places)
    if holder_of(clues, places).kind is Holds.LIBRARY or "__" in dotted:
        return Holder(Holds.LIBRARY, [])
    within = clues.tree.class_of(home) or home
    spelt = map(clues.tree.reference, clues.tree.names(dotted.rpartition(".")[2], within))
    return holder_of(clues, [node for node in spelt if nodes.dotted(node) == dotted])


def holder_of(clues: Clues, places: Iterable[cst.CSTNode]) -> Holder:
    values = [value for place in places for value in _types(clues, place)]
    kinds = {_kind(value) for value in values if not isinstance(value, Alias)}
    if Holds.LIBRARY in kinds:
        return Holder(Holds.LIBRARY, [])
    classes = [value.node for value in values if isinstance(value, Instance | ProjectClass)]
    if classes and kinds <= {Holds.OWN_OBJECT, Holds.UNKNOWN}:
        return Holder(Holds.OWN_OBJECT, list(dict.fromkeys(classes)))
    return Holder(kinds.pop() if len(kinds) == 1 else Holds.UNKNOWN, [])


def _types(clues: Clues, place: cst.CSTNode) -> Iterable[Value]:
    scopes = clues.flow.scopes
    binding = scopes.binding(place) if isinstance(place, cst.BaseExpression) else None
    if binding and isinstance(binding.owner, cst.Param):
        place = binding.owner
    elif binding and not binding.unpacked:
        place = scopes.assigned(binding) or place
    return clues.project_flow.all_types(place)


def _kind(value: Value) -> Holds:
    if isinstance(value, Instance | ProjectClass):
        return Holds.OWN_OBJECT
    if isinstance(value, ProjectModule):
        return Holds.OWN_MODULE
    if not isinstance(value, External) or value.is_unknown:
        return Holds.UNKNOWN
    if value.name in vocabulary.MATHS_MODULES:
        return Holds.MATHS
    is_made = "(" in value.name and not vocabulary.GIVES_MODULE.search(value.name)
    return Holds.UNKNOWN if is_made else Holds.LIBRARY


def shown_choices(clues: Clues, node: cst.BaseExpression) -> list[str]:
    """Return the texts that a test, an option's `choices` or all of its callers allow."""
    tree, flow = clues.tree, clues.flow
    tables = [nodes.keyword(clues.text.option, "choices")] if clues.text.option else []
    for test, holds in flow.control.conditions(clues.sink.node):
        found = membership(test)
        if found and found[2] == holds and tree.compact(found[0]) == tree.compact(node):
            tables.append(found[1])
    for table in filter(None, tables):
        texts = [nodes.string_value(item) for item in flow.items(table)]
        if texts and None not in texts:
            return [text for text in texts if text]
    # One constant is only an example, as a default is.
    constants = clues.text.choices(node)
    return constants if len(set(constants)) > 1 else []


def methods_of(clues: Clues, holder: Holder, pattern: str) -> list[str]:
    """Return the methods that the holder's classes define and that fit a name with holes."""
    classes, fits = clues.project_flow.classes, name_test(pattern)

    def defined(definition: cst.ClassDef) -> list[str]:
        methods = [one for base in classes.lineage(definition) for one in clues.tree.methods(base)]
        names = [method.name.value for method in methods if not _is_accessor(method)]
        return [name for name in dict.fromkeys(names) if fits.fullmatch(name)]

    own = defined(holder.classes[0])
    heirs = [heir for definition in holder.classes for heir in classes.subclasses(definition)]
    for other in (*holder.classes[1:], *heirs):
        if set(defined(other)) != set(own):
            raise Obstacle(
                f"`{other.name.value}` has other methods to choose from; {PUT_IN_A_DICT}"
            )
    return own


def _is_accessor(method: cst.FunctionDef) -> bool:
    return nodes.is_property(method) or bool(
        {"setter", "deleter"} & {*nodes.decorator_names(method)}
    )


def name_test(pattern: str) -> re.Pattern[str]:
    """Return a test for the names that fit. A hole never starts with an underscore."""
    parts = [re.escape(part) for part in pattern.split(HOLE)]
    return re.compile(r"(?!__)" + r"[^\W_]\w*".join(parts))


def variables_like(clues: Clues, pattern: str) -> list[str]:
    """Return the names in the sink's reach that fit a name with holes."""
    fits = name_test(pattern)
    if any(map(fits.fullmatch, dir(builtins))):
        raise Obstacle(f"the name may be a builtin's; {PUT_IN_A_DICT}")
    words = sorted(filter(fits.fullmatch, word_set(clues.module.code)))
    own = clues.tree.qualified_name(clues.sink.node).split(".")
    return [word for word in words if word not in own and clues.home(word)]


def check_defined(clues: Clues, name: str) -> None:
    """A table reads all of its variables at once, so each must be set whichever is chosen."""
    check_visible(clues, name)
    home = clues.home(name)
    if home is None:
        if not hasattr(builtins, name):
            raise Obstacle(f"`{name}` is one of the choices, and is not seen to be defined")
    elif not any(is_set(clues, binding) for binding in clues.flow.scopes.bindings(home, name)):
        raise Obstacle(f"`{name}` is one of the choices, and may not be set at the call")


def table(entries: Mapping[str, str]) -> str:
    """Return a dict display of these expressions by their keys. Raises unless it is fit to read."""
    if not entries:
        raise Obstacle(f"the source does not show what the text may choose; {PUT_IN_A_DICT}")
    if len(entries) > MAX_CHOICES:
        raise Obstacle(f"the text may choose from {len(entries)} names; {PUT_IN_A_DICT}")
    for key in entries:
        parts = key.split(".")
        if not all(part.isidentifier() and not iskeyword(part) for part in parts):
            raise Obstacle(f"the choice {key!r} is more than a name")
        if parts[-1] in vocabulary.UNLISTABLE or parts[-1].startswith("__"):
            raise Obstacle(f"the text may choose `{key}`, through which it could still run code")
    return "{" + ", ".join(f'"{key}": {value}' for key, value in entries.items()) + "}"


def private_option(listed: str) -> str:
    """Return the argument that offers the private names that a table spells out, if it has any."""
    return "private=True" if re.search(r"""["']_\w*["']:""", listed) else ""
