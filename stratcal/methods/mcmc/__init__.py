"""Markov chains, in coordinates in which every prior is standard normal."""
