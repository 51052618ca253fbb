"""Checks what every client of the IR may take for granted about a body."""

from execlint.ir import Assume, Build, Function, Load, Parameter, Phi, Store, is_unbound
from execlint.ir.printer import printed


def check_body(body):
    check_edges(body)
    check_places(body)
    for instruction in body.instructions:
        if isinstance(instruction, Load):
            check_load(instruction)
        elif not instruction.block.is_reachable:
            continue
        elif isinstance(instruction, Phi):
            check_phi(instruction)
        else:
            check_operands(instruction)
    assert printed(body).startswith("b0:")


def check_edges(body):
    assert [block.index for block in body.blocks] == list(range(len(body.blocks)))
    forwards = [(block, after) for block in body.blocks for after in block.successors]
    backwards = [(before, block) for block in body.blocks for before in block.predecessors]
    assert set(forwards) == set(backwards)
    assert len(forwards) == len(backwards) == len(set(forwards))
    entry = body.blocks[0]
    assert not entry.predecessors
    for block in body.blocks:
        assert block.body is body
        assert block.is_reachable == (block is entry or entry.reaches(block))
        assert block.is_reachable == entry.dominates(block)
        if block.is_reachable and block.handler:
            # The exception edge leaves from the end of the block before.
            assert all(block.handler in before.successors for before in block.predecessors)


def check_places(body):
    placed = [instruction for block in body.blocks for instruction in block.instructions]
    assert len(placed) == len(body.instructions)
    assert set(placed) == set(body.instructions)
    file = body.scope.file
    for block in body.blocks:
        indexes = [instruction.index for instruction in block.instructions]
        assert indexes == sorted(indexes)
        for position, instruction in enumerate(block.instructions):
            assert instruction.block is block
            start, end = file.span(instruction.node)
            assert 0 <= start <= end <= len(file.source.text), instruction.node
            if isinstance(instruction, Phi):
                assert all(isinstance(other, Phi) for other in block.instructions[:position])
            if isinstance(instruction, Assume):
                assert position == 0
                assert len(block.predecessors) <= 1


def check_operands(instruction):
    for operand in instruction.operands:
        if isinstance(instruction, Build) and instruction.is_comprehension:
            # Its entry is made in a loop, which may have no round.
            assert operand.index < instruction.index
        else:
            assert operand.dominates(instruction)
        assert instruction in operand.users


def check_phi(phi):
    assert [block for block, _ in phi.incoming] == phi.block.predecessors
    for block, value in phi.incoming:
        assert is_declared_elsewhere(value, phi) or value.block.dominates(block)
        if phi.variable:
            check_defines(value, phi.variable)
    if phi.variable:
        assert len(set(phi.operands) - {phi}) > 1, "the phi merges nothing"


def check_load(load):
    assert load.owner in load.scope.outwards()
    definition = load.definition
    if definition is None:
        is_late = load.block.is_deferred or load.body.is_declaration
        assert load.owner is not load.scope or is_late or not load.block.is_reachable
        return
    assert load.owner is load.scope
    check_defines(definition, load.variable)
    is_exempt = is_declared_elsewhere(definition, load) or is_only_definition(definition)
    if load.block.is_reachable and not is_exempt:
        assert definition.dominates(load)


def check_defines(value, variable):
    if isinstance(value, Parameter):
        assert value.name == variable
    elif isinstance(value, Store | Phi):
        assert value.variable == variable
    else:
        assert is_unbound(value)


def is_declared_elsewhere(value, user):
    """Return whether it is an import or definition that a script takes from its own scope."""
    return value.body is not user.body and value.body.is_declaration and value.scope is user.scope


def is_only_definition(value):
    """A function's variable with one store needs no phi: to read it elsewhere raises."""
    if not isinstance(value, Store) or not isinstance(value.scope, Function):
        return False
    named = value.body.named(value.name)
    others = (other for other in named if isinstance(other, Store) and other is not value)
    return all(other.variable != value.variable for other in others)
