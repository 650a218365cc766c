"""How much sediment creep, streams and slope failure can move for each metre of drop."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from stratcal.arrays import Floats
from stratcal.backends.primitives import Record, real, team
from stratcal.errors import InputError
from stratcal.models.basin.declaration import Declaration
from stratcal.models.basin.grid import Grid
from stratcal.models.basin.kernel.common import (
    FLATTEST,
    LAND,
    ONE,
    SEA,
    TINY,
    ZERO,
    Moment,
    margin,
)
from stratcal.models.basin.kernel.powers import exp2, log2
from stratcal.models.basin.process import Fields, Process
from stratcal.problem.parameters import Quantity, Uncertain
from stratcal.problem.priors import Number, Prior
from stratcal.problem.schema import Positive, Section

DIFFUSIVITY = Quantity("km2/ky", "transport")
TRANSPORT = {
    "critical_slope": Quantity("m/km", "transport"),
    "max_erosion": Quantity("m/My", "transport"),
    "flood_ratio": Quantity("1", "transport", least=1),
    "flood_time_fraction": Quantity("1", "transport", most=1),
    "nq": Quantity("1", "transport", least=0.1, most=3),
    "ns": Quantity("1", "transport", least=0.5, most=3),
}


class Coefficients(Section):
    """A lithology's own, or under `transport` those of every lithology that gives none."""

    kw_land: Number | None = None
    """Transport by water on land, in km²/ky."""
    kw_sea: Number | None = None
    """Transport by water under the sea, in km²/ky."""
    ks_sea: Number | None = None
    """Creep under the sea, in km²/ky."""
    critical_slope: Number | None = None
    """Above which slopes fail, in m/km; needed only with `k_failure`."""
    ks_land: Number | None = None
    """Creep on land, in km²/ky."""


class TransportSettings(Coefficients):
    """The first five apply to lithologies that give none of their own."""

    max_erosion: Number
    """The fastest erosion, in m/My."""
    reference_discharge: Positive = 1
    """The m³/s for each km of width at which `Qw` is 1."""
    nq: Number = 1.5
    """The power of `Qw`, from 0.1 to 3."""
    ns: Number = 1
    """The power of the slope, from 0.5 to 3."""
    flood_ratio: Number = 1
    """A flood's discharge over the calm one."""
    flood_time_fraction: Number = 0
    """The share of the time in flood."""
    k_failure: Number = 0
    """Transport by slope failure, in km²/ky."""


class TransportKeys(Section):
    transport: TransportSettings
    """How sediment moves."""


@dataclass(frozen=True)
class Transport(Process):
    keys, lithology_keys = TransportKeys, Coefficients
    coefficients: dict[str, Uncertain]

    @classmethod
    def declared(cls, declare: Declaration) -> Self:
        by_lithology = {
            word: Uncertain.stack([_coefficient(declare, word, n) for n in declare.lithologies])
            for word in Coefficients.model_fields
        }
        common = ("max_erosion", "flood_ratio", "flood_time_fraction", "k_failure", "nq", "ns")
        return cls(by_lithology | {word: _coefficient(declare, word, None) for word in common})

    def shared(self, grid: Grid) -> Fields:
        return {"slope_per_drop": 1 / (1000 * grid.dx)}

    def member(self, values: Floats, grid: Grid) -> Fields:
        """Coefficients are over dx^2, so that times a drop they give a rate. Land, then sea."""
        given = {word: uncertain(values) for word, uncertain in self.coefficients.items()}
        per_drop = 1000 / grid.dx**2  # from km2/ky to 1/My
        ratio, time, nq = given["flood_ratio"], given["flood_time_fraction"], given["nq"]
        floods = (1 - time + time * ratio**nq) / (1 - time + time * ratio) ** nq
        ks, kw = (np.stack([given[f"{k}_land"], given[f"{k}_sea"]], 1) for k in ("ks", "kw"))
        return {
            "ks": ks * per_drop,
            "kw": kw * per_drop * floods[:, None, None],
            "k_failure": given["k_failure"] * per_drop,
            "critical_drop": given["critical_slope"] * grid.dx,
        } | {word: given[word] for word in ("nq", "ns", "max_erosion")}

    @staticmethod
    def carry(shared: Record, member: Record, cells: Record, now: Moment) -> None:
        stream_power(shared, member, cells)
        lane, lanes = team()
        for i in range(lane, cells.rise.size, lanes):
            here = i + margin(cells)
            stream, steepest = cells.water[i], cells.steepest_drop[i]
            failing = member.k_failure / steepest
            for k in range(cells.inflow.shape[0]):
                failure = failing * max(steepest - member.critical_drop[k], ZERO)
                dry = member.ks[LAND, k] + member.kw[LAND, k] * stream + failure
                wet = member.ks[SEA, k] + member.kw[SEA, k] * stream + failure
                cells.per_land_drop[k, here], cells.per_sea_drop[k, here] = dry, wet


def stream_power(shared: Record, member: Record, cells: Record) -> None:
    lane, lanes = team()
    if member.nq == real(1.5) and member.ns == ONE:  # the usual powers have quicker ways
        for i in range(lane, cells.rise.size, lanes):
            cells.water[i] *= math.sqrt(cells.water[i])
    elif member.nq != ONE or member.ns != ONE:
        for i in range(lane, cells.rise.size, lanes):
            slope = max(cells.steepest_drop[i] * shared.slope_per_drop, FLATTEST)
            power = member.nq * log2(cells.water[i] + TINY) + (member.ns - ONE) * log2(slope)
            cells.water[i] = exp2(power) if cells.water[i] > ZERO else ZERO


def _coefficient(declare: Declaration, word: str, lithology: str | None) -> Uncertain:
    given: float | Prior | None = getattr(declare.settings.transport, word)
    name, key = word, f"model.transport.{word}"
    if lithology and (own := getattr(declare.settings.lithologies[lithology], word)) is not None:
        given, name, key = own, f"{word}_{lithology}", f"model.lithologies.{lithology}.{word}"
    if given is None and (word != "critical_slope" or declare.settings.transport.k_failure):
        raise InputError(
            f"model.lithologies.{lithology}: {word} is missing; give it here, "
            "or once for all lithologies under [model.transport]"
        )
    return declare.number(given or 0, name, TRANSPORT.get(word, DIFFUSIVITY), key)
