"""Storing and resuming many cheap runs, against one NumPy file that could resume nothing."""

import os

import numpy as np
from harness.driving import Cheap, driven, members
from harness.processes import case, timed
from harness.rows import Floor, Row

from stratcal.store.fingerprint import fingerprint, row_keys
from stratcal.store.index import Index
from stratcal.store.shards import Appender

WORK, PARAMETERS = Cheap(50), 10
RUNS_A_DAY = 96  # of a rank, at 15 minutes each; every rank of every job has its own file


def cheap(driver, count):
    driver.map("cheap", WORK, members(count, PARAMETERS))
    return driver.progress.stages[0].reused


def one_file(folder, count):
    """The seconds to compute and save, and to load."""

    def save():
        with (folder / "all.npy").open("wb") as file:
            np.save(file, WORK(members(count, PARAMETERS))["y"])
            file.flush()
            os.fsync(file.fileno())

    return Floor("`np.save`", timed(save)[0]), Floor(
        "`np.load`", timed(np.load, folder / "all.npy")[0]
    )


def store_as_slow_ranks_would(folder, count):
    shards, name = Index(folder).folder, fingerprint("cheap")
    for portion in np.array_split(members(count, PARAMETERS), count // RUNS_A_DAY):
        appender = Appender(shards)
        for row in portion[:, None]:
            appender.append(name, row_keys("cheap", row), WORK(row))


def measure(name, folder, count, floor):
    cost = case(driven, cheap, folder, count, ranks=2)
    files = sum(path.is_file() for path in folder.rglob("*"))
    return Row(
        name, "Driver", count, "runs", cost, floor, f"{cost.value:,} reused; {files} files left"
    )


def rows(bench):
    for count in bench.pick((100_000, 1_000_000), (1000,)):
        folder, (saving, loading) = bench.folder(), one_file(bench.scratch, count)
        yield measure("Storing runs of 50 outputs", folder, count, saving)
        yield measure("Resuming them", folder, count, loading)
    for count in bench.pick((14_400, 144_000), (200,)):
        store_as_slow_ranks_would(folder := bench.folder(), count)
        yield measure(
            "Resuming runs stored singly", folder, count, one_file(bench.scratch, count)[1]
        )
