"""The call graph: a fold over the forward search from a function or class to its calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.calls import Frame, Given, Site, direct
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Method, function_of
from execlint.flow.paths import EACH
from execlint.flow.places import Places
from execlint.flow.steps import LIMIT, UNSEEN, Found, Mark, Step
from execlint.ir import Class, Function, Instruction


@dataclass
class Usage:
    """What is done with something that can be called."""

    calls: list[Site] = field(default_factory=list)
    escapes: list[Step] = field(default_factory=list)
    """Where it is handed to code that cannot be followed, or where a limit was hit."""
    routes: dict[Instruction, Step] = field(default_factory=dict)
    """How it gets to each call."""
    handed: list[tuple[Step, Instruction]] = field(default_factory=list)
    """Where it is an argument or a right operand, or is in one, with that call or operator."""

    @property
    def is_complete(self) -> bool:
        return all(escape.state is not LIMIT for escape in self.escapes)

    def __add__(self, other: Usage) -> Usage:
        calls = list(dict.fromkeys(self.calls + other.calls))
        routes = other.routes | self.routes
        return Usage(calls, self.escapes + other.escapes, routes, self.handed + other.handed)


class CallGraph:
    def __init__(
        self,
        places: Places,
        onward: Callable[[tuple[Step, ...]], Found],
        holders: Callable[[Step], list[Step]],
    ) -> None:
        self.places, self.types, self.classes = places, places.types, places.classes
        self._onward, self._holders = onward, holders
        self._query = places.project.store.query

    def usage(self, defined: Function | Class, closure: Frame | None = None) -> Usage:
        """Return where a function or class is called. Tests count as callers only of tests."""
        unfinished = Usage(escapes=[Step(defined.define, state=LIMIT)])
        if isinstance(defined, Class):
            return self._query(self._constructions, (defined,), unfinished)
        return self._query(self._usage, (defined, closure), unfinished)

    def _usage(self, function: Function, closure: Frame | None) -> Usage:
        owner, name = function.owner, function.name
        if owner and name == "__init__":
            return self.usage(owner) + self._calls_from_subclasses(function, owner)
        if owner and "setter" in function.decorator_names:
            return self._assignments(owner, name)
        found = self.calls_of([Step(function.define, frame=closure)])
        if owner and name == "__call__":
            made = self.usage(owner)
            instances = [Step(site.call, (), site.frame, Mark.BOUND) for site in made.calls]
            found += self.calls_of(instances)
        is_special = name.startswith("__") and name.endswith("__")
        # Python calls a special method, and a library's base class may call any.
        bases = self.classes.library_bases(owner) if owner else []
        if name.startswith("_"):
            bases = [base for base in bases if not spelling("plain-base").match(base)]
        if owner and (is_special or bases):
            return found + Usage(escapes=[Step(function.define, state=UNSEEN)])
        return found

    def _assignments(self, owner: Class, name: str) -> Usage:
        """Return the calls of a property's setter."""
        own = [
            store
            for cls in self.classes.lineage(owner)
            for store in self.classes.self_stores(cls, name)
        ]
        stores = dict.fromkeys(own, 0) | self.places.stores(owner, name).places
        sites = [
            Site(store, (Given(store.value),), is_bound=True, doubt=marks)
            for store, marks in stores.items()
            if isinstance(store, ir.SetAttribute)
        ]
        # `setattr` calls it too, by a name that may be any.
        return Usage(sites, escapes=[Step(owner.define, state=UNSEEN)])

    def _constructions(self, cls: Class) -> Usage:
        constructor = self.classes.method(cls, "__init__")
        heirs = self.places.subclasses(cls)
        kinds = [
            cls,
            *(one for one in heirs if self.classes.method(one, "__init__") is constructor),
        ]
        values: list[Instruction] = [kind.define for kind in kinds]
        for one in dict.fromkeys(base for kind in kinds for base in self.classes.lineage(kind)):
            values += self.own_class_values(one)
        starts = [Step(value, marks=Mark.BOUND) for value in values]
        starts += [Step(call, (EACH,), marks=Mark.BOUND) for call in self.places.listings(cls)]
        found = self.calls_of(starts)
        if len(heirs) > LIMITS.subclasses or any(one.keywords for one in self.classes.lineage(cls)):
            return found + Usage(escapes=[Step(cls.define, state=UNSEEN)])
        return found

    def own_class_values(self, cls: Class) -> list[Instruction]:
        """Return each `cls`, `type(self)` and `self.__class__` in a class."""
        bodies = ir.bodies_mentioning(cls, "classmethod")
        methods = [one for body in bodies for one in body.children if isinstance(one, Function)]
        for name in ("__new__", "__init_subclass__"):
            methods += [method] if (method := self.classes.method(cls, name)) else []
        found: list[Instruction] = [
            one.receiver for one in methods if one.takes_class and one.receiver
        ]
        typed = [
            call
            for call in ir.calls_named(cls, "type")
            if self.classes.self_class(call.argument(0))
        ]
        named = [one for one in ir.mentions(cls, "__class__") if isinstance(one, ir.GetAttribute)]
        return [*found, *typed, *(one for one in named if self.classes.self_class(one.holder))]

    def _calls_from_subclasses(self, constructor: Function, owner: Class) -> Usage:
        """Return the calls that spell out `__init__`, also a mixin's by way of `super()`."""
        above = self.classes.lineage(owner)[1:]
        sites = []
        for relative in (cls for cls in self.places.family(owner) if cls not in above):
            is_mixin = owner not in self.classes.lineage(relative)
            for call in ir.calls_named(relative, "__init__"):
                if is_mixin and ir.called_name(call.receiver) == "super":
                    sites.append(direct(call)._replace(is_bound=True, doubt=Mark.GUESS))
                sites += [
                    direct(call)._replace(is_bound=isinstance(callee, Method))
                    for callee in self.types.of(call.callee)
                    if function_of(callee) is constructor
                ]
        return Usage(sites)

    def calls_of(self, starts: Iterable[Step]) -> Usage:
        """Return where the callable values at some steps are called."""
        onward = self._onward(tuple(starts))
        found = Usage(escapes=list(onward.ends))
        for step in onward.steps:
            if step.is_lost:
                continue
            for user in step.value.users:
                if not step.path:
                    self._add_calls(step, user, found)
                if _is_handed_to(step.value, user) and not step.marks & Mark.DOUBT:
                    found.handed.append((step, user))
        found.calls = list(dict.fromkeys(found.calls))
        return found

    def _add_calls(self, step: Step, user: Instruction, found: Usage) -> None:
        if isinstance(user, ir.Define):
            found.calls += self._calls_through_heir(step.value, user.defined)
            return
        library = self.types.library_call(user) if isinstance(user, ir.Call) else None
        if library and library.model.sent_by and library.receiver:
            found.calls += self._signalled(step, library.receiver, library.model.sent_by)
            found.escapes.append(step.to(user).being(UNSEEN))
            return
        site, is_partial = self._call_at(step, user)
        if site is None:
            return
        site = site._replace(is_bound=bool(step.marks & Mark.BOUND), doubt=step.marks & Mark.UNSURE)
        sites = [site]
        if is_partial:
            completed = self._query(self._calls_of_result, (site.call, step.frame), Usage())
            found.escapes += completed.escapes
            found.handed += completed.handed
            sites = [site.then(later) for later in completed.calls] or sites
        found.calls += sites
        for one in sites:
            found.routes.setdefault(one.call, step)

    def _signalled(self, slot: Step, signal: Instruction, senders: tuple[str, ...]) -> list[Site]:
        """Return the calls that send a signal to which a function is connected."""
        made = [end for end in self._holders(Step(signal)) if end.is_whole]
        aliases = self._onward(tuple(Step(end.value) for end in made)).steps
        users = (user for alias in aliases if alias.is_whole for user in alias.value.users)
        calls = filter(None, (ir.call_of(user) for user in users if user.name in senders))
        is_bound = bool(slot.marks & Mark.BOUND)
        return [direct(call)._replace(is_direct=False, is_bound=is_bound) for call in calls]

    def _calls_through_heir(self, base: Instruction, heir: Function | Class) -> list[Site]:
        """A library's class is called where a subclass of it is."""
        if (
            not isinstance(heir, Class)
            or base not in heir.bases
            or Class in map(type, self.types.of(base))
        ):
            return []
        if self.classes.method(heir, "__init__"):
            return [direct(call) for call in ir.calls_named(heir, "__init__")]
        return [site._replace(is_bound=False) for site in self.usage(heir).calls]

    def _calls_of_result(self, call: Instruction, frame: Frame | None) -> Usage:
        return self.calls_of([Step(call, frame=frame)])

    def _call_at(self, step: Step, user: Instruction) -> tuple[Site | None, bool]:
        """Return the call that a user makes of a value, and whether it waits for more arguments."""
        if isinstance(user, ir.Call) and user.callee is step.value:
            return direct(user, step.frame), False
        call = ir.call_of(user) if isinstance(user, ir.GetAttribute) else user
        library = self.types.library_call(call) if isinstance(call, ir.Call) else None
        callback = library.callback(step.frame) if library else None
        if library and callback and callback[0] is step.value:
            return callback[1], library.is_partial
        return None, False


def _is_handed_to(value: Instruction, user: Instruction) -> bool:
    if isinstance(user, ir.Operator):
        return user.symbol == "|" and user.inputs[-1] is value
    return isinstance(user, ir.Call) and user.callee is not value
