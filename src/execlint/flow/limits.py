"""Every bound on the flow engine. Each is a safety net: to hit one ends a proof as `unknown`."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Limits:
    ranking_steps: int = 1500
    """Values that one sink's search for a source looks at."""
    ranking_callers: int = 32
    """Functions whose callers that search looks up."""
    callers_per_function: int = 3
    """A function counts once more for every so many callers, each of which has to be read."""
    further_steps: int = 300
    """Values that it looks at once a remote source is found, for more of them."""
    further_callers: int = 3
    proof_steps: int = 10_000
    """Values that the proof of one note looks at."""
    side_steps: int = 600
    """Values that a question on the way looks at, such as where a function is called."""
    side_callers: int = 6
    functions: int = 10
    """Functions that such a question follows a value forwards through."""
    alias_steps: int = 4000
    """Values that a proof looks at to find all that is done to one object."""
    alias_functions: int = 100
    guard_route: int = 120
    """Values on a sink's route, from the sink outwards, at which a check may start."""
    guard_calls: int = 4
    """Calls between that route and a check."""
    guard_subjects: int = 5000
    """Values that are made from one sink's text."""
    guard_steps: int = 30_000
    """Values and blocks that are looked at to judge the checks of one sink."""
    guard_depth: int = 40
    """Values between a test and the branch that heeds it."""
    narrowing_blocks: int = 500
    """Blocks between a use and the test that limits it to some choices."""
    merges: int = 32
    """Assignments to one variable whose types are put together."""
    words: int = 1000
    """Those of one check's list."""
    users: int = 60
    """Functions that mention one name and are examined."""
    rare_modules: int = 12
    """A name that more modules mention is looked for only where its class is known."""
    rare_definitions: int = 2
    """A method that more unrelated classes define is not guessed by its name."""
    constructions: int = 8
    """Calls of one class whose instances are followed, to find who calls a method."""
    subclasses: int = 60
    path: int = 10
    """Nested keys, attributes and calls of a value."""
    stack: int = 8
    """Nested calls that are told apart. A deeper one returns to every caller."""
    types: int = 24
    """Things that one value is said to refer to."""
    variants: int = 24
    """Forms of one text or command."""
    nesting: int = 6
    """Templates in templates that are written out."""
    fallback_calls: int = 4
    """Nested calls between a choice of sandbox or host, and either of those."""
    fallback_places: int = 40
    """Calls above a sink, or functions below a call, that are looked at for such a choice."""
    fallback_forks: int = 120
    """Outcomes of tests, and handlers, before a sink that could be that choice."""
    fallback_entries: int = 16
    """Calls on each side of a sink that could enter the sandbox."""

    # Inside an installed package, where work is counted in questions to the store.
    questions_per_file: int = 180_000
    """To find a file's sinks."""
    questions_per_sink: int = 60_000
    questions_per_step: int = 20_000
    questions_on_the_side: int = 5000
    """To find the conditions on one entry point, or the objects that hold one class."""
    argument_depth: int = 4
    """Nested keys, attributes and calls of an argument."""
    argument_parts: int = 10
    """Parts of one argument that are kept as entry points."""
    exported_names: int = 300
    """Top-level names that are tried as other names of one definition."""
    class_methods: int = 8
    """Those of one class that are taken to make its instances."""


LIMITS = Limits()
