"""R-hat, and bulk and tail ESS, in ArviZ."""

import arviz
import numpy as np
from harness.processes import timed


def diagnose(draws):
    def figures(data):
        found = arviz.rhat(data), arviz.ess(data, method="bulk"), arviz.ess(data, method="tail")
        return np.array([each["x"].values for each in found])

    figures(arviz.convert_to_dataset(draws[:, :20]))  # compiles
    return timed(figures, arviz.convert_to_dataset(draws))
