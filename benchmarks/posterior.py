"""The aquifer's posterior: the default sampler on two seeds, beside the paper's two samplers.

python benchmarks/posterior.py [--ranks 2] [--budget 100000]

A core-hour counts every rank for the whole of a sampler's stage, with its warm-up. The paper's
samplers run until they meet the same targets or spend the budget.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import xarray as xr
from showcase import CONFIG, timed_command

from stratcal.store.progress import read_progress


def campaign(folder, config, ranks, *settings):
    """Each sampler's effective samples a core-hour, and the leading one's draws and errors."""
    overrides = [word for setting in settings for word in ("--set", setting)]
    try:
        wall = timed_command(
            "run", CONFIG.with_stem(config), "--out", folder, *overrides, ranks=ranks
        )
        print(f"{config}, {settings[0]}: {wall:.0f} s on {ranks} ranks")
    except subprocess.CalledProcessError as ending:
        if ending.returncode != 3:
            raise
    tree = xr.load_datatree(folder / "results.nc")
    seconds = {stage.name: stage.wall_seconds for stage in read_progress(folder).stages}
    rates = []
    for found in (node for node in tree.subtree if node.name == "convergence"):
        name, last = found.attrs["sampler"], found.to_dataset().isel(check=-1)
        taken = seconds[f"{name} chains"]
        rates.append(float(last.ess) / (ranks * taken / 3600))
        print(
            f"  {name}: {found.attrs['total_runs']:,} runs in {taken:.0f} s, "
            f"{found.attrs['failed']} failed; R-hat {last.rhat:.4f}, MPSRF {last.mpsrf:.3f}, "
            f"nested {last.nested_rhat:.4f}, ESS {last.ess:.0f}: {rates[-1]:,.0f} a core-hour",
            flush=True,
        )
    return rates, tree


def main(options, scratch):
    (first, one), (second, other) = (
        campaign(scratch / f"seed{seed}", "aquifer", options.ranks, f"seed={seed}")
        for seed in (1, 2)
    )
    means = [
        tree["posterior"].dataset.to_array().mean(["chain", "draw"]).values for tree in (one, other)
    ]
    errors = np.hypot(one["convergence/mcse"].values, other["convergence/mcse"].values)
    apart = (means[0] - means[1]) / errors
    print(
        f"the seeds' means differ by {abs(means[0] - means[1]).max():.3f} at most; in standard "
        f"errors, {np.sqrt(np.mean(apart**2)):.2f} RMS and {abs(apart).max():.2f} at most"
    )
    for tree in (one, other):
        islands = tree["convergence/log_evidence"].values
        print(f"log evidence {islands.mean():.2f} ± {islands.std(ddof=1) / islands.size**0.5:.2f}")
    same_targets = f"stopping={{budget={options.budget}, stretch=500}}"
    papers, _ = campaign(scratch / "paper", "ali2020", options.ranks, same_targets)
    print(f"the default's slower seed: {min(first + second) / max(papers):.0f}x the paper's better")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--budget", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
