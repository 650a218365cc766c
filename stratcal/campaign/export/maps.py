"""The maps that are exported, with their files' names."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import xarray as xr

from stratcal.arrays import Floats
from stratcal.formats.safe_names import identifiers
from stratcal.report.basin.cube import Cube, declared_spans
from stratcal.report.basin.facies import OUTSIDE, Facies
from stratcal.report.view.results import Results


class Exported(NamedTuple):
    name: str
    values: Floats
    remark: str  # in ASCII


def export_maps(results: Results, cube: Cube, facies: Facies) -> Iterator[Exported]:
    spans = dict.fromkeys([*declared_spans(results), (results.ages[0], results.ages[-1])])
    codes = facies.codes(cube)
    legend = ", ".join(f"{code} {name}" for code, name in enumerate(identifiers(facies.names)))
    yield Exported("elevation", cube.elevation, "final elevation in m, positive up")
    for age in dict.fromkeys(age for ages in spans for age in ages):
        surface = cube.elevation - cube.below_top[cube.layers(age, age).start]
        yield Exported(f"surface_{age:.10g}Ma", surface, "final elevation in m, positive up")
    for ages in spans:
        layers, label = cube.layers(*ages), _label(*ages)
        yield Exported(f"thickness_{label}", cube.thickness[layers].sum(axis=0), "thickness in m")
        if results.sands:
            sand = cube.net(results, results.sands, layers)
            yield Exported(f"net_sand_{label}", sand, "net sand in m")
        main = facies.thickest(codes[layers], cube.thickness[layers])
        yield Exported(f"facies_{label}", np.where(main == OUTSIDE, np.nan, main), legend)
    if "maps" in results.tree.children:
        yield from _percentiles(results.tree.children["maps"].to_dataset(inherit=False))


def _percentiles(maps: xr.Dataset) -> Iterator[Exported]:
    for name, array in maps.data_vars.items():
        for older, younger, values in zip(maps["from"], maps["to"], array.values, strict=True):
            label = _label(older.item(), younger.item())
            yield Exported(f"{name}_{label}", values, f"{array.long_name} in m")


def _label(older: float, younger: float) -> str:
    return f"{older:.10g}_to_{younger:.10g}Ma"
