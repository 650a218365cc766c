"""Figures and the HTML page, drawn from the results file alone."""
