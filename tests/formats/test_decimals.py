from itertools import product

import numpy as np
import pytest

from stratcal.formats.decimals import number_or_nan, parse_number, plain_numbers

CELLS = [
    "".join(parts)
    for parts in product(
        ("", "-", "\u2212"),
        ("0", "1", "12", "1200", "1,200", "1.200", "1 200", "1_200", "inf", "x"),
        ("", ".5", ",5", ".250", ",250", ".2500", ",2500"),
        ("", "e3", "e999", "%"),
    )
]


@pytest.mark.parametrize("mark", [".", ",", None])
def test_cells_read_at_once_have_the_values_that_they_have_one_by_one(mark):
    at_once = plain_numbers(CELLS, mark)
    singly = np.array([number_or_nan(lambda cell: parse_number(cell, mark), c) for c in CELLS])
    read = np.isfinite(at_once)
    assert read.sum() > 50
    np.testing.assert_array_equal(at_once[read], singly[read])
