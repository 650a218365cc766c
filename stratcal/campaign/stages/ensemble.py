"""A calibrated ensemble, whichever method made it."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from stratcal.arrays import Arrays, Floats
from stratcal.campaign.running.runs import succeeded
from stratcal.errors import InputError
from stratcal.methods.calibration.refinement import band_shift
from stratcal.problem.likelihood import Likelihood
from stratcal.problem.model import Problem

FEWEST_MEMBERS = 3


class Round(NamedTuple):
    runs: int  # in this round
    misfit: float  # the median member's mean squared residual
    shift: float  # of the bands since the round before; NaN for the first


@dataclass(frozen=True)
class Ensemble:
    germs: Floats  # (members, parameters)
    outputs: Floats  # of the full model
    details: Arrays = field(default_factory=dict)  # for each member, or single numbers

    @staticmethod
    def of(germs: Floats, outputs: Floats, details: Arrays | None = None) -> "Ensemble":
        """Members whose runs failed are left out."""
        ran = succeeded(outputs)
        kept = {name: x[ran] if x.ndim else x for name, x in (details or {}).items()}
        return Ensemble(germs[ran], outputs[ran], kept)


@dataclass
class History:
    """The ensembles of a calibration's rounds, in brief."""

    problem: Problem
    likelihood: Likelihood
    rounds: list[Round] = field(default_factory=list)
    latest: Ensemble = field(init=False)

    def add(self, ensemble: Ensemble) -> None:
        if len(ensemble.germs) < FEWEST_MEMBERS:
            raise InputError(
                f"a calibration has only {len(ensemble.germs)} members left whose runs succeed; "
                "failures.csv says why the others failed"
            )
        wanted = self.problem.predicted if self.problem.predicted.size else self.problem.wanted
        shift = np.nan
        if self.rounds:
            shift = band_shift(self.latest.outputs[:, wanted], ensemble.outputs[:, wanted])
        misfits = np.mean(self.likelihood.residuals(ensemble.outputs) ** 2, axis=1)
        self.rounds.append(Round(len(misfits), float(np.median(misfits)), shift))
        self.latest = ensemble
