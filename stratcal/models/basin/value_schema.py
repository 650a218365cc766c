"""The kinds of value that a basin's keys take: lists by age, shares and maps."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from stratcal.models.basin.file_schema import MapFile
from stratcal.problem.priors import Number, is_prior
from stratcal.problem.schema import Count, Positive, Section

T = TypeVar("T")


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
