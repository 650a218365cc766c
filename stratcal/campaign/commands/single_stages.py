"""Screening, or the surrogate, with no calibration. A later campaign finds their runs stored."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import xarray as xr

from stratcal.campaign.commands.options import Options
from stratcal.campaign.commands.resumable import open_runner
from stratcal.campaign.config.schema import CalibrationSettings
from stratcal.campaign.results.campaign import failures_group
from stratcal.campaign.results.ensemble import SURROGATE_NAME, groundwork_groups, screening_group
from stratcal.campaign.results.problem import problem_groups
from stratcal.campaign.running.runs import Runner
from stratcal.campaign.stages.plan import groundwork_stages
from stratcal.campaign.stages.screening import screen
from stratcal.campaign.stages.step_check import check_step, trial_members
from stratcal.campaign.study import Study
from stratcal.campaign.workflow import lay_groundwork
from stratcal.parallel.job import Job
from stratcal.store.results import write_netcdf


def screen_alone(job: Job, study: Study, folder: Path, options: Options) -> xr.DataTree:
    with _runner_until("screening", job, _for_a_surrogate(study), folder, options) as runner:
        found = screen(runner, study.config.screening, study.config.seed)
        return _tree(study, runner, {"screening": screening_group(found)})


def fit_alone(job: Job, study: Study, folder: Path, options: Options) -> xr.DataTree:
    fitting = _for_a_surrogate(study)
    with _runner_until("fit", job, fitting, folder, options) as runner:
        groundwork = lay_groundwork(runner, fitting.config)
        tree = _tree(study, runner, groundwork_groups(groundwork, study.problem.model.parameters))
        write_netcdf(folder / SURROGATE_NAME, tree)
        return tree


def _for_a_surrogate(study: Study) -> Study:
    """Whichever method the config calibrates with."""
    method = {"samplers": {}, "calibration": CalibrationSettings()}
    return replace(study, config=study.config.model_copy(update=method))


@contextmanager
def _runner_until(
    last: str, job: Job, study: Study, folder: Path, options: Options
) -> Iterator[Runner]:
    planned = study.planned_runs(calibrates=False)
    names = [name for name, _ in groundwork_stages(study.config, len(study.typical_member[0]))]
    names = names[: names.index(last) + 1]
    runs = f"{sum(planned.get(name, 0) for name in names):,} runs"
    with open_runner(job, study, folder, options, runs) as runner:
        runner.driver.plan(names)
        check_step(study, runner.driver, trial_members(study))
        yield runner


def _tree(study: Study, runner: Runner, groups: dict[str, xr.Dataset]) -> xr.DataTree:
    return xr.DataTree.from_dict(problem_groups(study) | groups | failures_group(runner.failures))
