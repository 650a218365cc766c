"""The aquifer on fresh members, against MODFLOW 6 and a plain reference program."""

import numpy as np
import pandas as pd
from harness.processes import case
from harness.routes import AQUIFER, bare_model, prior_members, simulate, write_config
from harness.rows import Peer, Row, rms

SPE10_CELL_KM = 0.00762, 0.000762
MODFLOW, PLAIN = "MODFLOW 6", "A direct solve and streamlines"


def gaps(differences):
    return f"curves differ by {rms(differences):.4f} RMS and {abs(differences).max():.3f} at most"


def against_modflow(bench, config, members):
    """Its seconds for a member, and how its answers differ."""
    given = bench.options.mf6, bench.folder(), config, members.to_numpy(), bench.pick(8192, 512)
    found = bench.options.mf6 and bench.peer("modflow:compare", *given)
    if not found:
        return None, ""
    seconds, curves, heads = found
    return seconds, f"{gaps(curves)}; heads by {abs(heads).max():.0e}"


def spe10(bench):
    """Flow from end to end of the section, whose cells are ten times as long as they are high."""
    text = (bench.options.spe10 / "PERM_SPE10MODEL1.INC").read_text()
    k = np.array(text.split("PERMX")[1].split("/")[0].split(), float).reshape(20, 100)
    (j, i), (dx, dy), file = np.indices(k.shape), SPE10_CELL_KM, bench.scratch / "spe10.csv"
    points = np.stack([(i + 0.5) * dx, (j + 0.5) * dy, k[::-1]], axis=-1).reshape(-1, 3)
    np.savetxt(file, points, delimiter=",", header="x_km,y_km,k", comments="")
    model = {
        "kind": "aquifer",
        "grid": {"nx": 100, "ny": 20, "size_km": (100 * dx, 20 * dy)},
        "porosity": 0.2,
        "thickness_m": 10,
        "rate_m3_per_year": 400_000,
        "times": {"step": 0.02, "until": 1, "forecast": 2},
        "spill": {"west": (0, 20 * dy)},
        "wells": {"outlet": {"east": (0, 20 * dy)}},
        "field": {"map": {"file": file, "holds": "k"}},
    }
    return write_config(bench.folder(), model=model)


def rows(bench):
    members = prior_members(bench, AQUIFER, {}, 10_000)
    each, words = against_modflow(bench, AQUIFER, members[: bench.pick(4, 1)])
    timed_members = members[: bench.pick(1000, 4)]
    fine = case(bare_model, AQUIFER, {}, timed_members, 1)
    yield Row("A member, 128 x 128", "Kernel", 1, "", fine, Peer(MODFLOW, each), words)

    seconds, expected = (
        bench.reference("aquifer", members[: bench.pick(32, 2)].to_numpy()) or (None,) * 2
    )
    coarse = case(bare_model, AQUIFER, {}, timed_members, 1, "coarse")
    for name, cost in ("The same", fine), ("The same, upscaled to 32 x 32", coarse):
        words = gaps(cost.value[: len(expected)] - expected) if seconds else ""
        yield Row(name, "Kernel", 1, "", cost, Peer(PLAIN, seconds), words)

    if bench.options.spe10:
        section, same = spe10(bench), pd.DataFrame(index=timed_members.index)
        seconds, words = against_modflow(bench, section, same[:1])
        cost = case(bare_model, section, {}, same, 1)
        yield Row("SPE10 model 1, 100 x 20", "Kernel", 1, "", cost, Peer(MODFLOW, seconds), words)
    else:
        yield Row("SPE10 model 1", "Kernel", 1, "", None, Peer("Its file", None))

    for route, count in bench.cases(1000, 4):
        cost = simulate(bench, route, AQUIFER, {}, members[:count])
        yield Row("`simulate`", route, count, "members", cost, Peer(MODFLOW, each and each * count))
    for nx, ny in bench.pick([(160, 96), (480, 320)], [(96, 32)]):
        changes = {"model.grid.nx": nx, "model.grid.ny": ny}
        cost = case(bare_model, AQUIFER, changes, members[: bench.pick(100, 2)], 1)
        yield Row("A member on another grid", "Kernel", nx * ny, "cells", cost)
