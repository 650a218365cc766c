"""The points at which processes act. Each is `point(shared, member, cells, now)`.

Here they do nothing. In a basin's kernel each calls the processes' functions of its name.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from types import FunctionType
from typing import Any

from stratcal.backends.primitives import Record
from stratcal.models.basin.kernel.common import Moment

POINTS = ("start", "before_span", "feed", "grow", "carry", "after_span", "finish")


def nothing(shared: Record, member: Record, cells: Record, now: Moment) -> None:
    pass


start = before_span = feed = grow = carry = after_span = finish = nothing
first = second = nothing


def both(shared: Record, member: Record, cells: Record, now: Moment) -> None:
    first(shared, member, cells, now)
    second(shared, member, cells, now)


def rebound(function: Any, **callees: Any) -> Callable[..., None]:
    """A copy that calls other functions under these names."""
    return FunctionType(function.__code__, function.__globals__ | callees)


def at_points(processes: Sequence[type]) -> dict[str, Callable[..., None]]:
    def in_turn(point: str) -> Callable[..., None]:
        acts = [getattr(one, point) for one in processes if hasattr(one, point)]
        return reduce(lambda a, b: rebound(both, first=a, second=b), acts or [nothing])

    return {point: in_turn(point) for point in POINTS}
