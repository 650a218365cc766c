"""Runs members that are given in Python, and labels what they give."""

from pathlib import Path

import numpy as np
import xarray as xr

from stratcal.api.members import Members, check_range, columns_of
from stratcal.api.shapes import Layout, unused
from stratcal.arrays import Floats
from stratcal.campaign.commands.simulating import failure_lines, run_members
from stratcal.campaign.results.problem import problem_groups
from stratcal.campaign.running.devices import DeviceChoice
from stratcal.campaign.study import Study
from stratcal.errors import InputError
from stratcal.models.aquifer import datasets as aquifer
from stratcal.models.aquifer.model import Aquifer
from stratcal.models.basin import datasets as basin
from stratcal.models.basin.model import Basin
from stratcal.parallel.job import Job
from stratcal.problem.parameters import Parameters


def simulated(
    job: Job, study: Study, members: Members | None, folder: Path, device: DeviceChoice
) -> tuple[xr.Dataset, list[str]]:
    """Also gives what to say of the runs that failed."""
    model = study.problem.model
    values = study.typical_member if members is None else _values(members, model.parameters)
    runs = run_members(job, study, values, folder, device, whole=True)
    if not runs.results:
        raise InputError(f"{study.path}: no run succeeded: {runs.failures[0]}")
    groups = problem_groups(study)
    outputs = groups["outputs"].assign_coords(output=groups["/"]["output"])
    found = Layout(outputs.isel(output=study.problem.tabled))(runs.results["outputs"], ["member"])
    reasons = [runs.failures.get(row, "") for row in range(len(values))]
    found = found.assign_coords({unused("failure", found.variables): ("member", reasons)})
    if isinstance(model, Basin):
        found = found.merge(basin.records_dataset(model, values, runs.results))
    elif isinstance(model, Aquifer):
        found = aquifer.records_dataset(model, values, runs.results).merge(found)
    else:
        given = {unused("parameters", found.variables): (("member", "parameter"), values)}
        found = found.assign(given).assign_coords(parameter=model.parameters.names)
    return found, list(failure_lines(runs.failures, len(values)))


def _values(members: Members, parameters: Parameters) -> Floats:
    """They may lie outside their priors, but not outside what the model accepts."""
    if not parameters.names:
        raise InputError("members: the model has no parameters to set; give some number a prior")
    columns = columns_of(members, parameters.names, parameters.names)
    for one in parameters.items:
        kind = one.quantity
        remedy = f"make it {kind.describe_limits()}"
        check_range(one.name, columns[one.name], kind.least, kind.most, remedy)
    return parameters.as_run(np.column_stack(list(columns.values())))
