"""The start and end of a session, spoken by hand so that messages can come out of turn."""

import json
import re
import subprocess
from contextlib import contextmanager

from checkout import CHECKOUT
from server.editor import COMMAND
from workspace import HIGH

INITIALIZE = {"processId": None, "capabilities": {}}
HOVER = {"textDocument": {"uri": "untitled:1"}, "position": {"line": 0, "character": 0}}


@contextmanager
def running(*arguments):
    command = [*COMMAND, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        try:
            yield server
        finally:
            server.kill()


def send(server, method, params=None, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def error_code(server, method, params=None):
    """Of the next message, which must be the reply. None if the request succeeds."""
    send(server, method, params, id=method)
    headers = b"".join(iter(server.stdout.readline, b"\r\n"))
    reply = json.loads(server.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
    assert reply["id"] == method
    return reply.get("error", {}).get("code")


def test_a_request_out_of_turn_gets_the_protocols_error():
    document = {"uri": "untitled:1", "languageId": "python", "version": 1, "text": HIGH}
    with running() as server:
        send(server, "textDocument/didOpen", {"textDocument": document})
        assert error_code(server, "textDocument/hover", HOVER) == -32002
        assert error_code(server, "shutdown") == -32002
        assert error_code(server, "initialize", INITIALIZE) is None
        assert error_code(server, "initialize", INITIALIZE) == -32600
        assert error_code(server, "textDocument/hover", HOVER) is None
        assert error_code(server, "shutdown") is None
        assert error_code(server, "textDocument/hover", HOVER) == -32600
        assert error_code(server, "no/such/method", {}) == -32600
        send(server, "exit")
        assert server.wait(60) == 0


def test_exit_before_initialize_ends_the_server():
    with running() as server:
        send(server, "exit")
        assert server.wait(60) == 1


def test_it_ends_with_the_process_that_its_command_line_names():
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor,
        running("--stdio", f"--clientProcessId={editor.pid}") as server,
    ):
        assert error_code(server, "initialize", INITIALIZE) is None
        editor.communicate()
        assert server.wait(60) == 1


def test_the_task_for_vs_code_reads_what_its_command_prints(workspace):
    page = (CHECKOUT / "docs" / "editors.md").read_text(encoding="utf-8")
    [task] = json.loads(re.search(r"```json\n(.*?)```", page, re.DOTALL)[1])["tasks"]
    workspace.write({"my app/a.py": "total = eval(input())\n"})
    pattern = task["problemMatcher"]["pattern"]
    found = re.match(pattern["regexp"], workspace.cli(*task["args"]).out.splitlines()[0])
    fields = [found[pattern[name]] for name in ("file", "line", "column", "code")]
    assert fields == ["my app/a.py", "1", "9", "XEC101"]
