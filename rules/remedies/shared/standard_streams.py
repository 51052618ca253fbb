"""For guests that talk over their standard streams."""

# The first code to run inside. It keeps the streams for itself, so that the program has an empty
# input and may redirect its output, and it ends the sandbox as soon as the host is gone.
_STREAM_GUEST = """
import json, os, select, sys, _thread
_requests, _replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
_writing = _thread.RLock()

def _read():
    return _requests.readline() or os._exit(0)

def _write(text):
    with _writing:
        if not sys.__stdout__.closed:
            sys.__stdout__.flush()
        _replies.write(text.encode())
        _replies.flush()

def _end_with_the_host():
    hangup = select.poll()
    hangup.register(_requests, select.POLLHUP)
    hangup.poll()
    os._exit(0)

_thread.start_new_thread(_end_with_the_host, ())
exec(json.loads(_read()))
"""
