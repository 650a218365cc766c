"""The results file as a few tables, each with a row for an output, a datum or a parameter."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stratcal.arrays import Floats


class Results:
    def __init__(self, tree: xr.DataTree) -> None:
        self.tree = tree
        self.config: dict[str, Any] = json.loads(tree.attrs["config"])
        self.has_truth = "truth" in tree.children

    def __getitem__(self, path: str) -> np.ndarray:
        return np.asarray(self.tree[path].values)

    @property
    def ages(self) -> list[float]:
        return self.config["model"]["ages"]

    @property
    def freezes_others(self) -> bool:
        has_others = len(self.kept) < len(self.parameters)
        return has_others and self.config["screening"]["others"] == "freeze"

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """Indexed by position along `output`. A blind output is at a site that has no data."""
        table = self._table("output", "outputs", "predictions")
        table["truth"] = self["truth/outputs"] if self.has_truth else np.nan
        table["whole"] = (table["from"] == self.ages[0]) & (table["to"] == self.ages[-1])
        with_data = table.site.iloc[self["observed_data/output_index"]]
        table["blind"] = (table.site != "") & ~table.site.isin(with_data)
        return table.join(self._surrogate_errors())

    @cached_property
    def data(self) -> pd.DataFrame:
        """Each datum beside its output, under that output's index."""
        observed = {name: self[f"observed_data/{name}"] for name in ("value", "error", "dataset")}
        return self.outputs.iloc[self["observed_data/output_index"]].assign(**observed)

    @cached_property
    def sites(self) -> pd.DataFrame:
        named = self.outputs[self.outputs.site != ""]
        return named.drop_duplicates("site")[["site", "x", "y", "blind"]]

    @cached_property
    def thickness_map(self) -> pd.DataFrame:
        return self.outputs[(self.outputs.site == "") & (self.outputs.quantity == "thickness")]

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Indexed by position along `parameter`."""
        table = self._table("parameter", "parameters", "screening")
        table["truth"] = self["truth/parameters"] if self.has_truth else np.nan
        return table.assign(label=self["parameter"])

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The calibrated parameters, most important first."""
        return self.parameters[self.parameters["rank"] > 0].sort_values("rank")

    def members(self, parameter: int) -> Floats:
        return self["calibration/parameters"][:, parameter]

    def _surrogate_errors(self) -> pd.DataFrame:
        """For the outputs that were fitted, with their columns in the surrogate's arrays."""
        table = self._table("fitted", "surrogate").rename_axis("column").reset_index()
        return table.set_index("output_index")

    def _table(self, dimension: str, *groups: str) -> pd.DataFrame:
        return pd.DataFrame(
            {
                name: array.values
                for group in groups
                for name, array in self.tree[group].data_vars.items()
                if array.dims == (dimension,)
            }
        )


def thinned(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, no more than so many."""
    return table.iloc[:: math.ceil(len(table) / most)]
