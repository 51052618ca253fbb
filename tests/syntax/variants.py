"""Seeded changes to a program: some keep its meaning, and some only keep it looking like Python."""

import ast
import builtins
import copy
import io
import re
import tokenize

from syntax.programs import host_tree

COMMENTS = ["eval(text)", "import subprocess, docker", "it's (", '"""', "def exec():", "\\", "é"]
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
