"""Tables with a column for each parameter and a row for each member."""

from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.failures import LABELS
from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.table import read_table
from stratcal.problem.parameters import Parameters


def read_members(path: Path, parameters: Parameters, *, strict: bool = True) -> Floats:
    """Values may lie outside their priors, but not outside what the model accepts.

    Unless `strict`, other columns may stand beside the parameters'.
    """
    names = parameters.names
    if not names:
        raise InputError(f"{path}: the model has no parameters to set; give some number a prior")
    table = read_table(path, names, require_all=False)
    missing = [name for name in names if name not in table]
    for column in table.columns if strict or missing else ():
        if column not in (*names, *LABELS):
            raise InputError(
                f"{path}: column '{column}' is no parameter; {suggestion(column, names)}"
            )
    if missing:
        raise InputError(
            f"{path}: no column for {abridged(missing, 5)}; "
            f"give each of the {len(names)} parameters a column"
        )
    values = np.column_stack([table.numbers(name) for name in names])
    for parameter, column in zip(parameters.items, values.T, strict=True):
        kind = parameter.quantity
        if (outside := np.flatnonzero((column < kind.least) | (column > kind.most))).size:
            raise InputError(
                f"{table.place(outside[0])}: {parameter.name} is {column[outside[0]]:g}; "
                f"make it {kind.describe_limits()}"
            )
    return values
