"""Seeded changes to a program: some keep its meaning, and some only keep it looking like Python."""

import ast
import builtins
import copy
import io
import re
import tokenize
from itertools import pairwise

from syntax.programs import host_tree

COMMENTS = ["eval(text)", "import subprocess, docker", "it's (", '"""', "def exec():", "\\", "é"]
COMMENTS += [
    '"__version__" __builtins__ "builtins" setattr(self, name) __dict__.update global x',
    "docker podman capsule wasmtime e2b sandbox allow unsafe os.environ python3 -c",
    'import ast; isinstance(node, ast.Import) "__" in code raise return yield lambda',
]
TELLING_NAMES = [
    *("log", "debug", "warn", "validate", "is_safe", "sanitize", "visit", "walk", "parse"),
    *("run", "get", "append", "format", "write", "search", "load", "partial", "main"),
]
_LAYOUT = (tokenize.NEWLINE, tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)


def _with_insertions(text, insertion):
    """`insertion` gives the text to put after a token, outside f-strings."""
    lines, depth, in_string, edits = text.split("\n"), 0, 0, []
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind = tokenize.tok_name[token.type]
        in_string += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        if token.type == tokenize.OP:
            depth += (token.string in "([{") - (token.string in ")]}")
        if not in_string and (added := insertion(token, depth)):
            edits.append((token.start if token.type in _LAYOUT else token.end, added))
    for (line, column), added in reversed(edits):
        lines[line - 1] = lines[line - 1][:column] + added + lines[line - 1][column:]
    return "\n".join(lines)


def commented(text, chance):
    def insertion(token, _):
        if token.type in (tokenize.NEWLINE, tokenize.NL):
            return "  # {}\n# {}".format(*chance.choices(COMMENTS, k=2))
        return ""

    return _with_insertions(text, insertion)


def normalised(text, _):
    """Other quotes, parentheses and line breaks, and no comments."""
    return ast.unparse(host_tree(text)) + "\n"


def exploded(text, chance):
    """One item on each line, as a formatter writes a long call."""

    def insertion(token, depth):
        breaks = depth and token.string in ("(", "[", "{", ",")
        return chance.choice(["\n    ", "  # it's (\n    "]) if breaks else ""

    return _with_insertions(text, insertion)


def scattered(text, chance):
    """Spaces and line breaks between any two tokens."""

    def insertion(token, depth):
        if token.type in _LAYOUT or token.line[token.end[1] :].strip()[:1] in ("", "#"):
            return ""
        is_one_line = token.start[0] == token.end[0]
        return chance.choice(["", "", " ", "\t", "\n" if depth else " \\\n"]) * is_one_line

    return _with_insertions(text, insertion)


def _edited(text, edits):
    """Each edit is the line and byte column of its start and end, as in `ast`, and its text."""
    data = text.encode()
    starts = [0, 0, *(found.end() for found in re.finditer(b"\n", data))]
    for (line, column), (end_line, end_column), new in sorted(edits, reverse=True):
        data = data[: starts[line] + column] + new.encode() + data[starts[end_line] + end_column :]
    assert ast.dump(host_tree(data.decode())) == ast.dump(host_tree(text))
    return data.decode()


def _span(node):
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)


def bracketed(text, chance):
    """Round brackets that change nothing, on half of the expressions of normalised text."""
    edits, work = [], [host_tree(text)]
    for node in work:
        if not isinstance(node, ast.JoinedStr | ast.pattern):
            fixed = node.target if isinstance(node, ast.NamedExpr | ast.AnnAssign) else None
            work += [one for one in ast.iter_child_nodes(node) if one is not fixed]
        is_bare = isinstance(node, ast.Starred | ast.Slice | ast.Tuple)
        if isinstance(node, ast.expr) and not is_bare and chance.random() < 0.5:
            edits += [(at, at, mark) for at, mark in zip(_span(node), "()", strict=True)]
    return _edited(text, edits)


