"""Which parameters matter."""

from stratcal.methods.screening.design import trajectories
from stratcal.methods.screening.effects import Effects, elementary_effects
from stratcal.methods.screening.ranking import influence, keep, principal_contribution

__all__ = [
    "Effects",
    "elementary_effects",
    "influence",
    "keep",
    "principal_contribution",
    "trajectories",
]
