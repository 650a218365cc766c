import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from stratcal.store.fingerprint import fingerprint


@dataclass
class Point:
    x: float


@dataclass
class Line:
    x: float


def test_unlike_parts_have_unlike_fingerprints():
    numbers = [None, "None", True, 1, 1.0, "1", b"1", 0.0, -0.0, 0.1, np.nextafter(0.1, 1)]
    nests = [[], {}, ["ab", "c"], ["a", "bc"], [[1], 2], [[1, 2]], [["x", 1]], {"x": 1}]
    records = [Point(1), Point(2), Line(1), {"x": 1, "y": 2}, {"y": 2, "x": 1}]
    arrays = [np.zeros(4), np.zeros((2, 2)), np.zeros(4, np.int64), np.ones(4), np.array(1.0)]
    parts = numbers + nests + records + arrays
    assert len({fingerprint(part) for part in parts}) == len(parts)


def test_the_way_equal_values_are_held_does_not_count():
    values = np.arange(6.0).reshape(2, 3)
    assert fingerprint([1, 0.5], values) == fingerprint(
        (np.int32(1), np.float64(0.5)), np.asfortranarray(values)
    )


def test_another_process_gives_the_same_fingerprint():
    program = f"from {fingerprint.__module__} import *; print(fingerprint('é', dict(a=None), 2.5))"
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True
    )
    assert output.strip() == fingerprint("é", {"a": None}, 2.5)


@pytest.mark.parametrize("part", [{1, 2}, len, Point, np.array([None])])
def test_a_part_with_no_stable_content_is_refused(part):
    with pytest.raises(TypeError, match="cannot fingerprint"):
        fingerprint(part)
