"""The methods give through CuPy what they give through NumPy."""

import numpy as np
import pytest

from stratcal.arrays import on_gpu, to_host
from stratcal.backends import gpu
from stratcal.campaign.running.calls import Call
from stratcal.methods.calibration import posterior_swarms as default
from stratcal.methods.calibration.paper_swarms import PaperSwarms
from stratcal.methods.calibration.surrogate_posterior import SurrogatePosterior
from stratcal.methods.surrogate.designs import sparse_grid
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.methods.surrogate.sparse_fit import fit_sparse
from stratcal.methods.surrogate.terms import total_degree_terms
from stratcal.methods.surrogate.threshold_fit import fit_thresholded
from stratcal.problem.germs import draw
from tests.strict_cupy import any_cupy, stand_in  # noqa: F401

RNG, BOUNDED = np.random.default_rng(0), np.arange(5) < 3
GERMS, CONTROL, MIXING = draw(200, BOUNDED, RNG), draw(40, BOUNDED, RNG), RNG.normal(size=(5, 6))
DEGREES = total_degree_terms(5, 3)
CUBIC = Expansion(BOUNDED, DEGREES, RNG.normal(size=(56, 12)) * 0.3 ** DEGREES.sum(axis=1)[:, None])
OBSERVED, ERRORS = CUBIC(GERMS[:1])[0], np.full(12, 0.05)
POSTERIOR = SurrogatePosterior.of(CUBIC, OBSERVED, np.diag(ERRORS**2))
# Data that cannot be fitted, so that its swarms never stop early.
PAPER = PaperSwarms.of(CUBIC, OBSERVED + RNG.normal(size=12), ERRORS, np.zeros(12, int))
SWARMS = pytest.mark.parametrize(
    ("function", "problem"), [(default.posterior_swarms, POSTERIOR), (PaperSwarms.calibrate, PAPER)]
)


def model(germs):
    return np.exp(0.3 * germs @ MIXING) * (np.arange(6) != 2)


def through(device, function, *arguments):
    return Call(function, arguments, "", device).result()


def streams(*seeds):
    return map(np.random.default_rng, seeds)


@pytest.mark.usefixtures("any_cupy")
@pytest.mark.parametrize("fit", [fit_sparse, fit_thresholded])
def test_a_fit_and_its_values_are_the_cpus(fit):
    if fit is fit_sparse:
        arguments = GERMS, model(GERMS), BOUNDED, 3, np.sin(9 * GERMS[::-1, :2])
    else:
        grid = sparse_grid(2, BOUNDED)
        arguments = grid, model(grid), BOUNDED, 4, [1e-2, 1e-4], CONTROL, model(CONTROL)
    (expected, tried), (found, trials) = (through(on, fit, *arguments) for on in ("cpu", "cuda"))
    values = found(gpu.array(CONTROL))
    assert on_gpu(values)
    np.testing.assert_allclose(to_host(values), expected(CONTROL), atol=2e-3)
    np.testing.assert_allclose(to_host(trials.rmse), tried.rmse, rtol=1e-2, atol=1e-6)


@pytest.mark.usefixtures("any_cupy")
@SWARMS
def test_groups_of_swarms_in_one_array_find_what_each_finds_on_the_cpu(function, problem):
    alone = [function(problem, 4, 10, 8, rng) for rng in streams(1, 2, 3)]
    for name, found in through("cuda", function, problem, 4, 10, 8, *streams(1, 2, 3)).items():
        assert on_gpu(found)
        expected = np.concatenate([each[name] for each in alone])
        np.testing.assert_allclose(to_host(found), expected, atol=0.02)


@SWARMS
def test_an_iteration_of_swarms_transfers_one_number(function, problem, monkeypatch):
    monkeypatch.setattr(default, "SWARM_TOLERANCE", -1)
    transfers, totals = stand_in(monkeypatch), []
    for iterations in (2, 12):
        through("cuda", function, problem, 4, 10, iterations, *streams(1))
        totals.append(sum(transfers))
        transfers.clear()
    assert totals[1] - totals[0] == 10


def test_a_step_of_descent_transfers_one_number(monkeypatch):
    monkeypatch.setattr(default, "DESCENT_TOLERANCE", -1)
    transfers, totals = stand_in(monkeypatch), []
    for steps in (2, 7):
        monkeypatch.setattr(default, "DESCENT_STEPS", steps)
        through("cuda", default.posterior_swarms, POSTERIOR, 4, 10, 0, *streams(1))
        totals.append(sum(transfers))
        transfers.clear()
    assert totals[1] - totals[0] == 5


def test_a_sparse_fit_transfers_no_more_often_for_more_outputs(monkeypatch):
    transfers, counts = stand_in(monkeypatch), []
    for copies in (1, 8):
        through("cuda", fit_sparse, GERMS, np.tile(model(GERMS), copies), BOUNDED, 3)
        counts.append(len(transfers))
        transfers.clear()
    assert counts[0] == counts[1]


@pytest.mark.parametrize(
    "misuse",
    [np.asarray, lambda x: x + np.ones(2), lambda x: np.vecdot(x, x), lambda x: x.max(initial=0)],
)
def test_the_stand_in_refuses_what_cupy_does(misuse, monkeypatch):
    stand_in(monkeypatch)
    with pytest.raises((TypeError, AssertionError)):
        misuse(gpu.array(np.ones(2)))


def test_a_call_that_does_not_fit_the_card_is_made_on_the_host(capsys, monkeypatch):
    stand_in(monkeypatch)

    def doubled(values):
        if on_gpu(values):
            raise MemoryError("out of memory")
        return 2 * values

    assert through("cuda", doubled, np.ones(2)).tolist() == [2, 2]
    assert "uses the CPU, since the GPU could not: out of memory" in capsys.readouterr().out
