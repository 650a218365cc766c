"""The schema of a config, and how one is read."""
