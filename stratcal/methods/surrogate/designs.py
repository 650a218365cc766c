"""Where to run the model in order to fit a surrogate."""

from itertools import product

import numpy as np
import scipy

from stratcal.arrays import Floats, Mask
from stratcal.methods.surrogate.terms import total_degree_terms
from stratcal.problem.germs import from_unit

SOBOL_BITS = 30
NORMAL_REACH = 2.5


def sobol_design(runs: int, bounded: Mask, rng: np.random.Generator) -> Floats:
    """Scrambled Sobol germs. From the same stream, a larger design extends a smaller one."""
    sequence = scipy.stats.qmc.Sobol(bounded.size, bits=SOBOL_BITS, rng=rng)
    unit = sequence.random_base2(max(runs - 1, 0).bit_length())[:runs]
    # Half a step off the lattice, so that no normal germ is infinite.
    return from_unit(unit + 0.5 ** (SOBOL_BITS + 1), bounded)


def sparse_grid(level: int, bounded: Mask) -> Floats:
    """Smolyak's grid of nested Clenshaw-Curtis nodes; a higher level extends a lower one.

    For a normal germ the nodes span `NORMAL_REACH` standard deviations either side of the mean.
    """
    nodes = [_new_nodes(each) for each in range(level + 1)]
    blocks = []
    for levels in total_degree_terms(bounded.size, level):
        moved = np.flatnonzero(levels)
        points = list(product(*(nodes[each] for each in levels[moved])))
        block = np.zeros((len(points), bounded.size))
        block[:, moved] = points
        blocks.append(block)
    return np.vstack(blocks) * np.where(bounded, 1.0, NORMAL_REACH)


def sparse_grid_size(level: int, inputs: int) -> int:
    """The number of points of `sparse_grid`, without building it."""
    added = [1] + [max(2, 2 ** (each - 1)) for each in range(1, level + 1)]
    points = [1] + [0] * level  # by the sum of their levels over the inputs so far
    for _ in range(inputs):
        points = [sum(points[k] * added[n - k] for k in range(n + 1)) for n in range(level + 1)]
    return sum(points)


def _new_nodes(level: int) -> Floats:
    """The nodes of one input that the levels below do not have."""
    if level < 2:
        return np.array([-1.0, 1.0] if level else [0.0])
    return -np.cos(np.pi * np.arange(1, 2**level, 2) / 2**level)
