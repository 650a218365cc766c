"""What stratcal adds to the runs of a user's own function or program."""

import runpy
import subprocess

from harness.bench import CLI
from harness.processes import timed
from harness.routes import campaign, in_stages, prior_members, simulate, write_config
from harness.rows import Floor, Row, duration

NAMES = [f"k{number}" for number in range(10)]
PRIORS = {"parameters": {name: {"uniform": [1, 2]} for name in NAMES}}
SOURCE = """import numpy as np
def model(k0, **others):
    return np.multiply.outer(k0, np.arange(1.0, 11))
"""
FUNCTION = {"kind": "function", "function": "model.py:model", "outputs": {"y": {"sites": NAMES}}}
PROGRAM = {
    "kind": "program",
    "command": ["cp", "in.csv", "out.csv"],
    "templates": {'"in.csv"': "in.tpl"},
    "outputs": {"y": {"file": "out.csv", "sites": NAMES}},
}
MODELS = {
    "A batched function": (FUNCTION | {"batch": True}, 20_000),
    "A function of one member": (FUNCTION, 5000),
    "A program": (PROGRAM, 200),
}


def alone(model, members, folder):
    if model is PROGRAM:
        copy = ["cp", "in.tpl", "bare.csv"]
        return timed(lambda: [subprocess.run(copy, cwd=folder, check=True) for _ in members.index])[
            0
        ]
    function = runpy.run_path(folder / "model.py")["model"]
    if model.get("batch"):
        return timed(function, **{name: members[name].to_numpy() for name in NAMES})[0]
    each = members.to_dict("records")
    return timed(lambda: [function(**member) for member in each])[0]


def row(name, route, count, cost, floor):
    added = duration(max(cost.seconds - floor.seconds, 0) / count)
    return Row(name, route, count, "runs", cost, floor, f"adds {added} a run")


def rows(bench):
    folder = bench.scratch
    (folder / "model.py").write_text(SOURCE)
    fields = ",".join(f"{{{{ {name} }}}}" for name in NAMES)
    (folder / "in.tpl").write_text(f"{','.join(NAMES)}\n{fields}\n")
    data = {"y": {"values": dict.fromkeys(NAMES, 1.5), "error": 1}}
    for name, (model, usual) in MODELS.items():
        config = write_config(folder, model=model | PRIORS, observations=data)
        members, floors = prior_members(bench, config, {}, 10 * usual), {}
        for route, count in bench.cases(usual, 50):
            floors[count] = Floor("A plain loop", alone(model, members[:count], folder))
            cost = simulate(bench, route, config, {}, members[:count])
            yield row(f"{name}: `simulate`", route, count, cost, floors[count])
        for count, floor in floors.items():
            out = bench.folder()
            changes = {
                "screening": {"trajectories": 2},
                "surrogate": {"runs": count, "control_runs": 40, "degree": 1},
                "refinement": {"rounds": 0},
                "calibration": {"members": 25},
            }
            cost = in_stages(campaign(CLI, config, changes, out), out, "training")
            yield row(f"{name}: a stage of `run`, stored", CLI, count, cost, floor)
