"""libcst is loaded with plainer classes in a worker, and as it is where that fails."""

import subprocess
import sys

LOAD = """
import abc, dataclasses
from execlint.syntax import tuning
usual = abc.ABC, dataclasses.dataclass
{}
tuning.load_light_libcst()
assert (abc.ABC, dataclasses.dataclass) == usual
import libcst
print(type(libcst.Name).__name__, libcst.parse_module.__module__, end=" ")
print(libcst.parse_module("a = (1, b)\\n").body[0].body[0].value.elements[1].value.value)
"""


def loaded(change=""):
    command = [sys.executable, "-c", LOAD.format(change)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_nodes_have_no_metaclass_and_still_parse():
    assert loaded() == "type execlint.syntax.native b"


def test_a_version_that_will_not_load_so_is_loaded_as_usual():
    assert loaded("tuning._Plain = None") == "ABCMeta libcst._parser.entrypoints b"


def test_a_parser_that_will_not_run_so_is_left_as_it_is():
    assert loaded("tuning._SAMPLE = '('") == "type libcst._parser.entrypoints b"
