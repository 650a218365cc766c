"""The smoother's updates, against iterative_ensemble_smoother."""

from harness.bench import CLI
from harness.problems import Curved, calibrated
from harness.routes import campaign, in_stages
from harness.rows import Peer, Row

from stratcal.methods.calibration.smoother import inflations

STEPS = 6


def measure(bench, name, route, data, members, unit, localise=False):
    model, out = Curved(bench.pick(60, 4), data, bench.seed), bench.folder()
    changes = {
        "calibration": {"method": "smoother", "members": members},
        "smoother": {"steps": STEPS, "localise": localise},
    }
    whole = campaign(route, model.config(bench.folder(), 40), changes, out)
    cost = in_stages(whole, out, "misfit|update.*")
    found = None if localise else bench.peer("es_mda:smooth", model, members, inflations(STEPS))
    seconds, theirs = found or (None, None)
    peer = None if localise else Peer("iterative_ensemble_smoother", seconds)
    job = {"members": members, "data": data}[unit]
    return Row(name, route, job, unit, cost, peer, model.misfits(calibrated(out), theirs))


def rows(bench):
    data, members = bench.pick((250, 300), (12, 50))
    for route, count in bench.cases(members, members):
        yield measure(bench, f"Updates, with {data} data", route, data, count, "members")
    for count in bench.sizes(data, data):
        yield measure(bench, f"Updates of {members} members", CLI, count, members, "data")
    for count in bench.pick((members, 10 * members), (members,)):
        yield measure(bench, "Localised updates", CLI, data, count, "members", localise=True)
