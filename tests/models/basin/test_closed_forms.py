"""The basin against cases that can be solved on paper."""

import numpy as np
import pytest

CELLS = 16
X = np.arange(CELLS) + 0.5
FREE = 1e6  # m/My: an erosion limit that never binds


def source(supply, water=0, cells=((0, 0),)):
    return {"river": {"cells": cells, "supply": supply, "water": water, "mix": {"sand": 1}}}


@pytest.mark.parametrize(("level", "coefficient"), [(-500, "ks_sea"), (500, "ks_land")])
def test_a_sine_relief_decays_at_the_diffusive_rate(basin, history, level, coefficient):
    nx, ny, k = 24, 10, 0.01
    across, up = (np.cos(np.pi * (np.arange(n) + 0.5) / n) for n in (nx, ny))
    relief = 100 * np.outer(up, across)
    model = basin(nx, ny, elevation=level + relief, transport={coefficient: k, "max_erosion": FREE})
    rate = 1000 * k * sum(2 - 2 * np.cos(np.pi / n) for n in (nx, ny))
    assert rate == pytest.approx(1000 * k * np.pi**2 * (nx**-2 + ny**-2), rel=0.01)
    np.testing.assert_allclose(history(model)[1], level + relief * np.exp(-rate), atol=0.1)


@pytest.mark.parametrize("k", [0.3, 30])
def test_the_step_follows_the_coefficient(basin, history, k):
    relief = 100 * np.cos(np.pi * X / CELLS)
    duration = 0.03 / k * 100
    transport = {"ks_sea": k, "max_erosion": FREE}
    model = basin(
        CELLS,
        1,
        ages=[duration, 0],
        layer_my=duration / 2,
        elevation=relief - 500,
        transport=transport,
    )
    np.testing.assert_allclose(history(model)[1], -500, atol=0.01)


def steady_drops(supply):
    """A strip that subsides as fast as it fills passes on what the cells beyond a face need.

    The first face is left out: the last step's load is dropped just past it.
    """
    return supply * 1000 * (1 - np.arange(2, CELLS) / CELLS)


def test_a_steady_supply_into_a_subsiding_strip_builds_a_parabola(basin, history):
    supply, k = 1.6, 0.2
    model = basin(
        CELLS,
        1,
        ages=[4, 3, 0],
        elevation=-500,
        subsidence=1000 * supply / CELLS,
        sources=source(supply),
        transport={"ks_sea": k},
    )
    thickness, elevation = history(model.with_step_scale(0.25))
    np.testing.assert_allclose(
        -np.diff(elevation[0, 1:]), steady_drops(supply) / (1000 * k), atol=0.05
    )
    np.testing.assert_allclose(thickness[1], 300, rtol=2e-3)


@pytest.mark.parametrize(("nq", "ns"), [(1, 1), (1.5, 1), (1.8, 1), (1.5, 2), (1.2, 0.7)])
def test_a_river_with_floods_holds_the_slope_that_its_capacity_needs(basin, history, nq, ns):
    supply, kw, qw, ratio, time = 1.6, 0.03, 3, 10, 0.1
    transport = {"kw_land": kw * 0.005 ** (1 - ns), "nq": nq, "ns": ns, "reference_discharge": 5}
    model = basin(
        CELLS,
        1,
        ages=[4, 3, 0],
        elevation=500,
        subsidence=1000 * supply / CELLS,
        sources=source(supply, 5 * qw),
        transport=transport | {"flood_ratio": ratio, "flood_time_fraction": time},
    )
    floods = (1 - time + time * ratio**nq) / (1 - time + time * ratio) ** nq
    expected = 5 * (steady_drops(supply) / (1000 * floods * kw * qw**nq) / 5) ** (1 / ns)
    np.testing.assert_allclose(-np.diff(history(model)[1][0, 1:]), expected, rtol=0.01, atol=0.1)


def test_slopes_fail_down_to_the_critical_one(basin, history):
    scarp = np.where(X < CELLS / 2, -100.0, -200.0)
    transport = {"k_failure": 0.2, "critical_slope": 20, "max_erosion": FREE}
    elevation = history(basin(CELLS, 1, elevation=scarp, transport=transport))[1][0]
    assert -np.diff(elevation).min() == pytest.approx(20, abs=0.1)
    assert elevation.mean() == pytest.approx(-150, abs=0.01)
    np.testing.assert_allclose(elevation[[0, -1]], [-100, -200], atol=1e-3)


