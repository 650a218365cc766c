"""Every method on the same truths: coverage and CRPS. It takes 143,000 runs and 9 GB of disk."""

import xarray as xr
from areas.campaigns import TINY
from harness.bench import CLI
from harness.routes import CONFIGS, campaign, study_of

METHODS = {
    "Patani et al., `patani2021.toml`": ("patani2021", {}),
    "The default, `showcase.toml`": ("showcase", {}),
    "The default, on 60 truths": ("showcase", {"validation.truths": 60}),
    "With chains on the surrogate": ("showcase", {"calibration.method": "mcmc"}),
    "With three rounds of refinement": ("showcase", {"refinement.rounds": 3}),
    "**The smoother, `showcase_smoother.toml`**": ("showcase_smoother", {}),
}
REHEARSAL = TINY | {"validation": {"truths": 2, "members": 40}, "refinement.runs": 100}


def rows(bench):
    out = bench.folder()  # one for all, so that they share what runs they can
    for name, (stem, own) in METHODS.items():
        config = CONFIGS / f"{stem}.toml"
        changes = {"seed": bench.seed, "validation.truths": 36} | own | bench.pick({}, REHEARSAL)
        campaign(CLI, config, changes, out, verb="validate", ranks=bench.options.ranks)
        summary = xr.load_dataset(out / "validation.nc", group="summary")
        found = summary.to_dataframe().set_index("label")
        thickness, fractions = (
            f"{100 * row.inside / row['count']:.0f} ± {row.coverage_error:.0%}"
            for _, row in found.loc[["thickness", "all fractions"]].iterrows()
        )
        yield {
            "Method": name,
            "Runs": f"{sum(study_of(config, changes).planned_runs().values()):,}",
            "Thicknesses held": thickness,
            "Fractions held": fractions,
            "CRPS: thickness": f"{found.crps['thickness']:.3f}",
            "Fractions": f"{found.crps['all fractions']:.3f}",
            "All": f"{found.crps['all']:.3f}",
            "The prior's": f"{found.prior_crps['all']:.3f}",
        }
