import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratcal as sc
from stratcal.problem.priors import Prior
from stratcal.store.progress import read_progress


def reused(folder):
    return {one.name for one in read_progress(folder).stages if one.reused == one.total}


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.S)), {"__name__": "__main__"})
    assert (tmp_path / "runs/remote/surrogate.nc").exists()


def test_every_name_is_exported_yet_the_command_line_imports_no_numpy():
    assert all(getattr(sc, name).__doc__ for name in sc.__all__)
    check = "import sys, stratcal.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_each_stage_reuses_the_runs_of_those_before(defined, tmp_path):
    campaign = defined()
    assert campaign.screen(tmp_path)["mu"].sel(parameter="slope", output="y_3") == pytest.approx(6)
    campaign.fit_surrogate(tmp_path)
    assert reused(tmp_path) == {"screening"}
    campaign.run(tmp_path, report=False)
    assert reused(tmp_path) >= {"screening", "training", "control", "fit"}
    assert not (tmp_path / "surrogate.nc").exists()


def test_an_edit_after_define_is_not_met_with_stored_runs(defined, tmp_path):
    gain = [1.0]
    campaign = defined(lambda slope, offset, x: gain[0] * slope * x + offset)
    for gain[0] in (1.0, 2.0):
        found = campaign.fit_surrogate(tmp_path)(slope=1, offset=0)["y"].sel(x=3)
        assert found == pytest.approx(3 * gain[0])


def test_unconverged_chains_warn_and_have_the_form_of_any_results(defined, tmp_path):
    campaign = defined(samplers={"walk": {"method": "random_walk"}}, stopping={"budget": 3000})
    with pytest.warns(sc.NotConvergedWarning) as caught:
        results = campaign.changed({"stopping.ess": 1e6}).run(tmp_path, report=False)
    assert caught[0].filename == __file__
    with pytest.warns(sc.NotConvergedWarning):
        assert "NOT CONVERGED" in repr(sc.read_results(tmp_path))
    members = results.parameters
    np.testing.assert_allclose(results.outputs["y"].sel(x=0), members["offset"], atol=1e-6)
    with pytest.raises(sc.InputError, match="holds no surrogate"):
        sc.load_surrogate(tmp_path)


def test_members_in_any_form_give_outputs_in_their_own_shape(configs):
    campaign = sc.load(configs / "function.toml", {"model.parameters.rate": np.int64(400)})
    table = campaign.sample_prior(3)
    runs = campaign.simulate(table[table.columns[::-1]])
    assert runs["drawdown"].dims == ("member", "site", "time")
    assert (runs["drawdown"].sel(time=30).diff("site") < 0).all()
    for members in (table.to_numpy(), table.to_dict("list"), runs["parameters"]):
        assert campaign.simulate(members).identical(runs)


def test_quantities_on_other_points_get_their_own_dimension():
    outputs = {"a": {"size": 2}, "b": {"size": 3}, "c": {"sites": ("u", "v")}}
    runs = sc.define(
        lambda k: {"a": [k, 2], "b": [3, 4, 5], "c": [6, 7]},
        parameters={"k": sc.uniform(0, 2)},
        outputs=outputs,
    ).simulate()
    assert runs["a"].values.tolist() == [[1, 2]]
    assert runs["b"].sel(b_index=2) == 5
    assert runs["c"].sel(site="v") == 7


def test_a_failed_member_gives_nan_a_reason_and_a_warning(defined):
    with pytest.warns(UserWarning, match="1 of 2 runs failed"):
        runs = defined(lambda slope, offset, x: 1 / slope * x).simulate([[0, 0], [1, 0]])
    assert runs["y"].isnull().all("x").values.tolist() == [True, False]
    assert "ZeroDivisionError" in runs["failure"].values[0]


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"slop": 1, "offset": 0}, "did you mean 'slope'"),
        ({"slope": 1}, "no value for offset"),
        ({"slope": [1, 2], "offset": [0, 0, 0]}, "shapes"),
        ({"slope": "1", "offset": 0}, "real numbers"),
        ({"slope": np.nan, "offset": 0}, "finite"),
        (np.zeros((2, 3)), "a column for each of slope, offset"),
    ],
)
def test_bad_members_are_refused(defined, members, words):
    with pytest.raises(sc.InputError, match=words):
        defined().simulate(members)


def test_bad_tables_are_refused_at_once_in_the_configs_words(defined):
    with pytest.raises(sc.InputError, match="surrogate: unknown key 'run'; did you mean 'runs'"):
        defined(surrogate={"run": 50})
    data = {"values": pd.Series([1.0, 2.0], [1, 2]), "error": 0.1}
    with pytest.raises(sc.InputError, match="they have an index"):
        defined(observations={"y": data})
    with pytest.raises(sc.InputError, match="dates and durations as numbers"):
        defined(observations={"y": data | {"at": pd.date_range("2020", periods=2)}})
    assert defined(observations={"y": data | {"at": data["values"].index}}).simulate().x.size == 4


def test_a_surrogate_needs_only_its_file_and_refuses_to_extrapolate(defined, tmp_path):
    defined(observations=None).fit_surrogate(tmp_path / "out")
    surrogate = sc.load_surrogate((tmp_path / "out/surrogate.nc").rename(tmp_path / "moved.nc"))
    np.testing.assert_allclose(surrogate.array([[2, -1], [0.5, 0]]), [[-1, 5], [0, 1.5]], atol=1e-3)
    with pytest.raises(sc.InputError, match=r"slope is 2\.1; the surrogate holds only from 0 to 2"):
        surrogate(slope=[1, 2.1], offset=0)


@pytest.mark.parametrize(
    "table",
    [
        sc.uniform(-2, 5),
        sc.log_uniform(1e-6, 3),
        sc.normal(3, 2),
        sc.log_normal(4, 0.5),
        sc.truncated_normal(1, 2, -1, 3),
        sc.truncated_normal(0, 1, 30, 31),
    ],
)
def test_germs_invert_values(table):
    prior, germs = Prior(**table), np.linspace(-1, 1, 9)
    np.testing.assert_allclose(prior.germs(prior.values(germs)), germs, atol=1e-9)


@pytest.mark.slow
def test_the_command_line_resumes_a_basin_that_python_began(stratcal, configs, small, tmp_path):
    changes = {key: int(value) for key, value in (one.split("=") for one in small)}
    campaign = sc.load(configs / "showcase.toml", changes)
    assert {"thickness", "outputs"} <= set(campaign.simulate(campaign.sample_prior(2)))
    surrogate = campaign.fit_surrogate(tmp_path)
    stratcal("run", configs / "showcase.toml", "--out", tmp_path, sets=small)
    assert reused(tmp_path) >= {"screening", "training", "control", "fit"}
    members = sc.read_results(tmp_path).parameters
    assert sc.load_surrogate(tmp_path)(members).identical(surrogate(members))


@pytest.mark.slow
def test_validation_gives_its_tree_and_its_page(defined, tmp_path):
    campaign = defined(validation={"truths": 3, "members": 40})
    assert campaign.validate(tmp_path, synthetic=True).children
    assert (tmp_path / "validation.html").exists()
