"""`stratcal check`: what can be said of a config before a campaign is spent on it."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.overwriting import check_outputs
from stratcal.campaign.study import Study
from stratcal.models.basin.model import Basin
from stratcal.models.basin.trial import trial_findings
from stratcal.parallel.interrupts import interruptible
from stratcal.problem.germs import draw, stream
from stratcal.problem.model import Model
from stratcal.store.progress import clock

MOST_TRIALS = 8
TRIAL_SECONDS = 1.0


def draw_inputs(study: Study, folder: Path) -> Path | None:
    """Only a basin has such a page."""
    if not isinstance(model := study.problem.model, Basin):
        return None
    from stratcal.campaign.results import input_files, inputs_tree
    from stratcal.report.page import CHECK_NAME, write_check

    check_outputs([folder / CHECK_NAME], input_files(study))
    return write_check(folder, inputs_tree(study, model), study.path.name)


def findings(study: Study) -> Iterator[str]:
    problem, model = study.problem, study.problem.model
    parameters, data = model.parameters, problem.observations.likelihood.output.size
    stages = study.planned_runs() if parameters and data else {}
    yield (
        f"{study.path} is valid: {len(parameters)} parameters, {data} data, "
        f"{problem.predicted.size} predictions."
    )
    yield from problem.remarks
    no_records = model.simulate(study.typical_member[:0], "cpu")  # compiles
    seconds = _cpu_seconds(model, study.typical_member)
    yield f"One run takes {seconds:.3g} s on one core."

    if runs := sum(stages.values()):
        size = sum(np.prod(empty.shape[1:]) * empty.itemsize for empty in no_records.values())
        yield (
            f"The campaign needs {'up to ' * bool(study.config.samplers)}{runs:,} runs "
            f"({', '.join(f'{stage} {count:,}' for stage, count in stages.items())}): "
            f"{clock(runs * seconds)} on one core, which ranks share"
            + ("." if study.config.samplers else f", and {runs * size / 1e6:,.0f} MB of disk.")
        )
    else:
        yield "It can be simulated. A campaign needs both priors and observations."

    draws = min(int(TRIAL_SECONDS / seconds), MOST_TRIALS - 1) if parameters else 0
    rng = stream(study.config.seed, "check")
    members = np.vstack(
        [study.typical_member, parameters.values(draw(draws, parameters.bounded, rng))]
    )
    records = interruptible(model.simulate, members, "cpu")
    outputs = problem.observe(records)
    if failed := np.count_nonzero(~np.isfinite(outputs).all(axis=1)):
        yield f"Warning: {failed} of {len(members)} trial runs failed. Narrow the priors."
    elif isinstance(model, Basin):
        # One at a time, so that a refusal of the step does not hide the warning that explains it.
        found = trial_findings(model, members, records)
        yield from iter(lambda: interruptible(next, found, None), None)


def _cpu_seconds(model: Model, member: Floats) -> float:
    """The best of a few runs, if they are quick, since the first finds cold caches."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < TRIAL_SECONDS / 2:
        start = time.perf_counter()
        interruptible(model.simulate, member, "cpu")
        times.append(time.perf_counter() - start)
    return min(times)
