"""How stages get their runs and their stored calls."""
