"""Constants and indexing that all processes share."""

from stratcal.backends.primitives import Record, real

ZERO, ONE = real(0), real(1)
# Keeps divisors off zero, and is the floor under which fading flows would turn denormal and slow.
TINY = real(1e-12)
LAND, SEA = 0, 1


def margin(cells: Record) -> int:
    """What to add to a cell's number in the fields that neighbours read."""
    return (cells.z.size - cells.rise.size) // 2


def across(member: Record, face: int) -> int:
    """What to add to a cell's number to cross its east, west, north or south face."""
    distance = 1 if face < 2 else member.row.size
    return distance if face % 2 == 0 else -distance


def flushed(value: float) -> float:
    return value if value > TINY else ZERO
