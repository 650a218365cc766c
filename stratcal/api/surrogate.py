"""A fitted surrogate as a function of the parameters, in the model's own units."""

from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from stratcal.api.members import Members, check_range, columns_of
from stratcal.api.results import Place
from stratcal.api.shapes import Layout
from stratcal.arrays import Floats
from stratcal.campaign.results.ensemble import SURROGATE_NAME
from stratcal.errors import InputError
from stratcal.methods.surrogate.expansion import Expansion
from stratcal.problem.priors import Prior
from stratcal.store.results import FILE_NAME, read_results

MOST_DEVIATIONS = 5.0  # of a prior without bounds: further out, no run has ever been


class Surrogate:
    """Get one from `load_surrogate` or `Campaign.fit_surrogate`.

    Attributes:
        ranges: Every parameter in its order, with the values between which it is accepted.
        inputs: Those that screening kept. The others may be given, and change nothing.
        output_names: The columns of `array`.
        error: The root-mean-square error on control runs, drawn from the prior and not fitted.
        spread: The standard deviation of those runs, against which to judge `error`.
        sobol: The `first` and `total` Sobol indices, over `input` and `output`.
    """

    def __init__(self, tree: xr.DataTree) -> None:
        fit, priors = tree["surrogate"].to_dataset(), tree["parameters"].to_dataset()["prior"]
        self._priors = {
            str(name): Prior.model_validate_json(prior)
            for name, prior in zip(priors["parameter"].values, priors.values, strict=True)
        }
        outputs = tree["outputs"].to_dataset().isel(output=fit["output_index"].values)
        self._layout = Layout(outputs)
        self._expansion = Expansion(
            *(fit[n].values for n in ("bounded", "degrees", "coefficients"))
        )
        self.ranges = {name: _accepted(prior) for name, prior in self._priors.items()}
        self.inputs: list[str] = fit["input"].values.tolist()
        self.output_names: list[str] = outputs["output"].values.tolist()
        self.error = self._layout(fit["control_rmse"].values)
        self.spread = self._layout(fit["control_spread"].values)
        self.sobol = xr.Dataset(
            {n: (("input", "output"), fit[f"sobol_{n}"].values) for n in ("first", "total")},
            {"input": self.inputs, "output": self.output_names},
        )

    def __repr__(self) -> str:
        return f"<Surrogate of {len(self.output_names)} outputs in {', '.join(self.inputs)}>"

    def __call__(self, members: Members | None = None, /, **values: ArrayLike) -> xr.Dataset:
        """The outputs by name. Arrays of parameter values add the dimension `member`."""
        outputs = self.array(members, **values)
        return self._layout(outputs, ["member"] * (outputs.ndim - 1))

    def array(self, members: Members | None = None, /, **values: ArrayLike) -> Floats:
        """The same without labels, which is quicker in a loop. The last axis is the outputs'."""
        if members is not None and values:
            raise InputError("members: give the values either as one table or as keywords")
        columns = columns_of(values if members is None else members, list(self.ranges), self.inputs)
        for name, column in columns.items():
            low, high = self.ranges[name]
            remedy = f"the surrogate holds only from {low:g} to {high:g}, so widen the prior and "
            check_range(name, column, low, high, remedy + "fit again, or run the model itself")
        germs = np.stack([self._priors[name].germs(columns[name]) for name in self.inputs], -1)
        return self._expansion(np.atleast_2d(germs)).reshape(*germs.shape[:-1], -1)


def _accepted(prior: Prior) -> tuple[float, float]:
    if prior.bounded:
        return prior.support
    low, high = prior.values(np.array([-MOST_DEVIATIONS, MOST_DEVIATIONS])).tolist()
    return low, high


def load_surrogate(place: Place) -> Surrogate:
    """The one last fitted in a folder, or that of a `results.nc`. It needs no other file."""
    path = Path(place).expanduser()
    if not path.is_file():
        path /= SURROGATE_NAME if (path / SURROGATE_NAME).exists() else FILE_NAME
    tree = read_results(path.parent, path.name)
    if "surrogate" not in tree.children:
        raise InputError(
            f"{path} holds no surrogate, since its method needs none; call fit_surrogate, or "
            'run with calibration.method = "swarms" or "mcmc"'
        )
    return Surrogate(tree)
