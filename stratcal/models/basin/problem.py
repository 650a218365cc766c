"""A basin, its data and the sites to predict, posed as a problem."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from stratcal.errors import InputError, suggestion
from stratcal.formats.sites import Site, read_sites
from stratcal.formats.source import Source
from stratcal.models.basin.coarse import CoarseBasin
from stratcal.models.basin.data import by_ages, known_lithologies, map_data, usable_wells, well_data
from stratcal.models.basin.data_schema import DataSet, MapData, Sites, WellData
from stratcal.models.basin.model import Basin
from stratcal.models.basin.readings import Readings
from stratcal.models.basin.schema import BasinSettings
from stratcal.models.basin.totals import whole_columns
from stratcal.problem.model import Problem
from stratcal.problem.observations import Datum, Observations


def basin_problem(settings: BasinSettings, sites: Sites, datasets: dict[str, DataSet]) -> Problem:
    wells, remarks = {}, []
    for name, given in datasets.items():
        if isinstance(given, WellData) and given.file:
            wells[name], remark = usable_wells(given, settings, f"observations.{name}")
            remarks.append(remark)
    intervals = [one for found in wells.values() for well in found for one in well.intervals]
    basin = Basin(settings, [age for one in intervals for age in (one.base_age, one.top_age)])
    readings = Readings(basin)
    listed = _listed_sites(sites)
    _refuse_namesakes([*listed, *(well.site for found in wells.values() for well in found)], basin)
    places = {site.name: basin.grid.locate(site) for site in listed}
    shown = known_lithologies(sites.lithologies, settings, "sites")
    # Measured intervals have no numbers, so beside them the declared ones go by their ages too.
    levels = {
        by_ages(span) if wells else f"level{number}": span
        for number, span in enumerate(pairwise(settings.intervals or settings.ages), 1)
    }

    def column(
        site: str, spans: dict[str, tuple[float, float]], lithologies: list[str]
    ) -> list[int]:
        return [
            readings.at_site(f"{site}_{label}_{quantity}", site, places[site], quantity, span)
            for label, span in spans.items()
            for quantity in ("thickness", *lithologies)
        ]

    def synthetic_wells(given: WellData, key: str) -> Iterator[Datum]:
        for site in given.sites or ():
            if site not in places:
                raise InputError(
                    f"{key}.sites: [sites] has no '{site}'; {suggestion(site, places)}"
                )
            fitted = shown if given.lithologies is None else given.lithologies
            for output in column(site, levels, known_lithologies(fitted, settings, key)):
                is_fraction = readings.outputs[output].unit == "1"
                error = given.fraction_error if is_fraction else given.thickness_error
                yield Datum(output, np.nan, error)
            for label, span in levels.items() if given.water_depth_error else ():
                name = f"{site}_{label}_water_depth"
                output = readings.at_site(name, site, places[site], "water_depth", span)
                yield Datum(output, np.nan, given.water_depth_error or 0)

    readings.on_map("thickness", np.arange(basin.grid.cells))
    predicted = [output for site in places for output in column(site, levels, shown)]
    data: dict[str, list[Datum]] = {}
    for name, given in datasets.items():
        key = f"observations.{name}"
        if isinstance(given, MapData):
            data[name] = map_data(given, readings, key)
        elif given.file:
            data[name] = list(well_data(given, wells[name], readings))
        else:
            data[name] = list(synthetic_wells(given, key))
    tabled = np.arange(len(readings.outputs))
    whole = {"total": (settings.ages[0], settings.ages[-1])}
    predicted += [output for site in places for output in column(site, whole, shown)]
    observations = Observations.of(data, datasets, readings.outputs)
    totals = dict(whole_columns(observations, readings))
    wanted = np.unique(predicted).astype(int)
    return Problem(
        basin,
        readings.outputs,
        readings.observer(),
        observations,
        wanted,
        tabled,
        remarks,
        coarse=CoarseBasin(basin, settings.grid.coarsening),
        totals=totals,
    )


def _listed_sites(sites: Sites) -> list[Site]:
    listed = read_sites(Source(sites.file, sites.sheet), sites.coordinates) if sites.file else []
    for name, position in sites.at.items():
        if any(site.name == name for site in listed):
            raise InputError(f"sites.at.{name}: {sites.file} has that name too; rename one of them")
        listed.append(position.site(name, f"sites.at.{name}"))
    return listed


def _refuse_namesakes(sites: list[Site], basin: Basin) -> None:
    first_of: dict[str, Site] = {}
    for site in sites:
        first = first_of.setdefault(site.name, site)
        if basin.grid.locate(first) != basin.grid.locate(site):
            raise InputError(
                f"{site.place}: '{site.name}' is somewhere else at {first.place}; "
                "give both one position, or rename one"
            )
