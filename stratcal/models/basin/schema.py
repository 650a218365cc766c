"""The `[model]` table of a basin's config."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from stratcal.models.basin.file_schema import CurveFile, MapFile
from stratcal.problem.priors import Number, is_prior
from stratcal.problem.schema import Count, Positive, Section

MOST_CELLS = 1_000_000
T = TypeVar("T")
Edge = Literal["east", "west", "north", "south"]


def _falling(ages: list[float]) -> list[float]:
    for older, younger in pairwise(ages):
        if younger >= older:
            raise ValueError(f"{younger:g} Ma follows {older:g} Ma; list ages from old to young")
    return ages


Ages = Annotated[list[float], Field(min_length=2), AfterValidator(_falling)]
PerAge = Annotated[
    Annotated[T, Tag("<one>")] | Annotated[list[T], Tag("<list>")],
    Discriminator(lambda value: "<list>" if isinstance(value, list) else "<one>"),
]
OrRest = Annotated[
    Annotated[T, Tag("<share>")] | Annotated[Literal["rest"], Tag("<rest>")],
    Discriminator(lambda value: "<rest>" if isinstance(value, str) else "<share>"),
]


class LonLat(Section):
    lon: Annotated[float, Field(ge=-180, le=360)]
    """In decimal degrees east."""
    lat: Annotated[float, Field(ge=-90, le=90)]
    """In decimal degrees north."""


class GridSettings(Section):
    nx: Count
    """Cells to the east."""
    ny: Count
    """Cells to the north."""
    cell_km: Positive
    """A cell's side."""
    corner_km: tuple[float, float] = (0, 0)
    """x and y of the south-west corner."""
    centre: LonLat | None = None
    """Needed for any input in degrees, which is projected equidistantly from here."""
    open_edges: list[Edge] = []
    """Those over which sediment can leave."""
    mask: MapFile | None = None
    """1 inside the basin, and 0 or a hole outside."""
    outline_km: Annotated[list[tuple[float, float]], Field(min_length=3)] | None = None
    """`[[x, y], ...]`: the basin is the cells whose centres lie in this polygon."""
    coarsening: Annotated[Count, Field(ge=2, le=32)] = 2
    """A sampler's coarse first stage joins so many cells each way."""

    @model_validator(mode="after")
    def _can_be_laid(self) -> Self:
        if self.mask and not self.mask.file:
            raise ValueError("a mask needs its file; or draw the basin with outline_km")
        if (cells := self.nx * self.ny) > MOST_CELLS:
            raise ValueError(
                f"{cells:,} cells are more than the limit of {MOST_CELLS:,}, and would need "
                f"{cells * 4 / 1e6:,.0f} MB for each layer and lithology; use larger cells"
            )
        return self


class Ramp(Section):
    """A plane, from the grid's hindmost cell to its foremost along a compass bearing."""

    start: Number
    """The value at the hindmost cell."""
    end: Number
    """The value at the foremost cell."""
    azimuth: float
    """In degrees, clockwise from north."""


class RandomField(Section):
    """A Gaussian field with the covariance `sd² exp(-r² / 2 length²)`."""

    sd: Positive
    """In the model's unit for the map."""
    length_km: Positive
    """The correlation length."""
    terms: Annotated[Count, Field(le=1000)]
    """Leading Karhunen-Loève terms, each a parameter. The variance of the rest is not restored."""


class MapSettings(MapFile):
    """Give one of `file`, `value` and `ramp`."""

    value: Number | None = None
    """The same everywhere."""
    ramp: Ramp | None = None
    """A plane across the grid."""
    random_field: RandomField | None = None
    """Added to the file, the value or the ramp."""

    @model_validator(mode="after")
    def _has_one_base(self) -> Self:
        if len(self.given("file", "value", "ramp")) != 1:
            raise ValueError("a map needs exactly one of file, value and ramp")
        if not self.file and (keys := sorted(self.model_fields_set & MapFile.model_fields.keys())):
            raise ValueError(f"{keys[0]} describes a file; remove it, and use the model's units")
        return self


def _kind_of_map(value: Any) -> str:
    is_table = isinstance(value, dict) and not is_prior(value)
    return "<map>" if is_table or isinstance(value, MapSettings) else "<level>"


MapOrNumber = Annotated[
    Annotated[MapSettings, Tag("<map>")] | Annotated[Number, Tag("<level>")],
    Discriminator(_kind_of_map),
]


class Curve(CurveFile):
    amplitude: Number = 1
    """Multiplies its swings about its mean over the model's ages."""
    shift: Number = 0
    """Added to it, in m."""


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


class Transport(Coefficients):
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


class Production(Section):
    growth: PerAge[Number]
    """In m/My."""
    depths: Annotated[list[float], Field(min_length=3)]
    """Water depths in m, from shallow to deep."""
    efficiency: list[Number]
    """Multiplies growth at each of those depths; the first and the last are 0."""
    clastic_tolerance: Number
    """The clastic inflow, in m/My, that halves growth."""
    zone: MapOrNumber = 1
    """Multiplies growth; a random field is cut off at 0."""

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if any(deeper <= depth for depth, deeper in pairwise(self.depths)):
            raise ValueError("list depths from shallow to deep, each once")
        if len(self.efficiency) != len(self.depths) or self.efficiency[0] or self.efficiency[-1]:
            raise ValueError("give an efficiency for each depth, with 0 at the first and the last")
        return self


