"""The host's side, against an engine that says whatever the test wants."""

import base64
import builtins
import json
import traceback

import pytest

from remedies.support import require_package


@pytest.fixture
def remedy(load):
    return load("container")


@pytest.fixture
def engine(remedy, monkeypatch):
    """Make the next sandbox write these chunks, with its token in place of each @."""

    def engine(chunks):
        class Scripted(remedy._Streams):
            def __init__(self, script, seconds, keeps_files):
                super().__init__()
                self.output.maxsize = 0
                for chunk in chunks(script.split("'")[1].encode()):
                    self.report("stdout", chunk)
                self.report_end(0)

        monkeypatch.setattr(remedy, "_Engine", Scripted)

    return engine


@pytest.fixture
def told(remedy, engine):
    def told(message, scope=None, **arguments):
        text = message if isinstance(message, str) else json.dumps(message)
        engine(lambda token: [token + b"M\n", token + b"M" + text.encode() + b"\n"])
        return remedy.run_in_scope("", {} if scope is None else scope, **arguments)

    return told


def done(value, states=(), scopes=()):
    return [["tuple", "done", value, ["tuple"]], list(states), list(scopes), []]


def array(dtype, shape, content):
    encoded = ["bytes", base64.b64encode(content).decode()]
    return done({"ref": -1}, [[-1, ["numpy.ndarray", dtype, ["tuple", *shape], encoded]]])


DOUBLING = [[-n, ["list", {"ref": -n - 1}, {"ref": -n - 1}]] for n in range(1, 60)]


def test_the_helpers_make_good_messages(told):
    require_package("numpy")
    assert told(done({"ref": -59}, [DOUBLING[-1], [-60, ["list"]]])) == [[], []]
    assert told(array("<i2", [1], b"\1\0")).tolist() == [1]


@pytest.mark.parametrize(
    "message",
    [
        "not JSON",
        "[" * 100_000,
        [["tuple", "done"], [], [], []],
        [["tuple", "call", 1, ["tuple"], {"ref": -1}], [[-1, ["dict"]]], [], []],
        [["tuple", "failed", 1, ["tuple"]], [], [], []],
        done(["os.system", "true"]),
        done(["class", 99]),
        done({"ref": 7}),
        done(["bytearray", 10**10]),
        done(["range", 10**15]),
        done(["Decimal", "1e999999999"]),
        done(["zoneinfo.ZoneInfo", "../../etc/passwd"]),
        done(["frozenset", *(n * (2**61 - 1) for n in range(200))]),
        done(None, [[5, ["list"]]]),
        done(None, [], [[9, ["tuple", "a", 1], []]]),
        done({"ref": -1}, [*DOUBLING, [-60, ["list", "x" * 10_000]]]),
        array("|O8", [1], bytes(8)),
        array("<U1", [1], b"\xff" * 4),
        array("<f8", [10**12, 0], b""),
        array("<M8[0s]", [1], bytes(8)),
    ],
    ids=lambda message: str(message)[:70],
)
def test_a_malformed_message_is_an_error(remedy, told, message):
    with pytest.raises(remedy.SandboxError, match="the container remedy"):
        told(message)


def test_a_malformed_message_changes_nothing(remedy, told):
    rows = [1]
    with pytest.raises(remedy.SandboxError):
        told(done(["unknown"], [[2, ["list", 9]]]), {"rows": rows})
    assert rows == [1]
    told(done(None, [[2, ["list", 9]]]), {"rows": rows})
    assert rows == [9]


def test_only_the_variables_that_were_asked_for_come_back(told):
    scope = {"kept": 1}
    changes = [1, ["tuple", "a", 1, "is_admin", True, "__builtins__", 1], ["kept"]]
    told(done(None, [], [changes]), scope, variables=["a", "__builtins__"])
    assert scope == {"kept": 1, "a": 1}


def test_an_object_cannot_claim_a_class_of_the_hosts(remedy, told):
    description = ["object", "instance", "str", ["tuple"], ["tuple", ["tuple", "builtins", "str"]]]
    with pytest.raises(remedy.SandboxError, match="isinstance"):
        isinstance(told(done({"ref": -1}, [[-1, description]])), str)


def test_no_claimed_error_can_end_or_break_the_host(remedy, told):
    fields = ["tuple", ["tuple", "offset", 10**30], ["tuple", "text", "x"], ["tuple", "lineno", 1]]
    for module, name in [
        *(("builtins", name) for name in vars(builtins)),
        ("pytest", "UsageError"),
    ]:
        classes = ["tuple", ["tuple", module, name]]
        report = ["tuple", classes, "message", ["tuple", 1], fields, "trace"]
        with pytest.raises(remedy.ProgramError) as raised:
            told([["tuple", "failed", report, ["tuple"]], [], [], []])
        assert not isinstance(raised.value, (SystemExit, StopIteration, pytest.UsageError))
        assert name in "".join(traceback.format_exception_only(raised.type, raised.value))


@pytest.mark.parametrize("size", [1, 7, 1000])
def test_messages_are_found_however_the_output_is_split(remedy, engine, size):
    def chunks(token):
        output = token + "M\né\nopen line".encode() + token + b"M0\nlate"
        return [output[start : start + size] for start in range(0, len(output), size)]

    engine(chunks)
    assert remedy.run_python("") == "é\nopen linelate"
