"""The results file as a few tables, each with a row for an output, a datum or a parameter."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import cycle

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from stratcal.arrays import Floats, Ints, Mask
from stratcal.models.basin.decision_schema import MapSettings
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.grid_schema import GridSettings
from stratcal.models.basin.schema import BasinSettings
from stratcal.report.drawing.colours import SAMPLERS
from stratcal.report.view.samplers import Ensemble, Sampler
from stratcal.report.view.stored import Stored

WATER_DEPTH = "water depth"


class Results(Stored):
    """Of a campaign. A simulation and a check have only the basin, the outputs and the data."""

    def __init__(self, tree: xr.DataTree) -> None:
        super().__init__(tree)
        self.has_truth = "truth" in tree.children
        self.is_basin = "basin" in tree.children
        self.by_chains = "posterior" in tree.children
        self.has_surrogate = "surrogate" in tree.children
        self.is_campaign = "predictions" in tree.children
        self.member = "the model that fits best" if self.is_campaign else "this run"
        self.rounds = self.table("round", "calibration")
        self.is_refined = self.has_surrogate and len(self.rounds) > 1
        # Only then do screening and the control error bear on the bands.
        self.rests_on_first_surrogate = self.has_surrogate and not (
            self.is_refined or self.by_chains
        )

    @property
    def ages(self) -> list[float]:
        return self.config["model"]["ages"]

    @property
    def lithologies(self) -> list[str]:
        return self["basin/lithology"].tolist()

    @property
    def produced(self) -> list[str]:
        rocks = self.config["model"]["lithologies"]
        return [name for name in self.lithologies if "production" in rocks[name]]

    @property
    def sands(self) -> list[str]:
        model = BasinSettings.model_construct(**self.config["model"])
        return MapSettings(**self.config.get("maps", {})).sands(model)

    @cached_property
    def inside(self) -> Mask:
        return np.isfinite(self["basin/initial_elevation"])

    @cached_property
    def grid(self) -> Grid:
        settings = self.config["model"]["grid"] | {"mask": None}  # whose file may be gone
        return Grid(GridSettings(**settings), self.inside.ravel())

    def cell_at(self, x: ArrayLike, y: ArrayLike) -> tuple[Ints, Ints]:
        """The row and the column that hold each point."""
        grid = self.grid
        rows, columns = (
            np.searchsorted(centres[:-1] + grid.dx / 2, np.asarray(at))
            for centres, at in ((grid.y, y), (grid.x, x))
        )
        return rows, columns

    @property
    def freezes_others(self) -> bool:
        return len(self.screened_out) > 0 and self.config["screening"]["others"] == "freeze"

    @property
    def has_ranges(self) -> bool:
        return bool(self.data.half_width.any())

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """Indexed by position along `output`. A blind output is at a site that has no data."""
        table = self.table("output", "outputs", "predictions")
        table = table.rename(columns={"east": "x", "north": "y"})
        table["truth"] = self["truth/outputs"] if self.has_truth else np.nan
        if self.is_basin:
            table["whole"] = (table["from"] == self.ages[0]) & (table["to"] == self.ages[-1])
            table["quantity"] = table.quantity.replace("water_depth", WATER_DEPTH)
        elif not self.is_own:
            table["quantity"] = table.quantity.str.replace("_", " ")
        with_data = table.iloc[self["observed_data/output_index"]]
        if self.is_own:
            has_sites = table.site != table.quantity
            table["subject"] = table.quantity + (" at " + table.site).where(has_sites, "")
            table["blind"] = ~table.subject.isin(table.subject[with_data.index])
        else:
            table["blind"] = (table.site != "") & ~table.site.isin(with_data.site)
        return table.join(self._surrogate_errors()) if self.has_surrogate else table

    @cached_property
    def data(self) -> pd.DataFrame:
        """Each datum beside its output, under that output's index."""
        observed = self.table("datum", "observed_data").set_index("output_index")
        columns = {name: column.to_numpy() for name, column in observed.items()}
        data = self.outputs.iloc[observed.index].assign(**columns)
        data["start"] = data["from"]  # which cannot be a tuple's field
        return data

    def data_at(self, outputs: pd.DataFrame) -> pd.DataFrame:
        return self.data[self.data.index.isin(outputs.index)]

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
        table = self.table("parameter", "parameters", "screening")
        table["truth"] = self["truth/parameters"] if self.has_truth else np.nan
        return table.assign(label=self["parameter"], is_log=table.prior.str.startswith('{"log_'))

    @cached_property
    def kept(self) -> pd.DataFrame:
        """The parameters that screening kept, most important first."""
        return self.parameters[self.parameters["rank"] > 0].sort_values("rank")

    @cached_property
    def calibrated(self) -> pd.DataFrame:
        """The parameters that were fitted to the data, most important first if that is known."""
        if not self.has_surrogate:
            return self.parameters
        return self.kept if self.rests_on_first_surrogate else pd.concat([self.kept, self._dropped])

    @property
    def screened_out(self) -> pd.DataFrame:
        """The parameters that were not fitted."""
        return self._dropped if self.rests_on_first_surrogate else self.parameters.head(0)

    def members(self, parameter: int) -> Floats:
        if self.by_chains:
            return self.samplers[0].draws(self.parameters.label[parameter]).ravel()
        return self["calibration/parameters"][:, parameter]

    def independent_members(self, parameter: int) -> float:
        size = (
            self.samplers[0]["ess_bulk"][parameter]
            if self.by_chains
            else self.tree["calibration"].attrs.get("ess", np.inf)
        )
        return min(np.fmax(size, 1), len(self.members(parameter)))

    def member_outputs(self, columns: pd.Index) -> Floats:
        """(member, output), for the models that the bands come from."""
        return self.sources[0].some_outputs(columns)

    @cached_property
    def samplers(self) -> list[Sampler]:
        """The leading one, which gave the bands and the maps, comes first."""
        others = self.tree["samplers"].children.values() if "samplers" in self.tree else ()
        nodes = [self.tree, *others] if self.by_chains else []
        return [Sampler(node, self.config, colour) for node, colour in zip(nodes, cycle(SAMPLERS))]

    @property
    def compared(self) -> list[Sampler]:
        """As many samplers as a figure has colours for."""
        return self.samplers[: len(SAMPLERS)]

    @property
    def sources(self) -> Sequence[Sampler | Ensemble]:
        """Whatever has a band to draw."""
        return self.compared or [Ensemble(self["calibration/outputs"], SAMPLERS[0])]

    @property
    def _dropped(self) -> pd.DataFrame:
        dropped = self.parameters[self.parameters["rank"] == 0]
        return dropped.sort_values("data_share", ascending=False, kind="stable")

    def _surrogate_errors(self) -> pd.DataFrame:
        """For the outputs that were fitted, with their columns in the surrogate's arrays."""
        table = self.table("fitted", "surrogate").rename_axis("column").reset_index()
        return table.set_index("output_index")


def beyond(data: pd.DataFrame, modelled: ArrayLike) -> Floats:
    """Modelled minus observed, which is nothing inside a range."""
    difference, slack = np.asarray(modelled) - data.value.to_numpy(), data.half_width.to_numpy()
    return difference - np.clip(difference, -slack, slack)


def thinned(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """Evenly spaced rows, no more than so many."""
    return table.iloc[:: math.ceil(len(table) / most)]
