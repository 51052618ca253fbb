"""From the bytes of a file to Python text."""
