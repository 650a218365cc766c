"""Tries a basin's time step on a few members, before a campaign is spent on it."""

import numpy as np

from stratcal.arrays import Floats
from stratcal.campaign.running.calls import Call, stored_calls
from stratcal.campaign.study import Study
from stratcal.errors import InputError
from stratcal.models.basin.accuracy import TRIAL_FACTORS, step_findings, trial_map
from stratcal.models.basin.model import Basin
from stratcal.parallel.driver import Driver
from stratcal.problem.germs import draw, stream
from stratcal.store.fingerprint import fingerprint

STAGE = "step check"
MEMBERS = 3


def trial_members(study: Study) -> Floats:
    parameters = study.problem.model.parameters
    return parameters.values(draw(MEMBERS, parameters.bounded, stream(study.config.seed, "check")))


def check_step(study: Study, driver: Driver, members: Floats) -> None:
    """What users should know is printed, and joins the problem's remarks."""
    if not isinstance(basin := study.problem.model, Basin):
        return
    trial = Call(trial_map, (basin,), fingerprint(STAGE, basin.identity, basin.most_minutes))
    calls = [trial.given(member, factor) for member in members for factor in TRIAL_FACTORS]
    maps = np.array([found["thickness"] for found in stored_calls(driver, STAGE, calls)])
    try:
        remarks = list(
            step_findings(basin, maps.reshape(len(members), len(TRIAL_FACTORS), -1), True)
        )
    except InputError as error:
        raise InputError(f"{study.path}: {error}") from None
    for remark in remarks:
        print(remark, flush=True)
    study.problem.remarks.extend(remarks)
