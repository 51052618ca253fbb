"""The dotted names by which callers can get at a package's function, method or attribute."""

from __future__ import annotations

from collections.abc import Iterator

from execlint import ir
from execlint.checks.dependencies.budget import meter_of
from execlint.checks.dependencies.exports import Export, exports_from, users_of
from execlint.flow.limits import LIMITS
from execlint.flow.objects import Instance, Type, function_of
from execlint.flow.questions import Flow
from execlint.ir import Class, Function


def names_of_function(flow: Flow, about: tuple[Function, Class | None]) -> list[str]:
    """Return its names. A method has them on a class, and on the subclasses that keep it."""
    function, cls = about
    outermost = [scope for scope in function.outwards() if isinstance(scope, ir.Definition)][-1]
    found = []
    for name, value in flow.remembered(_exports, cls or outermost):
        owner = class_of(value)
        if function_of(value) is function:
            found.append(name)
        elif cls and owner and flow.classes.method(owner, function.name) is function:
            found += _names_of_method(flow, function, name, value)
    if cls and _is_public(function.name) and flow.classes.method(cls, function.name) is function:
        found += [f"{holder}.{function.name}" for holder in flow.remembered(_held_as, cls)]
    return sorted(set(found))


def _names_of_method(flow: Flow, method: Function, name: str, value: Type) -> list[str]:
    """Return the names that a method has on a class or an instance that is exported as `name`."""
    on_class = [name] if isinstance(value, Class) else []
    if method.name in ("__init__", "__new__"):
        return on_class
    if method.name == "__call__":
        return [instance for instance in _instances(flow, name, value) if "*" not in instance]
    if not _is_public(method.name):
        return []
    holders = _instances(flow, name, value)
    if method.is_static or method.takes_class:
        holders += on_class
    return [f"{holder}.{method.name}" for holder in holders]


def names_of_class(flow: Flow, cls: Class) -> list[tuple[str, Class]]:
    """Return the names of a class and of its subclasses, each with its class."""
    exports = flow.remembered(_exports, cls)
    return [(name, value) for name, value in exports if isinstance(value, Class)]


def names_of_attribute(flow: Flow, cls: Class, attribute: str) -> list[str]:
    exports = flow.remembered(_exports, cls)
    holders = (holder for name, value in exports for holder in _instances(flow, name, value))
    return sorted({f"{holder}.{attribute}" for holder in holders})


def class_of(value: Type) -> Class | None:
    """Return the class that a value is, or is an instance of."""
    if isinstance(value, Instance):
        return value.of
    return value if isinstance(value, Class) else None


def _is_public(name: str) -> bool:
    return bool(name) and not name.startswith("_")


def _held_as(flow: Flow, cls: Class) -> list[str]:
    """Return other objects' members that are instances: `Client().jobs`, `Client().open()`."""
    found = []
    with meter_of(flow).budget(LIMITS.questions_on_the_side):
        for module in (cls.module, *users_of(flow, cls.module, cls.name)):
            for call in ir.calls_named(module, cls.name):
                method = call.scope
                if isinstance(method, Function) and method.owner and cls in flow.types(call.callee):
                    for member in filter(_is_public, _members_given(flow, method, call)):
                        found += names_of_attribute(flow, method.owner, member)
    return found


def _members_given(flow: Flow, method: Function, value: ir.Instruction) -> Iterator[str]:
    """Yield the attributes of `self` that get a value, and the method if that returns it."""
    for copy in ir.copies_of(value):
        for user in copy.users:
            if isinstance(user, ir.Exit) and user.kind == "return":
                yield method.name if method.is_property else f"{method.name}()"
            elif isinstance(user, ir.SetAttribute) and flow.classes.self_class(user.holder):
                yield user.name


def _instances(flow: Flow, name: str, value: Type) -> list[str]:
    """Return the names of the instances that an exported name gives."""
    if not isinstance(value, Class):
        return [name] if isinstance(value, Instance) else []
    calls = ["()"]
    for cls in flow.classes.lineage(value):
        calls += flow.remembered(_calls_giving_instances, cls)
    return [name + call for call in dict.fromkeys(calls)]


def _calls_giving_instances(flow: Flow, cls: Class) -> list[str]:
    """Return the spellings of calls such as `Cls.load()` and `Cls().verbose()`."""
    bodies = ir.bodies_mentioning(cls, "classmethod")
    methods = [child for body in bodies for child in body.children if isinstance(child, Function)]
    names = [method.name for method in methods if method.owner is cls and method.takes_class]
    found = [f".{name}()" for name in names if _is_public(name)][: LIMITS.class_methods]
    bodies = ir.bodies_mentioning(cls, "self", _is_returned)
    exits = (last for body in bodies for last in body.instructions if isinstance(last, ir.Exit))
    if any(flow.classes.self_class(last.value) is cls for last in exits):
        found.append("().*()")
    return found


def _is_returned(code: str, start: int, end: int) -> bool:
    return code.endswith("return ", 0, start) and not code.startswith((".", "[", "(", ","), end)


def _exports(flow: Flow, definition: ir.Definition) -> list[Export]:
    def is_built_on_it(value: Type) -> bool:
        function = function_of(value)
        cls = function.owner if function else class_of(value)
        if isinstance(definition, Class):
            return cls is not None and definition in flow.classes.lineage(cls)
        scope = function or cls
        return scope is not None and definition in scope.outwards()

    # A lambda goes by the variable that it is assigned to.
    stores = (user for user in definition.define.users if isinstance(user, ir.Store))
    name = definition.name or next((store.name for store in stores), "")
    if not name:
        return []
    return exports_from(flow, definition.module, name, is_built_on_it, with_factories=True)
