"""What `simulate` writes, and what `check` draws."""

from pathlib import Path

import numpy as np
import xarray as xr

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.results.problem import (
    about,
    observed_variables,
    output_variables,
    protected_files,
    root_group,
)
from stratcal.campaign.study import Study
from stratcal.models.aquifer import datasets as aquifer
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.basin import datasets as basin
from stratcal.models.basin.model import Basin
from stratcal.models.own.model import OwnModel
from stratcal.parallel.interrupts import interruptible
from stratcal.problem.model import Problem
from stratcal.problem.variables import OWN, variable


def simulation_tree(
    study: Study, values: Floats, records: Arrays, shown: int, members: Path | None
) -> xr.DataTree:
    """A basin's also has every layer of the member that is `shown`, and the data."""
    problem, model = study.problem, study.problem.model
    if isinstance(model, Aquifer):
        return xr.DataTree(aquifer.records_dataset(model, values, records))
    if isinstance(model, OwnModel):
        own = {
            "values": variable("member parameter", values, "the members' values", OWN),
            "modelled": variable("member output", records["outputs"], "their outputs", OWN),
        }
        root = root_group(study).assign(own).assign(output_variables(problem))
        return xr.DataTree(root)
    assert isinstance(model, Basin)
    groups = _data_groups(problem)
    modelled = problem.observe({name: array[[shown]] for name, array in records.items()})[0]
    groups["outputs"]["modelled"] = variable("output", modelled, "value in basin's member", OWN)
    groups["basin"] = interruptible(basin.basin_group, model, values[[shown]], 0)
    groups["basin"].attrs = {"member": shown}
    attributes = about(study) | protected_files(study, *filter(None, [members]))
    groups["/"] = basin.records_dataset(model, values, records).assign_attrs(attributes)
    return xr.DataTree.from_dict(groups)


def inputs_tree(study: Study, model: Basin) -> xr.DataTree:
    root, inputs = (
        xr.Dataset(attrs=about(study)),
        basin.inputs_group(model, study.typical_member[0]),
    )
    return xr.DataTree.from_dict({"/": root, "basin": inputs} | _data_groups(study.problem))


def _data_groups(problem: Problem) -> dict[str, xr.Dataset]:
    """Data that a synthetic truth has yet to supply are NaN."""
    names = {"output": np.array([one.name for one in problem.outputs], str)}
    return {
        # The axes of a simulation's root would hide variables called x and y.
        "outputs": xr.Dataset(output_variables(problem), names).rename(x="east", y="north"),
        "observed_data": xr.Dataset(observed_variables(problem, problem.observations.likelihood)),
    }
