"""What each method did, and what it learnt about the parameters."""
