import sys

import numpy as np
import pytest

from stratcal.formats.field_numbers import fortran_number, written


@pytest.mark.parametrize(
    ("value", "width", "text"),
    [
        (1 / 3, None, "0.3333333333333333"),
        (1 / 3, 6, ".33333"),
        (-1 / 3, 6, "-.3333"),
        (0.5, 6, "   0.5"),
        (12345.678, 6, "12346."),
        (123456.78, 6, "1.23e5"),
        (1e-5, 12, "     0.00001"),
        (1.23456e-10, 7, ".123e-9"),
        (1.23456e10, 6, "123.e8"),
        (999.96, 4, "1.e3"),
        (0.0, 2, "0."),
        (sys.float_info.max, 12, "1.797693e308"),
    ],
)
def test_a_field_holds_the_most_digits_that_fit(value, width, text):
    assert written(value, width) == text


def test_a_written_value_is_close_and_is_unchanged_by_writing_it_again():
    rng = np.random.default_rng(0)
    powers = np.concatenate([rng.uniform(-12, 12, 300), rng.uniform(-300, 300, 100)])
    nearly_round = [(1 - 10.0**-nines) * 10.0**power for nines in (3, 9, 15) for power in (-9, 10)]
    for value in [*(10**powers * rng.choice([-1, 1], 400)), *nearly_round]:
        for width in (8, 9, 12, 17, 18, 22, 24):
            text = written(value, width)
            assert len(text) == width and "." in text
            assert abs(float(text) / value - 1) <= 0.5 * 10.0 ** (8 - width) + 3e-16
            assert float(written(float(text), width)) == float(text)
        assert float(text) == value


@pytest.mark.parametrize(("value", "width"), [(1e10, 4), (-1.0, 2), (np.nan, 9), (np.inf, None)])
def test_a_value_that_cannot_be_written_is_refused(value, width):
    with pytest.raises(ValueError, match=r"widen|finite"):
        written(value, width)


@pytest.mark.parametrize(
    ("text", "value"),
    [(" 1.0D+03 ", 1e3), ("1.0d3", 1e3), ("1.0+103", 1e103), ("-.5-103", -5e-104), ("2Q1", 20)],
)
def test_fortran_exponents_are_read(text, value):
    assert fortran_number(text) == value


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*****", "overflowed"),
        ("-nan(ind)", "NaN"),
        ("+Infinity", "infinite"),
        ("1e999", "too large"),
        ("  ", "blank"),
        *[(text, "not a number") for text in ("1_0", "1.5E", "1.0 2.0", "2020-123", "1.5-2.5")],
    ],
)
def test_what_is_no_finite_number_is_refused_with_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        fortran_number(text)
