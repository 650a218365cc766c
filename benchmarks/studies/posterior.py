"""The aquifer's posterior: the default sampler on two seeds, beside the paper's two samplers."""

import numpy as np
import xarray as xr
from harness.bench import CLI
from harness.routes import AQUIFER, CONFIGS, campaign, stage_seconds
from harness.rows import figure, rms


def sample(bench, config, changes):
    """The results, and the cells of each sampler."""
    out, ranks, table = bench.folder(), bench.options.ranks, []
    campaign(CLI, config, changes, out, ranks=ranks)
    tree = xr.load_datatree(out / "results.nc")
    for found in (node for node in tree.subtree if node.name == "convergence"):
        name, last = found.attrs["sampler"], found.to_dataset().isel(check=-1)
        seconds = stage_seconds(out, f"{name} chains")
        table.append(
            {
                "Sampler": f"`{name}` of `{config.name}`",
                "Full-model runs": f"{found.attrs['total_runs']:,}",
                "Time": f"{seconds:.0f} s",
                "R-hat": f"{last.rhat:.3f}",
                "MPSRF": f"{last.mpsrf:.3f}",
                "ESS": f"{last.ess:,.0f}",
                "ESS a core-hour": figure(float(last.ess) / (ranks * seconds / 3600)),
                "Checks": "",
            }
        )
    return tree, table


def evidence(tree):
    islands = tree["convergence/log_evidence"].values
    return f"Log evidence {islands.mean():.2f} ± {islands.std(ddof=1) / islands.size**0.5:.2f}"


def agreement(*trees):
    one, other = (
        tree["posterior"].dataset.to_array().mean(["chain", "draw"]).values for tree in trees
    )
    apart = (one - other) / np.hypot(*(tree["convergence/mcse"].values for tree in trees))
    usual, most = rms(apart), abs(apart).max()
    return f"the seeds' means differ by {usual:.1f} standard errors (RMS), {most:.1f} at most"


def rows(bench):
    # Data that say little, which leave tempering little to do.
    tiny = bench.pick(
        {}, {"observations.tracer.error": 30, "stopping": {"budget": 100, "stretch": 10}}
    )
    (one, [first]), (other, [second]) = (
        sample(bench, AQUIFER, {"seed": bench.seed + i} | tiny) for i in range(2)
    )
    yield first | {"Checks": evidence(one)}
    yield second | {"Checks": f"{evidence(other)}; {agreement(one, other)}"}
    same_targets = {"seed": bench.seed, "stopping": {"budget": 100_000, "stretch": 500}}
    yield from sample(bench, CONFIGS / "ali2020.toml", same_targets | tiny)[1]
