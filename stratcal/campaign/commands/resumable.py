"""What the root does for the commands that store their work, and so resume."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from stratcal.campaign.commands.importing import exchange_of
from stratcal.campaign.commands.options import Options, prepare_work
from stratcal.campaign.running import failures as failed
from stratcal.campaign.running.imported_runs import ImportedRunner
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.study import Study
from stratcal.campaign.validation import Validation
from stratcal.campaign.workflow import conduct
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.models.own.program import Program
from stratcal.parallel.job import Job
from stratcal.parallel.launcher import advice_on_ranks


def run_campaign(job: Job, study: Study, folder: Path, options: Options) -> list[str]:
    """Returns the samplers that did not converge."""
    # Imported on the root alone, and only when there is something to label or draw.
    import xarray as xr

    from stratcal.campaign.results.campaign import failures_group, fitting_members, result_groups
    from stratcal.campaign.results.decisions import decision_groups
    from stratcal.campaign.results.ensemble import SURROGATE_NAME
    from stratcal.store.results import FILE_NAME, write_netcdf, write_predictions

    config = study.config
    is_bound = bool(config.samplers or config.refinement.rounds)
    runs = f"{'up to ' * is_bound}{sum(study.planned_runs().values()):,} runs"
    with open_runner(job, study, folder, options, runs) as runner:
        if not study.problem.predicted.size:
            print("There are no [sites], so predictions.csv will be empty.", flush=True)
        outcome = conduct(study, runner)
        groups = result_groups(study, outcome)
        groups |= decision_groups(study, runner, fitting_members(study.problem.model, outcome)[0])
        tree = xr.DataTree.from_dict(groups | failures_group(runner.failures))
        write_netcdf(folder / FILE_NAME, tree)
        if outcome.groundwork.surrogate:
            (folder / SURROGATE_NAME).unlink(missing_ok=True)  # it holds an earlier fit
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

    from stratcal.campaign.results.campaign import failures_group
    from stratcal.campaign.results.validation import validation_groups
    from stratcal.report.validation.chapters import FILE_NAME as PAGE_NAME
    from stratcal.report.validation.chapters import validation_lines
    from stratcal.store.results import VALIDATION_NAME, write_netcdf

    validation = Validation.of(study, synthetic)
    runs = f"{validation.count} calibrations, up to {sum(n for _, n in validation.stages()):,} runs"
    with open_runner(job, study, folder, options, runs) as runner:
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
def open_runner(
    job: Job, study: Study, folder: Path, options: Options, runs: str
) -> Iterator[Runner]:
    work, config = prepare_work(job, study, options.device, folder), study.config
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
            yield ImportedRunner(driver, study.problem, work, failures, exchange_of(study, folder))
        else:
            yield Runner(driver, study.problem, work, failures)
    if remark := failures.remark():
        print(remark, flush=True)
