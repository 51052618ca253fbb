"""What each kind of rewrite no longer accepts, as its user is told."""

from __future__ import annotations

NARROWS = {
    # Data.
    "literal": "only Python literals are accepted, so no names, calls or arithmetic",
    "json": "only JSON is accepted, so no single quotes, tuples or None",
    "cast": "only one number is accepted, so no names or arithmetic",
    "flag": "only a flag is accepted: True, False, 1 or 0",
    # Names.
    "attribute": "only one attribute name is accepted, so no dots, calls or other code",
    "lookup": "only one of the offered names is accepted, so no dots or other code",
    # Expressions.
    "arithmetic": "only numbers, operators, math and listed functions are accepted, so no strings",
    "rule": "only plain data and listed functions are in reach, so no objects, lambdas or imports",
    "call": "only one call is accepted, of a listed function with literal arguments",
    "symbolic": "only numbers, symbols, operators and SymPy's common functions are accepted",
    "dataframe": "only comparisons, null tests and common .str tests are accepted",
    "template": "a template sees only the JSON data that it is given, all of which must be defined,"
    " and has no calls, macros or includes",
    # Programs.
    "isolated": "the program gets 10 seconds, its namespace's data and only the listed functions;"
    " it has no host files or network, and only the sandbox's packages",
    "child": "the child has no host files, environment or network, and only the sandbox's packages",
}
