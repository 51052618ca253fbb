"""`execlint server`: a language server. Only this package imports pygls."""
