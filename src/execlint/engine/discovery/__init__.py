"""Finds a project's root, its settings and its files, and reads them."""