def joined(text, chance):
    """Simple statements share lines with each other, and with the header of their block."""
    text, edits = normalised(text, chance), []
    for node in ast.walk(host_tree(text)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            block = block if type(block) is list else []
            simple = [one for one in block if not {"body", "cases"} & {*one._fields}]
            for one, following in pairwise(block):
                if one in simple and following in simple:
                    edits.append((_span(one)[1], _span(following)[0], "; "))
            if block and simple == block and not isinstance(node, ast.Module):
                above = block[0].lineno - 1
                colon = (above, len(text.split("\n")[above - 1].encode()))
                edits.append((colon, _span(block[0])[0], " "))
    return _edited(text, edits)


def functions_renamed(texts, is_known, chance):
    """Other names for a project's functions and methods, some of them misleading.

    `is_known` tells the names that mean something to a library or to a model.
    """
    trees = {path: host_tree(text) for path, text in texts.items()}
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    functions = [one for one in nodes if isinstance(one, ast.FunctionDef | ast.AsyncFunctionDef)]
    methods = {
        getattr(member, "name", "")
        for one in nodes
        if isinstance(one, ast.ClassDef)
        for member in one.body
    }
    written = set(re.findall(r"\w+", " ".join([*texts, *texts.values()])))
    kept = {*re.findall(r"\w+", " ".join([*texts, *_other_uses(nodes)]))}
    unused = [
        name for name in chance.sample(TELLING_NAMES, len(TELLING_NAMES)) if name not in written
    ]
    # As in `getattr(self, "rpc_" + name)`, which another name would break.
    prefixes = [word for word in kept if word.endswith("_") and word.strip("_")]
    new = {}
    for number, name in enumerate(sorted({one.name for one in functions} - kept)):
        if not name.startswith(("__", "test", "visit_", *prefixes)) and not is_known(name):
            is_plain = name in methods or not unused
            new[name] = "_" * name.startswith("_") + (f"f{number}x" if is_plain else unused.pop())
    for node in nodes:
        for field in {"id", "attr", "name", "asname"} & {*node._fields}:
            setattr(node, field, new.get(getattr(node, field), getattr(node, field)))
    return {path: ast.unparse(tree) + "\n" for path, tree in trees.items()}


def _other_uses(nodes):
    """Strings, parameters, keywords and `global`, which could mean a function too."""
    for node in nodes:
        if isinstance(node, ast.Constant | ast.arg | ast.keyword | ast.Global | ast.Nonlocal):
            yield str(getattr(node, node._fields[0])).replace("\n", " ")


def _variables(node):
    return {one.id for one in ast.walk(node) if isinstance(one, ast.Name)}


def guards_moved(text, guard_lines, sink_lines):
    """A file whose guards are imported, where they lead to no sink, and the module that has them.

    Also returns those lines of guards that were moved.
    """

    def holds(statement, lines):
        return [line for line in lines if statement.lineno <= line <= statement.end_lineno]

    statements = host_tree(text).body
    running = [one for one in statements if holds(one, sink_lines)]
    for runner in running:
        users = (one for one in statements if one not in running)
        running += [one for one in users if getattr(runner, "name", "") in _variables(one)]
    apart = [one for one in statements if one not in running]
    moved = [one for one in apart if hasattr(one, "name") and holds(one, guard_lines)]
    left = [
        f"from moved import {one.name}" if one in moved else ast.unparse(one) for one in statements
    ]
    files = {"app.py": "\n".join(left), "moved.py": "\n".join(map(ast.unparse, apart))}
    return files, [line for one in moved for line in holds(one, guard_lines)]


def renamed(text, _):
    """Meaningless names for the local variables, apart from those that models know by name."""
    tree = host_tree(text)
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef):
            _rename_locals(function)
    return ast.unparse(tree) + "\n"


def _rename_locals(function):
    names = [one for one in ast.walk(function) if isinstance(one, ast.Name)]
    kept = {*vars(builtins)}
    for node in ast.walk(function):
        if not isinstance(node, ast.Name):
            # A parameter, an import, a `global` or a string could mean the same variable.
            fields = (value for _, value in ast.iter_fields(node))
            items = (one for value in fields for one in (value if type(value) is list else [value]))
            kept.update(
                word for one in items if type(one) is str for word in re.findall(r"\w+", one)
            )
    stored = {one.id for one in names if isinstance(one.ctx, ast.Store)} - kept
    new = {old: f"v{function.lineno}_{number}" for number, old in enumerate(sorted(stored))}
    for name in names:
        if not re.search("df|frame|chain", name.id):
            name.id = new.get(name.id, name.id)


def grafted(text, chance):
    """Expressions and statements copied over others. The result usually parses."""
    tree = host_tree(text)
    slots = {ast.expr: [], ast.stmt: []}
    for node in ast.walk(tree):
        for field, value in ast.iter_fields(node):
            held = enumerate(value) if type(value) is list else [(field, value)]
            for key, child in held:
                for kind, found in slots.items():
                    if isinstance(child, kind) and not isinstance(node, ast.JoinedStr):
                        found.append((value if type(value) is list else vars(node), key, child))
    reads = [
        one
        for one in slots[ast.expr]
        if type(getattr(one[2], "ctx", None)) in (ast.Load, type(None))
    ]
    for group in filter(None, (reads, slots[ast.stmt])):
        for holder, key, _ in chance.choices(group, k=1 + len(group) // 15):
            holder[key] = copy.deepcopy(chance.choice(group)[2])
    try:
        return ast.unparse(tree) + "\n"
    except ValueError:
        return text


def damaged(data, chance):
    """Bytes cut out, repeated or put in."""
    debris = [*(bytes([one]) for one in b"()[]{}'\"\\\n\r\t\f\0:,.#=*@%!\xff"), b"f'{", b'"""']
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 5, 40])
        data = data[:start] + chance.choice([b"", data[start:end] * 2, *debris]) + data[end:]
    return data
