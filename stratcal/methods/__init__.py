"""Mathematics only: no MPI, files, terminal or geology."""

# Raise it when a change moves a method's results, so that stored ones are not reused.
NUMERICS_VERSION = 3
