"""Compaction and flexure against their closed forms."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import kei

MUD = {"porosity": 0.6, "decay_m": 2000}
ON_ONE_CELL = {"cells": [[0, 0]], "mix": {"sand": 1}}


def solids(top, base, porosity=0.6, decay_m=2000):
    return base - top - porosity * decay_m * (np.exp(-top / decay_m) - np.exp(-base / decay_m))


def base_under(top, laid, **rock):
    grains = laid * (1 - rock.get("porosity", 0.6))
    return brentq(lambda base: solids(top, base, **rock) - grains, top, top + laid)


@pytest.mark.parametrize(("cover", "layer_my"), [(0, 0.05), (1500, 0.05), (0, 0.4)])
def test_a_pile_of_two_rocks_follows_athys_law(basin, history, cover, layer_my):
    sand = {"porosity": 0.45, "decay_m": 3700}
    river = {"cells": [[0, 0]], "supply": 1, "mix": {"sand": [0, 1], "mud": "rest"}}
    model = basin(
        1,
        1,
        ages=[5, 2, 0],
        layer_my=layer_my,
        elevation=-6000,
        later_burial=cover,
        lithologies={"sand": sand, "mud": MUD},
        sources={"river": river},
    )
    thickness, elevation = history(model)
    middle = base_under(cover, 2000, **sand)
    expected = [[0, base_under(middle, 3000) - middle], [middle - cover, 0]]
    np.testing.assert_allclose(thickness[..., 0, 0], expected, rtol=2e-3, atol=1e-3)
    uncovered = base_under(base_under(0, 2000, **sand), 3000)
    assert elevation[0, 0] + 6000 == pytest.approx(uncovered, rel=2e-3)


@pytest.mark.parametrize("layer_my", [0.1, 1])
def test_compaction_makes_room_under_a_platform_that_keeps_up(basin, layer_my):
    growth = {"growth": 5000, "depths": [0, 20, 100, 200], "efficiency": [0, 1, 1, 0]}
    lime = MUD | {"production": growth | {"clastic_tolerance": 1}}
    rocks = {"sand": {}, "lime": lime}
    settings = {"ages": [20, 0], "layer_my": layer_my, "elevation": 0, "subsidence": 100}
    model = basin(1, 1, lithologies=rocks, **settings)
    layers = model.strata(model.parameters.median()[0])
    # The youngest layers are laid down at the rate that keeps the solids in step with the base.
    rate = 100 * (1 - 0.6 * np.exp(-1)) / (1 - 0.6)
    assert layers.thickness.sum() == pytest.approx(2000 - layers.water_depth[-1, 0, 0], abs=1)
    assert layers.water_depth[-1, 0, 0] == pytest.approx(20 * rate / 5000, rel=0.02)


def test_eroded_rock_does_not_swell_again(basin, history):
    river = ON_ONE_CELL | {"supply": [2, 0]}
    model = basin(
        2,
        1,
        ages=[2, 1, 0],
        layer_my=0.01,
        elevation=np.array([[-3000.0, -1e5]]),
        uplift=[0, 1e6],
        lithologies={"sand": MUD},
        sources={"river": river},
        transport={"ks_land": 1e-4, "max_erosion": 800},
    )
    left = history(model)[0][0, 0, 0, 0]
    # The last span's rate of compaction runs on a little past the end of the supply.
    assert left == pytest.approx(base_under(0, 2000) - base_under(0, 800), rel=0.01)


def plate(thickness_km):
    """The deflection under a wide load of 1 m, and the flexural length in km."""
    buoyancy = 9.81 * (3300 - 1030)
    rigidity = 7e10 * (1000 * thickness_km) ** 3 / (12 * (1 - 0.25**2))
    return (2650 - 1030) / (3300 - 1030), (rigidity / buoyancy) ** 0.25 / 1000


def deflection(history, model, before):
    thickness, elevation = history(model)
    return before + thickness.sum(axis=(0, 1)) - elevation, thickness.sum(axis=(0, 1))


def test_a_point_load_bends_the_plate_as_kelvins_function_does(basin, history):
    river = {"cells": [[20, 20]], "supply": 100, "mix": {"sand": 1}}
    flexure = {"elastic_thickness_km": 12}
    model = basin(41, 41, 10, elevation=-5000, sources={"river": river}, flexure=flexure)
    (airy, length), distance = plate(12), 10 * np.hypot(*(np.indices((41, 41)) - 20))
    expected = -airy * 1000 * 10**2 / (2 * np.pi * length**2) * kei(distance / length)
    found = deflection(history, model, -5000)[0]
    np.testing.assert_allclose(found, expected, atol=0.01 * expected.max())
    assert found.min() < -0.005 * expected.max()  # the forebulge


@pytest.mark.parametrize("thickness_km", [0, 8])
def test_a_periodic_load_is_damped_by_its_wavelength(basin, history, thickness_km):
    wave = np.cos(2 * np.pi * (np.arange(12) + 0.5) / 12)
    rivers = {
        f"r{i}": {"cells": [[i, 0]], "supply": 10 * (2 + wave[i]), "mix": {"sand": 1}}
        for i in range(12)
    }
    flexure = {"elastic_thickness_km": thickness_km}
    model = basin(12, 1, 10, elevation=-5000, sources=rivers, flexure=flexure)
    airy, length = plate(thickness_km)
    expected = 100 * airy * (2 + wave / (1 + (2 * np.pi * length / 120) ** 4))
    np.testing.assert_allclose(deflection(history, model, -5000)[0][0], expected, atol=0.02)


def test_worn_basement_rebounds(basin, history):
    model = basin(
        2,
        1,
        elevation=np.array([[3000.0, -3000.0]]),
        flexure={"elastic_thickness_km": 0},
        transport={"ks_land": 0.01, "max_erosion": 100},
    )
    left = 100 * (1 - plate(0)[0])
    np.testing.assert_allclose(history(model)[1][0], [3000 - left, left - 3000], atol=0.05)
