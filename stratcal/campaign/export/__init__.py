"""`stratcal export`: a basin's results in the formats of other programs, with lengths in m."""
