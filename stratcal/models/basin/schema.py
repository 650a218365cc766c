"""The `[model]` table of a basin's config: its frame here, and the keys of every process."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from stratcal.models.basin.grid_schema import GridSettings
from stratcal.models.basin.processes import PROCESSES
from stratcal.models.basin.value_schema import Ages
from stratcal.problem.schema import Positive, Section


def _joined(tables: Iterable[type[Section] | None]) -> Any:
    """Pydantic lists the last base's keys first."""
    return type("Keys", tuple(filter(None, tables))[::-1], {"__module__": __name__})


_LithologyKeys: Any = _joined(process.lithology_keys for process in PROCESSES)
_ProcessKeys: Any = _joined(process.keys for process in PROCESSES)


class Lithology(_LithologyKeys):
    """A coefficient that is left out comes from `[model.transport]`."""


class Frame(Section):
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
    most_minutes: Positive = 60
    """A run that would need longer on one core is refused."""
    lithologies: Annotated[dict[str, Lithology], Field(min_length=1, max_length=32)]
    """The kinds of sediment, by name."""

    @model_validator(mode="after")
    def _names_no_lithology_like_a_quantity(self) -> Self:
        for name in self.lithologies.keys() & {"thickness", "elevation", "water_depth"}:
            raise ValueError(f"'{name}' names an output; call that lithology something else")
        return self


class BasinSettings(_ProcessKeys, Frame):
    """See basin.md."""
