"""Sources that move, rain, masks, a sea level's amplitude, and the coarse grid."""

import numpy as np
import pytest

from stratcal.campaign.study import load_study
from stratcal.errors import InputError
from stratcal.formats.sites import Site

SAND = {"supply": 0.1, "mix": {"sand": 1}}


def test_a_source_moves_and_widens_with_age_and_feeds_cells_by_their_overlap(basin, history):
    river = SAND | {"edge": ["west", "north"], "centre_km": [1.25, 2], "width_km": [1, 4]}
    older, younger = history(basin(4, 3, ages=[2, 1, 0], sources={"river": river}))[0][:, 0]
    np.testing.assert_allclose(older, [[25, 0, 0, 0], [75, 0, 0, 0], [0] * 4], atol=0.03)
    np.testing.assert_allclose(younger, [[0] * 4, [0] * 4, [25] * 4], atol=0.03)


def test_a_sources_place_can_be_uncertain_or_in_cells_by_age(basin, history):
    river = SAND | {"edge": "south", "centre_km": {"uniform": [0.5, 9]}, "width_km": 1}
    model = basin(4, 3, sources={"river": river | {"centre_km": {"uniform": [0.5, 6]}}})
    found = model.simulate(np.array([[0.5], [2.0], [6.0]]), "cpu")["thickness"][:, 0, 0, 0]
    np.testing.assert_allclose(found, [[100, 0, 0, 0], [0, 50, 50, 0], [0, 0, 0, 100]], atol=0.03)
    with pytest.raises(InputError, match="off the south edge"):
        basin(4, 3, sources={"river": river})
    by_age = SAND | {"cells": [[[0, 0]], [[1, 0], [2, 0]]]}
    found = history(basin(4, 3, ages=[2, 1, 0], sources={"river": by_age}))[0][:, 0, 0]
    np.testing.assert_allclose(found, [[100, 0, 0, 0], [0, 50, 50, 0]], atol=0.03)


def test_rain_gathers_down_a_slope_and_only_on_land(basin, history):
    """Uplift is worn away as fast as it comes, so each face carries all that lies above it."""
    uplift = np.r_[np.full(7, 10.0), -70][None]
    settings = {"ages": [60, 0], "uplift": uplift, "rain": 3155.76}  # 0.1 m3/s on each cell
    transport = {"kw_land": 0.05, "nq": 1, "max_erosion": 1e3}
    start = 1000 - 2 * np.arange(8.0)[None]
    elevation = history(basin(8, 1, elevation=start, transport=transport, **settings))[1]
    np.testing.assert_allclose(-np.diff(elevation[0]), 10 / (1000 * 0.05 * 0.1), rtol=0.05)
    drowned = basin(8, 1, elevation=start - 5000, transport={"kw_sea": 0.05}, **settings)
    assert not history(drowned)[0].any()


def test_a_masked_basin_is_the_smaller_one_and_its_maps_may_have_holes(basin, history, tmp_path):
    river = {"river": SAND | {"edge": "west", "water": 1}}
    settings = {"transport": {"ks_sea": 0.01, "kw_sea": 0.01}, "sources": river, "subsidence": 9}
    slope = -100 - 5 * np.arange(12.0).reshape(3, 4)
    expected = history(basin(4, 3, elevation=slope, **settings))[0]
    outline = {"outline_km": [(1, 1), (5, 1), (5, 4), (1, 4)]}
    framed = np.pad(slope, 1, constant_values=np.nan)
    model = basin(6, 5, elevation=framed, grid=outline, **settings)
    np.testing.assert_allclose(
        history(model)[0], np.pad(expected, [(0, 0)] * 2 + [(1, 1)] * 2), atol=0.02
    )
    assert model.grid.weights(1.2, 1.5)[0].tolist() == [7]
    with pytest.raises(InputError, match="outside the basin's outline"):
        model.grid.locate(Site("A", 0.2, 2, False, "sites"))


def test_a_sea_levels_amplitude_scales_its_swings_about_its_mean(basin, tmp_path):
    (tmp_path / "sea.csv").write_text("age_ma,level_m\n-1,-30\n3,90\n")
    curve = {"file": tmp_path / "sea.csv", "amplitude": {"uniform": [0, 3]}, "shift": 7}
    model = basin(1, 1, ages=[2, 1, 0], sea_level=curve)
    depths = model.simulate(np.array([[1.0], [2.0]]), "cpu")["water_depth"][..., 0, 0]
    np.testing.assert_allclose(depths - 107, [[45, 15], [60, 0]], atol=0.01)


def test_the_coarse_basin_is_near_the_fine_one_and_moves_with_it(configs):
    problem = load_study(configs / "showcase.toml").problem
    values = problem.model.parameters.values(np.random.default_rng(0).uniform(-1, 1, (8, 94)))
    fine, coarse = (
        problem.observe(m.simulate(values, "cpu"))[:, :256] for m in (problem.model, problem.coarse)
    )
    assert np.sqrt(np.mean((fine - coarse) ** 2)) < 0.1 * fine.mean()
    assert np.corrcoef(coarse.mean(axis=1), fine.mean(axis=1))[0, 1] > 0.85


def test_a_map_is_not_fitted_outside_the_outline(configs):
    western_half = "model.grid.outline_km=[[0, 0], [120, 0], [120, 240], [0, 240]]"
    sets = [western_half, "sites.at={W2={x_km=30, y_km=30}}"]
    problem = load_study(configs / "showcase.toml", sets).problem
    assert problem.observations.dataset.count("seismic") == 128


def test_water_depth_is_the_mean_of_a_sea_that_swings_faster_than_the_layers(basin, tmp_path):
    (tmp_path / "sea.csv").write_text("age_ma,level_m\n0,0\n1.25,0\n1.5,0\n1.75,80\n2,0\n")
    model = basin(1, 1, ages=[2, 1, 0], layer_my=1, sea_level={"file": tmp_path / "sea.csv"})
    depths = model.simulate(model.parameters.median(), "cpu")["water_depth"][0, :, 0, 0]
    np.testing.assert_allclose(depths, [120, 100], atol=0.01)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("model.uplift={value=0.1, unit='mm/yr'}", "unit describes a file"),
        ("model.grid.mask={coordinates='km'}", "needs its file"),
        (
            "model.grid={nx=9, ny=9, cell_km=1, open_edges=['east'], "
            "outline_km=[[0,0],[5,0],[0,5]]}",
            "does not reach the east",
        ),
        ("model.grid={nx=2000, ny=2000, cell_km=0.1}", "would need 16 MB for each layer"),
        ("model.lithologies.sand.porosity=0.4", "needs both porosity and decay_m"),
        ("model.later_burial=500", "give the lithologies a porosity"),
    ],
)
def test_settings_that_would_do_nothing_or_too_much_are_refused(configs, setting, words):
    with pytest.raises(InputError, match=words):
        load_study(configs / "showcase.toml", [setting])
