"""Commands: they parse and print, nothing else."""
