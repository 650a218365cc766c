"""Morris (1991) trajectories, chosen for spread after Campolongo et al. (2007)."""

import numpy as np

from stratcal.arrays import Floats, Ints, Mask


def trajectories(
    count: int, candidates: int, levels: int, bounded: Mask, rng: np.random.Generator
) -> Floats:
    """Paths (count, inputs + 1, inputs) through the unit cube that move each input once."""
    if levels < 2 or levels % 2:
        raise ValueError(f"Morris levels must be even, to be visited equally often, not {levels}")
    if not 1 <= count <= candidates:
        raise ValueError(f"cannot choose {count} of {candidates} trajectories")
    inputs = bounded.size
    level = rng.integers(levels, size=(candidates, inputs))
    start = _probability(level, levels, bounded)
    end = _probability((level + levels // 2) % levels, levels, bounded)
    turn = rng.permuted(np.tile(np.arange(inputs), (candidates, 1)), axis=1)

    # Moments over each candidate's points, so that only the chosen paths are ever built.
    share_moved = (inputs - turn) / (inputs + 1)
    centres = start + share_moved * (end - start)
    mean_squares = (start**2 + share_moved * (end**2 - start**2)).sum(axis=1)
    chosen = _most_spread(count, centres, mean_squares)

    has_moved = np.arange(inputs + 1)[:, None] > turn[chosen, None, :]
    return np.where(has_moved, end[chosen, None, :], start[chosen, None, :])


def _probability(level: Ints, levels: int, bounded: Mask) -> Floats:
    # An unbounded prior's quantiles at 0 and 1 are infinite, so it takes the bins' centres.
    return np.where(bounded, level / (levels - 1), (level + 0.5) / levels)


def _most_spread(count: int, centres: Floats, mean_squares: Floats) -> Ints:
    """The paths with the largest sum of squared distances that no single exchange improves.

    Campolongo's distance between two paths is the mean over all pairs of their points. The root
    mean square ranks paths almost alike and follows from two moments of each path.
    """

    def squared_distances(path: int) -> Floats:
        return mean_squares + mean_squares[path] - 2 * centres @ centres[path]

    if count == len(centres):
        return np.arange(count)
    chosen = np.arange(count)
    to_chosen = np.sum([squared_distances(path) for path in range(count)], axis=0)
    improved = True
    while improved:
        improved = False
        for slot, path in enumerate(chosen.tolist()):
            to_others = to_chosen - squared_distances(path)
            gain = to_others - to_others[path]
            gain[chosen] = 0
            best = int(gain.argmax())
            # The margin keeps rounding from exchanging equal paths for ever.
            if gain[best] > 1e-9 * to_chosen[path]:
                chosen[slot], improved = best, True
                to_chosen = to_others + squared_distances(best)
    return np.sort(chosen)
