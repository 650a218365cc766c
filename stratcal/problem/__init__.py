"""Priors, observations and what every model must offer."""
