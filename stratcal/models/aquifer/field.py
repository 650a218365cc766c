"""The field of ln k that the config describes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from stratcal.arrays import Floats
from stratcal.errors import InputError
from stratcal.formats.maps import read_map
from stratcal.formats.table import read_table
from stratcal.formats.units import COORDINATES, settled_unit
from stratcal.models.aquifer.grid import Grid
from stratcal.models.aquifer.kernel.field import WIDEST
from stratcal.models.aquifer.schema import (
    MOST_TERMS,
    Expansion,
    FieldMap,
    FieldSettings,
    Measurements,
)
from stratcal.problem.conditioning import Measured, condition
from stratcal.problem.covariances import Correlation, spectrum

KEY = "model.field"
MOST_PATTERN_CELLS, MOST_MEASUREMENTS = 2**26, 2000
IMPLAUSIBLE, OVERSHOOT = 6, 2  # standard deviations
PLANE_UNITS = {unit: km for unit, km in COORDINATES.items() if unit != "degrees"}
SMOOTHNESS = {"squared_exponential": math.inf, "exponential": 0.5}


@dataclass(frozen=True)
class LogField:
    mean: Floats  # (y, x)
    patterns: Floats  # (terms, y, x)
    shares: Floats  # of the unconditioned variance, in these terms and in those left out

    def __call__(self, values: Floats) -> Floats:
        return self.mean + np.tensordot(values, self.patterns, 1)


def build_field(settings: FieldSettings, grid: Grid) -> LogField:
    shape = grid.ny, grid.nx
    mean = (
        _mapped(settings.map, grid) if settings.map else np.full(shape, float(settings.mean or 0))
    )
    if not (given := settings.expansion):
        return LogField(mean, np.zeros((0, *shape)), np.zeros(0))
    lengths = given.length_km[0] / grid.dx, given.length_km[1] / grid.dy
    smoothness = given.smoothness or SMOOTHNESS[given.covariance]
    correlation = Correlation(grid.nx, grid.ny, *lengths, smoothness)
    found = spectrum(correlation)
    terms = _terms(given, found.eigenvalues, grid)
    patterns = math.sqrt(given.variance) * found.leading(terms).patterns
    if given.measurements:
        measured = _measured(given.measurements, grid)
        if not settings.given("mean", "map"):
            mean += measured.values.mean()
        covariance = given.variance * correlation.by_lag()
        mean, patterns = _conditioned(mean, patterns, covariance, measured)
        _require_solvable(mean, f"{KEY}.expansion.measurements", "check them, or raise their error")
    return LogField(mean, patterns, found.eigenvalues)


def _conditioned(
    mean: Floats, patterns: Floats, covariance: Floats, measured: Measured
) -> tuple[Floats, Floats]:
    """Refuses measurements that the prior cannot explain, which kriging would bend to anyway."""
    key, cells = f"{KEY}.expansion.measurements", (measured.rows, measured.columns)
    sd, anomalies = math.sqrt(covariance[0, 0]), measured.values - mean[cells]
    if (farthest := abs(anomalies).max()) > IMPLAUSIBLE * math.hypot(sd, measured.error):
        raise InputError(
            f"{key}: one lies {farthest:.3g} from the field's mean, whose standard deviation is "
            f"{sd:.3g}; put {KEY}.mean or the map in the same unit, or raise the variance"
        )
    kriged, patterns = condition(mean, patterns, covariance, measured)
    overshoot = abs(kriged - mean).max() - farthest
    missed = abs(kriged[cells] - measured.values).max()
    if overshoot > OVERSHOOT * sd or missed > IMPLAUSIBLE * measured.error + 0.01 * sd:
        raise InputError(
            f"{key}: neighbours differ by more than so smooth a field can; raise their error "
            f"(now {measured.error:g}), shorten length_km, or choose a rougher covariance"
        )
    return kriged, patterns


def _terms(given: Expansion, shares: Floats, grid: Grid) -> int:
    most = min(shares.size, MOST_TERMS, MOST_PATTERN_CELLS // (grid.nx * grid.ny))
    held = np.cumsum(shares[:most])
    terms = given.terms or int(np.searchsorted(held, given.share or 0)) + 1
    if terms > most:
        raise InputError(
            f"{KEY}.expansion.{'terms' if given.terms else 'share'}: this grid and covariance "
            f"allow {most} terms, which hold {held[-1]:.4g} of the variance; ask for no more"
        )
    return terms


def _mapped(given: FieldMap, grid: Grid) -> Floats:
    found, place = (
        read_map(given.file, given.column, given.coordinates),
        f"{KEY}.map: {given.file.name}",
    )
    if found.geographic:
        raise InputError(f"{place} is in degrees; give it in km from the south-west corner")
    units = found.coordinates, given.coordinates
    unit = settled_unit(f"{place}: each coordinate", *units, "coordinates", PLANE_UNITS)
    found = found.with_coordinates(unit)
    if given.holds == "k":
        if (found.values <= 0).any():
            raise InputError(
                f"{place} holds {np.nanmin(found.values):g}; make every permeability positive, "
                'or say holds = "ln_k"'
            )
        found = replace(found, values=np.log(found.values))
    values = found.sample(*np.meshgrid(grid.x, grid.y))
    for j, i in np.argwhere(np.isnan(values))[:1]:
        raise InputError(
            f"{place} has no value at x = {grid.x[i]:g} km, y = {grid.y[j]:g} km; it must cover "
            "the aquifer, so fill its holes, extend it, or change model.grid.size_km"
        )
    _require_solvable(
        values, place, 'narrow its range, or say holds = "k" if that is what it holds'
    )
    return values


def _require_solvable(ln_k: Floats, place: str, remedy: str) -> None:
    if (reach := abs(ln_k - ln_k.mean()).max()) > WIDEST:
        raise InputError(
            f"{place}: ln k lies up to {reach:.3g} from its mean, more than the limit of "
            f"{WIDEST:g}; {remedy}"
        )


def _measured(given: Measurements, grid: Grid) -> Measured:
    table = read_table(given.file, ["x_km", "y_km", "ln_k"])
    if len(table) > MOST_MEASUREMENTS:
        raise InputError(
            f"{KEY}.expansion.measurements: {len(table):,} are more than the limit of "
            f"{MOST_MEASUREMENTS:,}; thin them, or give them as {KEY}.map"
        )
    x, y = table.numbers("x_km"), table.numbers("y_km")
    for row in range(len(table)):
        grid.require_inside(x[row], y[row], table.place(row))
    return Measured(*grid.holding(x, y), table.numbers("ln_k"), given.error)
