def open_interpreters(semantics, module):
    return []
