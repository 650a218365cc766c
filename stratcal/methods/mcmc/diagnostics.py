"""Whether chains agree. Draws are (chain, draw, parameter); what cannot be judged is infinite."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtri

from stratcal.arrays import Floats

LEAST_DRAWS = 4


def psrf(draws: Floats) -> Floats:
    chains, length, parameters = draws.shape
    if chains < 2 or length < 2:
        return np.full(parameters, np.inf)
    return _scale_reduction(_between_over_within(draws), chains, length)


def mpsrf(draws: Floats) -> float:
    """The PSRF of the worst linear combination of the parameters."""
    chains, length, parameters = draws.shape
    if chains < 2 or length < 2:
        return np.inf
    means = draws.mean(axis=1)
    centred = _centred(draws).reshape(-1, parameters)
    variances, directions = np.linalg.eigh(centred.T @ centred / (chains * (length - 1)))
    if variances[0] <= 1e-14 * variances[-1]:
        return np.inf
    whitened = (means - means.mean(axis=0)) @ directions / np.sqrt(variances)
    largest = np.linalg.norm(whitened, 2) ** 2 / (chains - 1)
    return float(_scale_reduction(largest, chains, length))


def rhat(draws: Floats, ranked: Floats | None = None) -> Floats:
    """Rank-normalised and split: the worse of the draws and their distances from the median.

    `ranked` is `rank_normalise` of the split draws, if it is at hand.
    """
    if draws.shape[1] < LEAST_DRAWS:
        return np.full(draws.shape[2], np.inf)
    ranked = rank_normalise(split(draws)) if ranked is None else ranked
    return np.sqrt(1 - 1 / ranked.shape[2] + np.maximum(*map(_between_over_within, ranked)))


def nested_rhat(draws: Floats, groups: int) -> Floats:
    """Compares whole groups of consecutive chains, so chains may share their ancestors."""
    chains, length, parameters = draws.shape
    if groups < 2 or length < 2:
        return np.full(parameters, np.inf)
    means = draws.mean(axis=1).reshape(groups, -1, parameters)
    within = _within(draws) + (_within(means) if chains > groups else 0)
    return np.sqrt(1 + _ratio(means.mean(axis=1).var(axis=0, ddof=1), within))


def variance_change(curves: Floats, share: float) -> float:
    """The paper's test: how far the variance curves of the first `share` of the draws are from
    those of all, at worst, as a share of the largest variance. Draws are (chain, draw, output).
    """
    early = curves[:, : round(share * curves.shape[1])]
    if early.shape[1] < 2 or not _within(curves).any():
        return np.inf
    before, after = (each.var(axis=(0, 1), ddof=1, dtype=float) for each in (early, curves))
    return float(np.abs(after - before).max() / after.max())


def split(draws: Floats) -> Floats:
    """Each half of a chain as a chain of its own."""
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def rank_normalise(draws: Floats) -> Floats:
    """Normal scores of the draws' ranks, and then of their distances from the median.

    Their number must be even, as that of split chains is.
    """
    columns = np.ascontiguousarray(draws.reshape(-1, draws.shape[2]).T)
    scores, half = np.empty((2, *columns.shape)), columns.shape[1] // 2
    for column, plain, folded in zip(columns, *scores, strict=True):
        order = column.argsort()
        plain[order] = _normal_scores(column[order])
        # Outwards from the median the distances are two rising runs, which a stable sort merges.
        order[:half] = order[:half][::-1]
        distances = abs(column[order] - column[order[[0, half]]].mean())
        merged = distances.argsort(kind="stable")
        folded[order[merged]] = _normal_scores(distances[merged])
    return scores.swapaxes(1, 2).reshape(2, *draws.shape)


def _normal_scores(ordered: Floats) -> Floats:
    """Ties share their mean rank."""
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    scores = _scores_by_twice_the_rank(len(ordered))[edges[:-1] + edges[1:] - 1]
    return np.repeat(scores, np.diff(edges))


@lru_cache(maxsize=1)
def _scores_by_twice_the_rank(size: int) -> Floats:
    return ndtri((np.arange(2, 2 * size + 1) / 2 - 3 / 8) / (size + 1 / 4))


def _scale_reduction(ratio: Floats, chains: int, length: int) -> Floats:
    return np.sqrt((length - 1) / length + (chains + 1) / chains * ratio)


def _centred(draws: Floats) -> Floats:
    """About each chain's mean, and exactly 0 for a chain that never moved."""
    offsets = draws - draws[:, :1]
    return offsets - offsets.mean(axis=1, keepdims=True)


def _within(draws: Floats) -> Floats:
    return np.sum(_centred(draws) ** 2, axis=1).mean(axis=0) / (draws.shape[1] - 1)


def _between_over_within(draws: Floats) -> Floats:
    return _ratio(draws.mean(axis=1).var(axis=0, ddof=1), _within(draws))


def _ratio(between: Floats, within: Floats) -> Floats:
    return np.divide(between, within, out=np.full(within.shape, np.inf), where=within > 0)
