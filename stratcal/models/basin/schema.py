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
    lat: Annotated[float, Field(ge=-90, le=90)]


class GridSettings(Section):
    nx: Count
    ny: Count
    cell_km: Positive
    corner_km: tuple[float, float] = (0, 0)  # x and y of the south-west corner
    centre: LonLat | None = None
    open_edges: list[Edge] = []
    mask: MapFile | None = None  # 1 inside the basin, and 0 or a hole outside
    outline_km: Annotated[list[tuple[float, float]], Field(min_length=3)] | None = None
    coarsening: Annotated[Count, Field(ge=2, le=32)] = 2  # cells to a side of a first stage's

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
    end: Number
    azimuth: float


class RandomField(Section):
    sd: Positive
    length_km: Positive
    terms: Annotated[Count, Field(le=1000)]


class MapSettings(MapFile):
    value: Number | None = None
    ramp: Ramp | None = None
    random_field: RandomField | None = None  # added to the above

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
    amplitude: Number = 1  # multiplies its swings about its mean over the model's ages
    shift: Number = 0


class Coefficients(Section):
    """A lithology's own, or under `transport` those of every lithology that gives none."""

    kw_land: Number | None = None
    kw_sea: Number | None = None
    ks_sea: Number | None = None
    critical_slope: Number | None = None
    ks_land: Number | None = None


class Transport(Coefficients):
    max_erosion: Number
    reference_discharge: Positive = 1  # m3/s for each km of width, at which Qw is 1
    nq: Number = 1.5
    ns: Number = 1
    flood_ratio: Number = 1
    flood_time_fraction: Number = 0
    k_failure: Number = 0


class Production(Section):
    growth: PerAge[Number]
    depths: Annotated[list[float], Field(min_length=3)]
    efficiency: list[Number]
    clastic_tolerance: Number
    zone: MapOrNumber = 1

    @model_validator(mode="after")
    def _is_a_curve(self) -> Self:
        if any(deeper <= depth for depth, deeper in pairwise(self.depths)):
            raise ValueError("list depths from shallow to deep, each once")
        if len(self.efficiency) != len(self.depths) or self.efficiency[0] or self.efficiency[-1]:
            raise ValueError("give an efficiency for each depth, with 0 at the first and the last")
        return self


class Lithology(Coefficients):
    production: Production | None = None
    porosity: Number = 0  # when it is laid down
    decay_m: Number | None = None  # the burial that leaves 1/e of that
    grain_density: Number = 2650  # kg/m3

    @model_validator(mode="after")
    def _has_a_whole_law(self) -> Self:
        if bool(self.porosity) != (self.decay_m is not None):
            raise ValueError("compaction needs both porosity and decay_m, such as 0.49 and 3700")
        return self


class Flexure(Section):
    elastic_thickness_km: Number  # 0 for Airy's isostasy
    mantle_density: Number = 3300  # kg/m3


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
    edge: PerAge[Edge] | None = None
    centre_km: PerAge[Number] | None = None  # x or y along the edge; all of it if left out
    width_km: PerAge[Number] | None = None
    supply: PerAge[Number]
    mix: dict[str, OrRest[PerAge[Number]]]
    water: PerAge[Number] = 0

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        stretch = ["edge", "centre_km", "width_km"]
        if self.given("cells", *stretch) not in (["cells"], ["edge"], stretch):
            raise ValueError("place a source by cells, by edge, or by edge, centre_km and width_km")
        return self


class BasinSettings(Section):
    kind: Literal["basin"]
    grid: GridSettings
    ages: Ages
    intervals: Ages | None = None  # for which sites are reported; the ages if left out
    layer_my: Positive = 0.5
    step_scale: Annotated[float, Field(ge=0.001, le=10)] = 1
    elevation: MapOrNumber
    subsidence: PerAge[MapOrNumber]
    subsidence_factor: PerAge[Number] = 1
    uplift: PerAge[MapOrNumber] = 0
    rain: PerAge[MapOrNumber] = 0  # what runs off, in mm/yr
    later_burial: MapOrNumber = 0  # m of rock that now lie over the model's
    flexure: Flexure | None = None
    most_minutes: Positive = 60  # that one run may need on one core
    sea_level: Annotated[
        Annotated[Curve, Tag("<curve>")] | Annotated[float, Tag("<level>")],
        Discriminator(lambda value: "<curve>" if isinstance(value, dict | Curve) else "<level>"),
    ] = 0
    basement: dict[str, OrRest[Number]]
    transport: Transport
    lithologies: Annotated[dict[str, Lithology], Field(min_length=1, max_length=32)]
    sources: dict[str, Source] = {}

    @model_validator(mode="after")
    def _names_no_lithology_like_a_quantity(self) -> Self:
        for name in self.lithologies.keys() & {"thickness", "elevation", "water_depth"}:
            raise ValueError(f"'{name}' names an output; call that lithology something else")
        if self.later_burial and not any(one.porosity for one in self.lithologies.values()):
            raise ValueError("later_burial acts by compaction; give the lithologies a porosity")
        return self
