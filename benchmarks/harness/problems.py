"""Configs for the models of functions.py."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from harness.bench import CLI
from harness.functions import curved
from harness.routes import campaign, in_stages, write_config
from harness.rows import flagged, rms

ERROR = 0.1


def function_config(folder, name, priors, seed, observed, error, blind=0, **tables):
    """The last `blind` outputs have no data."""
    points, fitted = np.arange(len(observed)), slice(len(observed) - blind)
    model = {
        "kind": "function",
        "function": f"functions.py:{name}",
        "batch": True,
        "parameters": {f"x{i:04}": prior for i, prior in enumerate(priors)} | {"seed": seed},
        "outputs": {"y": {"axis": "t", "at": points}},
    }
    data = {"y": {"at": points[fitted], "values": observed[fitted], "error": error}}
    home = Path(__file__).parent
    return write_config(folder, data=home, seed=seed, model=model, observations=data, **tables)


@dataclass(frozen=True)
class Curved:
    """Uniform priors on [-1, 1], and a noisy datum of each output. Peers are given this too."""

    inputs: int
    outputs: int
    seed: int

    def __call__(self, members):
        return curved(members, self.outputs, self.seed)

    def draw(self, count):
        return np.random.default_rng([self.seed, count]).uniform(-1, 1, (count, self.inputs))

    @cached_property
    def observed(self):
        return np.random.default_rng([self.seed, 0]).normal(self(self.draw(1))[0], ERROR)

    def config(self, folder, runs, blind=0):
        priors = [{"uniform": [-1, 1]}] * self.inputs
        return function_config(
            *(folder, "curved_model", priors, self.seed, self.observed, ERROR, blind),
            screening={"trajectories": 4, "keep": self.inputs},
            surrogate={"runs": runs, "control_runs": max(runs // 4, 40)},
            refinement={"rounds": 0},
            calibration={"method": "swarms", "members": 25, "iterations": 20},
        )

    def misfits(self, members, theirs, whose="the peer"):
        """The RMS residual of the model itself, in errors, beside that of other members."""
        ours = rms(self(members) - self.observed) / ERROR
        if theirs is None:
            return f"misfit {ours:.3f}"
        other = rms(self(theirs) - self.observed) / ERROR
        return flagged(f"misfit {ours:.3f}; {whose}: {other:.3f}", ours > 1.05 * other)


def calibrated(out):
    """A campaign's members, with a column for each parameter."""
    import xarray as xr

    return xr.load_dataset(out / "results.nc", group="calibration")["parameters"].values


@dataclass(frozen=True)
class Fitted:
    """A finished campaign, from a copy of which each case starts: so it pays for no other stage."""

    model: Curved
    runs: int
    config: Path
    out: Path

    @classmethod
    def of(cls, bench):
        model = Curved(bench.pick(14, 3), bench.pick(150, 12), bench.seed)
        runs, out = bench.pick(800, 100), bench.folder()
        config = model.config(bench.folder(), runs)
        campaign(CLI, config, {}, out)
        return cls(model, runs, config, out)

    def changed(self, bench, route, changes, pattern):
        """The cost of the stages that match, and the folder."""
        out = shutil.copytree(self.out, bench.folder(), dirs_exist_ok=True)
        changes = {"calibration.iterations": 300} | changes
        return in_stages(campaign(route, self.config, changes, out), out, pattern), out
