"""The code that cannot run, for reasons that the IR cannot see: it takes knowing what a call is."""

from __future__ import annotations

from execlint import ir
from execlint.catalog.knowledge import Knowledge
from execlint.flow.objects import External, function_of
from execlint.flow.places import Places
from execlint.ir import Block, Instruction

CONTROL = Knowledge("flow/control")
_EXIT_NAMES = ("exit", "_exit", "quit", "abort", "error", "fail", "skip")
"""Only these are looked up, which saves resolving every call."""


class Liveness:
    def __init__(self, places: Places) -> None:
        self._places, self._types = places, places.types
        self._query = places.project.store.query

    def is_dead(self, instruction: Instruction) -> bool:
        """Return whether control cannot get to an instruction."""
        stop = self._stops(instruction.body).get(instruction.block, -1)
        return instruction.index > stop and not (instruction.index < 0 <= stop)

    def is_left(self, block: Block) -> bool:
        """Return whether control can get to the end of a block, and go on from there."""
        return self._stops(block.body).get(block, -1) == len(block.body.instructions)

    def _stops(self, body: ir.Body) -> dict[Block, int]:
        """Return for each block that can be entered the last instruction that can run in it."""
        stops = self._query(self._find_stops, (body,), None)
        return dict.fromkeys(body.blocks, len(body.instructions)) if stops is None else stops

    def _find_stops(self, body: ir.Body) -> dict[Block, int]:
        dead_ends: dict[Block, int] = {}
        for name in _EXIT_NAMES:
            for call in filter(None, map(ir.call_of, body.named(name))):
                if self._exits(call):
                    dead_ends[call.block] = min(call.index, dead_ends.get(call.block, call.index))
        stops: dict[Block, int] = {}
        work = [body.blocks[0]]
        while work:
            block = work.pop()
            if block not in stops and not self._is_impossible(block):
                stops[block] = dead_ends.get(block, len(body.instructions))
                work += [] if block in dead_ends else block.successors
        return stops

    def _exits(self, call: ir.Call) -> bool:
        callees = self._types.of(call.callee)
        return bool(callees) and all(
            isinstance(callee, External) and CONTROL.lists("ends-the-run", [callee.name])
            for callee in callees
        )

    def _is_impossible(self, block: Block) -> bool:
        first = block.instructions[0] if block.instructions else None
        if not isinstance(first, ir.Assume):
            return False
        test = first.test
        if isinstance(test, ir.Operator) and test.symbol == "suppresses":
            return first.outcome and not self.may_suppress(test.inputs[0])
        return isinstance(test, ir.Load) and self._flag(test) is (not first.outcome)

    def _flag(self, load: ir.Load) -> bool | None:
        """Return the truth of a variable that can only be one constant here."""
        if isinstance(load.owner, ir.Function):
            made = ir.source_of(load)
            return bool(made.value) if isinstance(made, ir.Constant) else None
        variables = self._places.variables
        stores = variables.through_imports(variables.definitions(load).found)
        last = stores[-1] if stores else None
        if not isinstance(last, ir.Store) or not isinstance(last.value, ir.Constant):
            return None
        # The others must only hand it on, as a `try` that imports another flag does not.
        if not all(variables.through_imports([store])[-1] is last for store in stores[:-1]):
            return None
        module = load.scope.module
        is_imported = last.scope is not module
        if is_imported and External in map(type, variables.starred(module)):
            return None
        if variables.may_be_starred_over(last, load):
            return None
        is_global = last.owner.parent is None
        is_fixed = is_global and not any(map(self._may_be_rebound, stores))
        return bool(last.value.value) if is_fixed else None

    def _may_be_rebound(self, store: Instruction) -> bool:
        module, places = store.scope.module, self._places
        return bool(places.global_stores(module, store.name).places or places.module_values(module))

    def may_suppress(self, manager: Instruction) -> bool:
        """Return whether a context manager may swallow an exception. True in doubt."""
        if isinstance(manager, ir.Call) and isinstance(manager.callee, ir.Load | ir.GetAttribute):
            root = ir.dotted(manager.callee).partition(".")[0]
            # To resolve a method of the project's would parse it, for nothing.
            if root in ("", "self") and manager.called_name != "open":
                return True
        names = [one.name if isinstance(one, External) else "" for one in self._types.of(manager)]
        return not names or not all(CONTROL.lists("never-suppress", [name]) for name in names)

    def never_returns(self, call: ir.Call) -> bool:
        """Return whether a call ends the process, or runs a function that always raises."""
        if call.called_name in _EXIT_NAMES and self._exits(call):
            return True
        functions = [function_of(callee) for callee in self._types.of(call.callee)]
        is_awaited = any(ir.is_operator(user, "await") for user in call.users)
        return bool(functions) and all(
            function and function.is_async is is_awaited and self._always_raises(function)
            for function in functions
        )

    def _always_raises(self, function: ir.Function) -> bool:
        # A method that only raises is usually there to be overridden.
        raised = (
            ir.called_name(one.value) or (one.value and one.value.name) for one in function.exits
        )
        if function.is_generator or "NotImplementedError" in raised:
            return False
        if set(function.decorator_names) - {"staticmethod", "classmethod"}:
            return False
        if any(end.kind == "return" and not self.is_dead(end) for end in function.exits):
            return False
        if function.owner and self._places.stores(function.owner, function.name).places:
            return False
        heirs = self._places.subclasses(function.owner) if function.owner else []
        return all(self._types.classes.method(heir, function.name) is function for heir in heirs)
