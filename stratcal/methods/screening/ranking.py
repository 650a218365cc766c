"""One share of importance for each input, from its effects on many outputs."""

import numpy as np

from stratcal.arrays import Floats, Ints


def principal_contribution(mu: Floats) -> Floats:
    """Equations 8 to 11 of Patani et al. (2021), for `mu` (inputs, outputs).

    Summed over all components, loadings times eigenvalues are the diagonal of J'J, so nothing
    needs decomposing. The centring hides an input that moves all outputs alike.
    """
    largest = np.abs(mu).max(axis=0)
    varying = largest > 0
    rescaled = mu[:, varying] / largest[varying]
    return _shares(rescaled - rescaled.mean(axis=1, keepdims=True) if varying.any() else rescaled)


def influence(mu_star: Floats, scale: Floats) -> Floats:
    """Shares of the sum over outputs of (mu* / scale) squared, as in a misfit.

    An output whose scale is zero is measured against its own largest effect.
    """
    scale = np.where(scale > 0, scale, mu_star.max(axis=0))
    return _shares(mu_star / np.where(scale > 0, scale, 1))


def keep(data_share: Floats, prediction_share: Floats, count: int) -> Ints:
    """The `count` inputs with the largest share of either kind, most important first."""
    larger = np.maximum(data_share, prediction_share)
    return np.lexsort((-(data_share + prediction_share), -larger))[:count]


def _shares(effects: Floats) -> Floats:
    """Each input's part of the sum of squares; equal parts if nothing has an effect."""
    squares = np.square(effects).sum(axis=1)
    return squares / squares.sum() if squares.any() else np.full(len(squares), 1 / len(squares))
