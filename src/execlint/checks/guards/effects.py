"""What one block does to the text: it runs it, raises, returns a verdict, or notes a problem."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from execlint import ir
from execlint.catalog.guard_lists import guard_list
from execlint.checks.guards import shapes
from execlint.checks.guards.contexts import Context, Contexts
from execlint.checks.guards.shapes import VISITS, Loop, literal_truth
from execlint.checks.guards.verdicts import Effect, Outcome
from execlint.checks.guards.word_lists import INERT, removes
from execlint.flow.exceptions import catchers, raised_by
from execlint.flow.questions import Flow
from execlint.flow.templates import HOLE, shape, template
from execlint.ir import Block, Instruction, is_operator

_COMPARISONS = ("in", "not in", "==", "!=", "is", "is not")


class Judge(Protocol):
    """The questions that an effect leads back to."""

    def of(self, test: Instruction, context: Context) -> Outcome | None: ...

    def returned(self, context: Context) -> Outcome | None: ...

    def filled(self, held: Instruction, by: Instruction, context: Context) -> Outcome | None: ...

    def effect_from(self, block: Block, context: Context) -> Effect: ...


class Event(NamedTuple):
    effect: Effect
    is_final: bool = False
    """Nothing that follows can change what becomes of the text."""


class Effects:
    def __init__(self, judge: Judge, contexts: Contexts, on_route: set[Instruction]) -> None:
        self.judge, self.contexts, self.on_route = judge, contexts, on_route
        self.flow = contexts.flow
        self._sieves: dict[Loop, bool] = {}

    def of(self, block: Block, context: Context, run: Instruction | None, notes: bool) -> Event:
        """Return what a block does. Only with `notes` do flags, lists and helpers count."""
        found = Effect.NONE
        for instruction in block.instructions:
            if run and self._runs(instruction, run):
                return Event(found, is_final=True)
            if isinstance(instruction, ir.Exit) and not instruction.kind.startswith("yield"):
                if self.flow.is_dead(instruction):
                    break
                return Event(found.then(self._exit(instruction, context, run)), is_final=True)
            if self.keeps(instruction) and self._is_sorting(block):
                return Event(found, is_final=True)
            if notes and found < Effect.DROPS:
                found = found.then(self._noted(instruction, context))
        if block.instructions and not self.flow.liveness.is_left(block):
            return Event(self.raised(block.instructions[0], context), is_final=True)
        return Event(found, is_final=found >= Effect.DROPS)

    def _runs(self, instruction: Instruction, run: Instruction) -> bool:
        """Return whether it is the run, or takes the text another way to the same end."""
        if instruction is run:
            return True
        if not isinstance(instruction, ir.Call):
            return False
        if run.may_precede(instruction) and not instruction.may_precede(run):
            return False
        if instruction.called_name == "import_module":
            return instruction.may_precede(instruction)
        return shapes.is_eval(instruction) or instruction in self.contexts.runs

    def _is_sorting(self, block: Block) -> bool:
        return bool(shapes.loops_round(self.flow, block)) or is_transformer(self.flow, block.body)

    def keeps(self, instruction: Instruction) -> bool:
        """Return whether it adds a piece of the text to what goes on."""
        piece = None
        if ir.called_name(instruction) in guard_list("collect") and instruction.operands[1:]:
            piece = instruction.operands[1]
        elif isinstance(instruction, ir.Exit) and instruction.kind == "yield":
            piece = instruction.value
        elif isinstance(instruction, ir.Operator) and instruction.is_in_place:
            piece = instruction.inputs[1]
        if piece is None or piece not in self.on_route:
            return False
        written = shape(template(self.flow, piece) or []) or HOLE
        return HOLE in written and not written.startswith(INERT)

    def at_end_of_round(self, loop: Loop, last: Block, context: Context) -> Effect:
        """Return what it does to go on to a loop's next item from a block."""
        if (built := loop.comprehension) is None:
            return Effect.DROPS if self._is_sieve(loop) else Effect.NONE
        if self.is_kept(built):
            skipped = shapes.assumption(last)
            is_skipped = skipped and not is_operator(skipped.test, "has next")
            return Effect.DROPS if is_skipped else Effect.NONE
        found = None if shapes.assumption(last) else self.judge.of(built, context)
        return min(found.effect, found.effect_of(True)) if found else Effect.NONE

    def is_kept(self, pieces: Instruction) -> bool:
        """Return whether a collection goes on to the run, or becomes the body of a tree."""
        stores = (user for user in pieces.users if isinstance(user, ir.SetAttribute | ir.SetItem))
        return pieces in self.on_route or any("body" in (s.name, s.holder.name) for s in stores)

    def _is_sieve(self, loop: Loop) -> bool:
        if loop not in self._sieves:
            blocks = filter(loop.holds, loop.header.body.blocks)
            keeping = (block for block in blocks if any(map(self.keeps, block.instructions)))
            innermost = (shapes.loops_round(self.flow, block)[-1] for block in keeping)
            self._sieves[loop] = loop in innermost
        return self._sieves[loop]

    def _exit(self, exit: ir.Exit, context: Context, run: Instruction | None) -> Effect:
        value = exit.value
        if exit.kind != "return":
            return self.raised(exit, context)
        if is_transformer(self.flow, exit.body):
            if value is None or ir.is_none(value) or ir.called_name(value) == "Pass":
                return Effect.DROPS
            is_new = any(ir.called_name(part)[:1].isupper() for part in ir.parts_of(value))
            return Effect.REWRITES if is_new else Effect.NONE
        if context.calls:
            if value is not None:
                return Effect.NONE if self._is_new_name(value) else self._given(value, context)
            found = self.judge.returned(context)
            return found.effect_of(False) if found else Effect.NONE
        if run is None:
            # No caller is known, but `False` can only be a verdict.
            return Effect.SKIPPABLE if shapes.is_false(value) else Effect.NONE
        if value is None:
            return Effect.REFUSES
        is_shortcut = ir.called_name(value) in guard_list("shortcuts")
        hands_on = value in self.on_route and literal_truth(value) is None
        if is_shortcut or isinstance(value, ir.GetItem) or hands_on:
            return Effect.NONE
        return Effect.DIVERTS if _is_handed_over(value, context) else Effect.REFUSES

    def _is_new_name(self, value: Instruction) -> bool:
        """Return whether it is like `f"_{owner}{name}"`, which is no verdict and no message."""
        return set(shape(template(self.flow, value) or [])) == {HOLE, "_"}

    def raised(self, raising: Instruction, context: Context) -> Effect:
        """Return what the handler that catches an exception does, if there is one."""
        raised, place = raised_by(self.flow, raising), raising
        while True:
            if catcher := next(catchers(self.flow, place.block.handler, raised), None):
                return self.judge.effect_from(catcher, context)
            if not context.calls:
                return Effect.REFUSES
            place, context = context.calls[-1], context.leaving()

    def _given(self, value: Instruction, context: Context) -> Effect:
        """Return the effect of a verdict: `False`, a message, `False, why` or `Result(False)`."""
        parts = [value]
        if isinstance(value, ir.Call):
            parts += [argument.value for argument in value.arguments]
        elif isinstance(value, ir.Build) and not value.is_comprehension:
            parts += [entry.value for entry in value.entries]
        tested = [(found, part) for part in parts if (found := self.judge.of(part, context))]
        plain = [
            found.effect_of(literal_truth(part))
            for found, part in tested
            if found.refuses_when is not None and literal_truth(part) is not None
        ]
        if plain or not tested:
            return max(plain, default=Effect.NONE)
        # What the caller makes of a result is not plain, but `False` or a message is a no.
        is_no = any(shapes.is_false(part) or _is_message(part) for part in parts)
        is_result = any(isinstance(user, ir.Exit) for user in value.users)
        return Effect.SKIPPABLE if is_result and is_no else Effect.CONDITIONAL

    def _noted(self, instruction: Instruction, context: Context) -> Effect:
        if isinstance(instruction, ir.Store | ir.SetAttribute | ir.SetItem):
            return self._assigned(instruction, context)
        if isinstance(instruction, ir.Exit):
            found = self.judge.returned(context)
            return found.effect_of(True) if found else Effect.NONE
        users = instruction.users
        if isinstance(instruction, ir.Call):
            is_unused = all(is_operator(user, "await") and not user.users for user in users)
            return self._called(instruction, context) if is_unused else Effect.NONE
        is_chosen = users and isinstance(users[0], ir.Phi) and not users[0].variable
        if not is_chosen or literal_truth(instruction) is None:
            return Effect.NONE
        if instruction in self.on_route and removes(ir.text_of(instruction)):
            return Effect.DROPS
        return self._given(instruction, context)

    def _assigned(self, store: ir.Store | ir.SetAttribute | ir.SetItem, context: Context) -> Effect:
        value = store.value
        if ir.text_of(value) is not None and store.name == context.read.name and not context.calls:
            return Effect.DROPS if value in self.on_route else Effect.NONE
        if isinstance(value, ir.Operator) and value.is_in_place:
            return self._given(value.inputs[1], context)
        if isinstance(value, ir.Constant) and value.value is True:
            found = self.judge.of(value, context)
            if found and found.refuses_when is False:
                return Effect.APPROVES
        is_table = isinstance(value, ir.Build) and value.kind in ("set", "dict")
        is_flag = literal_truth(value) is not None and not is_table
        is_test = isinstance(value, ir.Phi) or is_operator(value, *_COMPARISONS)
        return self._given(value, context) if is_flag or is_test else Effect.NONE

    def _called(self, call: ir.Call, context: Context) -> Effect:
        flow, name, holder = self.flow, call.called_name, call.receiver
        if holder and holder.name == "body" and name == "remove":
            return Effect.DROPS
        if holder and name in guard_list("collect") and not flow.functions(call.callee):
            found = self.judge.filled(holder, call, context)
            may_add_nothing = name in ("extend", "update")
            return found.effect_of(None if may_add_nothing else True) if found else Effect.NONE
        if name in VISITS or (holder and not flow.classes.self_class(holder)):
            return Effect.NONE
        return either(
            self.judge.effect_from(function.body.blocks[0], inside)
            for function in shapes.functions_run(flow, call.callee)
            for inside in self.contexts.entering(function, call, context)
        )


def either(effects: Iterator[Effect]) -> Effect:
    """Return the effect of code that has one of several."""
    found = [max(effect, Effect.NONE) for effect in effects] or [Effect.NONE]
    return max(min(found), max(found).weakened)


def is_transformer(flow: Flow, body: ir.Body) -> bool:
    """Return whether it is a `visit_Kind` method whose result takes the node's place."""
    owner = shapes.class_round(body.scope) if body.scope.name.startswith("visit_") else None
    bases = flow.classes.outside_bases(owner) if owner else []
    return any(base.name.endswith("Transformer") for base in bases)


def _is_message(value: Instruction) -> bool:
    return isinstance(value, ir.Format) or ir.text_of(value) is not None


def _is_handed_over(result: Instruction, context: Context) -> bool:
    """As in `return run_shell(text)`. A call that also gets a message makes an error of it."""
    result = result.operands[0] if is_operator(result, "await") else result
    given = [argument.value for argument in result.arguments] if isinstance(result, ir.Call) else []
    is_given = ir.dotted(context.read) in filter(None, map(ir.dotted, given))
    return is_given and all(literal_truth(argument) is None for argument in given)
