"""The parts of the summary that every model shares: what the bands count, and checks on the fit."""
