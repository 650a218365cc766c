"""Steady Darcy flow and a tracer in an aquifer whose permeability is uncertain."""
