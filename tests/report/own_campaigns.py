"""Users' own models, with numbers of every size and awkward names."""

import json

AWKWARD = "<b>R&D</b> $x^$"
MIXED = {
    "config.toml": f"""
title = "Mixed"
[model]
kind = "function"
function = "model.py:run"
[model.parameters]
rate = {{ log_uniform = [1e-11, 1e-7], unit = "1/s" }}
stock = {{ uniform = [1e7, 5e7], unit = "$", group = "<money>" }}
idle = {{ normal = {{ mean = 0, sd = 1 }} }}
[model.outputs.flux]
unit = "mol/s"
sites = ["{AWKWARD}", "far"]
axis = "time"
axis_unit = "s"
at = [1, 10, 100, 1000, 10000]
[model.outputs.cost]
unit = "$"
sites = ["A", "B", "C"]
[model.outputs.share]
[observations.flux]
sites = ["{AWKWARD}"]
at = [1, 10, 100]
error = 2e-9
[observations.cost]
sites = ["A", "B"]
error = 1e4
[truth]
file = "truth.csv"
[calibration]
method = "smoother"
members = 60
""",
    "model.py": """
import numpy as np

def run(rate, stock, idle, time):
    flux, cost = rate * np.outer([1, 2], time), stock * np.arange(1, 4)
    return {"flux": flux, "cost": cost, "share": 1e-7 * (rate / 1e-9) ** 0.5}
""",
    "truth.csv": "rate,stock,idle\n2e-9,3e7,0.5\n",
}
LONE = {
    "config.toml": """
title = "Lone"
[model]
kind = "function"
function = "model.py:run"
[model.parameters]
level = { uniform = [0, 10] }
[model.outputs.twice]
[observations.twice]
values = 4
error = 0.1
[calibration]
method = "smoother"
members = 60
""",
    "model.py": """
def run(level):
    if level > 9:
        raise ValueError(f"<overflow> at {level}")
    return 2 * level
""",
}


def crowded(parameters=500, sites=300, points=16, scalars=40):
    names = [f"conductivity_of_a_layer_with_a_very_long_name_{n}" for n in range(parameters)]
    places = [f"{AWKWARD} station with a long name {n}" for n in range(sites)]
    lines = ['title = "Crowded"', '[model]\nkind = "function"\nfunction = "model.py:run"']
    lines += ["[model.parameters]"]
    lines += [f'{p} = {{ uniform = [0, 1], group = "g{n % 9}" }}' for n, p in enumerate(names)]
    lines += [f"[model.outputs.curve]\nsites = {json.dumps(places)}\nsize = {points}"]
    lines += [f"[model.outputs.level]\nsites = {json.dumps(places)}"]
    for quantity in ("curve", "level"):
        lines += [f"[observations.{quantity}]\nsites = {json.dumps(places[::2])}\nerror = 0.1"]
    for n in range(scalars):
        lines += [f"[model.outputs.q{n}]", *[f"[observations.q{n}]\nerror = 0.1"] * bool(n % 8)]
    lines += ['[truth]\nfile = "truth.csv"\n[calibration]\nmethod = "smoother"\nmembers = 100']
    model = f"""
import numpy as np

def run(**given):
    values = np.resize(list(given.values()), {sites})
    outputs = {{"curve": np.outer(values, np.arange({points})), "level": values}}
    return outputs | {{f"q{{n}}": values[n] for n in range({scalars})}}
"""
    truth = ",".join(f"{0.2 + 0.06 * (n % 11):g}" for n in range(parameters))
    files = "\n".join(lines), model, f"{','.join(names)}\n{truth}\n"
    return dict(zip(("config.toml", "model.py", "truth.csv"), files, strict=True))
