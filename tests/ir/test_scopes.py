"""Which scope owns a variable, and which of its stores a load can see."""

import pytest
from ir.lowered import bodies_in, module_of, scope_named

from execlint.ir import Load, Store, source_of, stores_out_of_turn, text_of


def last(kind, module, name):
    named = (found for body in bodies_in(module) for found in body.named(name))
    instructions = [found for found in named if isinstance(found, kind)]
    return max(instructions, key=lambda found: module.file.span(found.node))


OWNERS = {
    "a closure": ("def f(x):\n def g():\n  return x", "f"),
    "a global": ("def f():\n return x", ""),
    "a later assignment": ("def f():\n def g():\n  return x\n x += 1", "f"),
    "a bare annotation": ("def f():\n x: int\n def g():\n  return x", "f"),
    "a default": ("def f(x):\n def g(x=x): pass", "f"),
    "global": ("def f(x):\n def g():\n  global x\n  return x", ""),
    "an outer global": ("def f(x):\n def g():\n  global x\n  return lambda: x", ""),
    "nonlocal": ("def f(x):\n def g():\n  nonlocal x\n  x = 1\n  return x", "f"),
    "a class body": ("class K:\n x = 1\n y = x", "K"),
    "a method": ("class K:\n x = 1\n def m(self):\n  return x", ""),
    "a method in a function": ("def f(x):\n class K:\n  x = 1\n  def m(self):\n   return x", "f"),
    "a comprehension in a class": ("class K:\n x = 1\n y = [z for z in w if x]", ""),
    "its first iterable": ("class K:\n x = 1\n y = [z for z in x]", "K"),
    "after a comprehension": ("def f():\n [1 for x in y]\n return x", ""),
    "a walrus in a comprehension": ("def f():\n [x := 1 for y in z]\n return x", "f"),
}


@pytest.mark.parametrize(("source", "owner"), OWNERS.values(), ids=OWNERS)
def test_the_owner_of_a_load(source, owner):
    assert last(Load, module_of(source + "\n"), "x").owner.qualified_name == owner


def test_a_lambda_reads_the_variable_of_the_comprehension_round_it():
    module = module_of("def f(x, rows):\n return [0 for x in rows if (lambda: x)]\n")
    load, store = last(Load, module, "x"), last(Store, module, "x")
    assert (load.owner, load.variable) == (store.owner, store.variable)
    assert load.variable != "x"


@pytest.mark.parametrize(
    ("source", "owner"),
    [
        ("x = 'own'\ndef g():\n global x\n x = 'other'\nrun(x)\n", ""),
        ("def f():\n x = 'own'\n def g():\n  nonlocal x\n  x = 'other'\n run(x)\n", "f"),
        ("def f():\n x = 'own'\n later = (x := 'other' for y in z)\n run(x)\n", "f"),
    ],
)
def test_a_store_out_of_turn_is_found_and_ends_a_copy(source, owner):
    module = module_of(source)
    load = last(Load, module, "x")
    assert load.is_shared
    assert source_of(load) is load
    stores = stores_out_of_turn(scope_named(module, owner), "x")
    assert [text_of(store.value) for store in stores] == ["other"]


def test_an_inner_variable_of_the_same_name_is_another():
    module = module_of("def f():\n x = 'own'\n def g():\n  x = 'other'\n run(x)\n")
    assert text_of(source_of(last(Load, module, "x"))) == "own"


def test_a_script_sees_each_declaration_from_its_place_on():
    module = module_of("import os\nfirst = os\ndef os(): pass\nsecond = os\n")
    imported, defined = module.stores("os")
    assert [load.definition for load in module.script.named("os")] == [imported, defined]
    assert imported.body.is_declaration
    assert defined.body.is_declaration
    assert module.names() == ["os", "first", "second"]


def test_a_function_is_not_lowered_until_it_is_asked_for():
    module = module_of("def f():\n return 1\ndef g():\n return 2\n")
    first, second = module.definitions()
    assert [found.kind for found in first.exits] == ["return"]
    assert "body" not in vars(second)
