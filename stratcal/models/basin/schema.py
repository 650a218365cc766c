"""The `[model]` table of a basin's config."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from stratcal.models.basin.file_schema import CurveFile, MapFile
from stratcal.problem.priors import Number, is_prior
from stratcal.problem.schema import Count, Positive, Section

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
    nq: Annotated[float, Field(gt=0, le=3)] = 1.5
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


class Source(Section):
    cells: Annotated[list[tuple[int, int]], Field(min_length=1)] | None = None
    edge: Edge | None = None
    span_km: tuple[float, float] | None = None  # of x or y along the edge; all of it if left out
    supply: PerAge[Number]
    mix: dict[str, OrRest[PerAge[Number]]]
    water: PerAge[Number] = 0

    @model_validator(mode="after")
    def _has_one_place(self) -> Self:
        if self.given("cells", "edge", "span_km") not in (["cells"], ["edge"], ["edge", "span_km"]):
            raise ValueError("place a source by cells, or else by edge with an optional span_km")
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
        return self
