"""Tables with a column for each parameter and a row for each member."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.running.failures import LABELS
from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.table import read_table
from stratcal.problem.parameters import Parameters

RUN = "run"  # the column that names the members of a design


def read_members(
    path: Path,
    parameters: Parameters,
    *,
    strict: bool = True,
    outputs: Sequence[str] = (),
    fixed: Mapping[str, float] | None = None,
) -> Floats:
    """Values may lie outside their priors, but not outside what the model accepts.

    Other columns may be those of `outputs` and `fixed` or, unless `strict`, any.
    """
    names = parameters.names
    if not names:
        raise InputError(f"{path}: the model has no parameters to set; give some number a prior")
    table = read_table(path, [*names, RUN], require_all=False)
    missing = [name for name in names if name not in table]
    known = {*names, *LABELS, RUN, *outputs, *(fixed or ())}
    for column in table.columns if strict or missing else ():
        if column not in known:
            raise InputError(
                f"{path}: column '{column}' is no parameter; {suggestion(column, names)}"
            )
    if missing:
        raise InputError(
            f"{path}: no column for {abridged(missing, 5)}; "
            f"give each of the {len(names)} parameters a column"
        )
    for name, value in (fixed or {}).items():
        if name in table and not np.allclose(table.numbers(name), value, rtol=1e-9, atol=0):
            raise InputError(f"{path}: the config fixes {name} at {value:g}; make the two agree")
    values = np.column_stack([table.numbers(name) for name in names])
    for parameter, column in zip(parameters.items, values.T, strict=True):
        kind = parameter.quantity
        if (outside := np.flatnonzero((column < kind.least) | (column > kind.most))).size:
            raise InputError(
                f"{table.place(outside[0])}: {parameter.name} is {column[outside[0]]:g}; "
                f"make it {kind.describe_limits()}"
            )
    return parameters.as_run(values)


def run_names(path: Path, parameters: Parameters) -> list[str]:
    """Those of a design, and none for any other table."""
    table = read_table(path, [*parameters.names, RUN], require_all=False)
    return table.text(RUN) if RUN in table else []
