"""The sparse fit and its evaluation, against OpenTURNS' LARS."""

from dataclasses import replace

import numpy as np
from harness.bench import API, CLI
from harness.problems import Fitted
from harness.processes import case, timed
from harness.routes import campaign, in_stages
from harness.rows import Floor, Peer, Row, flagged

import stratcal

STAGES = "candidates|terms|fit"
PEER_OUTPUTS = [0, 1]
PEER = f"OpenTURNS, from {len(PEER_OUTPUTS)} outputs"


def evaluate(out, model, count, calls):
    surrogate, points = stratcal.load_surrogate(out), model.draw(count)
    surrogate.array(points[:1])  # loads its compiled code
    return timed(lambda: [surrogate.array(each).shape for each in np.split(points, calls)])[0], None


def accuracy(out, points, model, theirs):
    exact = model(points)[:, PEER_OUTPUTS]
    ours = stratcal.load_surrogate(out).array(points)[:, PEER_OUTPUTS]
    ratios = np.linalg.norm(ours - exact, axis=0) / np.linalg.norm(theirs - exact, axis=0)
    words = f"error {ratios.mean():.2f} of the peer's on average, {ratios.max():.2f} at most"
    return flagged(words, ratios.mean() > 1.1)


def rows(bench):
    first = Fitted.of(bench)
    model, points = first.model, first.model.draw(2000)
    found = bench.peer("lars:fit", model, first.runs, PEER_OUTPUTS, points)
    fitting, calling, theirs = found or (None, None, None)

    for route, outputs in bench.cases(model.outputs, model.outputs):
        config, out = (
            replace(model, outputs=outputs).config(bench.folder(), first.runs),
            bench.folder(),
        )
        cost = in_stages(campaign(route, config, {}, out), out, STAGES)
        words = accuracy(out, points, model, theirs) if found and outputs == model.outputs else ""
        name = f"Fit: {model.inputs} inputs, {first.runs:,} runs"
        yield Row(
            name, route, outputs, "outputs", cost, Peer(PEER, found and fitting * outputs), words
        )
    for runs in bench.sizes(first.runs, 150):
        # Another seed, or the usual size would be found stored.
        changes = {"surrogate.runs": runs, "seed": bench.seed + 1}
        cost, _ = first.changed(bench, CLI, changes, STAGES)
        yield Row(f"Fit: {model.outputs} outputs", CLI, runs, "runs", cost)

    for count in bench.sizes(10_000, 100):
        peer = Peer(PEER, found and calling * count * model.outputs)
        cost = case(evaluate, first.out, model, count, 1)
        yield Row("Evaluation, in one call", API, count, "points", cost, peer)
    floor = Floor("The same in one call", cost.seconds * 1000 / count)
    cost = case(evaluate, first.out, model, 1000, 1000)
    yield Row("Evaluation, a call for each", API, 1000, "points", cost, floor)
