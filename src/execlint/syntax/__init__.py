"""Parsing on demand, scopes and bindings."""
