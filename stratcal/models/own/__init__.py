"""A user's own model: a Python function, a program, or runs that are made elsewhere."""
