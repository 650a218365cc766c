"""A problem, and all that can be done with it."""

import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack, get_args

import pandas as pd
import xarray as xr

from stratcal.api.calling import in_job, on_root
from stratcal.api.elsewhere import import_table, latest_design
from stratcal.api.members import Members
from stratcal.api.ranks import is_root
from stratcal.api.results import Place, Results, warn_of
from stratcal.api.simulating import simulated
from stratcal.api.surrogate import Surrogate
from stratcal.api.tables import plain
from stratcal.campaign.commands.options import Options
from stratcal.campaign.commands.resumable import run_campaign, validate_campaign
from stratcal.campaign.commands.single_stages import fit_alone, screen_alone
from stratcal.campaign.config.loading import Table, config_of, set_key
from stratcal.campaign.config.schema import MOST_RUNS
from stratcal.campaign.running.devices import DeviceChoice
from stratcal.campaign.study import Study, study_of
from stratcal.errors import InputError
from stratcal.parallel.job import Job
from stratcal.problem.germs import draw, stream
from stratcal.store.results import VALIDATION_NAME, read_results

T = TypeVar("T")


class How(TypedDict, total=False):
    quiet: bool
    """Prints nothing. Warnings are still given."""
    device: DeviceChoice
    """`"auto"` takes a GPU if its results match the CPU's."""
    time_limit: float | None
    """Seconds after which it raises `Stopped`, with its finished work stored."""
    retry_failed: bool
    """Runs the members that failed again."""


@dataclass(frozen=True, repr=False, eq=False)
class Campaign:
    """Get one from `load`, `define` or `from_dict`.

    It holds no results: each call reads the files and looks at the function anew. Those that take
    `out` keep their work in that folder, and skip what they find there, as the command line does.
    """

    _table: Callable[[], Table]
    _path: Path
    _changes: tuple[tuple[str, Any], ...] = ()

    def __repr__(self) -> str:
        return f"Campaign({str(self._path)!r})"

    def changed(self, changes: Mapping[str, Any]) -> "Campaign":
        """A copy with other values, such as `{"surrogate.runs": 500}`. None removes a key."""
        more = {key: plain(value, key) for key, value in changes.items()}
        if isinstance(more.get("data"), str):  # the working folder may change between calls
            more["data"] = str(Path(more["data"]).expanduser().absolute())
        campaign = Campaign(self._table, self._path, (*self._changes, *more.items()))
        on_root(lambda: bool(campaign._study()))
        return campaign

    def sample_prior(self, members: int, seed: int = 0) -> pd.DataFrame:
        """Independent draws, with a column for each parameter."""
        if not (1 <= members <= MOST_RUNS and seed >= 0):
            raise InputError(f"sample_prior: give 1 to {MOST_RUNS:,} members, and a seed from 0")
        parameters = on_root(lambda: self._study().problem.model.parameters)
        germs = draw(members, parameters.bounded, stream(seed, "sample"))
        return pd.DataFrame(parameters.values(germs), columns=parameters.names)

    def simulate(
        self, members: Members | None = None, *, device: DeviceChoice = "auto", quiet: bool = False
    ) -> xr.Dataset:
        """Runs the model alone, and stores nothing. A member that fails gives NaN and a warning.

        `members` is a mapping, a DataFrame, or an array with a column for each parameter. The
        default is the config's truth, or else the priors' medians.
        """

        def act(job: Job, study: Study, folder: Path, _: Options) -> tuple[xr.Dataset, list[str]]:
            return simulated(job, study, members, folder, device)

        found, failures = self._do(act, Path("runs") / self._path.stem, device=device, quiet=quiet)
        for line in failures if is_root() else ():
            warnings.warn(line, stacklevel=2)
        return found

    def screen(self, out: Place, **how: Unpack[How]) -> xr.Dataset:
        """Morris's effects of each parameter on each output, and the parameters' ranks."""
        return self._tree(screen_alone, out, False, how)["screening"].to_dataset()

    def fit_surrogate(self, out: Place, **how: Unpack[How]) -> Surrogate:
        """Screens, makes the training and control runs, and fits. Writes `surrogate.nc`."""
        return Surrogate(self._tree(fit_alone, out, False, how))

    def run(self, out: Place, *, report: bool = True, **how: Unpack[How]) -> Results:
        """Calibrates and predicts, as `stratcal run` does. Warns if chains did not converge."""

        def act(job: Job, study: Study, folder: Path, options: Options) -> xr.DataTree:
            run_campaign(job, study, folder, options)
            if report:
                print(f"Report: {folder / 'report.html'}")
            return read_results(folder)

        return Results(self._tree(act, out, report, how))

    def validate(
        self, out: Place, *, synthetic: bool = False, report: bool = True, **how: Unpack[How]
    ) -> xr.DataTree:
        """Tests the bands, as `stratcal validate` does, and gives `validation.nc`."""

        def act(job: Job, study: Study, folder: Path, options: Options) -> xr.DataTree:
            print(*validate_campaign(job, study, folder, options, synthetic), sep="\n")
            return read_results(folder, VALIDATION_NAME)

        return self._tree(act, out, report, how)

    def awaited_runs(self, out: Place) -> pd.DataFrame:
        """After `Awaiting`: a row for each run to make elsewhere, with its outputs empty."""
        return on_root(lambda: latest_design(self._study(), Path(out).expanduser()))

    def import_runs(self, table: pd.DataFrame | Place, out: Place) -> str:
        """Takes in such a table with its outputs filled in, and says what it held."""
        return on_root(lambda: import_table(self._study(), Path(out).expanduser(), table))

    def _study(self) -> Study:
        table = self._table()
        for key, value in self._changes:
            set_key(table, key, plain(value, key), f"{self._path}: {key}")
        return study_of(config_of(table, self._path), self._path)

    def _tree(
        self, act: Callable[..., xr.DataTree], out: Place, report: bool, how: How
    ) -> xr.DataTree:
        tree = self._do(act, out, report, **how)
        if is_root():
            warn_of(tree, stacklevel=4)
        return tree

    def _do(
        self,
        act: Callable[[Job, Study, Path, Options], T],
        out: Place,
        report: bool = False,
        *,
        quiet: bool = False,
        device: DeviceChoice = "auto",
        time_limit: float | None = None,
        retry_failed: bool = False,
    ) -> T:
        started, folder = time.monotonic(), Path(out).expanduser().absolute()

        def lead(job: Job) -> T:
            if device not in get_args(DeviceChoice):
                raise InputError(f"device: choose from {', '.join(get_args(DeviceChoice))}")
            if time_limit is not None and not 0 < time_limit < 1e9:
                raise InputError("time_limit: give a positive number of seconds, or None")
            deadline = None if time_limit is None else started + time_limit
            return act(job, self._study(), folder, Options(device, deadline, retry_failed, report))

        return in_job(lead, device != "cpu", quiet)
