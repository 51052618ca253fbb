"""Calls: their arguments, how those meet a function's parameters, and the stack of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from execlint.flow.limits import LIMITS
from execlint.flow.paths import ANY, EACH, Field, Item, Path, Selector
from execlint.ir import Call, Function, Instruction, Parameter


class Given(NamedTuple):
    """An argument: a value, or the part of one that `path` picks."""

    value: Instruction
    path: Path = ()

    def part(self, *path: Selector) -> Given:
        return Given(self.value, (*self.path, *path))


class Site(NamedTuple):
    """A call of a function, be it written out or made by `map`, a thread or the like."""

    call: Instruction
    positional: tuple[Given, ...] = ()
    keywords: tuple[tuple[str, Given], ...] = ()
    rest: tuple[Given, ...] = ()
    """Whatever may stand at any later position."""
    mappings: tuple[Given, ...] = ()
    frame: Frame | None = None
    """The call that the arguments are values of."""
    is_direct: bool = False
    """Whether `call` is the call itself, and not one that leads to it."""
    is_bound: bool = False
    """Whether the function's first parameter is filled already."""
    receiver: Given | None = None
    """What fills it, if that is known."""
    doubt: int = 0
    """`Mark.GUESS` or `Mark.DOUBT`, if it is not sure that this call runs the function."""
    is_open: bool = False
    """Something else makes the call, with arguments that are not seen here."""

    def argument(self, position: int | None, *names: str) -> list[Given]:
        """Return what may be given at a position, or else by one of some keywords."""
        if position is not None and position < len(self.positional):
            return [self.positional[position]]
        if named := [given for name, given in self.keywords if name in names]:
            return named
        unpacked = [mapping.part(Item(name)) for mapping in self.mappings for name in names]
        if position is None:
            return unpacked
        # A recursion that adds an argument each time would count for ever.
        if len(self.rest) == 1 and self.rest[0].path == (EACH,) and position < LIMITS.path:
            item = Item(position - len(self.positional))
            return [Given(self.rest[0].value, (item,)), *unpacked]
        return [*self.rest, *unpacked]

    def keyword(self, *names: str) -> Instruction | None:
        """Return the argument that is written with one of these keywords."""
        return next((given.value for name, given in self.keywords if name in names), None)

    def given_to(
        self, function: Function, parameter: Parameter, key: str | int | None = None
    ) -> list[Given]:
        """Return what a parameter may be given. For a starred one, its item at `key`, or all."""
        position = parameter.position
        if position is not None and self.is_bound:
            position -= 1
        if parameter.star == "**":
            if isinstance(key, str):
                return self.argument(None, key)
            declared = {one.name for one in function.parameters}
            extra = [given for name, given in self.keywords if name not in declared]
            return [*extra, *(mapping.part(ANY) for mapping in self.mappings)]
        receiver = [self.receiver] if self.receiver and position == -1 else []
        if parameter.star and position is not None:
            if not isinstance(key, int):
                return [*receiver, *self.positional[max(position, 0) :], *self.rest]
            return receiver if position + key < 0 else self.argument(position + key)
        return receiver if position == -1 else self.argument(position, parameter.name)

    def everything(self) -> list[Given]:
        named = [given for _, given in self.keywords]
        return [*self.positional, *self.rest, *named, *(one.part(ANY) for one in self.mappings)]

    def then(self, later: Site) -> Site:
        """Return the call that a `partial` with these arguments makes, where it is given more."""
        if self.rest:
            positional, rest = self.positional, self.rest + later.positional + later.rest
        else:
            positional, rest = self.positional + later.positional, later.rest
        replaced = [
            (name, mapping.part(Item(name)))
            for name, _ in self.keywords
            for mapping in later.mappings
        ]
        return later._replace(
            positional=positional,
            keywords=(*later.keywords, *self.keywords, *replaced),
            rest=rest,
            mappings=self.mappings + later.mappings,
            frame=later.frame if later.frame == self.frame else None,
            is_direct=later.is_direct and not self.positional,
            is_bound=self.is_bound,
        )


def direct(call: Call, frame: Frame | None = None, skip: int = 0) -> Site:
    """Return a call as it is written, less its first `skip` arguments."""
    positional: list[Given] = []
    rest: list[Given] = []
    keywords, mappings = [], []
    for value, keyword, star in call.arguments[skip:]:
        if keyword:
            keywords.append((keyword, Given(value)))
        elif star == "**":
            mappings.append(Given(value))
        elif star:
            rest.append(Given(value, (EACH,)))
        else:
            (rest or positional).append(Given(value))
    return Site(
        call, tuple(positional), tuple(keywords), tuple(rest), tuple(mappings), frame, not skip
    )


class Result(Selector):
    """What a call of the value returns."""

    __slots__ = ("_hash", "site")

    def __init__(self, site: Site) -> None:
        self.site, self._hash = site, hash(site)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Result and self._hash == other._hash and self.site == other.site

    def __repr__(self) -> str:
        return "Result"


def has_call(path: Path) -> bool:
    return Result in map(type, path)


def is_method_call(path: Path) -> bool:
    """Return whether a path starts as `.name()` does."""
    return len(path) > 1 and type(path[0]) is Field and type(path[1]) is Result


def spelt(selector: Selector) -> str:
    """Return a step of a path as it stands in a model's name."""
    if isinstance(selector, Field):
        return f".{selector.name}"
    return "()" if isinstance(selector, Result) else "[]"


@dataclass(slots=True)
class Frame:
    """A call that a search has entered, so that it comes out again at the same one."""

    function: Function
    site: Site
    closure: Frame | None
    """The call in which the function was defined."""
    depth: int = field(compare=False)
    _hash: int = field(compare=False)

    def __hash__(self) -> int:
        return self._hash

    @property
    def sites(self) -> list[Site]:
        """Its call. A recursive one may also have been made from another like itself."""
        outer = self.site.frame
        is_recursive = outer is not None and outer.function is self.function
        return [self.site, self.site._replace(frame=self)] if is_recursive else [self.site]


def entered(function: Function, site: Site, closure: Frame | None) -> Frame | None:
    """Return the frame of a call. With None, a search comes out at every caller instead."""
    # A recursion keeps its outermost call and its latest, so that the stack stays short.
    outer = site.frame
    while outer:
        if outer.function is function:
            site = site._replace(frame=outer)
        outer = outer.site.frame
    depth = 1 + max((frame.depth for frame in (site.frame, closure) if frame), default=0)
    if site.is_open or depth > LIMITS.stack:
        return None
    closure = frame_round(function, closure)
    return Frame(function, site, closure, depth, hash((function, site, closure)))


def frame_round(function: Function, frame: Frame | None) -> Frame | None:
    """Return the nearest of a frame and its closures whose function holds another."""
    outer = [*function.parent.outwards()] if frame else []
    while frame and frame.function not in outer:
        frame = frame.closure
    return frame


def frame_of(function: object, frame: Frame | None) -> Frame | None:
    """Return the call by which a search entered a function, from a frame in or below that."""
    while frame and frame.function is not function:
        frame = frame.closure
    return frame
