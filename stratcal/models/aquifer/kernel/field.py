"""From a member's weights to the resistance of each cell."""

from stratcal.backends.primitives import Record, at, double, real, team, total

WIDEST = real(24)  # ln k may lie this far from its usual level; float32 products then stay finite
SQUARINGS, TAYLOR_TERMS = 6, 9
SHRINK = 0.5**SQUARINGS
TOGETHER = 7  # terms that are added in one pass over the field


def expand_field(shared: Record, member: Record, work: Record) -> bool:
    """Leaves 1 / k in `work.field`, unless the field is too extreme."""
    lane, lanes = team()
    terms = member.weights.size
    for first in range(0, terms - terms % TOGETHER, TOGETHER):
        add_terms(shared, member, work, first, TOGETHER)
    add_terms(shared, member, work, terms - terms % TOGETHER, terms % TOGETHER)
    extreme = False
    for i in range(lane, work.field.size, lanes):
        extreme |= abs(work.field[i]) > WIDEST
    if total(1.0 if extreme else 0.0) > 0:
        return False
    for i in range(lane, work.field.size, lanes):
        work.field[i] = exponential(-work.field[i])
    return True


def add_terms(shared: Record, member: Record, work: Record, first: int, count: int) -> None:
    lane, lanes = team()
    for i in range(lane, work.field.size, lanes):
        value = work.field[i]
        for k in range(count):
            value += member.weights[at(first + k)] * shared.patterns[at(first + k), i]
        work.field[i] = value


def exponential(x: float) -> float:
    """The library's would not be vectorised."""
    small, value = double(x) * SHRINK, 1.0
    for order in range(TAYLOR_TERMS, 0, -1):
        value = 1.0 + value * (small * (1.0 / order))
    for _ in range(SQUARINGS):
        value *= value
    return value
