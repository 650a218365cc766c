"""`stratcal validate`, on a tiny basin."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from tests.campaign.test_run import computed

STORED = Path(__file__).parents[1] / "store/format1"
SIZES = [
    "surrogate.runs=60",
    "surrogate.control_runs=60",
    "calibration.members=40",
    "screening.keep=3",
]
HEADER = (
    "well,x_km,y_km,top_age_ma,base_age_ma,thickness_m,sand,min_water_depth_m,max_water_depth_m"
)
PLACES = [(5, 5), (15, 8), (25, 5), (8, 22), (18, 25), (32, 20), (12, 14)]


def load(folder):
    return xr.load_datatree(folder / "validation.nc")


def summary(folder):
    return load(folder)["summary"].to_dataset(inherit=False).to_dataframe().set_index("label")


@pytest.fixture
def config(tmp_path):
    def with_wells(rows):
        (tmp_path / "wells.csv").write_text("\n".join([HEADER, *rows]))
        return Path(shutil.copy(STORED / "swarms.toml", tmp_path))

    return with_wells


def wells(first_thickness=100):
    thicknesses = [first_thickness] + [150 - 3 * x for x, _ in PLACES[1:]]
    return [
        f"W{n},{x},{y},{ages},{share * thickness:g},0.5,0,300"
        for n, ((x, y), thickness) in enumerate(zip(PLACES, thicknesses, strict=True))
        for ages, share in [("0,2.5", 0.75), ("2.5,4", 0.25)]
    ]


def test_synthetic_truths_reuse_a_campaigns_runs_and_more_truths_extend_fewer(stratcal, tmp_path):
    arguments = STORED / "swarms.toml", "--out", tmp_path / "stepwise"
    stratcal("run", *arguments, sets=SIZES)
    stratcal("validate", *arguments, "--synthetic", sets=[*SIZES, "validation.truths=20"])
    assert set(computed(arguments[2])) == {"truths", "misfit", "swarms", "prediction"}
    sets = [*SIZES, "validation.truths=30"]
    stratcal("validate", *arguments, "--synthetic", sets=sets)
    assert computed(arguments[2])["prediction"] == 10 * 40
    stratcal("validate", *arguments[:2], tmp_path / "at_once", "--synthetic", sets=sets, ranks=3)
    xr.testing.assert_identical(load(arguments[2]), load(tmp_path / "at_once"))
    # Ensembles that shared their random numbers would all be lopsided the same way.
    values = load(arguments[2])["values"].to_dataset(inherit=False).to_dataframe()
    first = values[values.output_index == values.output_index[0]]
    assert ((first.p95 - first.p50) / (first.p95 - first.p05)).std() > 0.04
    overall = summary(arguments[2]).loc["all"]
    assert overall.inside / overall["count"] == pytest.approx(0.9, abs=3 * overall.coverage_error)
    assert overall.crps < 0.7 * overall.prior_crps


def test_a_well_that_is_left_out_has_no_say_in_its_own_prediction(stratcal, config, tmp_path):
    sets, found = [*SIZES, "calibration.method=smoother", "smoother.steps=2"], []
    for thickness in (100, 400):
        stratcal("validate", config(wells(thickness)), "--out", tmp_path / "out", sets=sets)
        values = load(tmp_path / "out")["values"].to_dataset(inherit=False).to_dataframe()
        found.append(values[values.label == "thickness, whole column"].set_index("trial"))
    assert [each.truth[0] for each in found] == [100, 400]
    predicted = ["p05", "p50", "p95", "others_mean", "spline", "kriging_p50"]
    assert found[0].loc[0, predicted].equals(found[1].loc[0, predicted])
    assert (found[0].p50[1:] < found[1].p50[1:]).all()
    assert found[0].others_mean[0] == pytest.approx(np.mean([150 - 3 * x for x, _ in PLACES[1:]]))
    # The bands hold the errors of a well's two intervals, 10 m each.
    assert (found[0].p95 - found[0].p05).mean() > 0.9 * 3.29 * 10 * 2**0.5


def test_blanks_are_missing_values_and_water_depths_are_ranges(config):
    rows = ["B,5,5,0,2.5,,0.5,0,100", "B,5,5,2.5,4,30,,,"]
    problem = load_study(config(rows), ["observations.wells.water_depth_error=10"]).problem
    data = problem.observations.likelihood
    names = [problem.outputs[index].name for index in data.output]
    assert dict(zip(names, zip(data.observed, data.slack, strict=True), strict=True)) == {
        "B_4_to_2.5Ma_thickness": (30, 0),
        "B_2.5_to_0Ma_water_depth": (50, 50),
        "B_2.5_to_0Ma_sand": (0.5, 0),
    }
    with pytest.raises(InputError, match=r"line 2.* no range"):
        load_study(config(["B,5,5,0,4,9,,100,0"]), ["observations.wells.water_depth_error=10"])


def test_errors_are_correlated_along_a_well_and_not_between_wells(config):
    data = load_study(config(wells()), ["observations.wells.correlation_my=4"]).problem.observations
    [thickness, _] = data.likelihood.noises
    correlation = thickness.roots[0] @ thickness.roots[0]
    np.testing.assert_allclose(correlation[0, :3], [1, 0.99 * np.exp(-2 / 4), 0], atol=1e-9)


def test_what_cannot_be_validated_is_refused_with_the_remedy(stratcal, tmp_path):
    for name, remedy in [("swarms", "add --synthetic"), ("chains", "calibration.method")]:
        done = stratcal("validate", STORED / f"{name}.toml", "--out", tmp_path, status=2)
        assert remedy in done.stderr
