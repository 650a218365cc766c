"""Measured wells and maps, matched to the basin's outputs."""

from collections.abc import Iterator

import numpy as np

from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.wells import Well
from stratcal.models.basin.data_schema import MapData, WellData
from stratcal.models.basin.files import sample_map
from stratcal.models.basin.readings import Readings
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.basin.well_files import wells_in_files, with_logs
from stratcal.problem.observations import Datum


def known_lithologies(listed: list[str] | None, settings: BasinSettings, key: str) -> list[str]:
    for name in listed or ():
        if name not in settings.lithologies:
            remedy = suggestion(name, settings.lithologies)
            raise InputError(f"{key}.lithologies: the model has no '{name}'; {remedy}")
    return list(settings.lithologies) if listed is None else listed


def usable_wells(given: WellData, settings: BasinSettings, key: str) -> tuple[list[Well], str]:
    """The wells, with only the intervals wholly within the model's ages, and a remark on that."""
    assert given.file
    known_lithologies(given.lithologies, settings, key)
    start, end = settings.ages[0], settings.ages[-1]
    wells, rows, cut = [], 0, []
    files = given.file[0].name if len(given.file) == 1 else f"the {len(given.file)} files of wells"
    lithologies = list(settings.lithologies)
    for well in wells_in_files(given, lithologies, bool(given.water_depth_error), key):
        rows += len(well.intervals)
        cut += [
            f"{well.site.name} {one.base_age:g} to {one.top_age:g} Ma"
            for one in well.intervals
            if any(one.top_age < age < one.base_age for age in (start, end))
        ]
        inside = [one for one in well.intervals if start >= one.base_age and one.top_age >= end]
        if inside and inside[0] is well.intervals[0]:
            is_dated = inside[0].ends_at_pick and inside[0].base_age == start
            if given.deepest_row is None and not is_dated:
                raise InputError(
                    f"{inside[0].place}: the deepest row of '{well.site.name}' may end where "
                    f'drilling stopped; in [{key}] set deepest_row = "total_depth" to leave such '
                    'rows out, or deepest_row = "dated" to fit them'
                )
            inside = inside[given.deepest_row == "total_depth" :]
        wells.append(Well(well.site, inside))
    if not any(well.intervals for well in wells):
        raise InputError(
            f"{key}: no interval of {files} lies within {start:g} to {end:g} Ma; "
            "check model.ages, and the unit of the wells' ages"
        )
    used = sum(len(well.intervals) for well in wells)
    remark = f"{used} of the {rows} rows of {files} lie in the model's ages and are fitted."
    if cut:
        remark += f" Left out for reaching past them: {abridged(cut)}."
    if unused := [well.site.name for well in wells if not well.intervals]:
        remark += f" Wells with no row fitted: {abridged(unused)}."
    if given.logs:
        wells, missed = with_logs(wells, given.logs, lithologies, f"{key}.logs")
        remark += missed
    wanted = set(lithologies if given.lithologies is None else given.lithologies)
    if wanted and not any(wanted & set(one.fractions) for well in wells for one in well.intervals):
        remark += (
            f" No fractions are fitted: no row or log gives any of {abridged(sorted(wanted))}."
        )
    return wells, remark


def by_ages(span: tuple[float, float]) -> str:
    return f"{span[0]:g}_to_{span[1]:g}Ma"


def well_data(given: WellData, wells: list[Well], readings: Readings) -> Iterator[Datum]:
    for well in wells:
        site, at = well.site.name, readings.basin.grid.locate(well.site)
        for interval in well.intervals:
            ages = interval.base_age, interval.top_age
            measured: dict[str, tuple[float, ...]] = {}
            if not np.isnan(interval.thickness):
                measured["thickness"] = interval.thickness, given.thickness_error
            if given.water_depth_error and interval.water_depth:
                low, high = interval.water_depth
                measured["water_depth"] = (
                    (low + high) / 2,
                    given.water_depth_error,
                    (high - low) / 2,
                )
            for name, fraction in interval.fractions.items():
                is_listed = given.lithologies is None or name in given.lithologies
                if is_listed and not interval.thickness <= given.hiatus_m:
                    measured[name] = fraction, given.fraction_error
            for quantity, numbers in measured.items():
                name = f"{site}_{by_ages(ages)}_{quantity}"
                yield Datum(readings.at_site(name, site, at, quantity, ages), *numbers)


def map_data(given: MapData, readings: Readings, key: str) -> list[Datum]:
    grid = readings.basin.grid
    first_y, first_x = ((count - 1) % given.every // 2 for count in grid.shape)
    numbers = np.arange(grid.cells).reshape(grid.shape)
    cells = numbers[first_y :: given.every, first_x :: given.every].ravel()
    cells, values = cells[grid.inside[cells]], np.full(grid.cells, np.nan)
    if given.file:
        values = sample_map(grid, given, key, given.quantity)
        cells = cells[np.isfinite(values[cells])]
        if not cells.size:
            raise InputError(
                f"{key}: {given.file.name} has no value in any cell that is taken; "
                "lower every, or check its coordinates against model.grid"
            )
    outputs = readings.on_map(given.quantity, cells)
    return [
        Datum(output, value, given.error)
        for output, value in zip(outputs, values[cells], strict=True)
    ]
