"""`stratcal simulate` on fresh members: its error and its cost, against a plain reference program.

python benchmarks/basin.py --reference PATH/reference.py [--device cuda]

The reference is a module whose `outputs(run(values, steps_per_layer))` gives the 506 outputs.
"""

import argparse
import importlib.util
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from showcase import CONFIG, timed_command, write_members

JUDGED = 16
BASELINE_STEPS, CONVERGED_STEPS = 64, 1024


def load_reference(path):
    spec = importlib.util.spec_from_file_location("reference", path)
    sys.modules["reference"] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return lambda members, steps: np.array(
        [module.outputs(module.run(row, steps)) for row in members]
    )


def describe_errors(found, converged):
    squares = (found - converged) ** 2
    wells = squares[:, 256:].reshape(len(found), -1, 5)
    means = squares[:, :256].mean(1), wells[..., 0].mean(1), wells[..., 1:].mean((1, 2))
    return "map {:.2f} m, sub-levels {:.2f} m, fractions {:.4f}".format(*np.sqrt(means).mean(1))


def main(options, scratch):
    table = scratch / "table.csv"

    def simulate(count):
        members = write_members(scratch / "members.csv", count, options.seed)
        arguments = (
            "--members",
            scratch / "members.csv",
            "--table",
            table,
            "--device",
            options.device,
        )
        return members, timed_command("simulate", CONFIG, *arguments)

    simulate(1)  # compiles
    members, few = simulate(JUDGED)
    found = np.loadtxt(table, delimiter=",", skiprows=1)
    each = (simulate(JUDGED + options.members)[1] - few) / options.members

    reference = load_reference(options.reference)
    reference(members[:1], 1)  # compiles
    began = time.perf_counter()
    baseline = reference(members, BASELINE_STEPS)
    baseline_each = (time.perf_counter() - began) / JUDGED
    print(f"stratcal: {JUDGED} members in {few:.2f} s, then {1000 * each:.1f} ms each")
    print(f"reference at {BASELINE_STEPS} steps: {1000 * baseline_each:.0f} ms each")
    print(f"speed: {baseline_each / each:.1f}x the reference", flush=True)
    converged = reference(members, CONVERGED_STEPS)
    print(f"error of stratcal: {describe_errors(found, converged)}")
    print(f"error of the reference: {describe_errors(baseline, converged)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reference", type=Path, required=True)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--members", type=int, default=1000, help="how many to time")
    parser.add_argument("--seed", type=int, default=2027)
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
