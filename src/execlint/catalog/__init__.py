"""The data in `rules/`, loaded and validated."""
