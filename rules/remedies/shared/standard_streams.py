"""For guests that talk over their standard streams."""

# The program gets an empty standard input, and may redirect its output.
_STREAM_GUEST = """
import os, sys
_read, _out = os.fdopen(os.dup(0)).readline, os.fdopen(os.dup(1), "w")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

def _write(text):
    if not sys.__stdout__.closed:
        sys.__stdout__.flush()
    _out.write(text)
    _out.flush()
"""
