"""How a command is to be carried out, beside what the config says."""

from dataclasses import dataclass
from pathlib import Path

from stratcal.campaign.running.devices import DeviceChoice, choose_device
from stratcal.campaign.running.simulation import Simulation
from stratcal.campaign.study import Study
from stratcal.models.own.program import Program
from stratcal.parallel.job import Job


@dataclass(frozen=True)
class Options:
    device: DeviceChoice = "auto"
    deadline: float | None = None  # on the clock of `time.monotonic`
    retry: bool = False
    draw: bool = True


def prepare_work(job: Job, study: Study, choice: DeviceChoice, folder: Path) -> Simulation:
    model, time_limit = study.problem.model, study.config.failures.time_limit_s
    if isinstance(model, Program):
        model.work_in(folder)
    return Simulation.of(model, choose_device(model, choice, job.gpu), time_limit)
