"""What a name refers to and where a value comes from, across functions and files."""
