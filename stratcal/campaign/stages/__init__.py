"""Each stage asks for runs, and hands them to a method."""
