"""Swarms, refinement and chains, all on one surrogate."""

import numpy as np
import xarray as xr
from harness.bench import CLI
from harness.problems import Fitted, calibrated
from harness.rows import Floor, Peer, Row

PEER_CALIBRATIONS, WALKERS = 8, 128


def rows(bench):
    first = Fitted.of(bench)
    model = first.model
    found = bench.peer("swarms:calibrate", first.out, model, bench.pick(PEER_CALIBRATIONS, 1))
    each, theirs = found or (None, None)

    def swarms(name, route, count, misfit):
        changes = {"calibration.members": count, "calibration.misfit": misfit}
        cost, out = first.changed(bench, route, changes, "misfit|swarms")
        peer = Peer(f"pyswarms, from {PEER_CALIBRATIONS}", each and each * count)
        members = calibrated(out)
        words = model.misfits(members, theirs)
        return Row(name, route, count, "members", cost._replace(value=members), peer, words)

    plain = [
        swarms("Swarms", route, count, "likelihood") for route, count in bench.cases(500, WALKERS)
    ]
    yield from plain
    yield swarms("The paper's swarms", CLI, bench.pick(500, 25), "ranges")

    unrefined = plain[0].cost
    for route, runs in bench.cases(300, 60):
        changes = {"refinement": {"rounds": 2, "runs": runs, "tolerance": 0}}
        changes |= {"calibration.members": plain[0].job}
        cost, out = first.changed(bench, route, changes, r"misfit|swarms.*|refit.*")
        words = model.misfits(calibrated(out), unrefined.value, "unrefined")
        floor = Floor("Swarms alone", unrefined.seconds)
        yield Row(
            "Two rounds of refinement, and swarms", route, runs, "runs a round", cost, floor, words
        )

    start, lengths = unrefined.value[:WALKERS], bench.pick((300, 2000), (10, 100))
    found = bench.peer("walkers:on_surrogate", first.out, model, start, *lengths)
    for route, target in bench.cases(2000, 50):
        changes = {"calibration": {"method": "mcmc", "members": target}, "stopping.ess": target}
        cost, out = first.changed(bench, route, changes, "chains")
        facts, members = xr.load_dataset(out / "results.nc", group="calibration"), calibrated(out)
        size, peer = float(facts.attrs["ess"]), Peer("emcee, to the same ESS", None)
        words = ""
        if found:
            warming, each, draws = found
            peer = peer._replace(seconds=warming + each * size)
            gap = np.max(abs(members.mean(0) - draws.mean(0)) / draws.std(0))
            words = f"means within {gap:.2f} deviations of the peer's"
        yield Row("Chains on the surrogate", route, size, "effective samples", cost, peer, words)
