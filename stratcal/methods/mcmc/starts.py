"""Where chains begin."""

import numpy as np

from stratcal.errors import InputError
from stratcal.methods.mcmc.chains import Chains, Workers

ATTEMPTS = 100


def from_prior(workers: Workers, groups: int, chains: int) -> Chains:
    """Independent draws of the prior, drawn again where the model fails."""
    rng = workers.stream("starts")
    position = rng.standard_normal((groups * chains, workers.parameters))
    outputs = np.array(workers.evaluate(position))
    for _ in range(ATTEMPTS):
        failed = np.flatnonzero(~np.isfinite(workers.likelihood(outputs)))
        if not failed.size:
            return Chains(position.reshape(groups, chains, -1), outputs.reshape(groups, chains, -1))
        position[failed] = rng.standard_normal((failed.size, workers.parameters))
        outputs[failed] = workers.evaluate(position[failed])
    raise InputError(
        f"the model failed on {ATTEMPTS} draws of the prior in a row, so a chain cannot start; "
        "narrow the priors, or look at one member with `stratcal check`"
    )
