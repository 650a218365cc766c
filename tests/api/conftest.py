import pytest

from stratcal import define, uniform


def line(slope, offset, x):
    return offset + slope * x


@pytest.fixture
def defined():
    def defined(function=line, **changes):
        tables = {
            "parameters": {"slope": uniform(0, 2), "offset": uniform(-1, 1)},
            "outputs": {"y": {"axis": "x", "at": (0, 3)}},
            "observations": {"y": {"at": [1, 2], "values": [1.0, 2.0], "error": 0.1}},
            "screening": {"trajectories": 2, "candidates": 2},
            "surrogate": {"runs": 40, "control_runs": 40, "degree": 2},
            "calibration": {"members": 40, "iterations": 10},
        }
        return define(function, **tables | changes)

    return defined
