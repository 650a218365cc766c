"""The plain numba programs of the two models, which are not shipped."""

import importlib.util
import sys

import numpy as np
from harness.processes import timed


def basin(path, members, step_counts):
    """For each count of steps in a layer: the seconds for a member, and the 506 outputs."""
    program = _load(path)

    def outputs(rows, steps):
        return np.array([program.outputs(program.run(row, steps)) for row in rows])

    outputs(members[:1], 1)  # compiles
    runs = [timed(outputs, members, steps) for steps in step_counts]
    return [(seconds / len(members), found) for seconds, found in runs]


def aquifer(path, members):
    """The seconds for a member, and the 100 outputs: a direct solve and 32,768 streamlines."""
    program = _load(path)
    basis = program.kle_basis()

    def outputs(rows):
        return np.array([program.curves(np.exp(basis @ row)).ravel() for row in rows])

    outputs(members[:1])  # compiles
    seconds, found = timed(outputs, members)
    return seconds / len(members), found


def _load(path):
    spec = importlib.util.spec_from_file_location("reference", path)
    sys.modules["reference"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
