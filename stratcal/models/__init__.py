"""Forward models."""
