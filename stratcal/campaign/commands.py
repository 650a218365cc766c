"""What the root does for `run` and `simulate`."""

import time
from pathlib import Path

import numpy as np

from stratcal.arrays import Arrays
from stratcal.campaign.members import read_members
from stratcal.campaign.runs import DeviceChoice, Runner, batch_size, simulation
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import conduct_chains, conduct_swarms
from stratcal.errors import InputError, abridged
from stratcal.files import check_writable
from stratcal.formats.table import write_table
from stratcal.parallel.job import Job

USUAL_RUN_SECONDS = 0.02


def run_campaign(
    job: Job, study: Study, folder: Path, device: DeviceChoice, deadline: float | None
) -> tuple[Path, list[str]]:
    """Returns the report's path, and the samplers that did not converge.

    `deadline` is on the clock of `time.monotonic`.
    """
    # Imported on the root alone, and only when there is something to label or draw.
    import xarray as xr

    from stratcal.campaign.chain_results import chain_result_groups
    from stratcal.campaign.swarm_results import swarm_result_groups
    from stratcal.report.page import write_report
    from stratcal.store.results import FILE_NAME, write_netcdf, write_predictions

    config, unconverged = study.config, []
    runs = f"{'up to ' * bool(config.samplers)}{sum(study.planned_runs().values()):,} runs"
    work = simulation(study.problem.model, device, job.gpu)
    ranks = f"{job.ranks} {work.device} rank{'s' * (job.ranks > 1)}"
    print(f"{config.title}: {runs} on {ranks}, kept in {folder}", flush=True)
    for remark in study.problem.remarks:
        print(remark, flush=True)
    if not study.problem.predicted.size:
        print("There are no [sites], so predictions.csv will be empty.", flush=True)
    time_left = None if deadline is None else max(deadline - time.monotonic(), 1e-3)
    with job.driver(folder, time_left) as driver:
        runner = Runner(driver, study.problem, work)
        if config.samplers:
            outcome = conduct_chains(study, runner)
            unconverged = outcome.unconverged
            groups = chain_result_groups(study, outcome)
        else:
            groups = swarm_result_groups(study, conduct_swarms(study, runner))
        tree = xr.DataTree.from_dict(groups)
        write_netcdf(folder / FILE_NAME, tree)
        write_predictions(folder / "predictions.csv", tree)
        return write_report(folder), unconverged


def simulate_members(
    job: Job,
    study: Study,
    members: Path | None,
    table: Path | None,
    netcdf: Path | None,
    device: DeviceChoice,
) -> None:
    problem, model = study.problem, study.problem.model
    values = read_members(members, model.parameters) if members else study.typical_member
    inputs = {path.resolve() for path in (study.path, members, *study.config.input_files()) if path}
    for path in filter(None, (table, netcdf)):
        if path.resolve() in inputs:
            raise InputError(f"{path} is one of the inputs; give the output another name")
        check_writable(path)
    work = simulation(model, device, job.gpu)

    def read(records: Arrays) -> Arrays:
        return {"outputs": problem.observe(records)[:, problem.tabled]} | (
            records if netcdf else {}
        )

    with job.driver(None) as driver:
        found = driver.map("simulate", work, values, batch_size(work, USUAL_RUN_SECONDS), read)
    if (failed := np.flatnonzero(~np.isfinite(found["outputs"]).all(axis=1))).size:
        numbers = abridged([str(index + 1) for index in failed])
        print(f"{failed.size} of {len(values)} runs failed, and give NaN: members {numbers}")
    if table:
        names = [problem.outputs[index].name for index in problem.tabled]
        write_table(table, names, (row.round(6).tolist() for row in found["outputs"]))
    if netcdf:
        import xarray as xr

        from stratcal.campaign.results import simulation_dataset
        from stratcal.store.results import write_netcdf

        write_netcdf(netcdf, xr.DataTree(simulation_dataset(model, values, found)))
