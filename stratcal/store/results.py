"""`results.nc` and `predictions.csv`: what a campaign leaves for people."""

from importlib.metadata import version
from pathlib import Path

import numpy as np
import xarray as xr

from stratcal.errors import InputError, NewerFormat
from stratcal.files import replacing
from stratcal.formats.table import write_table

FORMAT = 1
FILE_NAME = "results.nc"
VALIDATION_NAME = "validation.nc"
PACKAGES = ("stratcal", "numpy", "scipy", "numba", "xarray")


def write_netcdf(path: Path, tree: xr.DataTree) -> None:
    """Stamps the tree with its format and the versions that made it, and writes it whole."""
    tree.attrs |= {
        "Conventions": "CF-1.11",
        "stratcal_format": FORMAT,
        "versions": ", ".join(f"{name} {version(name)}" for name in PACKAGES),
    }
    # Text as characters: netCDF-C can crash when a file of variable-length strings is open twice.
    for group in tree.subtree:
        for variable in group.variables.values():
            if variable.dtype.kind in "UO":
                variable.encoding["dtype"] = "S1"
    with replacing(path) as partial:
        tree.to_netcdf(partial, engine="netcdf4")


def read_results(folder: Path, name: str = FILE_NAME) -> xr.DataTree:
    path, command = folder / name, "run" if name == FILE_NAME else "validate"
    try:
        with xr.open_datatree(path, engine="netcdf4") as tree:
            # The tree's own `load` passes over variables that have the name of a group.
            for group in tree.subtree:
                for variable in group.variables.values():
                    variable.load()
    except OSError as error:
        raise InputError(
            f"cannot read {path} ({error.strerror}); `stratcal {command}` writes it when it "
            "ends, and `stratcal status` shows how far it is"
        ) from None
    if (found := tree.attrs.get("stratcal_format")) is None:
        raise InputError(f"{path} was not written by stratcal; name a campaign's folder")
    if found > FORMAT:
        raise NewerFormat(path, found, FORMAT)
    return tree


def write_predictions(path: Path, tree: xr.DataTree) -> None:
    wanted = tree["outputs"].dataset["predicted"].values
    labels = {
        name: tree["outputs"].dataset[name].values[wanted]
        for name in ("site", "quantity", "from", "to")
    }
    bands = {
        name: tree["predictions"].dataset[name].values[wanted] for name in ("p05", "p50", "p95")
    }
    # Four decimals, or more where the band is so narrow that they would hide it.
    size = np.where(bands["p95"] > bands["p05"], bands["p95"] - bands["p05"], abs(bands["p50"]))
    decimals = np.maximum(4, 2 - np.floor(np.log10(np.where(size > 0, size, 1)))).astype(int)
    columns = {name: [_blank_if_nan(x) for x in column.tolist()] for name, column in labels.items()}
    columns |= {n: list(map(round, band.tolist(), decimals.tolist())) for n, band in bands.items()}
    order = {site: place for place, site in enumerate(dict.fromkeys(labels["site"]))}
    rows = zip(*columns.values(), strict=True)
    write_table(path, list(columns), sorted(rows, key=lambda row: order[row[0]]))


def _blank_if_nan(label: str | float) -> str | float:
    return label if label == label else ""
