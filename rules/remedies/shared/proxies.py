"""Stands for an object that stays on the other side."""

from __future__ import annotations

import sys
import types
from typing import Any

from shared.sandbox_error import SandboxError
from shared.values import MAX_ITEMS, _kind_of

# What the sandbox evaluates for each special method: x is the object, a and k are the arguments.
_OPERATIONS = {
    "__call__": "x(*a, **k)", "__getattr__": "getattr(x, *a)", "__setattr__": "setattr(x, *a)",
    "__delattr__": "delattr(x, *a)", "__dir__": "dir(x)", "__str__": "str(x)",
    "__repr__": "repr(x)", "__format__": "format(x, *a)", "__hash__": "hash(x)",
    "__bool__": "bool(x)", "__int__": "int(x)", "__float__": "float(x)",
    "__complex__": "complex(x)", "__index__": "x.__index__()", "__round__": "round(x, *a)",
    "__abs__": "abs(x)", "__neg__": "-x", "__pos__": "+x", "__invert__": "~x",
    "__len__": "len(x)", "__iter__": "iter(x)", "__reversed__": "reversed(x)",
    "__next__": "[item for _, item in zip([0], x)]", "__contains__": "a[0] in x",
    "__getitem__": "x[a[0]]", "__setitem__": "x.__setitem__(*a)",
    "__delitem__": "x.__delitem__(*a)",
    "__eq__": "x == a[0]", "__ne__": "x != a[0]", "__lt__": "x < a[0]", "__le__": "x <= a[0]",
    "__gt__": "x > a[0]", "__ge__": "x >= a[0]",
}  # fmt: skip
_SIGNS = {
    "add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%", "pow": "**",
    "matmul": "@", "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>",
}  # fmt: skip
for _name, _sign in _SIGNS.items():
    _OPERATIONS[f"__{_name}__"] = f"x {_sign} a[0]"
    _OPERATIONS[f"__r{_name}__"] = f"a[0] {_sign} x"
    _OPERATIONS[f"__i{_name}__"] = f"x.__i{_name}__(*a)"
# Python has a default for each of these, which would answer for the proxy and not for the object.
_ALWAYS_FORWARDED = """__setattr__ __delattr__ __dir__ __str__ __repr__ __format__ __hash__ __bool__
    __eq__ __ne__"""
_DEFINITIONS = {"function": types.FunctionType, "class": type, "module": types.ModuleType}


class SandboxObject:
    """A function, class, module or instance that stays in the sandbox, which it keeps running.

    Calls, attributes and operators are carried out in there. The program chooses each answer.
    """

    _sandbox_: Any
    _role_: str  # a key of _DEFINITIONS, or "instance"
    _bases_: list[
        tuple[str, str]
    ]  # the module and name of each class that the program did not make
    _steps_: int

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # which isinstance asks for
        if self._role_ in _DEFINITIONS:
            return _DEFINITIONS[self._role_]
        # To claim a class of the host's would let the program pass the host's checks of type.
        for module, name in self._bases_:
            if module in sys.modules:
                found = vars(sys.modules[module]).get(name)
                if module.startswith("matplotlib.") and isinstance(found, type):
                    return found
                raise SandboxError(
                    f"a {name} cannot leave the sandbox, so isinstance cannot judge it"
                )
        return type(self)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name.strip("_") not in ("name", "qualname", "doc", "module"):
            raise SandboxError(f"{name} of an object in the sandbox cannot be read from outside")
        return self._sandbox_.use(self, "__getattr__", (name,), {})

    def __reduce_ex__(self, protocol: object) -> Any:
        raise SandboxError("an object in the sandbox cannot be copied or pickled")

    def __await__(self) -> Any:
        raise SandboxError("an object in the sandbox cannot be awaited; await it in the program")


def _new_proxy(sandbox: Any, description: list[Any]) -> SandboxObject:
    """Return a proxy that has the special methods of its object, so that `callable` is right."""
    role, name, methods, bases = description
    offered = {*_ALWAYS_FORWARDED.split(), *methods} & _OPERATIONS.keys() - {"__getattr__"}
    members: dict[str, Any] = {method: _forwarding(method) for method in offered}
    # Every class has these two of its own.
    members["__doc__"] = property(lambda proxy: proxy.__getattr__("__doc__"))
    members["__module__"] = property(lambda proxy: proxy.__getattr__("__module__"))
    if "__await__" not in methods:
        members["__await__"] = None
    name = name[:100] if type(name) is str and name.isidentifier() else "SandboxObject"
    proxy: SandboxObject = type(name, (SandboxObject,), members)()
    bases = [(str(module)[:200], str(base)[:100]) for module, base in bases[:100]]
    vars(proxy).update(_sandbox_=sandbox, _role_=str(role), _bases_=bases, _steps_=0)
    return proxy


def _forwarding(method: str) -> Any:
    def forward(proxy: SandboxObject, /, *args: Any, **keywords: Any) -> Any:
        result = proxy._sandbox_.use(proxy, method, args, keywords)
        if method != "__next__":
            return result
        vars(proxy)["_steps_"] += 1
        if proxy._steps_ > MAX_ITEMS:
            raise SandboxError(f"an iterator gave more than {MAX_ITEMS} items")
        return next(iter(result))

    return forward


def _is_proxy(value: object) -> bool:
    return issubclass(type(value), SandboxObject)  # isinstance would ask for __class__


def _holds_proxy(value: object) -> bool:
    pending, seen = [value], {}
    while pending:
        item = pending.pop()
        if _is_proxy(item):
            return True
        kind = _kind_of(type(item))
        if kind is not None and id(item) not in seen:
            seen[id(item)] = item
            pending += kind.parts(item)
    return False
