import pickle
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from stratcal.models.aquifer.datasets import aquifer_group, records_dataset
from stratcal.store.fingerprint import fingerprint

HERE = Path(__file__).parent
MEMBERS, ANSWERS = (
    np.loadtxt(HERE / f"{name}.csv", delimiter=",", skiprows=1) for name in ("members", "answers")
)


def tabled(problem, values, model=None):
    return problem.observe((model or problem.model).simulate(values, "cpu"))[:, problem.tabled]


def test_the_curves_match_the_known_answers_column_for_column(shipped):
    header = (HERE / "answers.csv").read_text().splitlines()[0].split(",")
    assert [shipped.outputs[i].name for i in shipped.tabled] == header
    errors = tabled(shipped, MEMBERS) - ANSWERS
    assert np.sqrt(np.mean(errors**2)) < 5e-4
    assert abs(errors).max() < 5e-3


def test_the_coarse_model_is_near_them(shipped):
    errors = tabled(shipped, MEMBERS, shipped.coarse) - ANSWERS
    assert 0.002 < np.median(np.sqrt(np.mean(errors**2, axis=1))) < 0.015


def test_the_data_are_the_tabled_outputs_and_the_forecast_goes_on(shipped):
    assert np.array_equal(shipped.observations.likelihood.output, shipped.tabled)
    assert max(shipped.outputs[i].end for i in shipped.predicted) == 2
    assert shipped.model.settings.years_per_pore_volume == pytest.approx(5)


def test_curves_are_smooth_in_the_parameters(shipped):
    line = MEMBERS[0] + np.linspace(0, 0.01, 50)[:, None] * MEMBERS[1]
    assert np.diff(tabled(shipped, line), 4, axis=0).std() / np.sqrt(70) < 5e-5


@pytest.mark.parametrize("which", ["model", "coarse"])
def test_extreme_members_fail_without_touching_their_neighbours(shipped, which):
    model = getattr(shipped, which)
    hopeless = [np.full(20, value) for value in (10, -1e6, 1e300, np.inf, np.nan)]
    found = tabled(shipped, np.vstack([*hopeless, 4 * MEMBERS, MEMBERS[3]]), model)
    assert np.isnan(found[:5]).all()
    solved = found[~np.isnan(found).all(axis=1)]
    assert len(solved) > 8
    assert (solved >= 0).all() and (solved < 1.0001).all()
    assert np.array_equal(found[-1], tabled(shipped, MEMBERS[3:4], model)[0])


def test_no_members_give_no_records(shipped):
    assert tabled(shipped, MEMBERS[:0]).shape == (0, 100)


def test_a_pickle_is_small_and_keeps_the_identity(shipped, pose):
    models = shipped.model, shipped.coarse, pose(spill={"west": (0, 0.03)}).model
    assert len({fingerprint(model.identity) for model in models}) == 3
    for model in models:
        assert len(packed := pickle.dumps(model)) < 10_000
        assert fingerprint(pickle.loads(packed).identity) == fingerprint(model.identity)


def test_the_plume_holds_what_has_been_injected_until_it_reaches_a_well(shipped):
    values = np.vstack([MEMBERS[:4], np.full(20, np.nan)])
    found = records_dataset(shipped.model, values, shipped.model.simulate(values, "cpu"))
    covered = found.plume.sel(plume_time=0.1).mean(["x", "y"])
    np.testing.assert_allclose(covered, [0.1] * 4 + [np.nan], atol=3e-3)


def test_the_group_sums_up_the_draws(shipped, tmp_path):
    aquifer_group(shipped.model, MEMBERS[:6], MEMBERS[7]).to_netcdf(tmp_path / "group.nc")
    group, fields = xr.load_dataset(tmp_path / "group.nc"), shipped.model.field(MEMBERS[:6])
    np.testing.assert_allclose(group.ln_k_mean, fields.mean(axis=0), atol=1e-5)
    np.testing.assert_allclose(group.ln_k_sd, fields.std(axis=0, ddof=1), atol=1e-5)
    np.testing.assert_allclose(group.fine_true[:, :50].values.ravel(), ANSWERS[7], atol=5e-3)
    assert group.plume_probability[0].mean() == pytest.approx(0.1, abs=3e-3)
    assert group.eigenvalue[:20].sum() / 4 == pytest.approx(group.variance_kept)
    assert group.outline_y[group.outline_well == "centre"].values.tolist() == [[15 / 32, 17 / 32]]
