"""The whole campaign. Giving it again replays it, and the driver skips what is stored."""

from dataclasses import dataclass

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.calibration import Calibration, calibrate
from stratcal.campaign.runs import Runner
from stratcal.campaign.screening import Screening, screen
from stratcal.campaign.study import Study, stream
from stratcal.campaign.surrogate import Surrogate, build_surrogate

STAGES = ("screening", "training", "control", "fit", "swarms", "prediction")


@dataclass(frozen=True)
class Outcome:
    true_outputs: Floats | None
    observed: Floats
    screening: Screening
    surrogate: Surrogate
    calibration: Calibration


def conduct(study: Study, runner: Runner) -> Outcome:
    config, data = study.config, study.problem.observations
    runner.driver.plan(("truth", *STAGES) if config.truth else STAGES)
    true_outputs, observed = None, data.values
    if config.truth and study.truth is not None:
        true_outputs = runner.at_values("truth", study.truth)[0]
        noise = stream(config.seed, "noise").normal(0, data.errors) * config.truth.noisy
        observed = np.where(np.isnan(observed), true_outputs[data.output] + noise, observed)
    screening = screen(runner, config.screening, config.seed)
    surrogate = build_surrogate(runner, screening.kept, config)
    calibration = calibrate(runner, observed, screening.kept, surrogate, config)
    return Outcome(true_outputs, observed, screening, surrogate, calibration)
