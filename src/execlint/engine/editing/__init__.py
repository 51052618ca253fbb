"""Plans edits to a project's files, and applies them."""
