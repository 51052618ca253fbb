"""A class's bases, and where it binds its attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from execlint import ir
from execlint.catalog.moves import spelling
from execlint.flow.calls import Given, Site
from execlint.flow.objects import Alias, External, Type
from execlint.flow.variables import Variables, defined
from execlint.ir import Class, Instruction
from execlint.syntax.prefilters import is_on_self, is_stored_attribute

AttributeStore = ir.Store | ir.SetAttribute
_IDLE_BASES = ("builtins.object", "abc.ABC", "typing.Generic", "typing.Protocol")
_MAKE_CONSTRUCTOR = ("dataclass", "define", "frozen", "mutable", "s")
_MOVE_FIELDS = ("ClassVar", "KW_ONLY", "kw_only", "init")
"""In a record with one of these words, not every annotation has a position."""


class Classes:
    def __init__(
        self, variables: Variables, types_of: Callable[[Instruction], Iterable[Type]]
    ) -> None:
        self._variables, self._types_of = variables, types_of
        self._query = variables.project.store.query

    def _base_types(self, cls: Class) -> list[Type]:
        # `Base[T]` is `Base`.
        bases = (base.holder if isinstance(base, ir.GetItem) else base for base in cls.bases)
        return [found for base in bases for found in self._types_of(base) if found is not cls]

    def bases(self, cls: Class) -> list[Class]:
        return [base for base in self._base_types(cls) if isinstance(base, Class)]

    def lineage(self, cls: Class) -> list[Class]:
        """Return the class and its bases in the project, in the order in which Python looks."""
        return self._query(self._lineage, (cls,), [cls])

    def _lineage(self, cls: Class) -> list[Class]:
        above = [one for base in self.bases(cls) for one in self.lineage(base) if one is not cls]
        return [cls, *reversed(dict.fromkeys(reversed(above)))]

    def outside_bases(self, cls: Class) -> list[External | Alias]:
        """Return its library bases, and the names that the project's own were imported by."""
        return self._query(self._outside_bases, (cls,), [])

    def _outside_bases(self, cls: Class) -> list[External | Alias]:
        bases = (base for one in self.lineage(cls) for base in self._base_types(one))
        return [base for base in bases if isinstance(base, External | Alias)]

    def library_bases(self, cls: Class) -> list[str]:
        """Return the names of those of its library bases that may do something of their own."""
        names = (base.name for base in self.outside_bases(cls) if isinstance(base, External))
        return [name for name in names if name not in _IDLE_BASES]

    def self_class(self, value: Instruction | None) -> Class | None:
        """Return the class, if this is a method's `self` or `cls`."""
        source = ir.source_of(value) if value else None
        if isinstance(source, ir.Load) and isinstance(source.owner, ir.Function):
            source = next(iter(self._variables.definitions(source).found), None)
        function = source.scope if isinstance(source, ir.Parameter) else None
        if isinstance(function, ir.Function) and function.receiver is source:
            return function.owner
        return None

    def in_body(self, lineage: Sequence[Class], name: str) -> list[ir.Store]:
        """Return the stores to a name in the nearest body that has any."""
        for cls in lineage:
            stores = cls.stores(name)
            if any(map(_is_property, stores)):
                return stores
            if stores:
                return self._variables.own_stores(cls, name)[0]
        return []

    def attribute(self, lineage: Sequence[Class], name: str) -> list[AttributeStore]:
        """Return the nearest stores in a class body, and the assignments to `self.name`."""
        return self._query(self._attribute, (tuple(lineage), name), [])

    def _attribute(self, lineage: tuple[Class, ...], name: str) -> list[AttributeStore]:
        in_body = self.in_body(lineage, name)
        if any(map(_is_property, in_body)):
            return [*in_body]
        return [*in_body, *(store for cls in lineage for store in self.self_stores(cls, name))]

    def self_stores(self, cls: Class, name: str) -> list[ir.SetAttribute]:
        """Return the assignments to `self.name` in the methods of a class."""
        return self._query(self._self_stores, (cls, name), [])

    def _self_stores(self, cls: Class, name: str) -> list[ir.SetAttribute]:
        named = ir.mentions(cls, name, is_stored_attribute)
        stores = (store for store in named if isinstance(store, ir.SetAttribute))
        live = (store for store in stores if store.block.is_reachable)
        return [store for store in live if self.self_class(store.holder) is cls]

    def method(self, cls: Class, name: str) -> ir.Function | None:
        """Return the nearest `def` of a name."""
        return self._query(self._method, (cls, name), None)

    def _method(self, cls: Class, name: str) -> ir.Function | None:
        stores = (store for one in self.lineage(cls) for store in reversed(one.stores(name)))
        return next((one for one in map(defined, stores) if isinstance(one, ir.Function)), None)

    def is_record(self, cls: Class) -> bool:
        """Return whether a decorator or a library's base class makes fields of its arguments."""
        if constructor := self.method(cls, "__init__"):
            lineage = self.lineage(cls)
            heirs = lineage[: lineage.index(constructor.owner)] if constructor.owner else []
            if any(name in _MAKE_CONSTRUCTOR for heir in heirs for name in heir.decorator_names):
                return True
            return bool(self.library_bases(cls)) and constructor.takes_any_keyword
        return any(one.decorations for one in self.lineage(cls)) or bool(self.library_bases(cls))

    def fields(self, cls: Class) -> list[str]:
        """Return the names of a record's fields, in the order in which it takes them."""
        lineage = reversed(self.lineage(cls))
        return list(dict.fromkeys(name for one in lineage for name in one.field_names))

    def given_to_field(self, cls: Class, site: Site, name: str) -> list[Given]:
        """Return the arguments of a record's call that may become one of its fields."""
        fields = self.fields(cls)
        if name not in fields:
            return site.argument(None, name)
        if self._takes_fields_in_order(cls):
            return site.argument(fields.index(name), name)
        return [*site.positional, *site.rest, *site.argument(None, name)]

    def _takes_fields_in_order(self, cls: Class) -> bool:
        declaring = [owner for owner in self.lineage(cls) if owner.field_names]
        is_mixed = len({bool(owner.decorations) for owner in declaring}) > 1
        return not is_mixed and not any(
            owner.file.find(word, owner.start, owner.end)
            for owner in declaring
            for word in _MOVE_FIELDS
        )

    def may_be_set_by_library(self, cls: Class) -> bool:
        """Return whether a base class, an alias or a validator may give a field another value."""
        return self._query(self._may_be_set_by_library, (cls,), False)

    def _may_be_set_by_library(self, cls: Class) -> bool:
        if not all(map(spelling("plain-base").match, self.library_bases(cls))):
            return True
        if not self.is_record(cls):
            return False
        bodies = (owner.file.code[owner.start : owner.end] for owner in self.lineage(cls))
        return any(map(spelling("changes-field").search, bodies))

    def has_sure_order(self, cls: Class) -> bool:
        """Return False if a base is one of several, or a library's comes before the project's."""
        return self._query(self._has_sure_order, (cls,), True)

    def _has_sure_order(self, cls: Class) -> bool:
        is_past_library = False
        for base in cls.bases:
            kinds = list(self._types_of(base.holder if isinstance(base, ir.GetItem) else base))
            own = [kind for kind in kinds if isinstance(kind, Class)]
            if len(own) > 1 or (own and is_past_library):
                return False
            names = {kind.name for kind in kinds if isinstance(kind, External)}
            is_past_library |= not own and not names <= {*_IDLE_BASES}
        return all(map(self.has_sure_order, self.bases(cls)))

    def is_made_again(self, cls: Class) -> bool:
        """Return whether a method runs a constructor on an object that is made already."""
        return self._query(self._is_made_again, (cls,), False)

    def _is_made_again(self, cls: Class) -> bool:
        is_own = bool(ir.mentions(cls, "__init__", is_on_self))
        return is_own or any(map(self.is_made_again, self.bases(cls)))


def _is_property(store: ir.Store) -> bool:
    function = defined(store)
    return isinstance(function, ir.Function) and function.is_property
