"""What a sandbox's options say, and whether they hand it the host's files or environment."""

from __future__ import annotations

import re
from itertools import islice, product
from posixpath import normpath

import libcst as cst

from execlint.flow.calls import Given
from execlint.flow.commands import Word
from execlint.flow.questions import Flow
from execlint.flow.ref import Mode, Ref
from execlint.flow.selectors import EACH
from execlint.flow.templates import HOLE, Template, holes, template
from execlint.syntax import nodes
from execlint.syntax.tree import find

_MAX_DEPTH = 5
_MAX_SPELLINGS = 12
_UNCHANGED = {
    *("str", "fspath", "quote", "which", "expanduser", "expandvars", "abspath", "realpath"),
    *("resolve", "absolute", "as_posix"),
}
_HOME_VARIABLE = re.compile(
    r"""[\w.]*(?:environ|environ\.get|getenv)[\[(]["'](?:HOME|USERPROFILE)["']"""
)
_HOME = r"(?:~\w*|\$HOME|\$\{HOME\}|/root|/(?:home|Users)(?:/[^/]+)?)"
_HOST_PATHS = {
    r"/+|[A-Za-z]:[/\\]*": "the host's root",
    r".*(?:docker|podman|containerd)\.sock|(?:/var)?/run(?:/podman)?": "the engine's socket",
    r"/(?:etc|proc|dev|sys|var|boot)": "the host's {}",
    _HOME: "the home directory",
    _HOME + r"/\.(?:ssh|aws|kube|docker|gnupg|azure|config)": "the keys in {}",
}


def spellings(flow: Flow, given: Given, depth: int = 0) -> list[str]:
    """The texts that a value can be, with `HOLE` for what is not known and `~` for home.

    There are none where a key is seen not to be in its mapping.
    """
    if depth > _MAX_DEPTH:
        return [HOLE]
    found = [text for end in flow.ends(*given) for text in _spelt(flow, end, depth)]
    return list(dict.fromkeys(found))[:_MAX_SPELLINGS]


def word_spellings(flow: Flow, word: Word) -> list[str]:
    first, *rest = word.text.split(HOLE)
    parts: Template = [first]
    for hole, text in zip(word.holes, rest, strict=True):
        parts += [hole, text]
    return _filled(flow, parts, 0)


def _spelt(flow: Flow, end: Ref, depth: int) -> list[str]:
    node, tree = end.node, flow.tree
    lookups = (one.node for one in end.trail() if isinstance(one.node, cst.Call | cst.Subscript))
    if any(_HOME_VARIABLE.match(tree.compact(one)) for one in lookups):
        return ["~"]
    if nodes.is_constant(node, "None") and end.path:
        return []
    if end.path or Mode.LOST in end.mode:
        return [HOLE]
    if nodes.is_constant(node) or isinstance(node, cst.Integer | cst.UnaryOperation):
        return [tree.text(node)]
    if nodes.called_name(node) == "home":
        return ["~"]
    if isinstance(node, cst.Call) and nodes.called_name(node) == "getenv":
        default = nodes.argument(node, 1, "default")
        return [HOLE, *(spellings(flow, Given(default), depth + 1) if default else ())]
    return _filled(flow, template(flow, node) or _path(node), depth + 1)


def _path(node: cst.CSTNode) -> Template:
    """A path, or the name of a program, as the parts that it is made of."""
    parts: list[cst.BaseExpression | None] = []
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Divide):
        parts = [node.left, node.right]
    elif isinstance(node, cst.Call) and nodes.called_name(node) in _UNCHANGED:
        parts = [nodes.argument(node, 0) or nodes.receiver(node)]
    elif isinstance(node, cst.Call) and nodes.dotted(node.func).endswith(("Path", "path.join")):
        parts = [*nodes.positional(node)]
    joined: Template = [part for one in parts if one for part in ("/", Given(one))]
    return joined[1:] or [HOLE]


def _filled(flow: Flow, parts: Template, depth: int) -> list[str]:
    choices = [
        [part] if isinstance(part, str) else spellings(flow, part, depth) or [HOLE]
        for part in parts
    ]
    return ["".join(one) for one in islice(product(*choices), _MAX_SPELLINGS)]


def host_path(mount: str) -> str:
    """What a path, or a `source:target` pair, gives away; nothing if it is a narrow one."""
    is_drive = re.match(r"[A-Za-z]:(?:\\|/?$|/:)", mount)
    source = mount[:2] + mount[2:].partition(":")[0] if is_drive else mount.partition(":")[0]
    path = normpath(source.replace(HOLE, "*"))
    return next((to.format(path) for one, to in _HOST_PATHS.items() if re.fullmatch(one, path)), "")


def holds_environment(flow: Flow, given: Given) -> bool:
    """Whether a mapping or a list has an entry for each of this process's variables."""
    return is_each_variable(flow, Given(given.node, (*given.path, EACH)))


def is_each_variable(flow: Flow, given: Given, depth: int = 0) -> bool:
    """Whether a name, a pair or a `NAME=value` is made for every one of them in turn."""
    for end in flow.ends(*given):
        trail = list(end.trail())
        if any(_is_chosen(flow, step.node) for step in trail):
            continue
        if any(
            step.path[:1] == (EACH,) and flow.is_one_of(step.node, "os.environ") for step in trail
        ):
            return True
        if isinstance(end.node, cst.Tuple | cst.List):
            first = [Given(one.value) for one in end.node.elements[:1]]
        else:
            first = holes(template(flow, end.node) or [])[:1]
        if first and depth < _MAX_DEPTH and is_each_variable(flow, first[0], depth + 1):
            return True
    return False


def _is_chosen(flow: Flow, node: cst.CSTNode) -> bool:
    """Whether a loop's variable is used only after a test of it."""
    if not isinstance(node, cst.Name):
        return False
    owners = (binding.owner for binding in flow.scopes.reaching(node).bindings)
    return any(isinstance(one, cst.For | cst.CompFor) for one in owners) and any(
        name.value == node.value
        for test, _ in flow.control.conditions(node)
        for name in find(test, cst.Name)
    )
