"""Logarithms and powers to seven digits. The library's own would keep a loop from vectorising."""

import numpy as np

from stratcal.backends.primitives import real
from stratcal.models.basin.kernel.common import ONE

LN_2 = real(0.6931471805599453)
ROOT_HALF_BITS, MANTISSA_BITS, EXPONENT_BIAS = 0x3F3504F3, 23, 127
WIDEST = real(60)


def log2(value: float) -> float:
    bits = real(value).view(np.int32)
    exponent = np.int32((bits - ROOT_HALF_BITS) >> MANTISSA_BITS)
    mantissa = np.int32(bits - (exponent << MANTISSA_BITS)).view(np.float32)
    t = (mantissa - ONE) / (mantissa + ONE)
    square = t * t
    series = ONE + square * (real(1 / 3) + square * (real(1 / 5) + square * real(1 / 7)))
    return real(exponent) + real(2) / LN_2 * t * series


def exp2(power: float) -> float:
    power = min(max(power, -WIDEST), WIDEST)
    biased = np.int32(power + real(EXPONENT_BIAS + 0.5))
    x = (power - (real(biased) - real(EXPONENT_BIAS))) * LN_2
    tail = real(1 / 24) + x * (real(1 / 120) + x * real(1 / 720))
    series = ONE + x * (ONE + x * (real(1 / 2) + x * (real(1 / 6) + x * tail)))
    return series * np.int32(biased << MANTISSA_BITS).view(np.float32)
