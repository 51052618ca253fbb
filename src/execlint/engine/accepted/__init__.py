"""Findings that a baseline or an earlier revision already has."""
