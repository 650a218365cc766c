"""The `[observations]` tables of a user's own model."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from stratcal.arrays import Floats
from stratcal.problem.observations import ErrorSettings, along_each_site
from stratcal.problem.outputs import Output
from stratcal.problem.schema import InputFile, Positive

Value = Annotated[float, Field(allow_inf_nan=True)]  # NaN is a gap


class OwnData(ErrorSettings):
    """Without a file or values, the data are made from the synthetic truth."""

    output: str | None = None
    """The output that was measured; if left out, the one of this table's name, or the only one."""
    file: InputFile | None = None
    """A table with the output's axis, its sites and the values, as columns."""
    column: str | None = None
    """Of the values; if left out, the output's name, or `value`."""
    where: dict[str, float | str] = {}
    """Keeps the rows that have these values in these columns."""
    values: Value | list[Value] | dict[str, Value | list[Value]] | None = None
    """In place of a file: a number or a series, or one for each site by name."""
    at: list[float] | None = None
    """The points of `values`, or of synthetic data; the output's own if left out."""
    sites: list[str] | None = None
    """Keeps only these sites."""
    error: Positive | None = None
    """The errors' standard deviation; if left out, the file's `error` column."""
    correlation_length: Positive | None = None
    """Of errors along the axis, in its unit."""

    @property
    def is_synthetic(self) -> bool:
        return not self.given("file", "values")

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if self.file and self.given("values", "at"):
            raise ValueError("give either a file, or values and their points")
        if not self.file and (self.column or self.where):
            raise ValueError("column and where are for a file; give one, or remove them")
        if not self.file and self.error is None:
            raise ValueError("add the error, as a standard deviation")
        return self

    def places(self, outputs: list[Output]) -> Floats | None:
        return along_each_site(outputs, self.correlation_length)
