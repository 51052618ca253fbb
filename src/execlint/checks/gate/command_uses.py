"""Whether a call that starts a process could hand code to Python or to a container."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from execlint.catalog.programs import PYTHON, may_run_code, may_wrap
from execlint.syntax.words import Imports, word_offsets

_NOT_A_MODULE = r"""(?!["']?,?\s*["']?-m\b)"""
_PYTHON_PROGRAMS = {
    "python": rf"""python(?:[\d.]*+(?:exe)?+{_NOT_A_MODULE}"""
    r"""(?:["'{]| +[-<{%"'\\$]| +\S*\.py["']| *[,\]=])"""
    r"|_(?!version|file|code|script|image)|(?<=_python)\b)",
    "executable": rf"executable(?:(?<=[._]executable)\b|(?=\s*[,\]]| as )){_NOT_A_MODULE}",
    "uv": r"""uv["']?,? *["']?run\b""",
    "PYTHON": r"PYTHON(?!PATH|UNBUF|DONT|IOENC|UTF8)",
    "interpreter": r"""interpreter["'_]""",
}
"""Ways to name Python, other than to run a module, by the word that each needs."""
_ENGINE_WORDS = ("docker", "DOCKER", "podman", "nerdctl", "--rm", "--privileged", "--network")
_ENGINE_VERBS = ("run", "create", "exec")
_BEFORE_VERB = ("docker", "podman", "nerdctl", "container", "}", "%s")
_RUNS_NEXT = r"""-(?<![\w-]-)[bBdEiIOPqsSu]{0,5}c["' {]"""
_HANDOVERS = (
    r"write(?<!stdout\.write)(?<!stderr\.write)(?:_text|_bytes|lines)?[\s\\]*[()#]",
    r"save[\s\\]*[()#]",
    *("urlretrieve", "copyfileobj", r"file(?<!\wfile)(?:[\s\\]|#.*)*+=(?! *sys\.std)"),
    *(
        rf"{way}(?:[\s\\]|#.*)*+= *+(?!(?:\w+\.)*(?:DEVNULL|stdin|None)\b)"
        for way in ("input", "stdin")
    ),
    r"\| *\S{0,80}(?:python|\{|%s)",
    *(rf"{program} +(?:- +)?<" for program in (r"python\S{0,8}", r"\}", "%s")),
)
"""Ways to give Python a program other than by `-c`: a file just written, or standard input.

Each starts with a literal, since `re` is many times slower on a choice of them.
"""
_READS_INPUT = re.compile(r"stdin|input|argv|env|open\(")
"""A literal program with none of these gets no text that it could run."""
_IMPORTS_BY_NAME = ("import_module", "__import__", "modules")
_HEAD = (
    r"""\s*\[\s*(?:sys\.executable|(["'])(?P<program>[^"'\\]+)\1)\s*(?=[,\]])"""
    r"""(?:,\s*(["'])(?P<next>[^"'\\]+)\3\s*[,\]](?P<fixed>\s*["'])?)?"""
)
_BEFORE_SCRIPT = re.compile(
    r"""[\s(]*\[[\s(]*(?:sys[\s)]*\.\s*executable|["']\S*python[\d.]*["'])[\s)]*,"""
    r"""(?:[\s(]*["']-[A-Zubsq]+["'][\s)]*,)*"""
)
_CALL = re.compile(r"[ \t)]*\(")
_VARIABLE = re.compile(r"\s*\*?(\w+)\s*[,)]")
_ASSIGNED = re.compile(r"(?:: *[\w\[\]]+)? *=(?!=)")
_KEEPS_HEAD = re.compile(r"\.(?:append|extend)\b| *\+=|\)(?![\s)]*[.\[=])|\}|,\s*\w+=")
_FIRST_NAME = re.compile(
    r"""(?:[\s\\(\[*]|r?f"\?*\{|(?:args|cmd|command) ?=|(?:str|list|shlex\.\w+)\()*+"""
    r"(?P<root>\w++)(?:\.(?P<member>\w+))?"
)
_STANDARD = ("sys", "os", "shutil", "subprocess", "Path")
_MAX_COPIES = 2
_MANY_MENTIONS = 60
"""A variable that is mentioned this often is let through, since each call would read them all."""


@lru_cache(maxsize=1)
def _hands_over_code(text: str) -> bool:
    """Return whether a file names a program that runs code, and has some way to give it any."""
    if re.search(_RUNS_NEXT, text):
        return True
    if any(word in text for word in _ENGINE_WORDS) and _has_engine_verb(text):
        return True
    names_script = '.py"' in text or ".py'" in text
    is_python = names_script or _names_python(text)
    return is_python and any(re.search(handover, text) for handover in _HANDOVERS)


@lru_cache(maxsize=1)
def _names_python(text: str) -> bool:
    return any(word in text and re.search(way, text) for word, way in _PYTHON_PROGRAMS.items())


def _may_start_code(text: str, program: str, following: str) -> bool:
    return may_run_code(program, following) or (may_wrap(program) and _names_python(text))


def _has_engine_verb(text: str) -> bool:
    for verb in _ENGINE_VERBS:
        for found in re.finditer(rf"""{verb}(?<=["' ]{verb})(?=["' ])""", text):
            before = text[max(found.start() - 80, 0) : found.start()]
            if before[-1] != " " or before.rstrip(" ").endswith(_BEFORE_VERB):
                return True
    return False


def starts_other_program(text: str, offset: int) -> bool:
    """Return whether the call at an offset spells out a program that is given no code."""
    head = re.compile(r"\(" + _HEAD).match(text, offset)
    return head is not None and not _may_start_code(
        text, head["program"] or "python", head["next"] or ""
    )


class CommandUse(NamedTuple):
    text: str
    code: str
    """The mask of `text`."""
    imports: Imports

    def could_run_code(self, library: str, start: int, end: int) -> bool:
        """Return whether the call of the word in a span could."""
        text, code = self.text, self.code
        holder = rf"(?:{library}|subprocess)[\s\\)]*\.[\s\\]*\Z"
        if not re.search(holder, code[max(start - 200, 0) : start]) and not _is_renamed(
            text, code, library
        ):
            return False
        call = _CALL.match(code, end)
        if call is None:
            is_annotation = code[start].isupper() and re.match(r" *[\]|:]", code[end : end + 8])
            return not is_annotation and _hands_over_code(text)
        variable = _VARIABLE.match(code, call.end())
        heads = _assignments(code, variable[1], start) if variable else []
        return any(
            _could_start(text, code, head)
            and (_hands_over_code(text) or self._has_foreign_part(head))
            for head in heads or [call.end()]
        )

    def _has_foreign_part(self, head: int) -> bool:
        """Return whether a command, its program or Python's script could come from another file."""
        script = _BEFORE_SCRIPT.match(self.text, head)
        return self._is_foreign(head) or bool(script and self._is_foreign(script.end()))

    def _is_foreign(self, offset: int, depth: int = 0) -> bool:
        """Return whether the command at an offset, or its program, could be another file's."""
        first = _FIRST_NAME.match(self.code, offset)
        if first is None or first["root"] in _STANDARD:
            return False
        name = first["member"] if first["root"] in ("self", "cls") else first["root"]
        if name is None or self.imports.takes(name):
            return True
        starts = _first_mentions(self.code, name, 0, len(self.code))
        if len(starts) == _MANY_MENTIONS:
            return True
        assigned = (_ASSIGNED.match(self.code, at + len(name)) for at in starts)
        values = [one.end() for one in assigned if one]
        if not values and (name != first["root"] or self.imports.takes("*")):
            return not any(self.code.endswith("def ", 0, at) for at in starts)
        return depth < _MAX_COPIES and any(self._is_foreign(at, depth + 1) for at in values)


def _could_start(text: str, code: str, offset: int) -> bool:
    head = re.compile(_HEAD).match(text, offset)
    if head is None:
        return True
    program, following = head["program"] or "python", head["next"] or ""
    if PYTHON.fullmatch(program) and following == "-c":
        # A literal is blanked whole, so what follows it shows whether anything is added to it.
        literal = re.compile(r"\"\?*'\s*[,\]]").match(code, head.end() - 1)
        return not (head["fixed"] and literal and not _READS_INPUT.search(text, *literal.span()))
    return _may_start_code(text, program, following)


def _assignments(code: str, name: str, use: int) -> list[int]:
    """Return where a variable's values start, if it is local and is only assigned or added to."""
    offsets = _first_mentions(code, name, *_function_round(code, use))
    if len(offsets) == _MANY_MENTIONS:
        return []
    heads = []
    for offset in offsets:
        starts_line = not code[code.rfind("\n", 0, offset) + 1 : offset].strip()
        after = offset + len(name)
        if starts_line and (assigned := _ASSIGNED.match(code, after)):
            heads.append(assigned.end())
        elif not heads or not _KEEPS_HEAD.match(code, after):
            return []
    return heads


def _first_mentions(code: str, name: str, start: int, end: int) -> list[int]:
    # It starts with a literal, which `re` finds many times faster than a word's boundary.
    found = re.compile(rf"{name}(?<!\w{name})\b").finditer(code, start, end)
    return [mention.start() for mention in islice(found, _MANY_MENTIONS)]


def _function_round(code: str, offset: int) -> tuple[int, int]:
    """Return the span of the last `def` before an offset, or an empty one if that has ended."""
    start = code.rfind("def ", 0, offset)
    if start < 0:
        return 0, 0
    line = code[code.rfind("\n", 0, start) + 1 : start]
    outdented = rf"\n[ \t]{{0,{len(line) - len(line.lstrip())}}}"
    if re.compile(outdented + r"\w").search(code, start, offset + 1):
        return 0, 0
    following = re.compile(outdented + r"(?:async|def|class)\b").search(code, offset)
    return start, following.start() if following else len(code)


@lru_cache(maxsize=4)
def _is_renamed(text: str, code: str, library: str) -> bool:
    """Return whether a library could go by another name: it is used as a value."""
    for offset in word_offsets(code, library):
        line = code[max(offset - 200, 0) : offset].rpartition("\n")[2].lstrip()
        following = code[offset + len(library) : offset + len(library) + 4]
        is_plain_import = line.startswith("import ") and following != " as "
        if not following.startswith(".") and not is_plain_import:
            return True
    by_name = rf"""[(\[]\s*["']{library}["']"""
    return any(re.search(way + by_name, text) for way in _IMPORTS_BY_NAME if way in text)
