"""What can come out of a library's call or object: the text that went into it."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import libcst as cst

from execlint.catalog.models import PassModel
from execlint.catalog.moves import spelling
from execlint.flow.questions import Flow
from execlint.flow.receivers import MAX_RARE_DEFINITIONS
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import ALL, WRITTEN, Field, Item, Result
from execlint.flow.values import UNKNOWN, Container, External, Instance, ProjectClass, is_vague
from execlint.syntax import nodes

_CHANGED = Mode.EDITED | Mode.FRAGMENT | Mode.PARSED | Mode.OPAQUE | Mode.LOCATOR
_MAX_CHAIN = 6
"""Parts of a path that are kept behind a method of an unknown object."""


def kept_by(flow: Flow, call: cst.Call, model: PassModel) -> list[cst.BaseExpression]:
    """For a call that opens a file, they make its path."""
    if model.effect == "closes":
        return [arg.value for arg in call.args]
    if model.effect not in ("keeps", "opens"):
        return _first_argument(call)
    is_method = model.matches([f"{UNKNOWN}.value.{nodes.called_name(call)}"])
    holder = _receiving_object(flow, call, is_method)
    given = _kept_arguments(flow, call) if model.effect == "keeps" else _first_argument(call)
    return [holder, *given] if holder else given


def is_fillable(flow: Flow, call: cst.Call) -> bool:
    """Whether it makes a buffer, list or syntax tree that can be added to afterwards."""
    is_list = spelling("makes-list").match(nodes.called_name(call))
    return bool(is_list) or any(map(spelling("fillable").match, flow.names(call.func)))


def quotes(flow: Flow, ref: Ref, call: cst.Call) -> bool:
    """Whether all of the text is a `repr`, which is read back as the value that it shows."""
    name, given = flow.builtin_name(call.func), nodes.positional(call)
    if ref.path or ref.mode & _CHANGED or len(given) != 1 or name not in ("str", "repr"):
        return False
    types = flow.types(given[0])
    is_list = nodes.called_name(given[0]) in ("split", "splitlines", "list", "dict")
    return name == "repr" or is_list or {*map(type, types)} == {Container}


def given_to_method(ref: Ref) -> list[Ref]:
    """The arguments of the methods that are called on a text, which can put them into it."""
    sites = (one.site for one in ref.path if isinstance(one, Result))
    return [
        ref.given(site, one, ()).adding(Mode.OPAQUE) for site in sites for one in site.everything()
    ]


def through_method(flow: Flow, ref: Ref) -> list[Ref]:
    """From a method's result to its object, which may yet turn out to be the project's."""
    call = ref.node
    if not isinstance(call, cst.Call):
        return []
    is_method = not call.args or hasattr(str, nodes.called_name(call))
    if isinstance(call.func, cst.Attribute):
        if not _receiving_object(flow, call, is_method):
            return []
    elif isinstance(call.func, cst.Name):
        return []
    is_known = isinstance(call.func, cst.Attribute) and not all(
        map(is_vague, flow.types(call.func))
    )
    if len(ref.path) > _MAX_CHAIN or Result in map(type, ref.path[0 if is_known else 2 :]):
        ref = ref.to(call, (), Mode.OPAQUE)
    return [flow.sources.through_callee(ref, call)]


def inputs(flow: Flow, ref: Ref) -> Iterator[Ref]:
    """What went into a value that cannot be seen into. It is taken to come out."""
    node, path = ref.node, ref.path
    seen = ref.found()
    first, second = (*path, None, None)[:2]
    is_called = isinstance(first, Field) and isinstance(second, Result)
    yield from _in_classes(flow, seen)
    if isinstance(node, cst.Call) and (Mode.LOST not in ref.mode or _is_construction(flow, node)):
        yield from _arguments(seen, node, None if is_called else first)
    is_taken = isinstance(first, Field) and is_called and spelling("transforms").match(first.name)
    called = second if is_taken or (is_called and isinstance(node, cst.ClassDef)) else first
    if isinstance(called, Result):
        # What an unknown factory is given is not what the methods of its product return.
        is_factory = called is first and Result in map(type, path[1:])
        site = called.site
        given = site.everything() if is_taken else [*site.positional, *site.rest] * (not is_factory)
        yield from (seen.given(site, one, ()).adding(Mode.OPAQUE) for one in given)
    is_object = isinstance(node, cst.Call) or (
        not is_called and isinstance(node, (cst.Param, cst.Name))
    )
    if (
        path
        and is_object
        and not isinstance(first, Result)
        and not ref.mode & (Mode.OPAQUE | Mode.GUESS)
    ):
        mode = Mode.OPAQUE if isinstance(node, cst.Call) else Mode.PLAIN
        yield seen.to(node, (WRITTEN, *((ALL,) if is_called else path)), mode)


def _is_construction(flow: Flow, call: cst.Call) -> bool:
    return any(isinstance(one, ProjectClass) for one in flow.types(call.func))


def _arguments(ref: Ref, call: cst.Call, part: object) -> list[Ref]:
    if isinstance(part, Field) and (given := nodes.keyword(call, part.name)):
        return [ref.to(given, ref.path[1:], Mode.OPAQUE)]
    is_object = nodes.called_name(call)[:1].isupper() and not isinstance(part, Field)
    kept = (
        arg.value
        for arg in call.args
        if not arg.keyword or (is_object and not spelling("connection").search(arg.keyword.value))
    )
    return [ref.to(one, (), Mode.OPAQUE) for one in kept]


def _in_classes(flow: Flow, ref: Ref) -> list[Ref]:
    """For an object whose making is not seen: its promised class, or those with its rare method."""
    depth = next((n for n, one in enumerate(ref.path) if isinstance(one, (Field, Result))), None)
    if depth is None or not isinstance(ref.node, (cst.Param, cst.Call)):
        return []
    types, path = flow.types_at(ref.node, ref.path[:depth]), ref.path[depth:]
    if promised := [one.node for one in types if isinstance(one, Instance) and not one.is_exact]:
        return [ref.within(None, one, path) for one in promised]
    name, is_called = getattr(path[0], "name", "*"), Result in map(type, path[1:2])
    if not is_called or not all(map(is_vague, types)) or spelling("common-method").match(name):
        return []
    is_weak = name.endswith("*") or ref.mode & (Mode.GUESS | Mode.OPAQUE)
    definers = [] if is_weak else flow.readers.definers(ref.node, name)
    is_rare = len({flow.classes.lineage(one)[-1] for one in definers}) <= MAX_RARE_DEFINITIONS
    return [ref.within(None, one, path).adding(Mode.GUESS) for one in definers if is_rare]


def stored_fields(flow: Flow, ref: Ref) -> Iterator[Ref]:
    """For a row that is fetched by a class of the project's, what it puts in that column."""
    called = [n for n, one in enumerate(ref.path) if isinstance(one, Result)]
    rest = ref.path[called[-1] + 1 :] if called else ref.path
    path = next((rest[n:] for n, one in enumerate(rest) if isinstance(one, Field)), None)
    node: cst.CSTNode = ref.node
    while path and isinstance(node, (cst.Call, cst.Attribute)):
        named = nodes.positional(node)[:1] if isinstance(node, cst.Call) else [node.value]
        for value in (value for one in named for value in flow.types(one)):
            if isinstance(value, ProjectClass):
                yield ref.within(None, value.node, path).adding(Mode.GUESS)
        node = node.func if isinstance(node, cst.Call) else node.value


