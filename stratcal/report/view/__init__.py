"""The results file as tables, which the chapters read."""
