"""Models that take every branch of their kernels, and that a simulated card can afford."""

import tomllib
from pathlib import Path

import numpy as np

from stratcal.models.aquifer.model import Aquifer
from stratcal.models.aquifer.schema import AquiferSettings
from stratcal.models.basin.model import Basin
from stratcal.models.basin.schema import BasinSettings

CONFIGS = Path(__file__).parents[2] / "configs"


def tiny_basin():
    """Every process, on a grid and over a time that the simulator can afford."""
    production = {
        "growth": 40,
        "depths": [0, 10, 200],
        "efficiency": [0, 1, 0],
        "clastic_tolerance": 50,
    }
    river = {"cells": [[1, 0], [1, 1]], "supply": [0.4, 0], "water": 3, "mix": {"sand": 1}}
    coefficients = {
        "ks_land": 0.01,
        "ks_sea": 0.002,
        "kw_sea": 0.002,
        "kw_land": {"uniform": [0.01, 0.02]},
    }
    notched = {"outline_km": [[0, 0], [8, 0], [8, 6], [2, 6], [2, 4], [0, 4]]}
    table = {
        "kind": "basin",
        "grid": {"nx": 4, "ny": 3, "cell_km": 2, "open_edges": ["east"]} | notched,
        "ages": [0.6, 0.4, 0],
        "layer_my": 0.1,
        "elevation": {"ramp": {"start": 30, "end": -80, "azimuth": 70}},
        "subsidence": 20,
        "basement": {"sand": 1},
        "rain": 100,
        "flexure": {"elastic_thickness_km": 0.5},
        "lithologies": {
            "sand": {"porosity": 0.5, "decay_m": 100},
            "lime": {"production": production},
        },
        "sources": {"river": river},
        "transport": coefficients
        | {"ns": 1.1, "max_erosion": 90, "k_failure": 0.01, "critical_slope": 12},
    }
    return Basin(BasinSettings.model_validate(table))


def upscaled_aquifer(**changes):
    """The coarse model takes every branch of the kernel, and the fine one only some."""
    table = tomllib.loads((CONFIGS / "aquifer.toml").read_text())["model"] | changes
    times, points = np.linspace(0.2, 2, 10), np.array([[0.4, 0.6]])
    return Aquifer(AquiferSettings.model_validate(table), times, points).upscaled()
