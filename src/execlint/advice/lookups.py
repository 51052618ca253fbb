"""Rewrites text that only reaches something by name: an attribute, an item or a variable."""

from __future__ import annotations

import ast
import builtins
import re

from execlint.advice.calls import check_closed
from execlint.advice.choices import (
    PUT_IN_A_DICT,
    Holder,
    Holds,
    check_defined,
    holder_named,
    methods_of,
    private_option,
    shown_choices,
    table,
    variables_like,
)
from execlint.advice.clues import Clues
from execlint.advice.drafts import Draft, Obstacle
from execlint.advice.examples import parse_expression
from execlint.advice.module_names import check_star_imports
from execlint.advice.narrows import NARROWS
from execlint.advice.offered_names import mapping
from execlint.advice.operands import (
    BUILT_EARLIER,
    LIKE_EVAL,
    NO_VALUE,
    filled,
    fillings,
    text_argument,
)
from execlint.advice.result_uses import Use
from execlint.advice.screens import Screen
from execlint.advice.shapes import Access, access_in
from execlint.advice.variables import check_visible
from execlint.flow.templates import HOLE
from execlint.ir import Instruction

_PLAIN_CODE = re.compile(r"""[\w .,()\[\]=*'"-]*""")
_PREFIX = re.compile(r"_?[^\W_]")
_MORE_THAN_A_NAME = f"the text is more than a name; {PUT_IN_A_DICT}"


def rewrite_lookup(draft: Draft) -> Draft:
    """Rewrite with the remedy's `look_up` if the draft may use it, and else with `getattr`."""
    clues, call = draft.clues, draft.clues.sink.call
    if call is None or (len(call.arguments) > 1 and not draft.remedy_id):
        raise Obstacle("the sink is not called here, with its text alone")
    access, filling = _access(clues, text_argument(call))
    is_misplaced = not clues.is_statement if clues.is_exec else access.assigned
    if is_misplaced:
        raise Obstacle(NO_VALUE)
    if clues.namespace.given and (access.holder or access.rest[2:]):
        raise Obstacle("the text's fixed parts are looked up in a namespace of its own")
    _check_copied(clues, access)
    seen = [text.strip() for part in filling for text in clues.flow.strings(part)]
    if not all(re.fullmatch(r"\w*", text) for text in seen):
        raise Obstacle(_MORE_THAN_A_NAME)
    name = filled(clues, access.name, filling)
    if access.assigned:
        return draft.replace(call, _assignment(draft, access, name), NARROWS["attribute"])
    choices = []
    if len(filling) == 1:
        choices = [access.name.replace(HOLE, text) for text in shown_choices(clues, filling[0])]
    if not draft.remedy_id:
        code = _with_getattr(draft, access, name)
        return draft.replace(call, code + access.rest, NARROWS["attribute"])
    where = (
        _attributes(draft, access, choices) if access.holder else _variables(clues, access, choices)
    )
    inline = "inline=True" if access.rest else ""
    code = draft.call("look_up", name, where, LIKE_EVAL, inline, private_option(where))
    return draft.replace(call, code + access.rest, NARROWS["lookup"])


def _access(clues: Clues, text: Instruction) -> tuple[Access, list[Instruction]]:
    """Return what the text reaches, and the expressions that fill the holes of its name."""
    filling = fillings(clues, text)
    if filling is None:
        # A template that was built earlier may have been built from variables that have changed.
        if clues.text.shape or clues.text.compiles:
            raise Obstacle(BUILT_EARLIER)
        return Access("global", "", HOLE), [text]
    access = access_in(clues.text.shape)
    if access is None or access.kind == "index":
        raise Obstacle(_MORE_THAN_A_NAME)
    if access.kind == "module":
        raise Obstacle("importing a module runs it; list the modules, and use `import_listed`")
    if access.kind == "item":
        raise Obstacle(f"quotes and escapes in the key count today; write `{access.holder}[key]`")
    if access.name.count(HOLE) != len(filling):
        raise Obstacle("values are pasted into the text beside the name; pass them as values")
    return access, filling


def _is_called(clues: Clues, access: Access) -> bool:
    return "(" in access.rest or Use.CALLED in clues.result.uses


def _is_bounded(clues: Clues, access: Access, holder: Holder) -> bool:
    """Return whether no name that the text can give leads to a function of a library."""
    if holder.kind is Holds.LIBRARY:
        return False
    if holder.kind is Holds.MATHS or _PREFIX.match(access.name):
        return True
    return holder.kind is Holds.OWN_OBJECT and not _is_called(clues, access)


