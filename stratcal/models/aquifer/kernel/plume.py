"""When the tracer reaches each cell, by following its streamline back to the spill (Pollock)."""

import math

from stratcal.backends.primitives import Record, team

NEVER = 1e30
EVEN = 1e-9  # relative change of velocity across a cell, below which it counts as constant


def trace_back(_shared: Record, member: Record, _work: Record, result: Record) -> None:
    lane, lanes = team()
    for j in range(0, result.arrival.shape[0], member.stride):
        for i in range(lane * member.stride, result.arrival.shape[1], lanes * member.stride):
            result.arrival[j, i] = time_from_spill(member, j, i)


def time_from_spill(member: Record, j: int, i: int) -> float:
    """The stream function is scaled so that times come out in pore volumes."""
    stream = member.stream
    ny, nx = stream.shape[0] - 1, stream.shape[1] - 1
    x, y, time = 0.5, 0.5, 0.0
    for _ in range(nx * ny):  # a streamline crosses no cell twice
        west, east = stream[j, i] - stream[j + 1, i], stream[j, i + 1] - stream[j + 1, i + 1]
        south, north = stream[j, i + 1] - stream[j, i], stream[j + 1, i + 1] - stream[j + 1, i]
        along_x, along_y = west + (east - west) * x, south + (north - south) * y
        across, up = time_to_face(west, east, along_x, x), time_to_face(south, north, along_y, y)
        time += min(across, up)
        if time > member.horizon:
            break
        if across < up:
            y = moved(y, along_y, north - south, across)
            i, x = (i + 1, 0.0) if along_x > 0 else (i - 1, 1.0)
        else:
            x = moved(x, along_x, east - west, up)
            j, y = (j + 1, 0.0) if along_y > 0 else (j - 1, 1.0)
        if not (0 <= i < nx and 0 <= j < ny):
            return time
    return NEVER


def time_to_face(low: float, high: float, velocity: float, position: float) -> float:
    final, way = (high, 1 - position) if velocity > 0 else (low, -position)
    if velocity * final <= 0:
        return NEVER
    if abs(high - low) < EVEN * abs(velocity):
        return way / velocity
    return math.log(final / velocity) / (high - low)


def moved(position: float, velocity: float, gradient: float, time: float) -> float:
    growth = min(gradient * time, 100.0)
    stretch = math.expm1(growth) / growth if abs(growth) > EVEN else 1.0
    return min(max(position + velocity * time * stretch, 0.0), 1.0)
