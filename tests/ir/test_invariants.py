import pytest
from ir.invariants import check_body
from ir.lowered import bodies_in, module_of, scope_named
from marked import FIXTURES

from execlint.ir import Load, Phi, lower_module
from execlint.source.loading import load_source
from execlint.syntax.limits import with_deep_stack
from execlint.syntax.module import Module

FOLDERS = sorted(folder for folder in FIXTURES.iterdir() if any(folder.rglob("*.py")))
BRANCHES = """
def choose(flag):
    text = "a"
    if flag:
        text = "b"
    return text
"""


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_every_body_of_the_fixtures_is_well_formed(folder):
    def check_all():
        for path in sorted(folder.rglob("*.py")):
            file = Module(load_source(str(path), path.read_bytes()), {}, [])
            for body in bodies_in(lower_module(file)):
                check_body(body)

    with_deep_stack(check_all)


def drop_an_edge(body):
    body.blocks[0].successors.pop()


def drop_a_value_of_a_phi(body):
    next(phi for phi in body.instructions if isinstance(phi, Phi)).incoming.pop()


def bypass_a_phi(body):
    load = next(load for load in body.named("text") if isinstance(load, Load))
    load.definition = load.definition.operands[0]


@pytest.mark.parametrize("damage", [drop_an_edge, drop_a_value_of_a_phi, bypass_a_phi])
def test_the_checker_notices_damage(damage):
    body = scope_named(module_of(BRANCHES), "choose").body
    check_body(body)
    damage(body)
    with pytest.raises(AssertionError):
        check_body(body)