def _with_getattr(draft: Draft, access: Access, name: str) -> str:
    clues = draft.clues
    if not access.holder or not _is_bounded(clues, access, holder_named(clues, access.holder)):
        raise Obstacle("getattr would reach more than a closed set of functions")
    # `__getattr__` would answer for "a.b" too, with something other than eval gave.
    if clues.file.mentions("__getattr"):
        raise Obstacle("the object may have attributes of any name")
    draft.refuses_with("AttributeError")
    draft.raises("AttributeError", instead_of="SyntaxError")
    return f"{draft.builtin('getattr')}({access.holder}, {_trimmed(clues, access, name)})"


def _assignment(draft: Draft, access: Access, name: str) -> str:
    clues = draft.clues
    if access.kind != "attribute" or access.rest:
        raise Obstacle("the text sets a variable or an item by name; keep the values in a dict")
    if holder_named(clues, access.holder).kind in (Holds.LIBRARY, Holds.MATHS):
        raise Obstacle(f"the text may set anything in `{access.holder}`")
    if draft.remedy_id:
        name = draft.call("attribute_name", name)
    elif Screen.NAME not in clues.screens:
        raise Obstacle("setattr would take `a.b` for one name")
    return f"{draft.builtin('setattr')}({access.holder}, {name}, {access.assigned})"


def _attributes(draft: Draft, access: Access, choices: list[str]) -> str:
    """Return where `look_up` finds an attribute: a table, or the object if that is as narrow."""
    clues = draft.clues
    holder = holder_named(clues, access.holder)
    is_data = holder.kind is Holds.UNKNOWN and not _is_called(clues, access)
    if (is_data or _is_bounded(clues, access, holder)) and not access.name.startswith("_"):
        draft.refuses_with("AttributeError")
        return access.holder
    if not choices and holder.kind is Holds.OWN_OBJECT and _is_called(clues, access):
        choices = methods_of(clues.flow, holder, access.name)
    if not choices:
        raise Obstacle(f"the text may choose anything in `{access.holder}`; {PUT_IN_A_DICT}")
    draft.raises("NameError", instead_of="AttributeError")
    return table({choice: f"{access.holder}.{choice}" for choice in choices})


def _variables(clues: Clues, access: Access, choices: list[str]) -> str:
    """Return the table in which `look_up` finds a bare name."""
    if clues.namespace.given:
        if access.name == HOLE and not _is_called(clues, access) and not choices:
            raise Obstacle("the text may be any expression over a namespace of objects")
        check_closed(clues)
        return mapping(clues, [], clues.namespace.offering)
    check_star_imports(clues)
    # A choice that nothing defines is a NameError, as it was.
    choices = [
        name for name in choices if clues.variable(name) or hasattr(builtins, name) or "." in name
    ]
    if not choices and access.name.strip(f"{HOLE}_"):
        choices = variables_like(clues, access.name)
    if not choices:
        raise Obstacle(f"the text may choose any global or builtin; {PUT_IN_A_DICT}")
    listed = table({choice: choice for choice in choices})
    for choice in choices:
        check_defined(clues, choice.partition(".")[0])
    return listed


def _trimmed(clues: Clues, access: Access, name: str) -> str:
    """Python ignores blanks round a name, and a line end if nothing follows. `getattr` does not."""
    if Screen.NAME in clues.screens or name.endswith(".strip()"):
        return name
    if isinstance(parse_expression(name), ast.BinOp | ast.BoolOp | ast.IfExp | None):
        name = f"({name})"
    if access.rest:
        return f'{name}.strip(" ")'
    return f'{name}.lstrip(" ").rstrip()' if access.name[0] == HOLE else f"{name}.rstrip()"


def _check_copied(clues: Clues, access: Access) -> None:
    """The code that moves out of the string must mean the same there, and hold no sink."""
    copied = f"{access.holder} {access.rest} {access.assigned}"
    sinks = {name.rpartition(".")[2] for model in clues.flow.models.sinks for name in model.names}
    names = set(re.findall(r"\w+", copied))
    # Two leading underscores are mangled in a class, but not in a string.
    is_special = any(name.startswith("__") or name.endswith("builtins") for name in names)
    whole = parse_expression(f"{access.holder or '_'}{access.rest}")
    tail, value = whole, parse_expression(access.assigned or "_")
    while isinstance(tail, ast.Call | ast.Attribute | ast.Subscript):
        tail = tail.func if isinstance(tail, ast.Call) else tail.value
    is_plain = isinstance(tail, ast.Name) and not isinstance(value, ast.Tuple | None)
    is_plain = is_plain and bool(_PLAIN_CODE.fullmatch(copied))
    if is_special or names & {*sinks, "await", "yield"} or not is_plain:
        raise Obstacle("the text's fixed parts would mean something else outside the string")
    for name in clues.text.free_names:
        check_visible(clues, name)
