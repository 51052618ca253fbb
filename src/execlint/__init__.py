"""Finds exec, eval and home-made Python sandboxes, and says what to use instead."""
