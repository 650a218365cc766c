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
    file: InputFile | None = None  # pore_volumes, and a column for each well
    wells: Annotated[list[str], Field(min_length=1)] | None = None  # all there are if left out
    error: Positive
    correlation_pore_volumes: Positive | None = None

    def places(self, outputs: list[Output]) -> Floats | None:
        return along_each_site(outputs, self.correlation_pore_volumes)


class HeadData(ErrorSettings):
    """Heads are shares of the drop from the spill, at 1, to the wells, at 0."""

    kind: Literal["heads"]
    file: InputFile | None = None  # name, x_km, y_km, head
    at: Annotated[dict[str, tuple[float, float]], Field(min_length=1)] | None = None  # in the truth
    error: Positive

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if len(self.given("file", "at")) != 1:
            raise ValueError("give a file of heads, or else the points to observe in the truth")
        return self


DataSet = Annotated[CurveData | HeadData, Field(discriminator="kind")]
