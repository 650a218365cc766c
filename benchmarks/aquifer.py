"""The aquifer model's speed and answers, against MODFLOW 6 and a plain reference program.

python benchmarks/aquifer.py [--mf6 PATH] [--spe10 PERM_SPE10MODEL1.INC] [--reference reference.py]

The reference is a module whose `curves(exp(kle_basis() @ theta))` gives the 100 outputs.
All times are CPU times. Without options, only the growth with the number of cells is measured.
"""

import argparse
import importlib.util
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import numpy as np
from aquifer_modflow import modflow_run

from stratcal.models.aquifer.maps import member_maps
from stratcal.models.aquifer.problem import aquifer_problem
from stratcal.models.aquifer.schema import AquiferSettings

CONFIG = Path(__file__).parents[1] / "configs" / "aquifer.toml"
TIMED_PARTICLES, CONVERGED_PARTICLES = 512, 8192
SPE10_CELL_KM = 0.00762, 0.000762


def problem_with(**changes):
    table = tomllib.loads(CONFIG.read_text())["model"] | changes
    return aquifer_problem(AquiferSettings.model_validate(table), {})


def seconds_each(problem, model, members):
    """A call for each member, as a single chain would make them."""
    model.simulate(members[:1], "cpu")
    began = time.process_time()
    for values in members:
        problem.observe(model.simulate(values[None], "cpu"))
    return (time.process_time() - began) / len(members)


def describe(errors):
    return f"{np.sqrt(np.mean(errors**2)):.5f} RMS, {abs(errors).max():.4f} at most"


def against_reference(path, members):
    spec = importlib.util.spec_from_file_location("aquifer_reference", path)
    sys.modules[spec.name] = reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    basis, problem = reference.kle_basis(), problem_with()
    expected = [reference.curves(np.exp(basis @ theta)).ravel() for theta in members]
    for name, model in ("fine", problem.model), ("coarse", problem.coarse):
        found = problem.observe(model.simulate(members, "cpu"))[:, problem.tabled]
        each = 1000 * seconds_each(problem, model, members)
        print(f"{name}: {each:.3f} ms; off the reference by {describe(found - expected)}")


def against_modflow(program, problem, members, scratch, label):
    model, theirs, ours, curves, heads = problem.model, [], [], [], []
    for values in members:
        theirs.append(modflow_run(program, scratch, model, values, TIMED_PARTICLES).seconds)
        ours.append(seconds_each(problem, model, np.tile(values, (200, 1))))
        converged = modflow_run(program, scratch, model, values, CONVERGED_PARTICLES)
        curves.append(model.simulate(values[None], "cpu")["curves"][0] - converged.curves)
        heads.append(member_maps(model, values).head - converged.head)
    slow, fast = 1000 * np.mean(theirs), 1000 * np.mean(ours)
    print(f"{label}: MODFLOW {slow:.0f} ms, stratcal {fast:.3f} ms, {slow / fast:.0f}x")
    print(f"  curves differ by {describe(np.array(curves))}; heads by {np.abs(heads).max():.1e}")


def spe10_problem(path, scratch):
    """Flow from end to end of the section, whose cells are ten times as long as they are high."""
    k = np.array(path.read_text().split("PERMX")[1].split("/")[0].split(), float).reshape(20, 100)
    (j, i), (dx, dy), file = np.indices(k.shape), SPE10_CELL_KM, scratch / "spe10.csv"
    rows = np.stack([(i + 0.5) * dx, (j + 0.5) * dy, k[::-1]], axis=-1).reshape(-1, 3)
    np.savetxt(file, rows, delimiter=",", header="x_km,y_km,k", comments="")
    return problem_with(
        grid={"nx": 100, "ny": 20, "size_km": (100 * dx, 20 * dy)},
        coarse=None,
        spill={"west": (0, 20 * dy)},
        wells={"outlet": {"east": (0, 20 * dy)}},
        field={"map": {"file": file, "holds": "k"}},
    )


def growth(members):
    for n in 64, 128, 256, 512:
        problem = problem_with(grid={"nx": n, "ny": n})
        each = seconds_each(problem, problem.model, members)
        print(f"{n} x {n}: {1000 * each:.2f} ms, {1e9 * each / n**2:.0f} ns a cell", flush=True)


def main(options, scratch):
    members = np.random.default_rng(options.seed).standard_normal((options.members, 20))
    if options.reference:
        against_reference(options.reference, members)
    if options.mf6:
        against_modflow(options.mf6, problem_with(), members[:4], scratch, "128 x 128")
    if options.spe10:
        section = spe10_problem(options.spe10, scratch)
        against_modflow(options.mf6, section, np.zeros((1, 0)), scratch, "SPE10")
    growth(members)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mf6", type=Path, help="the MODFLOW 6 program")
    parser.add_argument("--spe10", type=Path, help="needs --mf6")
    parser.add_argument("--reference", type=Path)
    parser.add_argument("--members", type=int, default=64)
    parser.add_argument("--seed", type=int, default=2027)
    arguments = parser.parse_args()
    if arguments.spe10 and not arguments.mf6:
        parser.error("--spe10 is judged against MODFLOW, so give --mf6 too")
    with tempfile.TemporaryDirectory() as folder:
        main(arguments, Path(folder))