class Lithology(Coefficients):
    """A coefficient that is left out comes from `[model.transport]`."""

    production: Production | None = None
    """For one that grows in place."""
    porosity: Number = 0
    """When it is laid down, such as 0.49 for sand or 0.63 for shale. At 0 it does not compact."""
    decay_m: Number | None = None
    """The burial that leaves 1/e of that porosity, such as 3700 for sand or 1960 for shale."""
    grain_density: Number = 2650
    """In kg/m³, for flexure."""

    @model_validator(mode="after")
    def _has_a_whole_law(self) -> Self:
        if bool(self.porosity) != (self.decay_m is not None):
            raise ValueError("compaction needs both porosity and decay_m, such as 0.49 and 3700")
        return self


class Flexure(Section):
    elastic_thickness_km: Number
    """Of the plate; 0 for Airy's isostasy."""
    mantle_density: Number = 3300
    """In kg/m³."""


Cells = Annotated[list[tuple[int, int]], Field(min_length=1)]


def _is_by_age(cells: Any) -> bool:
    is_nested = isinstance(cells, list) and cells and isinstance(cells[0], list) and cells[0]
    return bool(is_nested) and isinstance(cells[0][0], list | tuple)


class Source(Section):
    cells: (
        Annotated[
            Annotated[Cells, Tag("<one>")] | Annotated[list[Cells], Tag("<list>")],
            Discriminator(lambda value: "<list>" if _is_by_age(value) else "<one>"),
        ]
        | None
    ) = None
    """`[[ix, iy], ...]`, counted from `[0, 0]` in the south-west."""
    edge: PerAge[Edge] | None = None
    """In place of `cells`."""
    centre_km: PerAge[Number] | None = None
    """x or y along the edge. Without it and `width_km`, the source is the whole edge."""
    width_km: PerAge[Number] | None = None
    """Along the edge."""
    supply: PerAge[Number]
    """Of sediment, in km³/My."""
    mix: dict[str, OrRest[PerAge[Number]]]
    """A fraction for each lithology; one can be `"rest"`."""
    water: PerAge[Number] = 0
    """The discharge, in m³/s."""

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        stretch = ["edge", "centre_km", "width_km"]
        if self.given("cells", *stretch) not in (["cells"], ["edge"], stretch):
            raise ValueError("place a source by cells, by edge, or by edge, centre_km and width_km")
        return self


class BasinSettings(Section):
    """See basin.md."""

    kind: Literal["basin"]
    """A stratigraphic forward model."""
    grid: GridSettings
    """The cells and the basin's outline."""
    ages: Ages
    """Their boundaries in Ma, from old to young."""
    intervals: Ages | None = None
    """Boundaries of the intervals that are reported; `ages` if left out."""
    layer_my: Positive = 0.5
    """The longest time that one layer records."""
    step_scale: Annotated[float, Field(ge=0.001, le=10)] = 1
    """Multiplies the time step. Above 1, results are only a rough look."""
    elevation: MapOrNumber
    """At the start, in m, on the datum of the sea level."""
    subsidence: PerAge[MapOrNumber]
    """In m/My."""
    subsidence_factor: PerAge[Number] = 1
    """Multiplies the subsidence."""
    uplift: PerAge[MapOrNumber] = 0
    """In m/My."""
    rain: PerAge[MapOrNumber] = 0
    """What runs off the land, in mm/yr."""
    later_burial: MapOrNumber = 0
    """The rock that now lies over the model's, in m."""
    flexure: Flexure | None = None
    """With it, the sediment's weight bends the plate."""
    most_minutes: Positive = 60
    """A run that would need longer on one core is refused."""
    sea_level: Annotated[
        Annotated[Curve, Tag("<curve>")] | Annotated[float, Tag("<level>")],
        Discriminator(lambda value: "<curve>" if isinstance(value, dict | Curve) else "<level>"),
    ] = 0
    """A curve, or a constant in m."""
    basement: dict[str, OrRest[Number]]
    """A fraction for each lithology; one can be `"rest"`."""
    transport: Transport
    """How sediment moves."""
    lithologies: Annotated[dict[str, Lithology], Field(min_length=1, max_length=32)]
    """The kinds of sediment, by name."""
    sources: dict[str, Source] = {}
    """Where sediment and water enter, by name."""

    @model_validator(mode="after")
    def _names_no_lithology_like_a_quantity(self) -> Self:
        for name in self.lithologies.keys() & {"thickness", "elevation", "water_depth"}:
            raise ValueError(f"'{name}' names an output; call that lithology something else")
        if self.later_burial and not any(one.porosity for one in self.lithologies.values()):
            raise ValueError("later_burial acts by compaction; give the lithologies a porosity")
        return self
