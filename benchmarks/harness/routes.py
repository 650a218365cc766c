"""The same job through the command line or through Python, as a user would give it."""

import json
import re
from pathlib import Path

import numpy as np
from harness.bench import CLI
from harness.processes import BIN, apart, case, command, timed

CONFIGS = Path(__file__).parents[2] / "configs"
SHOWCASE, AQUIFER = CONFIGS / "showcase.toml", CONFIGS / "aquifer.toml"


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(one)}" for key, one in value.items()) + "}"
    return json.dumps(
        value, default=lambda one: str(one) if isinstance(one, Path) else one.tolist()
    )


def write_config(folder, **tables):
    path = folder / "config.toml"
    path.write_text("".join(f"{key} = {toml(value)}\n" for key, value in tables.items()))
    return path


def stratcal_command(verb, place, changes, *words, **how):
    sets = [f"--set={key}={toml(value)}" for key, value in changes.items()]
    return command(BIN / "stratcal", verb, place, *sets, *words, **how)


def campaign(route, config, changes, out, verb="run", ranks=1, whole=False, **switches):
    """`run` or `validate`, on the CPU. With `whole`, Python's time includes its start-up too."""
    switches = {"report": False} | switches
    if route == CLI:
        words = [f"--{name}" if on else f"--no-{name}" for name, on in switches.items()]
        return stratcal_command(
            verb, config, changes, f"--out={out}", "--device=cpu", *words, ranks=ranks
        )
    return (apart if whole else case)(call, verb, config, changes, out, switches, ranks=ranks)


def call(verb, config, changes, out, keywords):
    import stratcal

    return timed(getattr(stratcal.load(config, changes), verb), out, device="cpu", **keywords)[
        0
    ], None


def stages(out, pattern):
    """Those in progress.json whose whole names match."""
    found = json.loads((out / "progress.json").read_text())["stages"]
    return [stage for stage in found if re.fullmatch(pattern, stage["name"])]


def stage_seconds(out, pattern):
    return sum(stage["wall_seconds"] for stage in stages(out, pattern))


def in_stages(cost, out, pattern):
    """The time of some stages, with the memory of the whole process."""
    return cost._replace(seconds=stage_seconds(out, pattern))


def simulate(bench, route, config, changes, members, **how):
    """Its value is the outputs of the command's table, and None through Python."""
    import pandas as pd

    if route != CLI:
        return case(_simulate, config, changes, members, **how)
    folder = bench.folder()
    given, table = folder / "members.csv", folder / "table.csv"
    members.to_csv(given, index=False)
    words = "--members", given, "--table", table, "--device=cpu"
    cost = stratcal_command("simulate", config, changes, *words, **how)
    return cost._replace(value=pd.read_csv(table).to_numpy())


def _simulate(config, changes, members):
    import stratcal

    loaded = stratcal.load(config, changes)
    loaded.simulate(members[:1], device="cpu")  # imports, and compiles or loads the kernel
    return timed(loaded.simulate, members, device="cpu")[0], None


def prior_members(bench, config, changes, count):
    import stratcal

    return stratcal.load(config, changes).sample_prior(count, bench.seed)


def basin_grid(cells):
    """The showcase on another grid, without the trial of the step, which refuses coarse ones."""
    grid = {"nx": cells, "ny": cells, "cell_km": 240 / cells}
    return {"model.grid": grid, "model.step_scale": 0.99}


def study_of(config, changes):
    from stratcal.campaign.study import load_study

    return load_study(config, [f"{key}={toml(one)}" for key, one in changes.items()])


def bare_model(config, changes, members, batch, which="model"):
    """Seconds for a member, and the outputs: from the model alone, `batch` members at a call."""
    problem, values = study_of(config, changes).problem, members.to_numpy(float)
    model = getattr(problem, which)

    def outputs(start):
        return problem.observe(model.simulate(values[start : start + batch], "cpu"))

    problem.observe(model.simulate(values[:1], "cpu"))  # compiles
    seconds, found = timed(list, map(outputs, range(0, len(values), batch)))
    return seconds / len(values), np.concatenate(found)[:, problem.tabled]


def chains(out):
    """Of a campaign's sampler: the least ESS, whether it converged, and draws by parameters."""
    import xarray as xr

    tree = xr.load_datatree(out / "results.nc")
    draws = np.column_stack([one.values.ravel() for one in tree["posterior"].data_vars.values()])
    return float(tree["convergence/ess"][-1]), bool(tree["convergence"].attrs["converged"]), draws
