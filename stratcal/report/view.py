"""The results file as a few tables, each with a row for an output, a datum or a parameter."""

import json
import math
from functools import cached_property
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from stratcal.arrays import Floats
from stratcal.report.colours import SAMPLERS
from stratcal.report.samplers import Sampler


class Results:
    def __init__(self, tree: xr.DataTree) -> None:
        self.tree = tree
        self.config: dict[str, Any] = json.loads(tree.attrs["config"])
        self.has_truth = "truth" in tree.children
        self.is_basin = "basin" in tree.children
        self.by_chains = "posterior" in tree.children

    def __getitem__(self, path: str) -> np.ndarray:
        return np.asarray(self.tree[path].values)

    @property
    def ages(self) -> list[float]:
        return self.config["model"]["ages"]

    @property
    def freezes_others(self) -> bool:
        has_others = not self.by_chains and len(self.kept) < len(self.parameters)
        return has_others and self.config["screening"]["others"] == "freeze"

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """Indexed by position along `output`. A blind output is at a site that has no data."""
        table = self._table("output", "outputs", "predictions")
        table["truth"] = self["truth/outputs"] if self.has_truth else np.nan
        if self.is_basin:
            table["whole"] = (table["from"] == self.ages[0]) & (table["to"] == self.ages[-1])
        else:
            table["quantity"] = table.quantity.str.replace("_", " ")
        with_data = table.site.iloc[self["observed_data/output_index"]]
        table["blind"] = (table.site != "") & ~table.site.isin(with_data)
        # Chains draw from the full model, so no surrogate's error blurs them.
        if self.by_chains:
            return table.assign(control_rmse=0.0)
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

    def member_outputs(self, columns: pd.Index) -> Floats:
        """(member, output), for the models that the bands come from."""
        if self.by_chains:
            return self.samplers[0].some_outputs(columns)
        return self["calibration/outputs"][:, columns]

    @cached_property
    def samplers(self) -> list[Sampler]:
        """The leading one, which gave the bands and the maps, comes first."""
        others = self.tree["samplers"].children.values() if "samplers" in self.tree else ()
        return [
            Sampler(node, self.config, colour)
            for node, colour in zip([self.tree, *others], cycle(SAMPLERS))
        ]

    @property
    def compared(self) -> list[Sampler]:
        """As many samplers as a figure has colours for."""
        return self.samplers[: len(SAMPLERS)]

    def _surrogate_errors(self) -> pd.DataFrame:
        """For the outputs that were fitted, with their columns in the surrogate's arrays."""
        table = self._table("fitted", "surrogate").rename_axis("column").reset_index()
        return table.set_index("output_index")

    def _table(self, dimension: str, *groups: str) -> pd.DataFrame:
        return pd.DataFrame(
            {
                name: array.values
                for group in groups
                if group in self.tree.children
                for name, array in self.tree[group].data_vars.items()
                if array.dims == (dimension,)
            }
        )


def thinned(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, no more than so many."""
    return table.iloc[:: math.ceil(len(table) / most)]
