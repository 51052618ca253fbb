"""XEC106: what a package does with its callers' text, and the calls that give it some."""
