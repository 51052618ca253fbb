"""The closed sets of names that the source shows a text to choose from."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from keyword import iskeyword
from typing import NamedTuple

from execlint import ir
from execlint.advice import vocabulary
from execlint.advice.clues import Clues
from execlint.advice.drafts import Obstacle
from execlint.advice.reach import is_set
from execlint.advice.surroundings import all_types
from execlint.advice.variables import check_visible
from execlint.advice.written import code_of
from execlint.flow.objects import Alias, External, Instance, ProjectModule, Type
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE
from execlint.ir import Instruction, is_operator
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
    classes: list[ir.Class]
    """For one of the project's own objects."""


def holder_named(clues: Clues, dotted: str) -> Holder:
    """Return what a dotted name in the text's fixed parts stands for at the sink."""
    root, *attributes = dotted.split(".")
    check_visible(clues, root)
    variable = clues.variable(root)
    if variable is None or any(name.startswith("__") for name in attributes):
        return Holder(Holds.LIBRARY, [])
    holder = holder_of(clues.flow, variable.definitions)
    if not attributes or holder.kind is Holds.LIBRARY:
        return holder
    within = (
        variable.scope.parent if isinstance(variable.scope.parent, ir.Class) else variable.scope
    )
    named = [
        mention
        for mention in ir.mentions(within, attributes[-1])
        if ir.spot(mention).text == dotted
    ]
    values = [
        mention.value if isinstance(mention, ir.SetAttribute) else mention for mention in named
    ]
    return holder_of(clues.flow, values)


def holder_of(flow: Flow, values: Iterable[Instruction]) -> Holder:
    types = [found for value in values for found in all_types(flow, value)]
    kinds = {_kind(found) for found in types if not isinstance(found, Alias)}
    if Holds.LIBRARY in kinds:
        return Holder(Holds.LIBRARY, [])
    classes = [found.of for found in types if isinstance(found, Instance)]
    classes += [found for found in types if isinstance(found, ir.Class)]
    if classes and kinds <= {Holds.OWN_OBJECT, Holds.UNKNOWN}:
        return Holder(Holds.OWN_OBJECT, list(dict.fromkeys(classes)))
    return Holder(kinds.pop() if len(kinds) == 1 else Holds.UNKNOWN, [])


def _kind(value: Type) -> Holds:
    if isinstance(value, Instance | ir.Class):
        return Holds.OWN_OBJECT
    if isinstance(value, ProjectModule):
        return Holds.OWN_MODULE
    if not isinstance(value, External) or value.is_unknown:
        return Holds.UNKNOWN
    if value.name in vocabulary.MATHS_MODULES:
        return Holds.MATHS
    is_made = "(" in value.name and not vocabulary.GIVES_MODULE.search(value.name)
    return Holds.UNKNOWN if is_made else Holds.LIBRARY


def shown_choices(clues: Clues, part: Instruction) -> list[str]:
    """Return the texts that a test, an option's `choices` or all of its callers allow."""
    tables = [clues.text.option.keyword("choices")] if clues.text.option else []
    for assumed in ir.conditions(clues.sink.value.block):
        tested, listed, agrees = ir.compared(assumed.test, assumed.outcome)
        if (
            agrees
            and is_operator(assumed.test, "in", "not in")
            and code_of(tested) == code_of(part)
        ):
            tables.append(listed)
    for table in filter(None, tables):
        texts = [ir.text_of(item) for item in clues.flow.items(table)]
        if texts and None not in texts:
            return [text for text in texts if text]
    # One constant is only an example, as a default is.
    constants = clues.text.choices(part)
    return constants if len(set(constants)) > 1 else []


def methods_of(flow: Flow, holder: Holder, pattern: str) -> list[str]:
    """Return the methods that the holder's classes define and that fit a name with holes."""
    fits = name_test(pattern)

    def defined(owner: ir.Class) -> list[str]:
        members = [member for base in flow.classes.lineage(owner) for member in base.definitions()]
        names = [member.name for member in members if not _is_accessor(member)]
        return [name for name in dict.fromkeys(names) if fits.fullmatch(name)]

    own = defined(holder.classes[0])
    heirs = [heir for owner in holder.classes for heir in flow.places.subclasses(owner)]
    for other in (*holder.classes[1:], *heirs):
        if set(defined(other)) != set(own):
            raise Obstacle(f"`{other.name}` has other methods to choose from; {PUT_IN_A_DICT}")
    return own


def _is_accessor(member: ir.Definition) -> bool:
    return any(name.endswith(("property", "setter", "deleter")) for name in member.decorator_names)


def name_test(pattern: str) -> re.Pattern[str]:
    """Return a test for the names that fit. A hole never starts with an underscore."""
    parts = [re.escape(part) for part in pattern.split(HOLE)]
    return re.compile(r"(?!__)" + r"[^\W_]\w*".join(parts))


def variables_like(clues: Clues, pattern: str) -> list[str]:
    """Return the names in the sink's reach that fit a name with holes."""
    fits = name_test(pattern)
    if any(map(fits.fullmatch, dir(builtins))):
        raise Obstacle(f"the name may be a builtin's; {PUT_IN_A_DICT}")
    words = sorted(filter(fits.fullmatch, word_set(clues.file.code)))
    own = clues.scope.qualified_name.split(".")
    return [word for word in words if word not in own and clues.variable(word)]


def check_defined(clues: Clues, name: str) -> None:
    """A table reads all of its variables at once, so each must be set whichever is chosen."""
    check_visible(clues, name)
    variable = clues.variable(name)
    if variable is None and not hasattr(builtins, name):
        raise Obstacle(f"`{name}` is one of the choices, and is not seen to be defined")
    if variable and not is_set(clues.flow, variable, clues.sink.value):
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
