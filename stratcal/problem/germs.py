"""Standard coordinates, in which methods see every prior.

A parameter's germ is uniform on [-1, 1] if its prior is bounded, and standard normal if not.
Designs and surrogates work on germs, so two families of polynomials serve every prior.
"""

import zlib

import numpy as np
from scipy.special import erf, ndtri

from stratcal.arrays import Floats, Mask


def from_unit(unit: Floats, bounded: Mask) -> Floats:
    """Germs at the given cumulative probabilities; the last axis runs over parameters."""
    return np.where(bounded, 2 * unit - 1, ndtri(unit))


def from_normal(normal: Floats, bounded: Mask) -> Floats:
    """Germs at the given standard normal scores; the last axis runs over parameters."""
    return np.where(bounded, erf(normal * 0.5**0.5), normal)


def to_normal(germs: Floats, bounded: Mask) -> Floats:
    """The inverse of `from_normal`, but finite on a prior's bounds."""
    return np.where(bounded, ndtri(np.clip((germs + 1) / 2, 1e-9, 1 - 1e-9)), germs)


def stream(seed: int, stage: str, index: int = 0) -> np.random.Generator:
    """Random numbers that depend on no rank and on no order of arrival."""
    return np.random.default_rng([seed, zlib.crc32(stage.encode()), index])


def draw(members: int, bounded: Mask, rng: np.random.Generator) -> Floats:
    """Independent draws from the prior. A longer draw from one stream extends a shorter one."""
    return from_normal(rng.standard_normal((members, bounded.size)), bounded)
