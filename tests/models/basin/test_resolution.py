"""Results must not hang on the grid's axes, its cells, the layers or the step."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator

from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.models.basin.kernel.powers import exp2, log2

EVERY_EDGE = ["east", "west", "north", "south"]


def test_the_kernels_own_powers_are_numpys():
    values = np.geomspace(1e-12, 1e12, 501).astype(np.float32)
    np.testing.assert_allclose([log2(x) for x in values], np.log2(values), atol=5e-6)
    np.testing.assert_allclose([exp2(x) for x in np.log2(values)], values, rtol=5e-6)


@pytest.mark.parametrize(
    "transport",
    [
        {"ks_land": 1e-3},
        {"k_failure": 2e-3, "critical_slope": 5},
        {"kw_land": 0.1, "ns": 2, "nq": 0.1},
    ],
)
def test_a_plane_carries_as_much_along_a_diagonal_as_along_an_axis(basin, transport):
    """Over a moment, so that the plane stays one. It leaves by one edge, or by two."""
    y, x = np.indices((8, 8))
    settings = {
        "ages": [1e-3, 0],
        "open_edges": EVERY_EDGE,
        "transport": transport | {"max_erosion": 1e6},
    }
    rivers = {"kw_land": {"rain": 3e4}}.get(next(iter(transport)), {})
    carried = []
    for east, north in [(1, 0), (0.5**0.5, 0.5**0.5)]:
        model = basin(8, 8, elevation=500 - 10.0 * (east * x + north * y), **settings, **rivers)
        outflow = model.simulate(model.parameters.median(), "cpu")["outflow"].sum()
        carried.append(outflow / (east + north))  # over the width across the flow
    assert carried[0] > 0
    assert carried[1] == pytest.approx(carried[0], rel=0.06 if rivers else 0.005)


def fan(basin, history, cells, transport):
    middle = range(cells * 2 // 5, cells * 3 // 5)
    river = {"cells": [[i, j] for i in middle for j in middle], "supply": 10, "mix": {"sand": 1}}
    model = basin(
        cells, cells, 30 / cells, elevation=-1000, sources={"river": river}, transport=transport
    )
    thickness = history(model)[0][0, 0]
    return RegularGridInterpolator((model.grid.y - 15, model.grid.x - 15), thickness, "cubic")


@pytest.mark.slow
@pytest.mark.parametrize("failure", [{}, {"k_failure": 0.03, "critical_slope": 2}])
def test_a_fan_stays_round_and_converges_as_the_grid_is_refined(basin, history, failure):
    fans = [fan(basin, history, cells, {"ks_sea": 0.01} | failure) for cells in (10, 20, 40)]
    angles = np.linspace(0, np.pi / 4, 5)
    rings = [each(8 * np.c_[np.sin(angles), np.cos(angles)]) for each in fans]
    assert np.ptp(rings[-1]) < 0.04 * rings[-1].mean()
    points = np.random.default_rng(0).uniform(-13, 13, (200, 2))
    first, second = np.std(np.diff([each(points) for each in fans], axis=0), axis=1)
    assert second < first / 2.5


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.slow
def test_the_recording_interval_hardly_matters(configs, loaded):
    sets = ["model.lithologies.shale.porosity=0.6", "model.lithologies.shale.decay_m=2000"]
    sets = [*sets, "model.flexure.elastic_thickness_km=20"] * loaded
    maps = []
    for layer_my in (0.25, 2):
        study = load_study(configs / "showcase.toml", [*sets, f"model.layer_my={layer_my}"])
        maps.append(study.problem.model.simulate(study.truth, "cpu")["thickness"].sum(axis=(1, 2)))
    assert np.std(maps[0] - maps[1]) < 0.004 * maps[0].mean()


@pytest.mark.slow
def test_the_showcase_is_accurate_with_rivers_twenty_times_as_strong(configs):
    rocks = {"sand": 25, "shale": 50, "compact_carbonate": 20, "porous_carbonate": 15}
    sets = [f"model.lithologies.{name}.kw_land={20 * kw}" for name, kw in rocks.items()]
    study = load_study(configs / "showcase.toml", sets)
    usual, explicit = (
        study.problem.model.with_step_scale(scale)
        .simulate(study.truth, "cpu")["thickness"]
        .sum((1, 2))
        for scale in (1, 0.1)
    )
    assert np.sqrt(np.mean((usual - explicit) ** 2)) < 3


def test_a_run_that_would_take_too_long_is_refused_with_its_cost(configs):
    study = load_study(
        configs / "showcase.toml", ["model.transport.k_failure=2e5", "model.most_minutes=0.1"]
    )
    with pytest.raises(InputError, match=r"about [\d.]+ minutes .* model.most_minutes = 0.1"):
        study.problem.model.simulate(study.truth, "cpu")
