"""An aquifer's fields, curves and plumes as labelled arrays."""

from typing import Any

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.models.aquifer.maps import chance_reached, member_maps
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.aquifer.wells import ends
from stratcal.problem.variables import variable

MOST_MAPPED, SAMPLES, PLUME_DRAWS = 32, 3, 100
PLUME_TIMES = np.array([0.1, 0.25, 0.5, 1])  # as shares of the last tabled time
LN_K, FLOW = "natural logarithm of permeability", "fractional flow of tracer"
HEAD = "head, from 0 at the wells to 1 at the spill"
ARRIVAL = "pore volumes injected until the tracer arrives; missing if after the last time"


def records_dataset(model: Aquifer, values: Floats, records: Arrays) -> xr.Dataset:
    """The first members also get maps."""
    mapped, times = values[:MOST_MAPPED], _plume_times(model)
    head, arrival = _maps(model, mapped)
    plume = np.where(np.isnan(head[:, None]), np.nan, arrival[:, None] <= times[:, None, None])
    return xr.Dataset(
        {
            "parameter": variable("parameter", np.array(model.parameters.names, str), "name", None),
            "parameters": variable("member parameter", values, "parameter values", None),
            "fractional_flow": variable("member well time", records["curves"], FLOW),
            "point_head": variable("member point", records["heads"], HEAD),
            "point_x": variable("point", model.points[:, 0], "distance east", "km"),
            "point_y": variable("point", model.points[:, 1], "distance north", "km"),
            "ln_k": _map("mapped_member", model.field(mapped), LN_K),
            "head": _map("mapped_member", head, HEAD),
            "arrival": _map("mapped_member", arrival, ARRIVAL),
            "plume": _map("mapped_member plume_time", plume, "1 where there is tracer, else 0"),
        },
        coords=_axes(model),
        attrs={"years_per_pore_volume": model.settings.years_per_pore_volume},
    )


def aquifer_group(model: Aquifer, draws: Floats, truth: Floats | None) -> xr.Dataset:
    """The setting, and the fields and plumes of draws from the posterior."""
    field, terms, samples = model.field, len(model.parameters), _spread(draws, SAMPLES)
    shares = field.shares[: max(2 * terms, 50)]
    # The draws' principal axes stand for them all, however many they are.
    axes = np.linalg.qr(draws - draws.mean(axis=0), mode="r") / np.sqrt(max(len(draws) - 1, 1))
    sd = np.sqrt(np.sum(np.tensordot(axes, field.patterns, 1) ** 2, axis=0))
    chance = chance_reached(model, _spread(draws, PLUME_DRAWS), _plume_times(model))
    variance = expansion.variance if (expansion := model.settings.field.expansion) else 0
    found = {
        "eigenvalue": variable("term", variance * shares, "variance of ln k in each term"),
        "ln_k_mean": _map("", field(draws.mean(axis=0)), f"posterior mean of the {LN_K}"),
        "ln_k_sd": _map("", sd, f"posterior standard deviation of the {LN_K}"),
        "plume_probability": _map("plume_time", chance, "probability that tracer has arrived"),
    } | _members(model, samples, "sample")
    if truth is not None:
        found |= {
            name: one[0] for name, one in _members(model, np.atleast_2d(truth), "true").items()
        }
    return xr.Dataset(
        found | _outlines(model),
        coords=_axes(model) | {"term": variable("term", np.arange(shares.size) + 1, "term")},
        attrs={
            "terms": terms,
            "variance_kept": float(shares[:terms].sum()),
            "years_per_pore_volume": model.settings.years_per_pore_volume,
        },
    )


def _members(model: Aquifer, values: Floats, label: str) -> dict[str, xr.Variable]:
    head, arrival = _maps(model, values)
    fine, coarse = (one.simulate(values, "cpu")["curves"] for one in (model, model.upscaled()))
    return {
        f"ln_k_{label}": _map(label, model.field(values), LN_K),
        f"head_{label}": _map(label, head, HEAD),
        f"arrival_{label}": _map(label, arrival, ARRIVAL),
        f"fine_{label}": variable(f"{label} well time", fine, FLOW),
        f"coarse_{label}": variable(f"{label} well time", coarse, f"{FLOW} on the coarse grid"),
    }


def _outlines(model: Aquifer) -> dict[str, xr.Variable]:
    names = np.array([*model.settings.wells, "spill"])[[one.well for one in model.stretches]]
    x, y = np.swapaxes([ends(one, model.grid) for one in model.stretches], 0, 1)
    return {
        "outline_well": variable("outline", names, "the well's name, or spill", None),
        "outline_x": variable("outline end", x, "distance east", "km"),
        "outline_y": variable("outline end", y, "distance north", "km"),
    }


def _maps(model: Aquifer, values: Floats) -> tuple[Floats, Floats]:
    maps = np.reshape([member_maps(model, one) for one in values], (-1, 2, *model.field.mean.shape))
    return maps[:, 0], maps[:, 1]


def _map(dimensions: str, values: Floats, long_name: str) -> xr.Variable:
    return variable(f"{dimensions} y x", values.astype(np.float32), long_name)


def _spread(draws: Floats, most: int) -> Floats:
    """Evenly, since neighbours in a chain are alike."""
    return draws[np.linspace(0, len(draws) - 1, min(most, len(draws))).astype(int)]


def _plume_times(model: Aquifer) -> Floats:
    return PLUME_TIMES * model.times[model.times <= model.settings.times.until + 1e-9][-1]


def _axes(model: Aquifer) -> dict[str, Any]:
    return {
        "x": variable("x", model.grid.x, "distance east", "km"),
        "y": variable("y", model.grid.y, "distance north", "km"),
        "well": variable("well", list(model.settings.wells), "well", None),
        "time": variable("time", model.times, "pore volumes injected"),
        "plume_time": variable("plume_time", _plume_times(model), "pore volumes injected"),
    }
