"""Do the 90% bands hold the blind wells' values, over truths drawn from the prior?"""

import numpy as np
import pytest

from stratcal.campaign.calibration import calibrate
from stratcal.campaign.failures import Failures
from stratcal.campaign.runs import Runner
from stratcal.campaign.screening import screen
from stratcal.campaign.simulation import Simulation
from stratcal.campaign.study import load_study
from stratcal.campaign.surrogate import build_surrogate
from stratcal.parallel.job import run_job
from stratcal.problem.germs import draw

TRUTHS = 30


def coverage(path, *settings):
    """For thicknesses and for fractions, leaving out outputs that hardly vary."""
    study = load_study(path, ["calibration.members=100", *settings])
    problem, config, data = study.problem, study.config, study.problem.observations
    rng, held = np.random.default_rng(2027), []

    def lead(job):
        with job.driver(None) as driver:
            failures = Failures(problem.model.parameters, most_share=0)
            runner = Runner(driver, problem, Simulation.of(problem.model, "cpu"), failures)
            kept = screen(runner, config.screening, config.seed).kept
            surrogate = build_surrogate(runner, kept, config)
            for truth in runner.at_germs(
                "truths", draw(TRUTHS, problem.model.parameters.bounded, rng)
            ):
                observed = rng.normal(truth[data.output], data.errors)
                outputs = calibrate(runner, observed, kept, surrogate, config).outputs
                low, high = np.percentile(outputs, [5, 95], axis=0)
                held.append((truth, (low <= truth) & (truth <= high)))
        return 0

    run_job(lead)
    truths, inside = map(np.array, zip(*held, strict=True))
    blind = np.setdiff1d(np.intersect1d(problem.predicted, problem.tabled), data.output)
    units, spread = np.array([problem.outputs[i].unit for i in blind]), truths[:, blind].std(axis=0)
    kinds = (units == "m") & (spread > 3), (units == "1") & (spread > 0.01)
    shares = np.array([inside[:, blind[kind]].mean() for kind in kinds])
    print(
        f"{path.name}: the bands hold {shares[0]:.1%} of thicknesses, {shares[1]:.1%} of fractions"
    )
    return shares


@pytest.mark.slow
def test_the_default_bands_hold_about_nine_values_in_ten(configs):
    np.testing.assert_allclose(coverage(configs / "showcase.toml"), 0.9, atol=0.05)


@pytest.mark.slow
def test_the_papers_bands_hold_fewer(configs):
    assert coverage(configs / "patani2021.toml").max() < 0.85
