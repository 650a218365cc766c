"""Chooses what to export, and where each file goes."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from stratcal.campaign.commands.overwriting import check_outputs
from stratcal.campaign.export.maps import export_maps
from stratcal.campaign.export.strata import write_cf, write_paraview
from stratcal.campaign.export.wells import check_step, write_well
from stratcal.errors import InputError
from stratcal.formats.maps.writers import MAP_WRITERS, Nodes
from stratcal.formats.safe_names import identifiers
from stratcal.report.basin.cube import Cube
from stratcal.report.basin.facies import Facies
from stratcal.report.view.results import Results
from stratcal.report.view.stored import SIMULATION_NAME
from stratcal.report.wording import count
from stratcal.store.results import FILE_NAME, read_results


def export(given: Path, out: Path | None, map_format: str, step: float) -> str:
    """Returns what was written, in words."""
    source = _source(given)
    results = _read(source)
    folder = out or source.parent / "export" / source.stem
    cube, facies, grid, sites = Cube.of(results), Facies(results), results.grid, results.sites
    check_step(cube, step)
    writers: dict[Path, Callable[[Path], None]] = {
        folder / "strata.nc": partial(write_cf, results=results, cube=cube, facies=facies),
        folder / "strata.vts": partial(write_paraview, results=results, cube=cube, facies=facies),
    }
    nodes = Nodes.of_cells(1000 * grid.x, 1000 * grid.y, 1000 * grid.dx)
    maps = list(export_maps(results, cube, facies))
    for name, values, remark in maps:
        writers[folder / "maps" / f"{name}.{map_format}"] = partial(
            MAP_WRITERS[map_format], nodes=nodes, values=values, remark=remark
        )
    columns = cube.at(results, sites.x.to_numpy(), sites.y.to_numpy())
    codes = facies.codes(columns)
    for at, name in enumerate(identifiers(sites.site)):
        # The prefix keeps a well called NUL or -rf harmless.
        writers[folder / "wells" / f"well_{name}.las"] = partial(
            write_well, results=results, cube=columns, facies=facies, codes=codes, at=at, step=step
        )
    inputs = map(Path, json.loads(results.tree.attrs["input_files"]))
    check_outputs(writers, [source, *inputs])
    for path, write in writers.items():
        write(path)
    wells = count(len(sites), "well")
    return f"Wrote strata.nc, strata.vts, {len(maps)} maps and {wells} to {folder}"


def _source(given: Path) -> Path:
    for path in (given, given / FILE_NAME, given / SIMULATION_NAME):
        if path.is_file():
            return path
    raise InputError(
        f"{given} has no {FILE_NAME} or {SIMULATION_NAME}; name the folder that `stratcal run` or "
        "`stratcal simulate` wrote to"
    )


def _read(source: Path) -> Results:
    tree = read_results(source.parent, source.name)
    if "basin" not in tree.children:
        raise InputError(
            f"{source} holds no strata; name the {FILE_NAME} or {SIMULATION_NAME} of a basin"
        )
    return Results(tree)
