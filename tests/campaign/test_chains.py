"""Campaigns of Markov chains, through the command line."""

import shutil

import arviz
import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.commands.resumable import Options, run_campaign
from stratcal.campaign.stages import workers
from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.parallel.job import run_job
from stratcal.store.progress import read_progress

# Six terms and loose errors converge in seconds.
EASY = ["model.field.expansion.terms=6", "observations.tracer.error=1.5"]
SAMPLERS = [
    "samplers.guided={method='tempering', groups=2, chains=2, particles=50, polishing=1}",
    "samplers.screened={method='dream', groups=2, chains=2, warm_up_steps=100, two_stage.steps=2}",
    "samplers.walk={method='random_walk', groups=1, chains=2, warm_up_steps=50}",
    "samplers.walk.two_stage={first='chaos', runs=60, degree=1}",
    "stopping.stretch=50",
]


def short(budget):
    return [*EASY, *SAMPLERS, "stopping.ess=1e6", f"stopping.budget={budget}"]


def load(folder):
    return xr.load_datatree(folder / "results.nc")


@pytest.fixture(scope="module")
def aquifer(configs):
    return "run", configs / "aquifer.toml", "--out"


@pytest.fixture(scope="module")
def unconverged(stratcal, aquifer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unconverged")
    done = stratcal(*aquifer, folder, sets=short(2500), status=3)
    assert "Not converged: guided, screened, walk. Raise stopping.budget" in done.stdout
    return folder


@pytest.fixture(scope="module")
def converged(stratcal, aquifer, tmp_path_factory):
    folder = tmp_path_factory.mktemp("converged")
    stratcal(*aquifer, folder, sets=EASY, ranks=2)
    return folder


def test_chains_stop_at_the_targets_and_arviz_agrees(stratcal, converged):
    data, ours = arviz.from_netcdf(converged / "results.nc"), load(converged)["convergence"]
    assert {"posterior", "sample_stats", "observed_data", "posterior_predictive"} <= set(
        data.groups()
    )
    np.testing.assert_allclose(arviz.ess(data).to_array(), ours.ess_bulk, rtol=1e-6)
    np.testing.assert_allclose(arviz.rhat(data).to_array(), ours.parameter_rhat, rtol=1e-6)
    assert ours.rhat[-1] <= 1.01 and ours.mpsrf[-1] <= 1.1 and ours.ess[-1] >= 400
    assert ours.total_runs < 100_000
    assert "targets met" in stratcal("status", converged).stdout


def test_the_posterior_is_that_of_weighted_draws_from_the_prior(configs, converged):
    problem, tree = load_study(configs / "aquifer.toml", EASY).problem, load(converged)
    draws, data = (
        np.random.default_rng(0).standard_normal((6000, 6)),
        problem.observations.likelihood,
    )
    outputs = problem.observe(problem.model.simulate(draws, "cpu"))[:, data.output]
    density = np.exp(-0.5 * ((outputs - data.observed) / 1.5) ** 2) / (1.5 * np.sqrt(2 * np.pi))
    weights = density.prod(axis=1)
    size = weights.sum() ** 2 / np.sum(weights**2)
    error = np.hypot(size**-0.5, tree["convergence/mcse"].values)
    found = tree["posterior"].dataset.to_array().mean(["chain", "draw"]).values
    assert (abs(found - weights @ draws / weights.sum()) < 4 * error).all()
    assert abs(found).max() > 8 * error.max()
    assert tree["convergence/log_evidence"].mean() == pytest.approx(
        np.log(weights.mean()), abs=0.25
    )


def test_predictions_reach_past_the_last_datum(converged):
    assert "\ncentre,fractional_flow,2.0,2.0," in (converged / "predictions.csv").read_text()


@pytest.mark.parametrize("ranks", [pytest.param(2, marks=pytest.mark.slow), 5])
def test_chains_are_the_same_bits_on_any_ranks_even_more_than_chains(
    stratcal, aquifer, unconverged, tmp_path, ranks
):
    stratcal(*aquifer, tmp_path, sets=short(2500), ranks=ranks, status=3)
    xr.testing.assert_identical(load(unconverged), load(tmp_path))


@pytest.mark.slow
def test_a_slow_model_goes_run_by_run_to_the_same_bits(configs, unconverged, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "LONGEST_STRETCH_SECONDS", 0)
    monkeypatch.setattr(workers, "GroupStretches", None)
    study = load_study(configs / "aquifer.toml", short(2500))
    run_job(lambda job: run_campaign(job, study, tmp_path, Options("cpu", draw=False)))
    xr.testing.assert_identical(load(unconverged), load(tmp_path))


def test_another_kind_of_processor_finds_all_the_chains_stored(
    stratcal, aquifer, unconverged, tmp_path, monkeypatch
):
    shutil.copytree(unconverged, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    stratcal(*aquifer, tmp_path, sets=short(2500), status=3)
    assert all(stage.done == stage.reused for stage in read_progress(tmp_path).stages)


def test_failed_proposals_are_listed_and_too_many_stop_the_chains(stratcal, aquifer, tmp_path):
    wild = [*EASY, SAMPLERS[2], "stopping.budget=400", "model.field.expansion.variance=100"]
    (tmp_path / "truth.csv").write_text("theta1,theta2,theta3,theta4,theta5,theta6\n0,0,0,0,0,0")
    wild += ["samplers.walk.adapt=false", f"truth.file={tmp_path / 'truth.csv'}"]
    stratcal(
        *aquifer, tmp_path, sets=[*wild, "failures.most_share=0.9"], ranks=2, status=3, report=True
    )
    tree = load(tmp_path)
    in_chains = tree["failures/stage"] == "walk chains"
    assert in_chains.sum() == tree["convergence"].failed > 0
    assert set(tree["failures/reason"].values) == {"NaN or infinity in its curves"}
    assert "Failed runs" in (tmp_path / "report.html").read_text()
    refusal = stratcal(*aquifer, tmp_path, sets=[*wild, "failures.most_share=0"], status=2)
    assert "runs have failed" in refusal.stderr


@pytest.mark.slow
def test_a_larger_budget_continues_the_same_chains(stratcal, aquifer, unconverged, tmp_path):
    stratcal(*aquifer, tmp_path, sets=short(1800), status=3)
    before = load(tmp_path)["samplers/sampler2/posterior/theta1"].values
    stratcal(*aquifer, tmp_path, sets=short(2500), status=3)
    after = load(tmp_path)["samplers/sampler2/posterior/theta1"].values
    assert after.shape[1] > before.shape[1]
    assert np.array_equal(after[:, : before.shape[1]], before)
    xr.testing.assert_identical(load(unconverged), load(tmp_path))


@pytest.mark.slow
def test_the_papers_config_runs_both_samplers(stratcal, configs, tmp_path):
    brief = [f"samplers.{name}.warm_up_steps=50" for name in ("two_stage", "dream")]
    stratcal(
        "run",
        configs / "ali2020.toml",
        "--out",
        tmp_path,
        sets=[*brief, "stopping.budget=1000"],
        status=3,
    )
    tree = load(tmp_path)
    assert (
        tree["posterior"].sizes["chain"],
        tree["samplers/sampler2/posterior"].sizes["chain"],
    ) == (12, 11)
    assert tree["convergence"].screened_in < tree["convergence"].proposed


def test_check_refuses_a_model_whose_trial_run_fails(stratcal, configs):
    wild = ["model.field.expansion.variance=1e5"]
    done = stratcal("check", configs / "aquifer.toml", sets=wild, status=2)
    assert "the trial run failed: NaN" in done.stderr


@pytest.mark.slow
def test_samplers_work_on_a_basin_too(stratcal, configs, tmp_path):
    settings = [
        SAMPLERS[2],
        "samplers.walk.two_stage.first='coarse'",
        "model.step_scale=8",
        "stopping.budget=1",
        "stopping.stretch=10",
    ]
    stratcal(
        "run",
        configs / "showcase.toml",
        "--out",
        tmp_path,
        sets=settings,
        ranks=2,
        status=3,
        report=True,
    )
    values = load(tmp_path)["posterior/ks_land"]
    assert values.shape == (2, 10) and 0.25 <= values.min() <= values.max() <= 0.75


@pytest.mark.parametrize(
    ("config", "setting", "words"),
    [
        ("aquifer", "samplers.a.method=gibbs", "samplers.a: 'method' must be one of 'tempering'"),
        ("aquifer", "samplers.a={method='dream', beta=0.5}", "samplers.a: unknown key 'beta'"),
        ("aquifer", "model.kind=aquiffer", 'kind is one of "basin", "aquifer"'),
        ("aquifer", "model.times.step=0.0005", "8,000 are more than the limit"),
        ("ali2020", "samplers.dream.chains=10", "samplers.dream: DREAM cannot draw 5 pairs"),
    ],
)
def test_bad_sampler_settings_are_refused_before_any_work(configs, config, setting, words):
    with pytest.raises(InputError) as refusal:
        load_study(configs / f"{config}.toml", [setting]).planned_runs()
    assert words in str(refusal.value)
