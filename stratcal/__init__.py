"""Fit geological forward models to data, and say how far the predictions can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING

from stratcal.errors import Awaiting, InputError, Stopped

if TYPE_CHECKING:
    from stratcal.api.campaign import Campaign
    from stratcal.api.defining import define, from_dict, load
    from stratcal.api.priors import log_normal, log_uniform, normal, truncated_normal, uniform
    from stratcal.api.results import NotConvergedWarning, Results, read_results
    from stratcal.api.surrogate import Surrogate, load_surrogate
else:  # a name is imported at its first use, so that the command line starts quickly

    def __getattr__(name: str) -> object:
        for module, names in _LAZY.items():
            if name in names:
                return getattr(import_module(f"stratcal.api.{module}"), name)
        raise AttributeError(f"module 'stratcal' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__


_LAZY = {
    "campaign": ("Campaign",),
    "defining": ("define", "from_dict", "load"),
    "priors": ("log_normal", "log_uniform", "normal", "truncated_normal", "uniform"),
    "results": ("NotConvergedWarning", "Results", "read_results"),
    "surrogate": ("Surrogate", "load_surrogate"),
}
__all__ = [
    "Awaiting",
    "Campaign",
    "InputError",
    "NotConvergedWarning",
    "Results",
    "Stopped",
    "Surrogate",
    "define",
    "from_dict",
    "load",
    "load_surrogate",
    "log_normal",
    "log_uniform",
    "normal",
    "read_results",
    "truncated_normal",
    "uniform",
]
