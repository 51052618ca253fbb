"""Comments that accept a finding on their line."""
