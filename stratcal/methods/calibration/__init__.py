"""Parameter sets that fit the data."""