def test_a_peak_wears_down_no_faster_than_the_erosion_limit(basin, history):
    peak = np.where(X < 1, 600.0, 100.0)
    thickness, elevation = history(
        basin(CELLS, 1, elevation=peak, transport={"ks_land": 0.1, "max_erosion": 30})
    )
    assert elevation[0, 0] == pytest.approx(570, abs=0.01)
    assert thickness.sum() == pytest.approx(30, abs=0.01)


def platform(growth, tolerance=100):
    curve = {"depths": [0, 20, 100, 200], "efficiency": [0, 1, 1, 0]}
    return {
        "lime": {"production": curve | {"growth": growth, "clastic_tolerance": tolerance}},
        "sand": {},
    }


def test_a_platform_keeps_up_at_the_depth_where_growth_equals_subsidence(basin, history):
    subsidence = np.array([[10.0, 25.0, 40.0, 200.0]])
    model = basin(
        4, 1, ages=[20, 10, 0], elevation=-50, subsidence=subsidence, lithologies=platform(50)
    )
    thickness, elevation = history(model)
    np.testing.assert_allclose(-elevation[0, :3], 20 * subsidence[0, :3] / 50, atol=0.02)
    np.testing.assert_allclose(thickness[1, 1, 0], [100, 250, 400, 0], rtol=1e-3)


def test_clastics_slow_a_platform_by_its_tolerance(basin, history):
    model = basin(
        4,
        1,
        ages=[20, 10, 0],
        elevation=-50,
        subsidence=np.array([[64.0, 50, 50, 50]]),
        lithologies=platform(50, tolerance=20),
        sources=source(0.05),
    )
    sand, lime = history(model)[0][0, :, 0]
    assert sand[0] == pytest.approx(500, rel=1e-3)
    assert lime[:2] == pytest.approx([500 * 20 / (20 + 50), 500], rel=1e-3)


def test_a_platform_follows_the_sea_level_curve(basin, history, tmp_path):
    (tmp_path / "sea.csv").write_text("age,level\n0,300\n10000,100\n30000,-100\n")
    curve = {"file": tmp_path / "sea.csv", "age_unit": "ka", "level_unit": "m"}
    model = basin(4, 1, ages=[20, 10, 0], elevation=-4, sea_level=curve, lithologies=platform(50))
    thickness, elevation = history(model)
    np.testing.assert_allclose(elevation, 300 - 20 * 20 / 50, atol=0.05)
    np.testing.assert_allclose(thickness[0, 1], 100, atol=0.05)


@pytest.mark.parametrize("edge", ["east", "west", "north", "south"])
def test_a_plane_carries_its_supply_through_an_open_edge(basin, history, edge):
    y, x = np.indices((4, 4))
    downhill = {"east": x, "west": 3 - x, "north": y, "south": 3 - y}[edge]
    feeder = {"east": "west", "west": "east", "north": "south", "south": "north"}[edge]
    plane = -100.0 - 10 * downhill
    river = {"river": {"edge": feeder, "supply": 4 * 0.01 * 10, "mix": {"sand": 1}}}
    settings = {
        "elevation": plane,
        "sources": river,
        "transport": {"ks_sea": 0.01, "max_erosion": FREE},
    }
    np.testing.assert_allclose(
        history(basin(4, 4, open_edges=[edge], **settings))[1], plane, atol=0.02
    )
    assert history(basin(4, 4, open_edges=[feeder], **settings))[1].mean() > plane.mean() + 20


def test_water_depth_is_the_mean_over_each_interval(basin):
    model = basin(2, 1, ages=[4, 0], intervals=[4, 3, 0], layer_my=0.4, subsidence=10, sea_level=5)
    depths = model.simulate(model.parameters.median(), "cpu")["water_depth"][0]
    np.testing.assert_allclose(depths[:, 0, 0], [105 + 10 * 0.5, 105 + 10 * 2.5], atol=0.02)
