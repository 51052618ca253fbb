"""The files of a project, the index of their names, and the store of answers."""
