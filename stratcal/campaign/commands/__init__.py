"""What the root does for each command."""
