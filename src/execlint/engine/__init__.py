"""Runs the checks over a project and decides what is reported."""
