"""`stratcal check`: what can be said of a config before a campaign is spent on it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends import gpu
from stratcal.campaign.commands.overwriting import check_outputs
from stratcal.campaign.running.devices import choose_device
from stratcal.campaign.running.simulation import Simulation, joined
from stratcal.campaign.study import Study
from stratcal.errors import InputError, abridged
from stratcal.models.basin.model import Basin
from stratcal.models.basin.trial import trial_findings
from stratcal.models.own.elsewhere import Elsewhere
from stratcal.models.own.model import OwnModel
from stratcal.models.own.program import TRIALS, Program
from stratcal.parallel.interrupts import interruptible
from stratcal.parallel.tasks import Partial
from stratcal.problem.germs import draw, stream
from stratcal.store.progress import clock

MOST_TRIALS = 8
TRIAL_SECONDS = 1.0


def draw_inputs(study: Study, folder: Path) -> Path | None:
    """Only a basin has such a page."""
    if not isinstance(model := study.problem.model, Basin):
        return None
    from stratcal.campaign.results.problem import input_files
    from stratcal.campaign.results.simulation import inputs_tree
    from stratcal.report.page import CHECK_NAME, write_check

    check_outputs([folder / CHECK_NAME], input_files(study))
    return write_check(folder, inputs_tree(study, model), study.path.name)


def findings(study: Study, folder: Path) -> Iterator[str]:
    problem, model = study.problem, study.problem.model
    parameters, data = model.parameters, problem.observations.likelihood.output.size
    stages = study.planned_runs() if parameters and data else {}
    yield (
        f"{study.path} is valid: {len(parameters)} parameters, {data} data, "
        f"{problem.predicted.size} predictions."
    )
    if parameters:
        yield f"The parameters are {abridged(parameters.names, 12)}."
    yield from problem.remarks
    if isinstance(model, Elsewhere):
        yield f"{_runs_needed(study, stages)}, which are made elsewhere."
        return
    if isinstance(model, Program):
        model.work_in(folder / TRIALS)
    device = choose_device(model, "auto", gpu.count() > 0) if isinstance(model, OwnModel) else "cpu"
    work = Simulation.of(model, device, study.config.failures.time_limit_s)
    first, seconds = _timed(work, study.typical_member)
    if first.failures:
        raise InputError(f"{study.path}: the trial run failed: {first.failures[0]}")
    yield f"One run takes {seconds:.3g} s on one {'GPU' if device == 'cuda' else 'core'}."

    if runs := sum(stages.values()):
        size = runs * sum(array.nbytes for array in first.results.values()) / 1e6
        yield (
            f"{_runs_needed(study, stages)}: {clock(runs * seconds)} on one core, which ranks share"
            + ("." if study.config.samplers else f", and {size:,.0f} MB of disk.")
        )
    else:
        yield "It can be simulated. A campaign needs both priors and observations."

    draws = min(int(TRIAL_SECONDS / seconds), MOST_TRIALS - 1) if parameters else 0
    drawn = parameters.values(draw(draws, parameters.bounded, stream(study.config.seed, "check")))
    others = interruptible(work, drawn) if draws else Partial({}, {})
    if others.failures:
        yield (
            f"Warning: {len(others.failures)} of {draws + 1} trial runs failed "
            f"({next(iter(others.failures.values()))}). Narrow the priors."
        )
    elif isinstance(model, Basin):
        members, records = np.vstack([study.typical_member, drawn]), joined([first, others], (0, 1))
        # One at a time, so that a refusal of the step does not hide the warning that explains it.
        found = trial_findings(model, members, records.results)
        yield from iter(lambda: interruptible(next, found, None), None)


def _runs_needed(study: Study, stages: dict[str, int]) -> str:
    return (
        f"The campaign needs {'up to ' * bool(study.config.samplers)}{sum(stages.values()):,} runs "
        f"({', '.join(f'{stage} {count:,}' for stage, count in stages.items())})"
    )


def _timed(work: Simulation, member: Floats) -> tuple[Partial, float]:
    """The best of a few runs, if they are quick, since the first finds cold caches."""
    times: list[float] = []
    while True:
        if (found := interruptible(work, member)).failures:
            return found, 0.0
        times.append(float(found.results["seconds"][0]))
        if len(times) == 3 or sum(times) > TRIAL_SECONDS / 2:
            return found, min(times)
