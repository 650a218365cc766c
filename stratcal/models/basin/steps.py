import numpy as np

STEPS = 96


def longest_steps(members, grid):
    return np.full((len(members), members["water"].shape[1]), 0.5 / STEPS)
