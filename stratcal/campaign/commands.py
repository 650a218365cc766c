"""What the root does for `run` and `simulate`."""

from pathlib import Path

from stratcal.arrays import Arrays
from stratcal.campaign.members import read_members
from stratcal.campaign.runs import DeviceChoice, Runner, batch_size, simulation
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import conduct
from stratcal.errors import InputError
from stratcal.files import check_writable
from stratcal.formats.table import write_table
from stratcal.models.basin.model import Basin
from stratcal.parallel.job import Job

USUAL_RUN_SECONDS = 0.02


def run_campaign(job: Job, study: Study, folder: Path, device: DeviceChoice) -> Path:
    """Returns the report's path."""
    # Imported on the root alone, and only when there is something to label or draw.
    import xarray as xr

    from stratcal.campaign.results import result_groups
    from stratcal.report.page import write_report
    from stratcal.store.results import FILE_NAME, write_netcdf, write_predictions

    runs = sum(study.planned_runs().values())
    work = simulation(study.problem.model, device, job.gpu)
    ranks = f"{job.ranks} {work.device} rank{'s' * (job.ranks > 1)}"
    print(f"{study.config.title}: {runs:,} runs on {ranks}, kept in {folder}", flush=True)
    for remark in study.problem.remarks:
        print(remark, flush=True)
    if not study.problem.predicted.size:
        print("There are no [sites], so predictions.csv will be empty.", flush=True)
    with job.driver(folder) as driver:
        outcome = conduct(study, Runner(driver, study.problem, work))
        tree = xr.DataTree.from_dict(result_groups(study, outcome))
        write_netcdf(folder / FILE_NAME, tree)
        write_predictions(folder / "predictions.csv", tree)
        return write_report(folder)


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
    if table:
        names = [problem.outputs[index].name for index in problem.tabled]
        write_table(table, names, (row.round(6).tolist() for row in found["outputs"]))
    if netcdf:
        import xarray as xr

        from stratcal.models.basin.datasets import records_dataset
        from stratcal.store.results import write_netcdf

        assert isinstance(model, Basin)
        write_netcdf(netcdf, xr.DataTree(records_dataset(model, values, found)))
