"""A campaign's results, in one form whatever the method."""

import os
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from stratcal.api.shapes import Layout
from stratcal.methods.scores import LEVELS
from stratcal.store import results as stored

Place = str | os.PathLike[str]


class NotConvergedWarning(UserWarning):
    """Chains stopped before they met their targets, so the bands cannot be trusted."""


@dataclass(frozen=True, repr=False, eq=False)
class Results:
    """`tree` is all of `results.nc`, in memory. `results["screening"]` is one of its groups."""

    tree: xr.DataTree

    def __getitem__(self, group: str) -> xr.Dataset:
        return self.tree[group].to_dataset()

    def __repr__(self) -> str:
        state = "" if self.converged else ", NOT CONVERGED"
        table = self.parameters.quantile(np.array(LEVELS) / 100).to_pandas().T
        return f"Results of {self.tree.attrs['title']}{state}\n{table}"

    @property
    def parameters(self) -> xr.Dataset:
        """The calibrated members: a variable for each parameter, over `member`."""
        if "posterior" in self.tree.children:
            columns = [one.values.ravel() for one in self["posterior"].values()]
        else:
            columns = list(self["calibration"]["parameters"].values.T)
        names, units = self["/"]["parameter"].values, self["parameters"]["unit"].values
        return xr.Dataset(
            {
                str(name): ("member", column, {"units": str(unit)} if unit else {})
                for name, column, unit in zip(names, columns, units, strict=True)
            }
        )

    @property
    def outputs(self) -> xr.Dataset:
        """The model's outputs for the same members, without noise."""
        group = "posterior_predictive" if "posterior" in self.tree.children else "calibration"
        values = self[group]["outputs"].values
        return Layout(self["outputs"])(values.reshape(-1, values.shape[-1]), ["member"])

    @property
    def predictions(self) -> xr.Dataset:
        """The bands of the outputs, at `percentile` 5, 50 and 95."""
        bands = np.array([self["predictions"][f"p{level:02}"] for level in LEVELS])
        return Layout(self["outputs"])(bands, ["percentile"]).assign_coords(percentile=list(LEVELS))

    @property
    def converged(self) -> bool:
        """False if any chains missed their targets. Swarms and the smoother have no such test."""
        return all(group.attrs.get("converged", True) for group in self.tree.subtree)


def read_results(folder: Place) -> Results:
    """The results in a campaign's folder, whether Python or the command line wrote them."""
    results = Results(stored.read_results(Path(folder).expanduser()))
    warn_of(results.tree, stacklevel=3)
    return results


def warn_of(tree: xr.DataTree, stacklevel: int) -> None:
    if not Results(tree).converged:
        remedy = "raise stopping.budget and run again; a sampler then continues its chains"
        warnings.warn(
            f"the chains have not converged; {remedy}", NotConvergedWarning, stacklevel=stacklevel
        )
    if "failures" in tree.children:
        warnings.warn(tree["failures"].attrs["remark"], stacklevel=stacklevel)
