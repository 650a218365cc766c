"""The `[observations]` tables of an aquifer's config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stratcal.arrays import Floats
from stratcal.problem.observations import ErrorSettings, along_each_site
from stratcal.problem.outputs import Output
from stratcal.problem.schema import InputFile, Positive


class CurveData(ErrorSettings):
    """Without a file, the values come from the synthetic truth, at the tabled times."""

    kind: Literal["fractional_flow"]
    """The share of each well's outflow that carries tracer."""
    file: InputFile | None = None
    """A table with `pore_volumes`, up to 100, and a column for each well. Blank cells and a row at
    time 0 are skipped."""
    wells: Annotated[list[str], Field(min_length=1)] | None = None
    """Those to fit; all if left out."""
    error: Positive
    """The errors' standard deviation."""
    correlation_pore_volumes: Positive | None = None
    """The errors' correlation length along each curve."""

    def places(self, outputs: list[Output]) -> Floats | None:
        return along_each_site(outputs, self.correlation_pore_volumes)


class HeadData(ErrorSettings):
    """Heads are shares of the drop from the spill, at 1, to the wells, at 0."""

    kind: Literal["heads"]
    """Heads at points, which are read bilinearly between cell centres."""
    file: InputFile | None = None
    """A table with `name`, `x_km`, `y_km` and `head`. Blank cells are skipped."""
    at: Annotated[dict[str, tuple[float, float]], Field(min_length=1)] | None = None
    """In place of a file: `[x, y]` in km of each point to observe in the truth."""
    error: Positive
    """The errors' standard deviation."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if len(self.given("file", "at")) != 1:
            raise ValueError("give a file of heads, or else the points to observe in the truth")
        return self


DataSet = Annotated[CurveData | HeadData, Field(discriminator="kind")]
