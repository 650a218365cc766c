"""The parts of the page for a user's own model, which may be of anything."""
