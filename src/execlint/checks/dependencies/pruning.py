"""Which steps count inside a package, where a route must hold for callers that were not read."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import libcst as cst

from execlint.catalog.moves import spelling
from execlint.checks.dependencies.allowance import QUESTIONS_PER_STEP, meter_of
from execlint.checks.dependencies.handovers import is_modelled
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH, REPLACED, Field, Item, Result, Selector, Slot
from execlint.flow.values import Instance, ProjectClass, ProjectFunction
from execlint.syntax import nodes

_NO_TEXT = Mode.DOUBT | Mode.QUOTED | Mode.FIXED | Mode.CUT
_REWORKED = Mode.FRAGMENT | Mode.EDITED
MAX_PATH = 4
MAX_UNNAMED_PARTS = 2
"""Items of items of items are what a loop that rebuilds a collection comes to."""
MAX_POSITION = 6
MAX_STEPS = 1000


class Pruning:
    """Also notes which class an object must have, for a route through `self` to be taken."""

    def __init__(self, flow: Flow, questions: int) -> None:
        self._store = meter_of(flow)
        self._last_question = self._store.asked + questions
        self._per_step = min(QUESTIONS_PER_STEP, questions // 2)
        self.flow, self.tree, self.classes = flow, flow.tree, flow.classes
        self._needed: dict[Ref, cst.ClassDef | None] = {}
        self._firsts: dict[object, Ref] = {}
        self.is_open = False
        """Whether a step was left out that could lead to text which is no constant."""

    def __call__(self, ref: Ref, edges: Callable[[Ref], Iterable[Ref]]) -> list[Ref]:
        if self._store.asked > self._last_question or len(self._firsts) > MAX_STEPS:
            self._store.overruns += 1
        elif not self.is_in_modelled_call(ref):
            # Where the whole package is too much to search, the step's own file is not.
            for search in (edges, self.flow.in_file.sources):
                with self._store.allowance(self._per_step):
                    found = search(ref) or ()
                    return [self._first_like(one) for one in found if self._keeps(ref, one)]
        self.is_open = True
        return []

    def _first_like(self, ref: Ref) -> Ref:
        """How the text was edited on the way makes no other inlet, so one such step is enough."""
        mode = ref.mode | _REWORKED if ref.mode & _REWORKED else ref.mode
        return self._firsts.setdefault((ref.node, ref.path, mode, ref.stack), ref)

    def _keeps(self, ref: Ref, following: Ref) -> bool:
        if following.mode & _NO_TEXT or following.path[:1] == (REPLACED,):
            return False
        is_kept = self._counts(ref, following) and self._suits_class(ref, following)
        self.is_open |= not is_kept
        return is_kept

    def _counts(self, ref: Ref, following: Ref) -> bool:
        node, mode = following.node, following.mode
        if Mode.LOST in mode and isinstance(node, cst.Param | cst.ClassDef):
            return False
        if any(map(_is_made_up, following.path)) or self._is_folder_left_behind(ref, following):
            return False
        unnamed = sum(map(_is_unnamed, following.path))
        if Mode.GUESS in mode or len(following.path) > MAX_PATH or unnamed > MAX_UNNAMED_PARTS:
            return False
        if Mode.OPAQUE & mode & ~ref.mode and not self._takes_text_out(ref):
            return False
        is_indirect = Mode.OPAQUE in mode or Mode.IDENTIFIER in mode
        is_part = bool(following.path) and Result not in map(type, following.path[:2])
        return not (is_indirect and (Mode.LOCATOR in mode or is_part))

    def _is_folder_left_behind(self, ref: Ref, following: Ref) -> bool:
        """Of `basename(join(folder, name))`, only the name is left."""
        if not isinstance(ref.node, cst.Call) or not self._calls(ref.node, "joins-paths"):
            return False
        is_folder = following.node in nodes.positional(ref.node)[:-1]
        later = (one for one in ref.trail() if one.path[:1] != (Item(0),))
        return is_folder and any(self._calls(one.node, "takes-file-name") for one in later)

    def _calls(self, node: cst.CSTNode, kind: str) -> bool:
        names = self.flow.names(node.func) if isinstance(node, cst.Call) else []
        return any(map(spelling(kind).match, names))

    def _takes_text_out(self, ref: Ref) -> bool:
        """Whether an unread call is given some text and returns some, or what it parsed from it."""
        is_call = len(ref.path) == 1 and isinstance(ref.path[0], Result)
        calls = [ref.node, *(one.site.node for one in ref.path[:2] if isinstance(one, Result))]
        is_parser = any(spelling("parser").match(nodes.called_name(one)) for one in calls)
        return not ref.path or is_call or is_parser

    def is_in_modelled_call(self, ref: Ref) -> bool:
        function = self.tree.function_of(ref.node) if isinstance(ref.node, cst.Param) else None
        if not isinstance(function, cst.FunctionDef) or ref.frame_of(function):
            return False
        owner = self.tree.class_of(function)
        is_constructor = owner and function.name.value in ("__init__", "__new__")
        method = ProjectFunction(function, bound=owner is not None)
        value = ProjectClass(owner) if owner and is_constructor else method
        return is_modelled(self.flow, self.flow.names_of(value))

    def class_at(self, ref: Ref) -> cst.ClassDef | None:
        """For a step in a method or a class, the least that the object must be an instance of."""
        needed = self._needed.get(ref)
        is_class = isinstance(ref.node, cst.ClassDef)
        owner = ref.node if is_class else self.tree.class_of(self.tree.frame(ref.node))
        if not isinstance(owner, cst.ClassDef):
            return None
        return needed if needed and owner in self.classes.lineage(needed) else owner

    def _suits_class(self, ref: Ref, following: Ref) -> bool:
        needed = self._needed.get(ref)
        parameter = ref.node if isinstance(ref.node, cst.Param) and not ref.stack else None
        if parameter or isinstance(ref.node, cst.ClassDef):
            needed = self.class_at(ref)
        is_passed = parameter and following.node is not parameter
        call = self.tree.call_given(following.node) if is_passed else None
        if call and parameter and not self.classes.receiver_class(parameter):
            if needed and not self._could_be(call, needed):
                return False
            needed = needed if self._is_on_self(call) else None
        self._needed.setdefault(following, needed)
        return True

    def _is_on_self(self, call: cst.Call) -> bool:
        holder = nodes.receiver(call) or call.func
        is_base = nodes.called_name(call) == "__init__" or nodes.called_name(holder) == "super"
        return is_base or self.classes.self_class(holder) is not None

    def _could_be(self, call: cst.Call, needed: cst.ClassDef) -> bool:
        """An object that is only known to be of a base class is not taken for this subclass."""
        if self._is_on_self(call):
            owner, lineage = self.tree.enclosing(call, cst.ClassDef), self.classes.lineage
            return owner is None or owner in lineage(needed) or needed in lineage(owner)
        holders = (call.func, nodes.receiver(call) or call.func)
        values = [one for holder in holders for one in self.flow.lesser.all_types(holder)]
        kinds = [one.node for one in values if isinstance(one, Instance | ProjectClass)]
        return not kinds or any(needed in self.classes.lineage(one) for one in kinds)


def _is_unnamed(part: Selector) -> bool:
    return part is EACH or (isinstance(part, Item | Slot) and not isinstance(part.key, str))


def _is_made_up(part: Selector) -> bool:
    """An attribute of any name, or a position that a wrapper which calls itself keeps shifting."""
    if isinstance(part, Field):
        return part is Field("*")
    return isinstance(part, Item) and isinstance(part.key, int) and part.key > MAX_POSITION
