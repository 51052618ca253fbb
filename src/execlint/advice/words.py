"""The words in the names round a sink: the weakest evidence of its purpose."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

import libcst as cst

from execlint.advice.texts import MAX_EXAMPLE, Text
from execlint.syntax import nodes
from execlint.syntax.tree import Tree, find


def _words(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text))


CALCULATOR = _words("calc calculate calculator calculation arithmetic formula formulas equation")
ARITHMETIC = CALCULATOR | _words("math maths mathematical fraction ratio fps")
CALCULATING = ARITHMETIC | _words("compute solve")
CONDITION = _words("cond condition rule predicate filter criteria criterion where when constraint")
MATCHING = CONDITION | _words("conditions rules matches policy")
TEMPLATE = _words("template tmpl tpl fstring interpolate")
EXPRESSION = _words("expr exprs expression expressions exp lambda")
EVALUATING = EXPRESSION | _words("eval evaluate evaluator")
PROGRAM = _words("code script snippet program statement stmt repl shell console interpreter")
RUNNING = PROGRAM | _words("run execute exec python sandbox")
CONTAINER = _words("literal list dict dictionary tuple array matrix repr json")
SETTINGS = _words("config configuration conf cfg settings options params")
DATA = (CONTAINER | SETTINGS) | _words(
    "data metadata meta record row cell cells field value values val kwargs payload items tags"
    " labels coords coordinates point shape line stdout"
)
OUTCOME = _words("result answer total")
PARSING = _words("parse load loads read decode deserialize deserialise convert cast coerce to")
NUMBER = _words(
    "number num int integer float age count port timeout amount price quantity qty size width"
    " height weight radius year years score limit retries workers epochs threshold many"
)
FLAG = _words("flag bool boolean debug verbose enable enabled disable disabled use")
NAME = _words(
    "name classname cls class attr attribute var variable func function fn method handler"
)
CALLABLE = NAME | _words("command cmd action")
VALIDATING = _words("valid validate validator check verify")
SYNTAX = _words("syntax syntactic syntactically parses parsable parseable compiles")
TESTING = _words("test tests correctness output run execute")


class Words(NamedTuple):
    text: frozenset[str]
    """In the variables, keys, prompts and help that the text passes in the sink's function."""
    result: frozenset[str]
    function: frozenset[str]
    around: frozenset[str]
    """In the class's name and the start of the function's docstring."""

    @property
    def value(self) -> frozenset[str]:
        return self.text | self.result

    @property
    def everywhere(self) -> frozenset[str]:
        return self.text | self.result | self.function | self.around


def words_around(tree: Tree, sink: cst.CSTNode, text: Text, holders: list[cst.CSTNode]) -> Words:
    function, owner = tree.enclosing(sink, cst.FunctionDef), tree.enclosing(sink, cst.ClassDef)
    around = _words(owner.name.value if owner else "") | _words(_summary(function))
    around |= _words(PurePosixPath(tree.module(sink).path).stem) & CALCULATOR
    labels = [_label(node) for node in text.nearby if not _is_compiled(tree, node, text)]
    if text.option:
        labels += _strings(arg.value for arg in text.option.args)
    return Words(
        _words(" ".join(labels)),
        _words(" ".join(nodes.string_value(one) or _label(one) for one in holders)),
        _words(function.name.value if function else ""),
        around,
    )


def _is_compiled(tree: Tree, node: cst.CSTNode, text: Text) -> bool:
    """A code object is called `code` whatever it holds."""
    is_later = text.given is not None and tree.start(node) > tree.end(text.given.node)
    return is_later and bool(text.calls("compile"))


def _label(node: cst.CSTNode) -> str:
    if isinstance(node, cst.Subscript):
        return nodes.string_value(nodes.index(node)) or ""
    if isinstance(node, cst.Call) and nodes.called_name(node).endswith(("input", "get", "getenv")):
        return " ".join(_strings(nodes.positional(node)[:2]))
    return nodes.last_name(node)


def _strings(values: Iterable[cst.CSTNode]) -> list[str]:
    return [one.raw_value for value in values for one in find(value, cst.SimpleString)]


def _summary(function: cst.FunctionDef | None) -> str:
    first = nodes.first_statement(function.body) if function else None
    docstring = nodes.string_value(first.value) if isinstance(first, cst.Expr) else None
    return (docstring or "").strip().partition("\n")[0][:MAX_EXAMPLE]
