"""The wells that a config names, from their files and logs."""

from collections.abc import Iterable, Sequence

from stratcal.errors import InputError, abridged, suggestion
from stratcal.formats.source import Source
from stratcal.formats.wells import Well, WellKeys, read_sites, read_wells
from stratcal.formats.wells.las import read_log
from stratcal.formats.wells.log_fractions import ByCode, ByShaleVolume, Reading, with_log
from stratcal.formats.wells.mixes import Mix
from stratcal.models.basin.file_schema import Logs, WellFile


def wells_in_files(
    given: WellFile, lithologies: Sequence[str], water_depths: bool, key: str
) -> list[Well]:
    _lithologies_in(given.lithology_map.values(), lithologies, f"{key}.lithology_map")
    heads = Source(given.locations, given.locations_sheet) if given.locations else None
    keys = WellKeys(
        given.coordinates,
        given.age_unit,
        given.depth_unit,
        given.age_column,
        given.depth_column,
        given.positive,
        given.lithology_map,
        read_sites(heads, given.coordinates) if heads else None,
    )
    wells: dict[str, Well] = {}
    for file in given.file or ():
        for well in read_wells(Source(file, given.sheet), lithologies, water_depths, keys):
            if (first := wells.setdefault(well.site.name.casefold(), well)) is not well:
                raise InputError(
                    f"{well.site.place}: well '{well.site.name}' is also at {first.site.place}; "
                    "keep each well in one file"
                )
    return list(wells.values())


def with_logs(
    wells: list[Well], given: Logs, lithologies: Sequence[str], key: str
) -> tuple[list[Well], str]:
    """The wells with their logs' fractions, and a remark on the intervals that these miss."""
    reading: Reading
    if given.codes is not None:
        reading, mixes = ByCode(given.codes), list(given.codes.values())
    else:
        mixes = [given.shale or {}, given.clean or {}]
        reading = ByShaleVolume(mixes[0], mixes[1], given.shale_range)
    shown = _lithologies_in(mixes, lithologies, key)
    by_name = {well.site.name.casefold(): well for well in wells}
    logged, missed = set(), []
    for file in given.file:
        log = read_log(file, given.lithology_curve or given.shale_curve or "", given.depth_unit)
        name = next((n for n in map(str.casefold, log.well_names) if n in by_name), None)
        if name is None:
            raise InputError(
                f"{key}: {file.name} is the log of no listed well; name the file, or its WELL "
                f"line, after one of {abridged([well.site.name for well in wells])}"
            )
        well = by_name[name]
        if name in logged:
            raise InputError(f"{key}: {file.name} is a second log of '{well.site.name}'; keep one")
        logged.add(name)
        by_name[name], uncovered = with_log(well, log, reading, shown, given.least_coverage)
        missed += [f"{well.site.name} {one.base_age:g} to {one.top_age:g} Ma" for one in uncovered]
    if all(by_name[well.site.name.casefold()] == well for well in wells) and missed:
        raise InputError(
            f"{key}: the logs cover no interval that is fitted; give the wells depths with the "
            "logs' datum, check their units, or lower least_coverage"
        )
    remark = f" The logs show too little of {abridged(missed)} to give fractions." if missed else ""
    return list(by_name.values()), remark


def _lithologies_in(mixes: Iterable[Mix], lithologies: Sequence[str], key: str) -> list[str]:
    named = [name for mix in mixes for name in mix]
    for name in (name for name in named if name not in lithologies):
        raise InputError(f"{key}: the model has no '{name}'; {suggestion(name, lithologies)}")
    return [name for name in lithologies if name in named]
