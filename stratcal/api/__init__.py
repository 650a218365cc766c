"""The Python API. Its names are exported by `stratcal` itself."""