def stored_items(flow: Flow, ref: Ref) -> Iterator[Ref]:
    """For a value that is fetched from a store by a literal key, what the project puts there."""
    call, path = ref.node, ref.path
    if not isinstance(call, cst.Call):
        return
    stores: list[cst.CSTNode] = [call]
    if holder := _receiving_object(flow, call, is_method=False):
        stores, path = flow.values(holder), (Item(flow.key(nodes.argument(call, 0))), *path)
    if not path or not isinstance(path[0], Item) or not isinstance(path[0].key, str):
        return
    for store in (one for one in stores if isinstance(one, cst.Call)):
        for same in (store, *flow.tree.spelt_like(store, flow.tree.module(store).root)):
            yield ref.within(None, same, (WRITTEN, *path)).adding(Mode.OPAQUE | Mode.GUESS)


def _receiving_object(flow: Flow, call: cst.Call, is_method: bool) -> cst.BaseExpression | None:
    """The receiver of a method, but not the module of a function.

    What is imported from a library could be either, and `is_method` decides.
    """
    holder = nodes.receiver(call)
    values = flow.types(holder)
    names = [one.name.split(".") if isinstance(one, External) else [""] for one in values]
    is_imported = bool(names) and all(part.isidentifier() for name in names for part in name)
    if not is_imported or (is_method and not all(map(_is_module, names))):
        return holder
    sources = (one for one in flow.models.sources if one.via == "value")
    return holder if flow.model(sources, holder) else None


def _is_module(name: list[str]) -> bool:
    return len(name) == 1 or (name[0] in sys.stdlib_module_names and name[0] != "builtins")


def _first_argument(call: cst.Call) -> list[cst.BaseExpression]:
    """Or every argument, where all go by keyword and none is known to be the first."""
    first = nodes.argument(call, 0, "source", "file")
    return [first] if first else [arg.value for arg in call.args]


def _kept_arguments(flow: Flow, call: cst.Call) -> list[cst.BaseExpression]:
    if flow.is_one_of(call.func, "ast.keyword"):
        return [*filter(None, [nodes.argument(call, 1, "value")])]
    named = ((nodes.last_name(arg.keyword or arg.value), arg.value) for arg in call.args)
    return [value for name, value in named if not spelling("setting").search(name)]
