"""What the root does for `run`, `validate` and `simulate`."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays, Floats, Ints
from stratcal.campaign import failures as failed
from stratcal.campaign.devices import DeviceChoice, choose_device
from stratcal.campaign.exchange import Exchange
from stratcal.campaign.imported_runs import ImportedRunner
from stratcal.campaign.members import RUN, read_members, run_names
from stratcal.campaign.overwriting import check_outputs
from stratcal.campaign.runs import Runner
from stratcal.campaign.simulation import Simulation
from stratcal.campaign.step_check import check_step
from stratcal.campaign.study import Study
from stratcal.campaign.validation import Validation
from stratcal.campaign.workflow import conduct
from stratcal.errors import InputError, abridged
from stratcal.formats.table import write_table
from stratcal.models.basin.model import Basin
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.models.own.model import OwnModel
from stratcal.models.own.program import TRIALS, Program
from stratcal.parallel.driver import Tolerance
from stratcal.parallel.job import Job
from stratcal.parallel.launcher import advice_on_ranks
from stratcal.store.lock import locked

QUICK_SECONDS = 3.0  # trying the step takes seven times as long as a run


@dataclass(frozen=True)
class Options:
    device: DeviceChoice = "auto"
    deadline: float | None = None  # on the clock of `time.monotonic`
    retry: bool = False
    draw: bool = True


def run_campaign(job: Job, study: Study, folder: Path, options: Options) -> list[str]:
    """Returns the samplers that did not converge."""
    # Imported on the root alone, and only when there is something to label or draw.
    import xarray as xr

    from stratcal.campaign.decisions import decision_groups
    from stratcal.campaign.results import failures_group, fitting_members, result_groups
    from stratcal.store.results import FILE_NAME, write_netcdf, write_predictions

    config = study.config
    is_bound = bool(config.samplers or config.refinement.rounds)
    runs = f"{'up to ' * is_bound}{sum(study.planned_runs().values()):,} runs"
    with _runner(job, study, folder, options, runs) as runner:
        if not study.problem.predicted.size:
            print("There are no [sites], so predictions.csv will be empty.", flush=True)
        outcome = conduct(study, runner)
        groups = result_groups(study, outcome)
        groups |= decision_groups(study, runner, fitting_members(study.problem.model, outcome)[0])
        tree = xr.DataTree.from_dict(groups | failures_group(runner.failures))
        write_netcdf(folder / FILE_NAME, tree)
        write_predictions(folder / "predictions.csv", tree)
        if options.draw:
            from stratcal.report.page import write_report

            write_report(folder)
        else:
            (folder / "report.html").unlink(missing_ok=True)  # it shows earlier results
    return outcome.unconverged


def validate_campaign(
    job: Job, study: Study, folder: Path, options: Options, synthetic: bool
) -> list[str]:
    """Returns the findings, as lines."""
    import xarray as xr

    from stratcal.campaign.results import failures_group
    from stratcal.campaign.validation_results import validation_groups
    from stratcal.report.validation import FILE_NAME as PAGE_NAME
    from stratcal.report.validation import validation_lines
    from stratcal.store.results import VALIDATION_NAME, write_netcdf

    validation = Validation.of(study, synthetic)
    runs = f"{validation.count} calibrations, up to {sum(n for _, n in validation.stages()):,} runs"
    with _runner(job, study, folder, options, runs) as runner:
        groups = validation_groups(validation, validation.conduct(runner))
        tree = xr.DataTree.from_dict(groups | failures_group(runner.failures))
        write_netcdf(folder / VALIDATION_NAME, tree)
        if options.draw:
            from stratcal.report.page import write_validation

            ending = f"Report: {write_validation(folder)}"
        else:
            (folder / PAGE_NAME).unlink(missing_ok=True)  # it shows earlier results
            ending = f"Results: {folder / VALIDATION_NAME}"
    return [*validation_lines(tree), ending]


@contextmanager
def _runner(job: Job, study: Study, folder: Path, options: Options, runs: str) -> Iterator[Runner]:
    work, config = _simulation(job, study, options.device, folder), study.config
    ranks = f"{job.ranks} {work.device} rank{'s' * (job.ranks > 1)}"
    print(f"{config.title}: {runs} on {ranks}, kept in {folder}", flush=True)
    if job.ranks == 1 and (advice := advice_on_ranks()):
        print(advice, flush=True)
    for remark in study.problem.remarks:
        print(remark, flush=True)
    time_left = None if options.deadline is None else max(options.deadline - time.monotonic(), 1e-3)
    listed = folder / failed.FILE_NAME
    failures = failed.Failures(
        work.model.parameters, config.failures.most_share, options.retry, listed
    )
    with job.driver(folder, time_left) as driver, failures.listing():
        if isinstance(work.model, Program):
            work.model.clear_unfinished()
        if isinstance(work.model, Elsewhere):
            yield ImportedRunner(driver, study.problem, work, failures, _exchange(study, folder))
        else:
            yield Runner(driver, study.problem, work, failures)
    if remark := failures.remark():
        print(remark, flush=True)


def import_results(study: Study, folder: Path, tables: list[Path]) -> Iterator[str]:
    """Yields what to tell the user of each table."""
    exchange = _exchange(study, folder)
    if not folder.is_dir():
        raise InputError(f"there is no campaign in {folder}; give its folder with --out")
    with locked(folder):
        for table in tables:
            yield f"{table}: {exchange.take(table)}"


def _exchange(study: Study, folder: Path) -> Exchange:
    if not isinstance(model := study.problem.model, Elsewhere):
        raise InputError(f'{study.path}: model.kind: runs are imported only for "elsewhere"')
    return Exchange(folder, model, [one.name for one in study.problem.outputs])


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
        values = read_members(members, model.parameters, outputs=names)
    page = netcdf.with_suffix(".html") if netcdf and isinstance(model, Basin) else None
    inputs = filter(None, (study.path, members, *study.config.input_files()))
    check_outputs(filter(None, (table, netcdf, page)), inputs)
    work = _simulation(job, study, options.device, folder / TRIALS)
    read = partial(_tabled, problem.observe, problem.tabled, bool(netcdf))
    with job.driver(None) as driver:
        runs = driver.attempt("simulate", work, values, read, Tolerance(), work.least_batch)
        if (sound := np.flatnonzero(runs.sound)[:1]).size and isinstance(model, Basin):
            if driver.progress.stages[0].task_seconds < QUICK_SECONDS * len(values):
                check_step(study, driver, values[sound])
            else:
                print(
                    "The time step was not tried, since runs are slow; `stratcal check` does that."
                )
    if not (found := runs.results):
        raise InputError(f"{members or study.path}: no run succeeded: {runs.failures[0]}")
    for reason in dict.fromkeys(runs.failures.values()):
        numbers = [str(row + 1) for row, why in runs.failures.items() if why == reason]
        count = f"{len(numbers)} of {len(values)} runs"
        print(f"{count} failed, and give NaN: members {abridged(numbers)} ({reason})")
    if table:
        rows = (
            found["outputs"] if isinstance(model, OwnModel) else found["outputs"].round(6)
        ).tolist()
        if labels := run_names(members, model.parameters) if members else []:
            names, rows = (
                [RUN, *names],
                [[run, *row] for run, row in zip(labels, rows, strict=True)],
            )
        write_table(table, names, rows)
    if netcdf:
        from stratcal.campaign.results import simulation_tree
        from stratcal.store.results import write_netcdf

        write_netcdf(netcdf, simulation_tree(study, values, found, int(sound[0]), members))
    if page and options.draw:
        from stratcal.report.page import write_simulation

        write_simulation(page.parent)
    elif page:
        page.unlink(missing_ok=True)  # it shows an earlier run
    return list(filter(None, (table, netcdf, page if options.draw else None)))


def _simulation(job: Job, study: Study, choice: DeviceChoice, folder: Path) -> Simulation:
    model, time_limit = study.problem.model, study.config.failures.time_limit_s
    if isinstance(model, Program):
        model.work_in(folder)
    return Simulation.of(model, choose_device(model, choice, job.gpu), time_limit)


def _tabled(
    observe: Callable[[Arrays], Floats], columns: Ints, whole: bool, records: Arrays
) -> Arrays:
    return {"outputs": observe(records)[:, columns]} | (records if whole else {})
