"""Whether a call that starts a process could hand code to Python or to a container."""

from __future__ import annotations

import re
from functools import lru_cache

from execlint.catalog.programs import PYTHON, may_run_code
from execlint.syntax.words import neighbours, word_offsets

_NOT_A_MODULE = r"""(?!["']?,?\s*["']?-m\b)"""
_PYTHON_PROGRAMS = {
    "python": rf"""python(?:[\d.]*+(?:exe)?+{_NOT_A_MODULE}"""
    r"""(?:["'{]| +[-<{%"'\\$]| +\S*\.py["']| *[,\]=])"""
    r"|_(?!version|file|code|script|image)|(?<=_python)\b)",
    "executable": rf"executable(?:(?<=[._]executable)\b|(?=\s*[,\]]| as )){_NOT_A_MODULE}",
    "PYTHON": r"PYTHON(?!PATH|UNBUF|DONT|IOENC|UTF8)",
    "interpreter": r"interpreter(?:_| *[,\]=])",
}
"""Ways to name Python, other than to run a module, by the word that each needs."""
_ENGINE_WORDS = ("docker", "DOCKER", "podman", "nerdctl")
_ENGINE_VERBS = ("run", "create", "exec")
_BEFORE_VERB = ("docker", "podman", "nerdctl", "container", "}", "%s")
_HANDOVERS = (
    r"""-(?<![\w-]-)[bBdEIOPqsSu]{0,5}c["' ]""",
    r"write(?<!stdout\.write)(?<!stderr\.write)(?:_text|_bytes|lines)?[\s\\]*\(",
    r"save[\s\\]*\(",
    *("urlretrieve", "copyfileobj", r"file *= *(?!sys\.)\w+\s*[,)]"),
    *(rf"{way} *= *(?!(?:\w+\.)*(?:DEVNULL|stdin|None)\b)" for way in ("input", "stdin")),
    r"\| *\S{0,80}(?:python|\{|%s)",
    *(rf"{program} +(?:- +)?<" for program in (r"python\S{0,8}", r"\}", "%s")),
)
"""Ways to give Python a program: an option, a file just written, or standard input.

Each starts with a literal, since `re` is many times slower on a choice of them.
"""
_IMPORTS_BY_NAME = ("import_module", "__import__", "modules")
_HEAD = (
    r"""\s*\[\s*(?:sys\.executable|(["'])(?P<program>[^"'\\]+)\1)\s*(?=[,\]])"""
    r"""(?:,\s*(["'])(?P<next>[^"'\\]+)\3\s*[,\]](?P<fixed>\s*["'])?)?"""
)


@lru_cache(maxsize=1)
def hands_over_code(text: str) -> bool:
    """Whether a file names a program that runs code, and has some way to give it any."""
    if any(word in text for word in _ENGINE_WORDS) and _has_engine_verb(text):
        return True
    return any(
        word in text and re.search(way, text) for word, way in _PYTHON_PROGRAMS.items()
    ) and any(re.search(handover, text) for handover in _HANDOVERS)


def _has_engine_verb(text: str) -> bool:
    for verb in _ENGINE_VERBS:
        for found in re.finditer(rf"""{verb}(?<=["' ]{verb})(?=["' ])""", text):
            before = text[max(found.start() - 80, 0) : found.start()]
            if before[-1] != " " or before.rstrip(" ").endswith(_BEFORE_VERB):
                return True
    return False


def could_run_code(text: str, code: str, library: str, start: int, end: int) -> bool:
    """For the word in a span. `code` is the mask of `text`, at least to a little past it."""
    holder = re.search(r"(\w+)\.\Z", code[max(start - 80, 0) : start])
    is_call = neighbours(code, start, end)[1] in ("(", "#")
    if holder and holder[1] not in (library, "subprocess"):
        is_handed_on = is_call or re.match(r"\s*[,)]", code[end : end + 80])
        if not is_handed_on or not _is_renamed(text, code, library):
            return False
    if not code.startswith("(", end):
        return not re.match(r" *[\]|:]", code[end : end + 8])
    if variable := re.compile(r"\(\s*\*?(\w+)\s*[,)]").match(code, end):
        heads = _assignments(code, variable[1], start)
    else:
        heads = [end + 1]
    return not heads or any(_could_start(text, code, head) for head in heads)


def _could_start(text: str, code: str, offset: int) -> bool:
    head = re.compile(_HEAD).match(text, offset)
    if head is None:
        return True
    program, following = head["program"] or "python", head["next"] or ""
    if PYTHON.fullmatch(program) and following == "-c":
        # A literal is blanked whole, so what follows it shows whether anything is added to it.
        literal = re.compile(r"\"\?*'\s*[,\]]").match(code, head.end() - 1)
        return not (head["fixed"] and literal)
    return may_run_code(program, following)


def _assignments(code: str, name: str, use: int) -> list[int]:
    """Where a variable's values start, if it is local and is only ever assigned or added to."""
    definition = code.rfind("def ", 0, use)
    heads = []
    for offset in word_offsets(code, name, definition, use) if definition >= 0 else ():
        starts_line = not code[code.rfind("\n", 0, offset) + 1 : offset].strip()
        after = offset + len(name)
        if starts_line and (
            assigned := re.compile(r"(?:: *[\w\[\]]+)? *=(?!=)").match(code, after)
        ):
            heads.append(assigned.end())
        elif not heads or not re.compile(r"\.(?:append|extend)\b| *\+=|\)").match(code, after):
            return []
    return heads


def _is_renamed(text: str, code: str, library: str) -> bool:
    """Whether a library could go by another name: it is used other than by import or attribute."""
    for offset in word_offsets(code, library):
        line = code[max(offset - 200, 0) : offset].rpartition("\n")[2].lstrip()
        following = code[offset + len(library) : offset + len(library) + 4]
        is_plain_import = line.startswith("import ") and following != " as "
        if not following.startswith(".") and not is_plain_import:
            return True
    by_name = rf"""[(\[]\s*["']{library}["']"""
    return any(re.search(way + by_name, text) for way in _IMPORTS_BY_NAME if way in text)
