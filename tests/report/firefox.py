"""A stock Firefox, driven over its Marionette protocol, since Playwright needs a patched one."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

from requirements import program

PREFERENCES = {
    "marionette.port": 0,  # Any that is free.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "layout.css.details-content.enabled": False,  # As in older releases.
}


@contextmanager
def firefox(profile):
    """Yield a function that sends a WebDriver command, and returns its value."""
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program("firefox-esr", "firefox"), "--headless", "--marionette", "--no-remote"]
    with subprocess.Popen([*command, "--profile", profile], stderr=subprocess.DEVNULL) as process:
        try:
            address = ("127.0.0.1", _port(profile / "MarionetteActivePort"))
            with socket.create_connection(address, 120) as link, link.makefile("rb") as replies:

                def send(name, **parameters):
                    body = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
                    link.sendall(b"%d:%s" % (len(body), body))
                    _, _, error, reply = _receive(replies)
                    assert error is None, error
                    return reply.get("value")

                _receive(replies)  # Its greeting.
                send("NewSession")
                yield send
        finally:
            process.terminate()


def _port(file):
    deadline = time.monotonic() + 120
    while not (file.exists() and file.read_text()):
        assert time.monotonic() < deadline, "Firefox did not start"
        time.sleep(0.1)
    return int(file.read_text())


def _receive(replies):
    length = b""
    while (digit := replies.read(1)).isdigit():
        length += digit
    return json.loads(replies.read(int(length)))
