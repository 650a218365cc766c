import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

NX, NY, DURATION, SUBSIDENCE = 7, 5, 2, 20
BASEMENT = np.array([0.2, 0.3, 0.5, 0])
GROWTH = 6


def rough_basin(basin, seed, open_edges):
    rng = np.random.default_rng(seed)
    start = rng.normal(0, 60, (NY, NX))

    strong = {"kw_land": 30} if seed % 2 else {}

    def rock():
        return {
            word: rng.uniform(0, 0.1) for word in ("ks_land", "ks_sea", "kw_land", "kw_sea")
        } | strong

    # Growth that knows no depth and no mud is known exactly, and so can be balanced.
    everywhere = {"depths": [-3000, -2000, 2000, 3000], "efficiency": [0, 1, 1, 0]}
    production = everywhere | {"growth": GROWTH, "clastic_tolerance": 1e12}
    model = basin(
        NX,
        NY,
        cell_km=2,
        open_edges=open_edges,
        ages=[DURATION, 1.3, 0],
        layer_my=0.1,
        elevation=start,
        subsidence=SUBSIDENCE,
        lithologies={
            "gravel": rock(),
            "sand": rock(),
            "mud": rock(),
            "lime": rock() | {"production": production},
        },
        basement={"gravel": 0.2, "sand": 0.3, "mud": "rest"},
        transport={"max_erosion": rng.uniform(10, 500), "k_failure": 0.05, "critical_slope": 15},
        sources={
            "a": {
                "cells": [[0, 1], [0, 2]],
                "supply": [3, 0],
                "water": 4,
                "mix": {"sand": 0.25, "mud": 0.75},
            },
            "b": {"cells": [[0, 2], [6, 4]], "supply": 1, "water": 2, "mix": {"gravel": 1}},
        },
    )
    return model, start


@settings(
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, 10**6), st.sampled_from([(), ("east", "south")]))
def test_each_lithology_is_what_came_in_grew_or_left_the_basement(basin, history, seed, edges):
    model, start = rough_basin(basin, seed, edges)
    lost = model.simulate(model.parameters.median(), "cpu")["outflow"][0] * 1000 / 2**2
    assert lost.all() == lost.any() == bool(edges)
    thickness, elevation = history(model)
    worn = start - SUBSIDENCE * DURATION + thickness.sum(axis=(0, 1)) - elevation
    supplied = np.array([1 * 2, 3 * 0.7 * 0.25, 3 * 0.7 * 0.75, 0]) * 1000 / 2**2
    grown = np.array([0, 0, 0, GROWTH * DURATION * NX * NY])
    assert thickness.min() >= 0
    assert worn.min() > -0.01
    assert worn.sum() > 50
    expected = supplied + grown + BASEMENT * worn.sum()
    assert thickness.sum(axis=(0, 2, 3)) + lost == pytest.approx(expected, rel=1e-4)


def test_erosion_takes_the_youngest_layers_first(basin, history):
    """A pile of sand, then mud, is lifted beside a hole and loses 30 m."""
    river = {
        "cells": [[0, 0]],
        "supply": [0.04, 0.02, 0],
        "mix": {"sand": [1, 0, 0], "mud": "rest"},
    }
    model = basin(
        2,
        1,
        ages=[3, 2, 1, 0],
        layer_my=0.1,
        elevation=np.array([[-100.0, -2000.0]]),
        subsidence=[0, 0, -1e5],
        lithologies={"sand": {}, "mud": {}},
        sources={"river": river},
        transport={"ks_land": 0.01, "max_erosion": 30},
    )
    thickness = history(model)[0][..., 0, :]
    np.testing.assert_allclose(thickness[..., 0], [[30, 0], [0, 0], [0, 0]], atol=0.1)
    np.testing.assert_allclose(thickness[2, :, 1], [10, 20], atol=0.1)
