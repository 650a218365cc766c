"""The groups of the netCDF files."""
