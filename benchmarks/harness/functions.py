"""Cheap models that are drawn from the seed, so that no method was tuned to them."""

from functools import cache

import numpy as np

VARIANCES = np.geomspace(0.005, 0.5, 20)  # of the linear model's posterior, along its axes


def curved(members, outputs, seed):
    """Nonlinear, with interactions. Later inputs matter less."""
    decay = np.arange(1, members.shape[1] + 1)[:, None] ** -0.7
    weights = np.random.default_rng(seed).standard_normal((3, len(decay), outputs))
    first, second, third = members @ (weights * decay / np.linalg.norm(decay))
    return np.tanh(first) + 0.5 * np.sin(second) * third


def curved_model(t, seed, **parameters):
    return curved(_table(parameters), len(t), int(seed))


@cache
def axes(seed):
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((VARIANCES.size,) * 2)).Q


def linear_model(seed, **parameters):
    """With standard normal priors and errors, data of 0 leave just `VARIANCES`."""
    return _table(parameters) @ axes(int(seed)) * np.sqrt(1 / VARIANCES - 1)


def _table(parameters):
    return np.column_stack([parameters[name] for name in sorted(parameters)])
