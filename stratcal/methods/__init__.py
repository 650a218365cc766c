"""Mathematics only: no MPI, files, terminal or geology."""
