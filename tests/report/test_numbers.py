import numpy as np
import pytest

from stratcal.report.drawing.scales import WholeLabels, padded, spans_decades
from stratcal.report.wording import band_figures, error_in, number


@pytest.mark.parametrize(
    ("band", "written"),
    [
        ((1.5e-9, 2e-9, 2.5e-9), ["1.50e-9", "2.00e-9", "2.50e-9"]),
        ((2.9986e7, 3e7, 3.0008e7), ["2.9986e7", "3.0000e7", "3.0008e7"]),
        ((101.2312, 101.2345, 101.2391), ["101.2312", "101.2345", "101.2391"]),
        ((-1200.4, 0, 35.27), ["-1,200", "0", "35.3"]),
        ((0, 0, 0), ["0", "0", "0"]),
    ],
)
def test_a_band_has_the_digits_that_show_its_width(band, written):
    assert band_figures(*band) == written


def test_very_large_and_small_numbers_take_an_exponent():
    assert [number(one) for one in (1.234e20, 12345.6, 1e-9)] == ["1.23e20", "12,346", "1e-9"]
    assert error_in(3.2e-9, "") == "3.2e-9"


def test_ticks_stand_alone_and_rounding_does_not_spoil_zero():
    assert WholeLabels().format_ticks([-1e-9, 2e-25, 1e-9]) == ["-1e-9", "0", "1e-9"]


@pytest.mark.parametrize(
    ("points", "is_log"),
    [(np.geomspace(1e-3, 10, 9), True), (np.arange(1, 1001), False), ([0, 1, 10, 1e4], False)],
)
def test_only_positive_points_that_would_crowd_get_a_log_axis(points, is_log):
    assert spans_decades(points) == is_log


@pytest.mark.parametrize(("value", "is_log"), [(0, False), (-3e-9, False), (1, True)])
def test_the_limits_of_a_constant_are_apart(value, is_log):
    low, high = padded([value, np.nan], is_log)
    assert low < value < high
