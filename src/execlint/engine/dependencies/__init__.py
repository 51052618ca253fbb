"""`--dependencies`: reads the installed packages, and learns which of their calls run text."""
