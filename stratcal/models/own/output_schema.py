"""The `[model.outputs]` tables of a user's own model."""

from pathlib import PurePosixPath
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, Discriminator, Field, Tag, model_validator

from stratcal.formats.run_outputs import check_name
from stratcal.problem.schema import Count, InputFile, Positive, Section

MOST_OUTPUTS = 100_000


def _inside_the_run(name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError(
            f"'{name}' is not inside a run's own folder, so runs would share it; give a path "
            "such as 'heads.csv', and have the program use its current folder"
        )
    return str(path)


RunFile = Annotated[str, AfterValidator(_inside_the_run)]


class Steps(Section):
    start: float
    """The first point."""
    stop: float
    """The last point, if a whole number of steps leads there."""
    step: Positive
    """Between points."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if not 0 <= (self.stop - self.start) / self.step < MOST_OUTPUTS:
            raise ValueError(f"give from 1 to {MOST_OUTPUTS:,} steps, with start below stop")
        return self


def _kind_of_points(given: Any) -> str:
    return "<steps>" if isinstance(given, dict | Steps) else "<list>"


Points = Annotated[
    Annotated[list[float], Tag("<list>")] | Annotated[Steps, Tag("<steps>")],
    Discriminator(_kind_of_points),
]


class OutputSettings(Section):
    """One quantity that the model gives: a number, or one for each site, each point, or both."""

    unit: str = ""
    """For the report and the results."""
    sites: list[Annotated[str, Field(min_length=1)]] = []
    """Names, if the quantity has a value or a series at each."""
    axis: str | None = None
    """What a series runs along, such as `"time"`."""
    axis_unit: str = ""
    """For the report and the results."""
    at: Points = []
    """Rising points on the axis, as a list or as steps. The points of any data are added."""
    size: Annotated[Count, Field(le=MOST_OUTPUTS)] | None = None
    """In place of an axis: the length of an array, whose points are `index` 0, 1, ..."""

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if self.at and not self.axis:
            raise ValueError('say what the points of `at` are, such as axis = "time"')
        if self.size and self.axis:
            raise ValueError("give either an axis or a size")
        if len({site.casefold() for site in self.sites}) < len(self.sites):
            raise ValueError("two sites have one name; remove or rename one")
        if isinstance(self.at, list) and (np.diff(self.at) <= 0).any():
            raise ValueError("the points of `at` must rise; sort them, and give each once")
        return self


class FileOutputSettings(OutputSettings):
    """A quantity that a program writes to a file."""

    file: RunFile
    """In the run's folder: a table, JSON, netCDF or HDF5. `run.log` holds what was printed."""
    read: str | None = None
    """The column, key or variable; the output's name if left out."""
    site_axis: str | None = None
    """The column or variable that names the sites. Without it, each has a column of its own."""
    instructions: InputFile | None = None
    """A PEST instruction file that reads the file. Its observations are the sites."""

    @model_validator(mode="after")
    def _is_read_one_way(self) -> Self:
        if self.instructions and (self.sites or self.given("read", "site_axis", "axis", "size")):
            raise ValueError("the instructions say what is read; keep only file and unit with them")
        if self.site_axis and not self.sites:
            raise ValueError("list the sites to find along site_axis")
        if self.read:
            check_name(self.read)
        return self
