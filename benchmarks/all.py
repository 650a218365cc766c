"""Runs the benchmarks, and rewrites their tables in docs/. performance.md explains them."""

import argparse
import compileall
import os
import secrets
import shutil
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

# Before NumPy loads, and for every process that is started. Idle threads spin, and would count.
os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")

from harness import tables
from harness.bench import Bench
from harness.rows import FLAG

# Each module's `rows(bench)` yields the rows of the table that has its name.
AREAS, STUDIES = (
    {path.stem: f"{package}.{path.stem}" for path in sorted(Path(__file__).parent.glob(pattern))}
    for package, pattern in [("areas", "areas/*.py"), ("studies", "studies/*.py")]
)
MODULES = AREAS | STUDIES


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=MODULES, metavar="NAME", help=", ".join(MODULES))
    add("--all", action="store_true", help=f"also the long studies: {', '.join(STUDIES)}")
    add("--quick", action="store_true", help="a rehearsal at tiny sizes, which writes nothing")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="a fresh one if left out")
    add("--ranks", type=int, default=2, help="of whole campaigns")
    add("--reference", type=existing, help="a folder with basin/ and aquifer/reference.py")
    add("--mf6", type=existing, default=shutil.which("mf6"), help="the MODFLOW 6 program")
    add("--spe10", type=existing, help="a folder with PERM_SPE10MODEL1.INC")
    add("--peer-python", type=existing, help="another Python, for peers that this one lacks")
    return parser.parse_args()


def existing(path):
    if not Path(path).exists():
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return Path(path).absolute()


def measure(name, options):
    """Prints the table as it grows, and returns its flagged rows."""
    began, rows = time.monotonic(), []
    print(f"\n## {name}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for row in import_module(MODULES[name]).rows(Bench(options, Path(scratch))):
            rows.append(row)
            print(*tables.lines(rows)[-1 if rows[1:] else 0 :], sep="\n", flush=True)
    seconds = time.monotonic() - began
    print(f"{name} took {seconds:.0f} s")
    if not options.quick:
        tables.rewrite(name, rows, options.seed)
    return [line for line in tables.lines(rows) if FLAG in line]


def main(options):
    flagged, failed = [], []
    print(f"Seed {options.seed}")
    # As pip does for an installed package, and so for the peers.
    compileall.compile_dir(Path(__file__).parents[1] / "stratcal", quiet=1)
    for name in options.only or (MODULES if options.all else AREAS):
        try:
            flagged += measure(name, options)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    print(f"\n## {len(flagged)} flagged", *flagged, sep="\n")
    if failed:
        raise SystemExit(f"Failed, and their tables are unchanged: {' '.join(failed)}")


if __name__ == "__main__":
    main(arguments())
