"""An aquifer's chapters."""
