"""Every method on the same truths: runs, coverage and CRPS. It takes 143,000 runs and 9 GB of disk.

python benchmarks/bands.py [--out DIR] [--ranks N] [METHOD ...]
"""

import argparse
import subprocess
from pathlib import Path

import xarray as xr
from showcase import BIN, ROOT

from stratcal.campaign.study import load_study

TRUTHS = 36
METHODS = {
    "smoother": ("showcase_smoother", []),
    "default": ("showcase", []),
    "default, more truths": ("showcase", ["validation.truths=60"]),
    "paper": ("patani2021", []),
    "surrogate MCMC": ("showcase", ["calibration.method=mcmc"]),
    "refinement": ("showcase", ["refinement.rounds=3"]),
}


def validate(name, folder, ranks):
    config, sets = ROOT / "configs" / f"{METHODS[name][0]}.toml", METHODS[name][1]
    sets = [f"validation.truths={TRUTHS}", *sets]
    line = [
        BIN / "mpiexec",
        "-n",
        str(ranks),
        BIN / "stratcal",
        "validate",
        config,
        "--out",
        folder,
    ]
    subprocess.run(
        [*line, *(f"--set={one}" for one in sets)], check=True, stdout=subprocess.DEVNULL
    )
    tree = xr.load_datatree((folder / "validation.nc").rename(folder / f"{name}.nc"))
    rows = tree["summary"].to_dataset(inherit=False).to_dataframe().set_index("label")
    runs = sum(load_study(config, sets).planned_runs().values())
    cells = [name, tree["trials"].sizes["trial"], f"{runs:,}"]
    for _, row in rows.loc[["thickness", "all fractions"]].iterrows():
        cells.append(f"{row.inside / row['count']:.1%} ± {row.coverage_error:.1%}")
    cells += [f"{rows.crps[label]:.3f}" for label in ("thickness", "all fractions", "all")]
    print("|", " | ".join(map(str, cells)), f"| prior {rows.prior_crps['all']:.3f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("methods", nargs="*", default=list(METHODS))
    parser.add_argument("--out", type=Path, default=ROOT / "runs" / "bands")
    parser.add_argument("--ranks", type=int, default=2)
    options = parser.parse_args()
    print(
        "| Method | Truths | Runs | Held: thickness | fractions | CRPS: thickness | fractions | all"
    )
    for method in options.methods:
        validate(method, options.out, options.ranks)
