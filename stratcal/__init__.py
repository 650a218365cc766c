"""Fit geological forward models to data, and say how far the predictions can be trusted."""
