"""What `results.nc`, `simulation.nc` and `validation.nc` have in common."""

import json
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

SIMULATION_NAME = "simulation.nc"


class Stored:
    def __init__(self, tree: xr.DataTree) -> None:
        self.tree = tree
        self._arrays: dict[str, np.ndarray] = {}
        self.config: dict[str, Any] = json.loads(tree.attrs["config"])
        self.is_own = "axis" in tree["outputs"]  # a user's model, which may be of anything

    def __getitem__(self, path: str) -> np.ndarray:
        if path not in self._arrays:  # a tree builds a data set for each look-up
            self._arrays[path] = np.asarray(self.tree[path].values)
        return self._arrays[path]

    def table(self, dimension: str, *groups: str) -> pd.DataFrame:
        """The variables along this dimension alone, from those of the groups that exist."""
        return pd.DataFrame(
            {
                name: array.values
                for group in groups
                if group in self.tree.children
                for name, array in self.tree[group].data_vars.items()
                if array.dims == (dimension,)
            }
        )
