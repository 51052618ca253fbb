import pytest

from execlint.flow.calls import Given
from execlint.flow.shell_lines import Word, launched, single_commands, split
from execlint.flow.templates import HOLE


def commands_of(line):
    return [[word.text for word in command] for command in single_commands(split(Word(line)))]


@pytest.mark.parametrize(
    ("line", "commands"),
    [
        ("cd /tmp && python -c 'a; b' 2>&1", [["cd", "/tmp"], ["python", "-c", "a; b"]]),
        ("echo a b | python", [["echo", "a", "b"], ["python", "<<<", "a b"]]),
        ("cat job.py | python", [["cat", "job.py"], ["python", "<", "job.py"]]),
        ("sudo bash -lc 'ls; python job.py'", [["ls"], ["python", "job.py"]]),
        ("python -c 'left open", [["python", "-c", "'left", "open"]]),
    ],
)
def test_a_line_is_cut_into_single_commands(line, commands):
    assert commands_of(line) == commands


def test_each_hole_stays_with_its_word():
    program, code = Given("program"), Given("code")
    words = split(Word(f"{HOLE} -c 'print({HOLE})'", (program, code)))
    assert [word.holes for word in words] == [(program,), (), (code,)]


@pytest.mark.parametrize(
    ("line", "is_launched"),
    [
        ("A=1 timeout -s KILL 5 docker ps", True),
        ("uv run docker ps", True),
        ("man docker ps", False),
    ],
)
def test_a_program_is_launched_only_through_launchers(line, is_launched):
    started = launched(split(Word(line)), lambda word: word.text == "docker")
    assert [word.text for word in started] == (["docker", "ps"] if is_launched else [])
