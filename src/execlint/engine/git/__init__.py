"""Reads a git repository."""
