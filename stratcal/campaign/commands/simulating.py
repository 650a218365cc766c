"""What the root does for `simulate`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.campaign.commands.options import Options, prepare_work
from stratcal.campaign.commands.overwriting import check_outputs
from stratcal.campaign.members import RUN, read_members, run_names
from stratcal.campaign.running.devices import DeviceChoice
from stratcal.campaign.stages.step_check import check_step
from stratcal.campaign.study import Study
from stratcal.errors import InputError, abridged
from stratcal.formats.table import write_table
from stratcal.models.basin.model import Basin
from stratcal.models.own.model import OwnModel
from stratcal.models.own.program import TRIALS
from stratcal.parallel.driver import Tolerance
from stratcal.parallel.gathering import Gathering
from stratcal.parallel.job import Job

QUICK_SECONDS = 3.0  # trying the step takes seven times as long as a run


def simulate_members(
    job: Job,
    study: Study,
    members: Path | None,
    table: Path | None,
    netcdf: Path | None,
    folder: Path,
    options: Options,
) -> list[Path]:
    """Returns the files that it wrote."""
    problem, model = study.problem, study.problem.model
    names, values = [problem.outputs[index].name for index in problem.tabled], study.typical_member
    if members:
        fixed = model.fixed if isinstance(model, OwnModel) else None
        values = read_members(members, model.parameters, outputs=names, fixed=fixed)
    page = netcdf.with_suffix(".html") if netcdf and isinstance(model, Basin) else None
    inputs = filter(None, (study.path, members, *study.config.input_files()))
    check_outputs(filter(None, (table, netcdf, page)), inputs)
    runs = run_members(job, study, values, folder, options.device, whole=bool(netcdf))
    if not (found := runs.results):
        raise InputError(f"{members or study.path}: no run succeeded: {runs.failures[0]}")
    for line in failure_lines(runs.failures, len(values)):
        print(line)
    if table:
        outputs = found["outputs"] if isinstance(model, OwnModel) else found["outputs"].round(6)
        rows = outputs.tolist()
        # A design goes back with the values that were really run, for `import` to compare.
        if labels := run_names(members, model.parameters) if members else []:
            names = [RUN, *model.parameters.names, *names]
            rows = [
                [run, *v, *row] for run, v, row in zip(labels, values.tolist(), rows, strict=True)
            ]
        write_table(table, names, rows)
    if netcdf:
        from stratcal.campaign.results.simulation import simulation_tree
        from stratcal.store.results import write_netcdf

        write_netcdf(
            netcdf, simulation_tree(study, values, found, int(runs.sound.argmax()), members)
        )
    if page and options.draw:
        from stratcal.report.page import write_simulation

        write_simulation(page.parent)
    elif page:
        page.unlink(missing_ok=True)  # it shows an earlier run
    return list(filter(None, (table, netcdf, page if options.draw else None)))


def run_members(
    job: Job, study: Study, values: Floats, folder: Path, device: DeviceChoice, *, whole: bool
) -> Gathering:
    """Gives the tabled `outputs`, and the records too if `whole`. Nothing is stored."""
    problem, model = study.problem, study.problem.model
    work = prepare_work(job, study, device, folder / TRIALS)
    read = partial(_tabled, problem.observe, problem.tabled, whole)
    with job.driver(None) as driver:
        runs = driver.attempt("simulate", work, values, read, Tolerance(), work.least_batch)
        if (sound := np.flatnonzero(runs.sound)[:1]).size and isinstance(model, Basin):
            if driver.progress.stages[0].task_seconds < QUICK_SECONDS * len(values):
                check_step(study, driver, values[sound])
            else:
                print(
                    "The time step was not tried, since runs are slow; `stratcal check` does that."
                )
    return runs


def failure_lines(failures: dict[int, str], members: int) -> Iterator[str]:
    for reason in dict.fromkeys(failures.values()):
        numbers = [str(row + 1) for row, why in failures.items() if why == reason]
        count = f"{len(numbers)} of {members} runs"
        yield f"{count} failed, and give NaN: members {abridged(numbers)} ({reason})"


def _tabled(
    observe: Callable[[Arrays], Floats], columns: Ints, whole: bool, records: Arrays
) -> Arrays:
    return {"outputs": observe(records)[:, columns]} | (records if whole else {})
