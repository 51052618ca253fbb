"""What each kind of rewrite no longer accepts, as its user is told."""

from __future__ import annotations

NARROWS = {
    # Data.
    "literal": "only Python literals are accepted, so no names, calls or arithmetic",
    "json": "only JSON is accepted, so no single quotes, tuples or None",
    "int": "only a decimal integer is accepted, so no fractions, prefixes or arithmetic",
    "float": "only one number is accepted, so no names or arithmetic (float does read nan and inf)",
    "cast": "only one number is accepted, so no names or arithmetic",
    "flag": "only a flag is accepted: true, false, yes, no, on, off, 1 or 0, in any letter case",
    # Names.
    "attribute": "only one attribute name is accepted, so no dots, calls or other code",
    "item": "the text is only a key, so quotes and backslashes in it mean nothing",
    "global": "only a name of this module is accepted, so no builtins, locals, dots or other code",
    "module": "only one module's name is accepted (importing it still runs its code)",
    "lookup": "only one public name is accepted, so no builtins, modules, dots or other code",
    # Expressions.
    "arithmetic": "only numbers, operators, math and listed functions are accepted, so no strings",
    "numexpr": "only single numbers are accepted, so no arrays",
    "rule": "only plain data and listed functions are in reach, so no objects, lambdas or imports",
    "call": "only one call is accepted, of a public name with literal arguments",
    "symbolic": "only numbers, symbols, operators and SymPy's common functions are accepted",
    "condition": "the text is now CEL, not Python: write && and ||, and mind that 7 / 2 is 3",
    "dataframe": "only comparisons, null tests and common .str tests are accepted",
    "column": "one column is compared with one value, which is no longer turned into text",
    "template": "a template sees only the JSON data that it is given, all of which must be defined,"
    " and has no calls, macros or includes",
    # Programs.
    "parse": "only the syntax is checked, and nothing runs",
    "isolated": "the program gets 10 seconds, copies of plain data and only the listed functions;"
    " it has no host files, network or packages, and only plain data comes back",
}
