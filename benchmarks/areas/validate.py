"""`validate`, against a campaign for each truth that reuses the surrogate."""

import shutil

import xarray as xr
from harness.bench import CLI
from harness.problems import Curved
from harness.routes import campaign, stratcal_command
from harness.rows import Peer, Row

SIZE = {"calibration": {"members": 100}, "validation.members": 100}


def rows(bench):
    model, fitted = Curved(bench.pick(7, 3), 45, bench.seed), bench.folder()
    config = model.config(bench.folder(), bench.pick(500, 60), blind=10)
    campaign(CLI, config, {}, fitted)

    def copy():
        return shutil.copytree(fitted, bench.folder(), dirs_exist_ok=True)

    for route, truths in bench.cases(30, 2):
        one, out = campaign(route, config, SIZE, copy()), copy()
        cost = campaign(
            route,
            config,
            SIZE | {"validation.truths": truths},
            out,
            verb="validate",
            synthetic=True,
        )
        summary = xr.load_dataset(out / "validation.nc", group="summary")
        words = f"the 90% bands hold {float(summary.inside.sum() / summary['count'].sum()):.1%}"
        peer = Peer("A `run` for each truth", one.seconds * truths)
        yield Row("`validate`", route, truths, "truths", cost, peer, words)
        if route == CLI:
            (out / "results.nc").unlink()
            yield Row("Its page", CLI, truths, "truths", stratcal_command("report", out, {}))
