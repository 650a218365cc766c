"""Polynomial chaos: a cheap stand-in for a model."""
